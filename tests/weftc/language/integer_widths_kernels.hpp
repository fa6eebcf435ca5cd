// Integers of 8, 16 and 64 bits, and the atomics beyond WGSL's. tests/weftc/devices has their arithmetic at its edges.
#pragma once

#include <atomic>
#include <cstddef>

#include "weftc/language/probe.hpp"

namespace cases {

CASE(promotions) {
  u8 byte = t(u8{250});
  t.equal(byte + byte, 500);
  t.equal(~byte, -251);
  byte += 10;
  t.equal(byte, 4);
  i8 small = t(i8{127});
  t.equal(small++, 127);
  t.equal(small, -128);
  small /= t(i8{-1});  // NOLINT(bugprone-narrowing-conversions): the wrap is what is tested
  t.equal(small, -128);
  t.equal(static_cast<u64>(small), 0xffffffffffffff80);
  t.equal(i64{t(0xffffffffU)} + t(-1), 0xfffffffe);
  t.equal(t(1U) - t(2U) + t(i64{1}), 0x100000000);
  t.equal(std::to_integer<i32>(t(std::byte{0x81}) << 1), 2);
  t.equal(static_cast<char>(t('a') + 1), 'b');
  t.equal(std::bit_cast<std::array<i16, 4>>(t(u64{0x8001'0002'0003'0004}))[3], -32767);
  t.equal(std::bit_cast<u16>(f16(t(1.0F))), 0x3c00);
  t.equal(__builtin_bswap64(t(u64{0x0102030405060708})), 0x0807060504030201);
}

CASE(low_words_of_converted_floats) {
  t.equal(static_cast<u32>(static_cast<u64>(t(0x1.000006p40F))), 0x60000U);
  t.equal(static_cast<u16>(static_cast<u64>(t(0x1.000006p32F))), 0x600);
  t.equal(static_cast<i32>(static_cast<i64>(t(-0x1.000006p40F))), -0x60000);
  t.equal(static_cast<i64>(t(-0x1p63F)), std::numeric_limits<i64>::min());
  t.equal(static_cast<u64>(t(0x1.fffffep63F)), 0xffffff0000000000);
}

enum class Distance : i64 { below = -(i64{1} << 40), near = 5, far = (i64{1} << 32) + 5 };
enum class Level : i8 { low = -3, high = 3 };

inline i32 rank_of(Distance distance) {
  switch (distance) {
    case Distance::below: return 1;
    case Distance::near: return 2;
    case Distance::far: return 3;
  }
  return 0;
}

inline constexpr auto powers_of_three = [] {
  std::array<u64, 40> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 3 * powers[i - 1];
  return powers;
}();

CASE(switches_and_tables_of_other_widths) {
  t.equal(vec3i(rank_of(t(Distance::below)), rank_of(t(Distance::near)), rank_of(t(Distance::far))), {1, 2, 3});
  t.equal(rank_of(t(Distance{6})), 0);
  switch (t(Level::low)) {
    case Level::low: t.equal(true, true); break;
    default: t.equal(true, false);
  }
  t.equal(powers_of_three[t(u8{39})], 4052555153018976267);
  static constexpr std::array<i8, 3> steps{-1, 0, 1};
  t.equal(steps[t(i64{0})] * 2, -2);
  static constexpr std::array<i64, 2> ends{INT64_MIN, INT64_MAX};
  t.equal(ends[t(0)] + ends[t(1)], -1);
}

inline std::size_t flat_index(std::size_t row, std::size_t column) { return row * 16 + column; }

CASE(long_counters_and_indices) {
  u32 rounds = 0;
  for (std::size_t i = t(0xfffffff0U); i < t(0xffffffffU); i += t(8U)) ++rounds;
  t.equal(rounds, 2U);
  std::size_t last = t(0xfffffff0U);
  for (; last < t(0xffffffffU); last += 8) ++rounds;
  t.equal(last, 0x100000000);
  for (std::ptrdiff_t i = t(3); i >= 0; --i)
    t.scratch[flat_index(t(2U), static_cast<std::size_t>(i))] = static_cast<i32>(i);
  t.equal(t.scratch[35], 3);
  const i64 back = t(-2);
  t.equal(t.scratch[t(36U) + back], 2);
  t.equal(static_cast<u64>(back) >> 4, 0x0fffffffffffffff);
  t.equal(std::min<u64>(static_cast<u64>(back), t(7U)), 7);
  t.equal(std::max<u64>(static_cast<u64>(t(-2)), static_cast<u64>(t(7))), ~u64{1});
}

GROUP_CASE(long_and_short_integers_across_lanes, u32) {
  if (!has_subgroups()) return t.equal(true, true);
  const u64 lane = ctx.subgroup_lane;
  const u64 lanes = std::min(ctx.subgroup_size, 64U);
  const u64 big = t(u64{0x1ffffffff});
  t.equal(subgroup_add(big + lane), big * lanes + lanes * (lanes - 1) / 2);
  t.equal(subgroup_exclusive_add(-static_cast<i64>(big)), -static_cast<i64>(big * lane));
  t.equal(subgroup_min(static_cast<i64>(lane % 2 << 32) * -1 + static_cast<i64>(lane)), 1 - (i64{1} << 32));
  t.equal(subgroup_max((lane % 2 << 40) + 100 - lane), (u64{1} << 40) + 99);
  t.equal(subgroup_or(u64{1} << (63 - lane % 4)), u64{15} << 60);
  t.equal(subgroup_mul(lane < 3 ? big : 1), big * big * big);
  t.equal(subgroup_exclusive_mul(t(u64{2})), u64{1} << lane);
  t.equal(subgroup_shuffle_xor(big * lane, 1), big * (lane ^ 1));
  t.equal(subgroup_add(t(u8{100})), static_cast<u8>(100 * lanes));
  t.equal(subgroup_min(static_cast<i16>(lane - 2)), -2);
}

struct OtherAtomics {
  Atomic<f32> sum;
  Atomic<f32> extreme;
  Atomic<u32> word;
  Atomic<u64> total;
  Atomic<u64> tickets;
  Atomic<u64> mask;
  FixedPointSum<20> exact;
  i32 plain;
};

GROUP_CASE(float_and_long_atomics, OtherAtomics) {
  const u32 i = ctx.local_index;
  shared.sum += 0.25F * static_cast<f32>(i);
  shared.extreme.fetch_min(i % 2 == 0 ? t(std::numeric_limits<f32>::quiet_NaN()) : -static_cast<f32>(i));
  shared.total += t(u64{0xffffffff});
  shared.total -= 1;
  shared.mask ^= u64{1} << i;
  t.equal(shared.tickets.fetch_add(0x80000000) % 0x80000000, 0);
  shared.exact += i == 0 ? 1e6F : -0x1p-20F;
  std::atomic_ref<i32>(shared.plain).fetch_sub(2);
  t.equal(workgroup_uniform_load(shared.plain), -128);
  if (i != 0) return;
  t.equal(vec2f(shared.sum.load(), shared.extreme.load()), {504, -63});
  t.equal(shared.total.load(), u64{0xfffffffe} * 64);
  t.equal(shared.tickets.load(), u64{1} << 37);
  t.equal(shared.mask.load(), ~u64{0});
  t.equal(shared.exact.steps(), (i64{1'000'000} << 20) - 63);
  t.equal(shared.exact.value(), 1e6F);
}

/// `value` is an `Atomic` or a `std::atomic_ref`.
template <class T, class Place>
void check_operators(const Probe& t, Place&& value) {
  t.equal(value = t(T{6}), 6);
  t.equal(value += 4, 10);
  t.equal(value -= 1, 9);
  if constexpr (AnyInteger<T>) {
    t.equal(value |= 6, 15);
    t.equal(value &= 12, 12);
    t.equal(value ^= 5, 9);
    t.equal(value++, 9);
    t.equal(++value, 11);
    t.equal(value--, 11);
    t.equal(--value, 9);
  }
  T expected = 1;
  t.equal(value.compare_exchange_strong(expected, 2), false);
  t.equal(value.compare_exchange_strong(expected, 3, std::memory_order_relaxed, std::memory_order_relaxed), true);
  t.equal(value + expected, 12);
}

GROUP_CASE(operators_on_atomics, OtherAtomics) {
  if (ctx.local_index != 0) return;
  check_operators<u32>(t, shared.word);
  check_operators<f32>(t, shared.sum);
  check_operators<u64>(t, Atomic<u64>());
  check_operators<i32>(t, std::atomic_ref<i32>(t(true) ? t.scratch[1] : shared.plain));

  shared.extreme = t(std::numeric_limits<f32>::quiet_NaN());
  shared.extreme.fetch_max(t(-0.0F));
  t.equal(shared.extreme.fetch_max(t(0.0F)), -0.0F);
  f32 negative_zero = t(-0.0F);
  t.equal(shared.extreme.compare_exchange_strong(negative_zero, 1), false);
  t.equal(negative_zero, 0.0F);
}

}  // namespace cases
