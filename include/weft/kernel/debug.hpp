// Printing and assertions inside kernels. They work on every device.
#pragma once

#include <array>
#include <bit>
#include <weft/detail/host_hooks.hpp>
#include <weft/kernel/vector.hpp>

namespace weft {
namespace detail {

template <class V>
PrintValue print_value(V value) {
  using enum PrintValue::Kind;
  if constexpr (std::is_enum_v<V>) {
    return print_value(+static_cast<std::underlying_type_t<V>>(value));
  } else if constexpr (std::same_as<V, bool>) {
    return {boolean, 1, {u64{value}}};
  } else if constexpr (AnyInteger<V>) {
    return {std::is_signed_v<V> ? signed_integer : unsigned_integer, 1, {static_cast<u64>(+value)}};
  } else if constexpr (Float<V>) {
    return {single_precision, 1, {std::bit_cast<u32>(f32(value))}};
  } else if constexpr (std::same_as<V, f64>) {
    return {double_precision, 1, {std::bit_cast<u64>(value)}};
  } else {
    PrintValue printed = print_value(value.x);
    for (; printed.count < component_count<V>; ++printed.count) {
      printed.words[printed.count] = print_value(value[printed.count]).words[0];
    }
    return printed;
  }
}

WEFT_BUILTIN("assert") inline void check(bool holds, const char* condition, const char* file, u32 line) {
  if (!holds && !host_is_helper()) host_assertion_failed(condition, file, line);
}

}  // namespace detail

/// Prints one line. `format` is a string literal with `{}` fields as in `std::format`, such as `{:.3f}` or `{:#x}`;
/// the values are scalars, vectors and enums, and a `char` counts as a number. A GPU's lines appear at the next read or
/// wait, in no fixed order.
template <class... Values>
  requires((Scalar<detail::Element<Values>> || AnyNumber<Values> || std::is_enum_v<Values>) && ...)
WEFT_BUILTIN("print")
void print(const char* format, Values... values) {
  const std::array<detail::PrintValue, sizeof...(Values)> printed{detail::print_value(values)...};
  detail::host_print(format, printed);
}

}  // namespace weft

/// Fails the dispatch if `condition` is false: `submit` or the next read throws a `weft::Error` with the line and the
/// invocation. On a GPU the invocation carries on. Define WEFT_NO_ASSERTS to compile all assertions away.
#ifdef WEFT_NO_ASSERTS
#define WEFT_ASSERT(...) static_cast<void>(sizeof(!(__VA_ARGS__)))
#else
#define WEFT_ASSERT(...) ::weft::detail::check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#endif
