#pragma once

#include <weft/kernel/operators.hpp>

struct Affine {
  weft::i32 scale = 1;
  weft::i32 shift = 0;
};

inline Affine compose(Affine first, Affine second) {
  return {first.scale * second.scale, second.scale * first.shift + second.shift};
}
inline bool is_odd(weft::i32 value) { return value % 2 != 0; }
inline bool has_less_shift(Affine a, Affine b) { return a.shift < b.shift; }

inline constexpr weft::Operator<compose> composition;
inline constexpr weft::Predicate<is_odd> odd;
inline constexpr weft::Comparator<has_less_shift> by_shift;
