// The storage of `vec`, and the macros that spell out its swizzles.
#pragma once

#include <weft/kernel/scalars.hpp>

namespace weft::detail {

template <class T, int N>
struct Components;

template <class T>
struct alignas(2 * sizeof(T)) Components<T, 2> {
  T x{}, y{};
};

template <class T>
struct alignas(4 * sizeof(T)) Components<T, 3> {
  T x{}, y{}, z{};
};

template <class T>
struct alignas(4 * sizeof(T)) Components<T, 4> {
  T x{}, y{}, z{}, w{};
};

/// How many components an argument of `vec`'s constructor gives.
template <class T>
inline constexpr int component_count = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, f16> ? 1 : 0;

consteval bool swizzle_fits(const char* letters, int size) {
  for (; *letters != '\0'; ++letters) {
    if ((*letters == 'z' && size < 3) || (*letters == 'w' && size < 4)) return false;
  }
  return true;
}

}  // namespace weft::detail

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are member names
#define WEFT_SWIZZLE(name, size, ...) \
  WEFT_BUILTIN("swizzle") constexpr vec<T, size> name() const \
    requires(detail::swizzle_fits(#name, N)) { return {__VA_ARGS__}; }
#define WEFT_SWIZZLES_4(a, b, c, d) WEFT_SWIZZLE(a##b##c##d, 4, this->a, this->b, this->c, this->d)
#define WEFT_SWIZZLES_3(a, b, c) WEFT_SWIZZLE(a##b##c, 3, this->a, this->b, this->c) \
  WEFT_SWIZZLES_4(a, b, c, x) WEFT_SWIZZLES_4(a, b, c, y) WEFT_SWIZZLES_4(a, b, c, z) WEFT_SWIZZLES_4(a, b, c, w)
#define WEFT_SWIZZLES_2(a, b) WEFT_SWIZZLE(a##b, 2, this->a, this->b) \
  WEFT_SWIZZLES_3(a, b, x) WEFT_SWIZZLES_3(a, b, y) WEFT_SWIZZLES_3(a, b, z) WEFT_SWIZZLES_3(a, b, w)
#define WEFT_SWIZZLES_1(a) WEFT_SWIZZLES_2(a, x) WEFT_SWIZZLES_2(a, y) WEFT_SWIZZLES_2(a, z) WEFT_SWIZZLES_2(a, w)
#define WEFT_SWIZZLES WEFT_SWIZZLES_1(x) WEFT_SWIZZLES_1(y) WEFT_SWIZZLES_1(z) WEFT_SWIZZLES_1(w)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
