#pragma once

#include <weft/detail/primitives/key_order.hpp>

namespace weft::detail {

/// The built-in operators on 64 bits, with the low word in x. Only sums of doubles, and widening to them, need a device
/// that has doubles.
struct WideMonoid {
  using Value = vec2u;
  static constexpr bool commutes = true;
  using Stored = u32;

  Constant<Builtin> kind;

  vec2u identity() const {
    switch (*kind) {
      case Builtin::min_unsigned: return {~0U, ~0U};
      case Builtin::min_signed: return {~0U, 0x7fffffff};
      case Builtin::max_signed: return {0, 0x80000000};
      case Builtin::min_floats: return {0, 0x7ff00000};
      case Builtin::max_floats: return {0, 0xfff00000};
      case Builtin::add_integers:
      case Builtin::add_floats:
      case Builtin::max_unsigned: break;
    }
    return {};
  }

  /// The extreme is the value that a sort would put first, so it is a NaN only if both are.
  static vec2u first_of(vec2u a, vec2u b, KeyKind order, bool descending) {
    const auto rank = [&](vec2u key) {
      return vec2u(rank_word(order, descending, 2, key.y, key.x, false),
                   rank_word(order, descending, 2, key.y, key.x, true));
    };
    return ByRank<vec2u>::is_below(rank(b), rank(a)) ? b : a;
  }

  static vec2u add_doubles(vec2u a, vec2u b) {
    return std::bit_cast<vec2u>(std::bit_cast<f64>(a) + std::bit_cast<f64>(b));
  }

  static vec2u combine_bits(Builtin kind, vec2u a, vec2u b) {
    if (kind == Builtin::add_integers) return std::bit_cast<vec2u>(std::bit_cast<u64>(a) + std::bit_cast<u64>(b));
    const KeyKind order = kind == Builtin::min_unsigned || kind == Builtin::max_unsigned ? KeyKind::unsigned_integer
                          : kind == Builtin::min_signed || kind == Builtin::max_signed   ? KeyKind::signed_integer
                                                                                         : KeyKind::floating;
    return first_of(a, b, order, kind >= Builtin::max_unsigned);
  }

  vec2u operator()(vec2u a, vec2u b) const {
    return kind == Builtin::add_floats ? add_doubles(a, b) : combine_bits(kind, a, b);
  }

  static vec2u widened(Constant<Widening> widening, u32 word) {
    if (widening == Widening::from_f32) return std::bit_cast<vec2u>(f64{std::bit_cast<f32>(word)});
    return {word, widening == Widening::from_i32 && word >= 0x80000000 ? ~0U : 0U};
  }
};

}  // namespace weft::detail
