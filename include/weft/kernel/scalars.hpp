#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <weft/detail/attributes.hpp>
#include <weft/detail/half.hpp>

namespace weft {

using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;  ///< A GPU needs the `f64` feature.

/// A half-precision float. It widens to `f32` implicitly and narrows on request. A GPU needs the `f16` feature.
class f16 {
 public:
  constexpr f16() = default;
  template <class T>
    requires std::is_arithmetic_v<T>
  WEFT_BUILTIN("construct")
  constexpr explicit f16(T value) : bits_(detail::half_bits_from_float(static_cast<f32>(value))) {}

  WEFT_BUILTIN("convert") constexpr operator f32() const { return detail::float_from_half_bits(bits_); }

  WEFT_BUILTIN("operator") friend constexpr f16 operator-(f16 a) { return f16(-f32(a)); }
  WEFT_BUILTIN("operator") friend constexpr f16 operator+(f16 a, f16 b) { return f16(f32(a) + f32(b)); }
  WEFT_BUILTIN("operator") friend constexpr f16 operator-(f16 a, f16 b) { return f16(f32(a) - f32(b)); }
  WEFT_BUILTIN("operator") friend constexpr f16 operator*(f16 a, f16 b) { return f16(f32(a) * f32(b)); }
  WEFT_BUILTIN("operator") friend constexpr f16 operator/(f16 a, f16 b) { return f16(f32(a) / f32(b)); }
  friend constexpr f16& operator+=(f16& a, f16 b) { return a = a + b; }
  friend constexpr f16& operator-=(f16& a, f16 b) { return a = a - b; }
  friend constexpr f16& operator*=(f16& a, f16 b) { return a = a * b; }
  friend constexpr f16& operator/=(f16& a, f16 b) { return a = a / b; }

 private:
  std::uint16_t bits_ = 0;
};

/// The boolean for buffers and uniforms, where WGSL has no `bool`. It takes four bytes.
struct bool32 {
  u32 word = 0;

  constexpr bool32() = default;
  constexpr bool32(bool value) : word(value ? 1U : 0U) {}
  constexpr operator bool() const { return word != 0; }
};

/// These four concepts are the scalars that vectors are made of, and that WGSL's built-in functions take.
template <class T>
concept Float = std::same_as<T, f32> || std::same_as<T, f16>;
template <class T>
concept Integer = std::same_as<T, i32> || std::same_as<T, u32>;
template <class T>
concept Number = Float<T> || Integer<T>;
template <class T>
concept Scalar = Number<T> || std::same_as<T, bool>;

/// These two are all integers and numbers that a kernel can hold, under any of their C++ names.
template <class T>
concept AnyInteger = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;
template <class T>
concept AnyNumber = AnyInteger<T> || Float<T> || std::same_as<T, f64>;

namespace detail {
template <class T>
concept Subscript = std::integral<T> || std::is_enum_v<T>;
}  // namespace detail

}  // namespace weft
