// Neighbouring quads in one vector register of the CPU. These are the vector types of GCC and Clang, so the same source
// gives SSE, AVX2, AVX-512 or NEON, as the function that it is inlined into allows.
#pragma once

#include <cstdint>
#include <cstring>

#include "fdtd/grid/packing.hpp"

/// A function that is not inlined is compiled for the oldest CPU, whatever its caller was compiled for.
#define WEFT_IN_CALLER [[gnu::always_inline]] inline

namespace weft::fdtd {

template <u32 Quads>
struct PackOf {
  using Type [[gnu::vector_size(Quads * sizeof(vec4f))]] = f32;
};

template <u32 Quads>
using Pack = typename PackOf<Quads>::Type;

/// Loads the values that start `shift` nodes after the first of `*quad`.
template <u32 Quads>
WEFT_IN_CALLER Pack<Quads> load_pack(const vec4f* quad, std::ptrdiff_t shift = 0) {
  Pack<Quads> pack;
  std::memcpy(&pack, reinterpret_cast<const std::byte*>(quad) + shift * std::ptrdiff_t{sizeof(f32)}, sizeof(pack));
  return pack;
}

template <u32 Quads>
WEFT_IN_CALLER void store_pack(vec4f* quad, const Pack<Quads>& pack) {
  std::memcpy(static_cast<void*>(quad), &pack, sizeof(pack));
}

/// Asks for the memory that a sweep will need soon after `quad`. A sweep has more streams than the CPU follows.
WEFT_IN_CALLER void prefetch(const vec4f* quad) {
  constexpr std::uintptr_t bytes_ahead = 768;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the buffer, where a pointer may not point
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(quad) + bytes_ahead));
}

/// Joins the quads that `quad_at` gives for `first` and the numbers after it.
template <u32 Quads, class QuadAt>
WEFT_IN_CALLER Pack<Quads> gather_pack(const QuadAt& quad_at, u32 first = 0) {
  if constexpr (Quads == 1) {
    return load_pack<1>(quad_at(first));
  } else {
    const Pack<Quads / 2> low = gather_pack<Quads / 2>(quad_at, first);
    const Pack<Quads / 2> high = gather_pack<Quads / 2>(quad_at, first + Quads / 2);
    if constexpr (Quads == 2) {
      return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
    } else {
      return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    }
  }
}

/// Returns the sum of a pack's two or four quads.
template <u32 Quads>
WEFT_IN_CALLER Pack<1> sum_of_quads(const Pack<Quads>& pack) {
  if constexpr (Quads == 2) {
    return __builtin_shufflevector(pack, pack, 0, 1, 2, 3) + __builtin_shufflevector(pack, pack, 4, 5, 6, 7);
  } else {
    return sum_of_quads<2>(__builtin_shufflevector(pack, pack, 0, 1, 2, 3, 4, 5, 6, 7) +
                           __builtin_shufflevector(pack, pack, 8, 9, 10, 11, 12, 13, 14, 15));
  }
}

}  // namespace weft::fdtd
