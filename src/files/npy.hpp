// NumPy's .npy files.
#pragma once

#include <weft/table.hpp>

#include "files/arrays.hpp"
#include "files/input_file.hpp"

namespace weft::formats {

/// The last axis runs fastest.
std::string npy_bytes(std::span<const float> values, const Sizes& shape);
std::string npy_bytes(std::span<const std::complex<float>> values, const Sizes& shape);

/// An array with one axis.
std::string npy_bytes(std::span<const double> values);

/// Records with a field for each column.
std::string npy_bytes(const Table& table);

/// Values on three axes, with x running fastest.
template <class T>
struct NumberArray {
  Extent size{};
  std::vector<T> values;
  size_t axes = 3;        ///< How many it was given with. The rest have a size of 1.
  size_t components = 1;  ///< All values of one component come before those of the next.
};

using FloatArray = NumberArray<float>;

/// An array of real numbers `a[x]`, `a[x, y]` or `a[x, y, z]`, as `float` or `double`. Errors are at `place`. If
/// `most_components` is above 1, it may also be an array of vectors, `a[x, y, z, component]`.
template <class T>
NumberArray<T> parse_npy(std::string_view bytes, const std::string& place, size_t most_components = 1);

template <class T = float>
NumberArray<T> read_npy(const Path& file, size_t most_components = 1) {
  return parse_npy<T>(read_bytes(file), file.string(), most_components);
}

}  // namespace weft::formats
