// The monoids that scans and reductions work in. A monoid is an associative operator with an identity. Each is part of
// a kernel's layout, and all have the same one member, so that one piece of host code can bind any of them.
// Buffers of its values are bound as arrays of its type `Stored`.
#pragma once

#include <limits>
#include <weft/kernel/bindings.hpp>
#include <weft/kernel/math.hpp>

namespace weft::detail {

enum class Builtin : u32 {
  add_integers,
  add_floats,
  min_unsigned,
  min_signed,
  min_floats,
  max_unsigned,
  max_signed,
  max_floats
};

constexpr bool combines_floats(Builtin kind) {
  return kind == Builtin::add_floats || kind == Builtin::min_floats || kind == Builtin::max_floats;
}

/// How items of 32 bits become the 64-bit values of a built-in operator.
enum class Widening : u32 { none, from_u32, from_i32, from_f32 };

/// All the built-in operators on 32 bits, on the bits of their values. `kind` chooses one when the pipeline is made.
struct BuiltinMonoid {
  using Value = u32;
  using Stored = Value;
  static constexpr bool commutes = true;

  Constant<Builtin> kind;

  bool adds_words() const { return kind == Builtin::add_integers; }

  u32 identity() const {
    switch (*kind) {
      case Builtin::min_unsigned: return ~0U;
      case Builtin::min_signed: return 0x7fffffff;
      case Builtin::max_signed: return 0x80000000;
      case Builtin::min_floats: return std::bit_cast<u32>(std::numeric_limits<f32>::infinity());
      case Builtin::max_floats: return std::bit_cast<u32>(-std::numeric_limits<f32>::infinity());
      case Builtin::add_integers:
      case Builtin::add_floats:
      case Builtin::max_unsigned: break;
    }
    return 0;
  }

  u32 operator()(u32 a, u32 b) const {
    // On the host these tests are made for each pair, so the two sums come first.
    if (adds_words()) return a + b;
    if (kind == Builtin::add_floats) return std::bit_cast<u32>(std::bit_cast<f32>(a) + std::bit_cast<f32>(b));
    switch (*kind) {
      case Builtin::min_unsigned: return std::min(a, b);
      case Builtin::max_unsigned: return std::max(a, b);
      case Builtin::min_signed: return static_cast<u32>(std::min(static_cast<i32>(a), static_cast<i32>(b)));
      case Builtin::max_signed: return static_cast<u32>(std::max(static_cast<i32>(a), static_cast<i32>(b)));
      case Builtin::min_floats: return std::bit_cast<u32>(std::fmin(std::bit_cast<f32>(a), std::bit_cast<f32>(b)));
      case Builtin::max_floats: return std::bit_cast<u32>(std::fmax(std::bit_cast<f32>(a), std::bit_cast<f32>(b)));
      case Builtin::add_integers:
      case Builtin::add_floats: break;
    }
    // This is never reached. A kernel cannot throw, so `builtin_operator` refuses any other kind on the host.
    return 0;
  }
};

template <class Function>
struct FirstParameter;

template <class Result, class First, class... Rest, bool Noexcept>
struct FirstParameter<Result (*)(First, Rest...) noexcept(Noexcept)> {
  using Type = std::remove_cvref_t<First>;
};

struct DefaultIdentity {};

template <auto Combine, auto Identity>
struct UserMonoid {
  using Value = typename FirstParameter<decltype(Combine)>::Type;
  using Stored = Value;
  static constexpr bool commutes = false;
  static_assert(sizeof(Value) <= 256, "an operator's values take at most 256 bytes");

  Constant<Builtin> kind;  ///< It is unused, and gives this the same layout as `BuiltinMonoid`.

  static Value identity() {
    if constexpr (std::same_as<std::remove_cv_t<decltype(Identity)>, DefaultIdentity>) {
      return Value{};
    } else if constexpr (std::is_invocable_v<decltype(Identity)>) {
      return Identity();
    } else {
      return Identity;
    }
  }

  Value operator()(const Value& a, const Value& b) const { return Combine(a, b); }
};

}  // namespace weft::detail
