#pragma once

#include "probe.hpp"

namespace cases {

struct Counters {
  Atomic<u32> count;
  Atomic<i32> lowest;
  std::array<Atomic<u32>, 100> bins;
  std::array<std::array<vec3f, 9>, 11> unused;
};

GROUP_CASE(workgroup_memory_starts_zeroed, Counters) {
  shared.count.fetch_add(1);
  workgroup_barrier();
  t.equal(shared.count.load(), 64U);
  t.equal(shared.bins[ctx.local_index + 36].load(), 0U);
  t.equal(shared.unused[ctx.local_index % 11][8], vec3f());
}

GROUP_CASE(atomics, Counters) {
  const u32 i = ctx.local_index;
  shared.lowest.fetch_min(-i32(i));
  shared.bins[0].fetch_max(i);
  shared.bins[1].fetch_or(1U << (i % 8));
  shared.bins[2].fetch_xor(i == 5 ? 3 : 1);
  shared.bins[3].fetch_sub(1);
  (i < 10 ? shared.bins[4] : shared.bins[5]).fetch_add(1);
  u32 seen = shared.bins[6].load();
  while (!shared.bins[6].compare_exchange_weak(seen, seen + 2)) {}
  workgroup_barrier();
  if (i != 0) return;
  t.equal(shared.lowest.load(), -63);
  t.equal(vec4u(shared.bins[0].load(), shared.bins[1].load(), shared.bins[2].load(), shared.bins[3].load()),
          {63, 255, 2, -64U});
  t.equal(vec3u(shared.bins[4].load(), shared.bins[5].load(), shared.bins[6].load()), {10, 54, 128});
  t.equal(shared.bins[1].fetch_and(15), 255U);
  t.equal(shared.bins[1].exchange(7), 15U);
  u32 expected = 1;
  t.equal(shared.bins[1].compare_exchange_strong(expected, 9), false);
  t.equal(expected, 7U);
  shared.count.store(3);

  Counters copy = shared;
  t.equal(copy.count.fetch_add(2), 3U);
  copy.bins[99] = copy.count;
  shared = copy;
  t.equal(shared.bins[99].load(), 5U);
}

struct Link {
  u32 next;
  Atomic<u32> visits;
};
using Links = std::array<Link, 2>;

GROUP_CASE(a_store_that_changes_its_own_index, Links) {
  if (ctx.local_index != 0) return;
  shared[shared[0].next] = Link{t(1U), 7};
  t.equal(vec2u(shared[0].visits.load(), shared[1].visits.load()), {7, 0});
}

using Partials = std::array<u32, 64>;

inline u32 sum_over_group(u32 value, u32 i, Partials& partials) {
  partials[i] = value;
  for (u32 stride = 32; stride > 0; stride /= 2) {
    workgroup_barrier();
    if (i >= stride) continue;
    partials[i] += partials[i + stride];
  }
  return workgroup_uniform_load(partials[0]);
}

GROUP_CASE(barriers_in_helpers, Partials) {
  const u32 sum = sum_over_group(ctx.local_index, ctx.local_index, shared);
  t.equal(sum, 2016U);
  if (sum > 0) t.equal(sum_over_group(2, ctx.local_index, shared), 128U);
}

GROUP_CASE(barriers_order_buffers, Partials) {
  t.scratch[ctx.local_index] = i32(ctx.local_index);
  workgroup_barrier();
  t.equal(t.scratch[63 - ctx.local_index], 63 - i32(ctx.local_index));
}

GROUP_CASE(subgroup_folds, Partials) {
  const u32 n = std::min(ctx.subgroup_size, 64U);
  const u32 lane = ctx.subgroup_lane;
  t.equal(subgroup_add(lane), n * (n - 1) / 2);
  t.equal(subgroup_inclusive_add(vec2f(1, 2)), vec2f(1, 2) * f32(lane + 1));
  t.equal(subgroup_exclusive_add(2), 2 * i32(lane));
  t.equal(subgroup_mul(lane < 3 ? 2U : 1U), 8U);
  t.equal(subgroup_inclusive_mul(lane == 1 ? 3 : 1), lane >= 1 ? 3 : 1);
  t.equal(subgroup_exclusive_mul(lane == 1 ? 3.0F : 1.0F), lane > 1 ? 3.0F : 1.0F);
  t.equal(subgroup_min(-i32(lane)), 1 - i32(n));
  t.equal(subgroup_max(f32(lane)), f32(n - 1));
  t.equal(vec3u(subgroup_and(lane | 64), subgroup_or(lane), subgroup_xor(lane == 2 ? 5U : 0U)), {64, n - 1, 5});
  t.equal(vec2b(subgroup_all(lane > 0), subgroup_any(lane == 3)), {false, true});
  t.equal(subgroup_ballot(lane == 1 || lane == 3), {10, 0, 0, 0});
  t.equal(subgroup_elect(), lane == 0);
}

struct Tagged {
  vec2f position;
  bool odd;
};

GROUP_CASE(subgroup_moves, Partials) {
  const u32 n = std::min(ctx.subgroup_size, 64U);
  const u32 lane = ctx.subgroup_lane;
  t.equal(vec3u(subgroup_broadcast(lane, 2), subgroup_broadcast(lane, t(3U)), subgroup_broadcast_first(lane + 7)),
          {2, 3, 7});
  t.equal(subgroup_shuffle(lane, n - 1 - lane), n - 1 - lane);
  const u32 above = subgroup_shuffle_down(lane, 1);
  const u32 below = subgroup_shuffle_up(lane, 1);
  t.equal(lane + 1 < n ? above : below + 2, lane + 1);
  t.equal(below, std::max(lane, 1U) - 1);
  t.equal(subgroup_shuffle_down(lane, ctx.subgroup_size) + subgroup_shuffle_up(lane, 200), 2 * lane);
  if (subgroup_shuffle(lane, 1) == 1) t.equal(subgroup_add(1U), n);
  const Tagged other = subgroup_shuffle_xor(Tagged{{lane, 1}, lane % 2 == 1}, 1);
  t.equal(other.position.x, f32(lane ^ 1));
  t.equal(other.odd, lane % 2 == 0);
  t.equal(vec4u(quad_swap_x(lane), quad_swap_y(lane), quad_swap_diagonal(lane), quad_broadcast(lane, 1)),
          {lane ^ 1, lane ^ 2, lane ^ 3, (lane & ~3U) + 1});
}

GROUP_CASE(one_subgroup_alone, Partials) {
  const u32 n = std::min(ctx.subgroup_size, 64U);
  const u32 rank = ctx.subgroup_id * n + ctx.subgroup_lane;
  shared[rank] = rank;
  subgroup_barrier();
  t.equal(shared[rank ^ 1], rank ^ 1);
  workgroup_barrier();
  if (has_subgroups() && ctx.subgroup_id == 0) shared[rank] = subgroup_add(1U);
  t.equal(workgroup_uniform_load(shared[0]), n);
}

}  // namespace cases
