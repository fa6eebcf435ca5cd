#pragma once

#include <weft/kernel.hpp>

namespace user {
using namespace weft;

/// x -> scale * x + shift. Composing these is associative, and does not commute.
struct Affine {
  u32 scale = 1;
  u32 shift = 0;
  u32 count = 0;

  bool operator==(const Affine&) const = default;
};

inline Affine compose(const Affine& first, const Affine& second) {
  return {second.scale * first.scale, second.scale * first.shift + second.shift, first.count + second.count};
}

inline bool is_odd(u32 x) { return x % 2 != 0; }
inline bool has_odd_shift(const Affine& map) { return is_odd(map.shift); }

inline constexpr Operator<compose> composition;
inline constexpr Predicate<is_odd> odd;
inline constexpr Predicate<has_odd_shift> odd_shift;

/// It has many ties, which show whether a sort is stable.
inline bool has_lower_shift(const Affine& a, const Affine& b) { return a.shift % 1000 < b.shift % 1000; }

/// A key so long that each invocation holds only one. It has padding, and no default constructor.
struct Record {
  explicit Record(u32 seed) : depth(static_cast<f32>(seed % 100)), words(vec4u(seed)), more{seed, 1, 2, 3, ~seed} {}
  bool operator==(const Record&) const = default;

  f32 depth;
  vec4u words;
  std::array<u32, 5> more;
};

inline bool is_deeper(const Record& a, const Record& b) { return a.depth > b.depth; }

inline bool is_brighter(u8 a, u8 b) { return a / 4 > b / 4; }

inline constexpr Comparator<is_brighter> brightest_first;
inline constexpr Comparator<has_lower_shift> by_shift;
inline constexpr Comparator<is_deeper> deepest_first;

inline constexpr u32 group_size = 64;

struct CollectiveLayout {
  Storage<Affine> in;
  MutStorage<std::array<Affine, 4>> out;
  Constant<bool> scatters_subgroups;
};

inline void use_collectives(CollectiveLayout res, Invocation ctx,
                            Workgroup<CollectiveMemory<Affine, group_size>, Memory::uninitialized> memory) {
  // As on a device whose subgroups take every eighth invocation, and so are not neighbours.
  if (res.scatters_subgroups) {
    ctx.local_index = ctx.local_index % 8 * 8 + ctx.local_index / 8;
    ctx.global_id.x = ctx.workgroup_id.x * group_size + ctx.local_index;
  }
  const Affine own = res.in[ctx.global_id.x];
  const auto combine = [](Affine a, Affine b) { return compose(a, b); };
  const ScanResult<Affine> scanned = workgroup_scan(ctx, *memory, own, combine);
  const Affine total = workgroup_reduce(ctx, *memory, own, combine);
  const Affine sorted = workgroup_sort(ctx, *memory, own, [](Affine a, Affine b) { return a.shift % 5 < b.shift % 5; });
  res.out[ctx.global_id.x] = {scanned.exclusive, scanned.inclusive, total, sorted};
}

struct Draws {
  vec2u bits;
  u32 die;
  f32 uniform;
  f32 normal;
};

struct RandomLayout {
  MutStorage<Draws> out;
};

inline void draw(RandomLayout res, Invocation ctx) {
  Random random(7, ctx.global_id.x);
  res.out[ctx.global_id.x] = {random.next_pair(), random.below(6), random.uniform(), random.normal()};
}

inline constexpr Compute<use_collectives, group_size> collectives;
inline constexpr Compute<draw, 64> draws;

}  // namespace user
