// HDF5 files, with the types that h5py uses.
#pragma once

#include <cstdint>
#include <variant>

#include "files/arrays.hpp"

namespace weft::formats {

/// Closes one of the library's objects.
class Hdf5Handle {
 public:
  /// Throws if `id` is the library's sign of failure.
  explicit Hdf5Handle(std::int64_t id);
  Hdf5Handle(const Hdf5Handle&) = delete;
  Hdf5Handle& operator=(const Hdf5Handle&) = delete;
  ~Hdf5Handle();

  operator std::int64_t() const { return id_; }

 private:
  std::int64_t id_;
};

/// Builds a file in memory, as the library does not recover from a full disk. Groups are made as paths need them.
class Hdf5Writer {
 public:
  using Attribute = std::variant<std::string, double, std::int64_t, std::array<double, 3>, std::array<std::int64_t, 3>>;

  Hdf5Writer();

  /// Adds the group if nothing is at `path`.
  void set_attribute(const std::string& path, const std::string& name, const Attribute& value);

  /// The last axis runs fastest.
  void add(const std::string& path, std::span<const float> values, const Sizes& shape);
  void add(const std::string& path, std::span<const std::complex<float>> values, const Sizes& shape);
  void add(const std::string& path, std::span<const double> values);

  /// `T` is `std::int8_t`, `std::int16_t` or `std::uint32_t`. The compression is gzip.
  template <class T>
  void add_compressed(const std::string& path, std::span<const T> values, const Sizes& shape);

  std::string bytes() const;

 private:
  void add(const std::string& path, std::int64_t type, const void* values, const Sizes& shape,
           bool is_compressed = false);

  Hdf5Handle file_;
  Hdf5Handle links_;
};

/// Reads datasets and attributes. Its calls throw `InputError` for a file that is damaged or lacks what they need.
class Hdf5Reader {
 public:
  template <class T>
  struct Dataset {
    Sizes shape;
    std::vector<T> values;
  };

  explicit Hdf5Reader(const Path& file);

  bool has(const std::string& path) const;

  /// `T` is `std::int32_t` or `double`.
  template <class T>
  Dataset<T> read(const std::string& path) const;

  /// Returns an attribute of the root group, which is empty if there is none.
  std::vector<double> attribute(const std::string& name) const;

 private:
  Path path_;
  Hdf5Handle file_;
};

}  // namespace weft::formats
