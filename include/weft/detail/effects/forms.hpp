// The shapes of an expression's values, and the text that it is built from.
#pragma once

#include <string>
#include <vector>
#include <weft/kernel.hpp>

namespace weft::effects::detail {

template <class T>
struct Form {
  using Scalar = T;
  static constexpr u32 rows = 1;
  static constexpr u32 columns = 1;
};

template <class T, int N>
struct Form<vec<T, N>> : Form<T> {
  static constexpr u32 rows = N;
};

template <int Columns, int Rows>
struct Form<mat<Columns, Rows>> : Form<vec<f32, Rows>> {
  static constexpr u32 columns = Columns;
};

template <class T>
using ScalarOf = typename Form<T>::Scalar;

std::string type_name(char scalar, u32 rows, u32 columns);
std::string call_text(std::string_view function, const std::vector<std::string>& arguments);

/// In brackets, unless it is a name.
std::string enclosed(const std::string& text);

}  // namespace weft::effects::detail
