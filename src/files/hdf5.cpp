#include "files/hdf5.hpp"

#include <hdf5.h>

#include <atomic>

#include "files/input_file.hpp"

namespace weft::formats {
namespace {

constexpr double max_dataset_values = 2e9;

/// It keeps a chunk within the library's cache of 1 MB.
constexpr hsize_t max_chunk_side = 32;

template <class Status>
Status checked(Status status) {
  if (status < 0) fail("the HDF5 library failed; it may be out of memory");
  return status;
}

/// The library would print each failure, expected ones too, unless a program has asked for something else.
class QuietErrors {
 public:
  QuietErrors() {
    H5Eget_auto2(H5E_DEFAULT, &report_, &data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  QuietErrors(const QuietErrors&) = delete;
  QuietErrors& operator=(const QuietErrors&) = delete;
  ~QuietErrors() { H5Eset_auto2(H5E_DEFAULT, report_, data_); }

 private:
  H5E_auto2_t report_ = nullptr;
  void* data_ = nullptr;
};

hid_t create_in_memory() {
  static std::atomic<int> files = 0;
  const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(access, 1 << 20, false));
  // The library looks for a file of this name first, and none can be under /dev/null.
  return H5Fcreate(fmt::format("/dev/null/{}", ++files).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
}

/// A group that tracks the order of its members keeps them in its own header, and so takes under half the bytes. That
/// counts in a gprMax file, which has a group for each receiver.
hid_t create_group(hid_t file, const std::string& path, hid_t links) {
  const Hdf5Handle creation(H5Pcreate(H5P_GROUP_CREATE));
  checked(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED));
  checked(H5Pset_obj_track_times(creation, false));
  return H5Gcreate2(file, path.c_str(), links, creation, H5P_DEFAULT);
}

hid_t open_to_read(const Path& file) {
  require_file(file, file.string());
  const QuietErrors quiet;
  const hid_t id = H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  if (id < 0) refuse_input(file.string(), "this is not an HDF5 file, or it is damaged");
  return id;
}

hid_t space_of(const Sizes& shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return shape.empty() ? H5Screate(H5S_SCALAR)
                       : H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr);
}

bool exists(hid_t file, const std::string& path) {
  const QuietErrors quiet;
  return H5Lexists(file, path.c_str(), H5P_DEFAULT) > 0;
}

}  // namespace

Hdf5Handle::Hdf5Handle(std::int64_t id) : id_(checked(id)) {}
Hdf5Handle::~Hdf5Handle() { H5Idec_ref(id_); }

Hdf5Writer::Hdf5Writer() : file_(create_in_memory()), links_(H5Pcreate(H5P_LINK_CREATE)) {
  checked(H5Pset_create_intermediate_group(links_, 1));
}

void Hdf5Writer::set_attribute(const std::string& path, const std::string& name, const Attribute& value) {
  const Hdf5Handle owner(exists(file_, path) ? H5Oopen(file_, path.c_str(), H5P_DEFAULT)
                                             : create_group(file_, path, links_));
  const auto write = [&](hid_t type, const void* data, const Sizes& shape) {
    const Hdf5Handle attribute(
        H5Acreate2(owner, name.c_str(), type, Hdf5Handle(space_of(shape)), H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, data));
  };
  const auto write_any = [&]<class T>(const T& given) {
    if constexpr (std::same_as<T, std::string>) {
      const Hdf5Handle type(H5Tcopy(H5T_C_S1));
      checked(H5Tset_size(type, H5T_VARIABLE));
      checked(H5Tset_cset(type, H5T_CSET_UTF8));
      const std::string text = valid_utf8(given);
      const char* start = text.c_str();
      write(type, static_cast<const void*>(&start), {});
    } else {
      constexpr bool is_real = std::same_as<T, double> || std::same_as<T, std::array<double, 3>>;
      constexpr bool is_integer = std::same_as<T, std::int64_t> || std::same_as<T, std::array<std::int64_t, 3>>;
      static_assert(is_real || is_integer);
      write(is_real ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64, &given, std::is_arithmetic_v<T> ? Sizes() : Sizes{3});
    }
  };
  std::visit(write_any, value);
}

void Hdf5Writer::add(const std::string& path, std::int64_t type, const void* values, const Sizes& shape,
                     bool is_compressed) {
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_obj_track_times(creation, false));
  checked(H5Pset_dset_no_attrs_hint(creation, true));
  if (is_compressed) {
    std::vector<hsize_t> chunk;
    for (const size_t size : shape) chunk.push_back(std::clamp<hsize_t>(size, 1, max_chunk_side));
    checked(H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
    checked(H5Pset_deflate(creation, 1));
  }
  const Hdf5Handle dataset(
      H5Dcreate2(file_, path.c_str(), type, Hdf5Handle(space_of(shape)), links_, creation, H5P_DEFAULT));
  if (values != nullptr) checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

void Hdf5Writer::add(const std::string& path, std::span<const float> values, const Sizes& shape) {
  add(path, H5T_NATIVE_FLOAT, values.data(), shape);
}

void Hdf5Writer::add(const std::string& path, std::span<const std::complex<float>> values, const Sizes& shape) {
  const Hdf5Handle type(H5Tcreate(H5T_COMPOUND, sizeof(std::complex<float>)));
  checked(H5Tinsert(type, "r", 0, H5T_NATIVE_FLOAT));
  checked(H5Tinsert(type, "i", sizeof(float), H5T_NATIVE_FLOAT));
  add(path, type, values.data(), shape);
}

void Hdf5Writer::add(const std::string& path, std::span<const double> values) {
  add(path, H5T_NATIVE_DOUBLE, values.data(), {values.size()});
}

template <class T>
void Hdf5Writer::add_compressed(const std::string& path, std::span<const T> values, const Sizes& shape) {
  const hid_t type = sizeof(T) == 1 ? H5T_NATIVE_INT8 : sizeof(T) == 2 ? H5T_NATIVE_INT16 : H5T_NATIVE_UINT32;
  add(path, type, values.data(), shape, true);
}

template void Hdf5Writer::add_compressed(const std::string&, std::span<const std::int8_t>, const Sizes&);
template void Hdf5Writer::add_compressed(const std::string&, std::span<const std::int16_t>, const Sizes&);
template void Hdf5Writer::add_compressed(const std::string&, std::span<const std::uint32_t>, const Sizes&);

std::string Hdf5Writer::bytes() const {
  checked(H5Fflush(file_, H5F_SCOPE_GLOBAL));
  std::string image(static_cast<size_t>(checked(H5Fget_file_image(file_, nullptr, 0))), '\0');
  checked(H5Fget_file_image(file_, image.data(), image.size()));
  return image;
}

Hdf5Reader::Hdf5Reader(const Path& file) : path_(file), file_(open_to_read(file)) {}

bool Hdf5Reader::has(const std::string& path) const { return exists(file_, path); }

template <class T>
Hdf5Reader::Dataset<T> Hdf5Reader::read(const std::string& path) const {
  const QuietErrors quiet;
  const hid_t id = H5Dopen2(file_, path.c_str(), H5P_DEFAULT);
  if (id < 0) refuse_input(path_.string(), "the file has no dataset '{}'", path);
  const Hdf5Handle dataset(id);
  const Hdf5Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> sizes(static_cast<size_t>(checked(H5Sget_simple_extent_ndims(space))));
  checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  double count = 1;
  for (const hsize_t size : sizes) count *= static_cast<double>(size);
  if (count > max_dataset_values)
    refuse_input(path_.string(), "'{}' has {:g} values, and the most is {:g}", path, count, max_dataset_values);
  Dataset<T> read{{sizes.begin(), sizes.end()}, std::vector<T>(static_cast<size_t>(count))};
  const hid_t type = std::same_as<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT32;
  if (count != 0 && H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, read.values.data()) < 0)
    refuse_input(path_.string(), "'{}' cannot be read: it is not numbers, or has a compression other than gzip", path);
  return read;
}

template Hdf5Reader::Dataset<double> Hdf5Reader::read(const std::string&) const;
template Hdf5Reader::Dataset<std::int32_t> Hdf5Reader::read(const std::string&) const;

std::vector<double> Hdf5Reader::attribute(const std::string& name) const {
  const QuietErrors quiet;
  const hid_t id = H5Aopen(file_, name.c_str(), H5P_DEFAULT);
  if (id < 0) return {};
  const Hdf5Handle attribute(id);
  const hssize_t count = H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute)));
  std::vector<double> values(count > 0 && count <= 1 << 20 ? static_cast<size_t>(count) : 0);
  if (values.empty() || H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()) < 0)
    refuse_input(path_.string(), "the attribute '{}' cannot be read as numbers", name);
  return values;
}

}  // namespace weft::formats
