// Constants for an effect's properties and expressions.
#pragma once

#include <weft/detail/effects/forms.hpp>

namespace weft::effects {

/// `f32`, `i32`, `u32`, `bool`, a vector of one of them, or a matrix.
template <class T>
concept ValueType = std::same_as<detail::ScalarOf<T>, f32> || std::same_as<detail::ScalarOf<T>, i32> ||
                    std::same_as<detail::ScalarOf<T>, u32> || std::same_as<detail::ScalarOf<T>, bool>;

/// Such as "vec3f".
template <ValueType T>
std::string type_name() {
  using S = detail::ScalarOf<T>;
  const char scalar = std::same_as<S, f32> ? 'f' : std::same_as<S, i32> ? 'i' : std::same_as<S, u32> ? 'u' : 'b';
  return detail::type_name(scalar, detail::Form<T>::rows, detail::Form<T>::columns);
}

/// A constant of any type.
struct Value {
  /// `scalars` go column by column.
  Value(std::string name_of_type, std::vector<double> scalars)
      : type(std::move(name_of_type)), numbers(std::move(scalars)) {}

  template <ValueType T>
  Value(const T& value) : type(type_name<T>()) {
    add(value);
  }

  Value(double value) : Value(static_cast<f32>(value)) {}

  /// As an expression.
  std::string text() const;

  std::string type;
  std::vector<double> numbers;

 private:
  template <class T>
  void add(const T& value) {
    using Form = detail::Form<T>;
    if constexpr (Form::rows == 1) {
      numbers.push_back(value);
    } else {
      for (u32 i = 0; i < (Form::columns > 1 ? Form::columns : Form::rows); ++i) add(value[i]);
    }
  }
};

}  // namespace weft::effects
