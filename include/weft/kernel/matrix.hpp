#pragma once

#include <array>
#include <cstddef>
#include <weft/kernel/vector.hpp>

namespace weft {

/// A matrix of `Columns` columns and `Rows` rows, stored by column and zero by default. `m[c][r]` is one entry.
template <int Columns, int Rows>
class mat {
 public:
  using Column = vec<f32, Rows>;
  using Row = vec<f32, Columns>;

  constexpr mat() = default;

  // clang-format off
  WEFT_BUILTIN("construct") constexpr mat(Column a, Column b) requires(Columns == 2) : columns_{a, b} {}
  WEFT_BUILTIN("construct") constexpr mat(Column a, Column b, Column c) requires(Columns == 3) : columns_{a, b, c} {}
  WEFT_BUILTIN("construct") constexpr mat(Column a, Column b, Column c, Column d) requires(Columns == 4)
      : columns_{a, b, c, d} {}
  // clang-format on

  /// All entries, column after column.
  template <class... Entries>
    requires(sizeof...(Entries) == std::size_t{Columns} * Rows && (std::is_arithmetic_v<Entries> && ...))
  WEFT_BUILTIN("construct")
  constexpr mat(Entries... entries) {
    int next = 0;
    (((*this)[next / Rows][next % Rows] = static_cast<f32>(entries), ++next), ...);
  }

  static constexpr mat identity()
    requires(Columns == Rows)
  {
    mat result;
    for (int i = 0; i < Columns; ++i) result[i][i] = 1;
    return result;
  }

  template <detail::Subscript I>
  WEFT_BUILTIN("index")
  constexpr Column& operator[](I column) {
    return columns_[static_cast<std::size_t>(column)];
  }
  template <detail::Subscript I>
  WEFT_BUILTIN("index")
  constexpr const Column& operator[](I column) const {
    return columns_[static_cast<std::size_t>(column)];
  }

  WEFT_BUILTIN("operator") friend constexpr mat operator+(mat a, mat b) {
    for (int c = 0; c < Columns; ++c) a[c] += b[c];
    return a;
  }
  WEFT_BUILTIN("operator") friend constexpr mat operator-(mat a, mat b) { return a + -b; }
  WEFT_BUILTIN("operator") friend constexpr mat operator*(mat a, f32 scale) {
    for (int c = 0; c < Columns; ++c) a[c] *= scale;
    return a;
  }
  WEFT_BUILTIN("operator") friend constexpr mat operator*(f32 scale, mat a) { return a * scale; }
  WEFT_BUILTIN("operator") friend constexpr Column operator*(mat a, Row v) {
    Column sum = a[0] * v[0];
    for (int c = 1; c < Columns; ++c) sum += a[c] * v[c];
    return sum;
  }
  WEFT_BUILTIN("operator") friend constexpr Row operator*(Column v, mat a) { return transpose(a) * v; }
  WEFT_BUILTIN("operator") friend constexpr bool operator==(mat a, mat b) { return a.columns_ == b.columns_; }

  friend constexpr mat operator-(mat a) { return a * -1.0F; }
  friend constexpr mat& operator+=(mat& a, mat b) { return a = a + b; }
  friend constexpr mat& operator-=(mat& a, mat b) { return a = a - b; }
  friend constexpr mat& operator*=(mat& a, f32 scale) { return a = a * scale; }
  friend constexpr mat& operator*=(mat& a, mat<Columns, Columns> b) { return a = a * b; }

 private:
  std::array<Column, std::size_t{Columns}> columns_{};
};

template <int Columns, int Inner, int Rows>
WEFT_BUILTIN("operator")
constexpr mat<Columns, Rows> operator*(mat<Inner, Rows> a, mat<Columns, Inner> b) {
  mat<Columns, Rows> product;
  for (int c = 0; c < Columns; ++c) product[c] = a * b[c];
  return product;
}

template <int Columns, int Rows>
WEFT_BUILTIN("transpose")
constexpr mat<Rows, Columns> transpose(mat<Columns, Rows> m) {
  mat<Rows, Columns> result;
  for (int c = 0; c < Columns; ++c) {
    for (int r = 0; r < Rows; ++r) result[r][c] = m[c][r];
  }
  return result;
}

template <int N>
WEFT_BUILTIN("determinant")
constexpr f32 determinant(mat<N, N> m) {
  if constexpr (N == 2) {
    return m[0][0] * m[1][1] - m[1][0] * m[0][1];
  } else {
    f32 sum = 0;
    for (int skipped = 0; skipped < N; ++skipped) {
      mat<N - 1, N - 1> rest;
      for (int c = 0; c < N - 1; ++c) {
        for (int r = 1; r < N; ++r) rest[c][r - 1] = m[c < skipped ? c : c + 1][r];
      }
      sum += (skipped % 2 == 0 ? m[skipped][0] : -m[skipped][0]) * determinant(rest);
    }
    return sum;
  }
}

using mat2x2f = mat<2, 2>;
using mat2x3f = mat<2, 3>;
using mat2x4f = mat<2, 4>;
using mat3x2f = mat<3, 2>;
using mat3x3f = mat<3, 3>;
using mat3x4f = mat<3, 4>;
using mat4x2f = mat<4, 2>;
using mat4x3f = mat<4, 3>;
using mat4x4f = mat<4, 4>;

}  // namespace weft
