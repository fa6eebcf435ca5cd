// NumPy's .npy files.
#pragma once

#include <weft/table.hpp>

#include "files/arrays.hpp"

namespace weft::formats {

/// The last axis runs fastest.
std::string npy_bytes(std::span<const float> values, const Sizes& shape);
std::string npy_bytes(std::span<const std::complex<float>> values, const Sizes& shape);

/// An array with one axis.
std::string npy_bytes(std::span<const double> values);

/// Records with a field for each column.
std::string npy_bytes(const Table& table);

/// Values on three axes, with x running fastest.
struct FloatArray {
  Extent size{};
  std::vector<float> values;
};

/// An array of real numbers `a[x]`, `a[x, y]` or `a[x, y, z]`.
FloatArray read_npy(const Path& file);

}  // namespace weft::formats
