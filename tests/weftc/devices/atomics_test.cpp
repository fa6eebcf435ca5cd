#include <algorithm>
#include <numeric>
#include <random>

#include "support/devices.hpp"
#include "weftc/devices/atomics_kernels.weft.hpp"

namespace weft::test {
namespace {

constexpr u32 contenders = 4096;

class Atomics : public OnDevice {
 protected:
  /// The values are small multiples of `step`, so that their sums are exact in any order.
  template <class T, class Kernel>
  static void expect_no_lost_update(const Device& on, Kernel kernel, T step, u32 cell_count) {
    std::vector<T> values;
    Random random(1, 0);
    for (u32 i = 0; i < contenders; ++i) values.push_back((static_cast<T>(random.below(2001)) - 1000) * step);
    const Buffer<atomics::Cell<T>> cells(on, cell_count);
    const Buffer<atomics::Seen<T>> seen(on, contenders);
    const Buffer<T> total(on, 1);
    Commands list(on);
    list.dispatch_threads(kernel, {step, Buffer(on, values), cells, seen, total}, contenders);
    list.submit();

    T expected_total = 0;
    for (u32 i = 0; i < contenders; ++i) expected_total += i % 3 != 0 ? values[i] : 0;
    EXPECT_EQ(total.read()[0], expected_total);
    const std::vector<atomics::Seen<T>> all_seen = seen.read();
    for (u32 first = 0; const atomics::Cell<T>& cell : cells.read())
      expect_cell(cell, values, all_seen, first++, cell_count, step);
  }

  template <class T>
  static void expect_cell(const atomics::Cell<T>& cell, const std::vector<T>& values,
                          const std::vector<atomics::Seen<T>>& seen, u32 first, u32 stride, T step) {
    std::multiset<T> stored{0};
    std::multiset<T> displaced{cell.last.load()};
    std::multiset<T> tickets;
    std::multiset<T> issued;
    T swapped = 0;
    for (u32 i = first; i < contenders; i += stride) {
      stored.insert(values[i]);
      displaced.insert(seen[i].last);
      issued.insert(static_cast<T>(tickets.size()) * step);
      tickets.insert(seen[i].ticket);
      swapped += i % 16 == 0 ? values[i] : 0;
    }
    EXPECT_EQ(cell.sum.load(), std::accumulate(stored.begin(), stored.end(), T{0}) - cell.ticket.load());
    EXPECT_EQ(tickets, issued);
    EXPECT_EQ(displaced, stored);
    EXPECT_EQ(cell.least.load(), *stored.begin());
    EXPECT_EQ(cell.greatest.load(), *stored.rbegin());
    EXPECT_EQ(cell.swapped.load(), swapped);
  }

  std::vector<FixedPointSum<>> sums_of(const std::vector<f32>& terms, u32 count) {
    const Buffer<FixedPointSum<>> sums(device, count);
    commands.dispatch_threads(atomics::sum_in_fixed_point, {Buffer(device, terms), sums}, terms.size());
    commands.submit();
    return sums.read();
  }
};
WEFT_TEST_ON(Atomics, device_names());

TEST_P(Atomics, OfFloatsLoseNoUpdate) {
  for (const u32 cells : {1U, 37U}) expect_no_lost_update(device, atomics::contend_f32, 0.25F, cells);
}

TEST_P(Atomics, OfDoublesLoseNoUpdate) {
  if (!device.supports(Feature::f64)) GTEST_SKIP() << "the device has no doubles";
  for (const u32 cells : {1U, 37U}) expect_no_lost_update(device, atomics::contend_f64, 1 + 0x1p-28, cells);
}

TEST_P(Atomics, OfLongIntegersLoseNoUpdate) {
  for (const u32 cells : {1U, 37U}) expect_no_lost_update(device, atomics::contend_i64, i64{0x1e3779b97}, cells);
  expect_no_lost_update(open_new({.default_limits = true}), atomics::contend_i64, i64{0x1e3779b97}, 5);
}

TEST_P(Atomics, BuildAHashTableOfLongKeys) {
  std::vector<u64> keys;
  std::map<u64, u32> expected;
  Random random(2, 0);
  // Many keys agree in one of their words.
  for (u32 i = 0; i < contenders; ++i) {
    const u64 high = 1 + random.below(30);
    ++expected[keys.emplace_back(high << 32 | random.below(30))];
  }
  const Buffer<u64> table(device, 1201);
  const Buffer<u32> counts(device, table.size());
  commands.dispatch_threads(atomics::insert_keys, {Buffer(device, keys), table, counts}, contenders);
  commands.submit();

  std::map<u64, u32> found;
  const std::vector<u32> counted = counts.read();
  for (u32 slot = 0; const u64 key : table.read()) {
    if (key != 0) found.emplace(key, counted[slot]);
    ++slot;
  }
  EXPECT_EQ(found, expected);
}

TEST_P(Atomics, ReferToPlainFloatsAndToComponents) {
  std::vector<vec4f> particles;
  std::vector<f32> masses(8);
  std::vector<u32> counts(8);
  std::vector<atomics::Node> nodes(8);
  Random random(3, 0);
  for (u32 i = 0; i < contenders; ++i) {
    const u32 cell = random.below(8);
    const vec4f particle = particles.emplace_back(vec4f{cell + 0.5, random.below(9), 0, random.below(64) / 8.0});
    masses[cell] += particle.w;
    ++counts[cell];
    nodes[cell].force[i % 3] -= particle.y;
    nodes[cell].touches |= 1U << i / 64 % 32;
  }
  const Buffer<f32> found_masses(device, 8);
  const Buffer<u32> found_counts(device, 8);
  const Buffer<atomics::Node> found_nodes(device, 8);
  commands.dispatch_threads(atomics::deposit, {Buffer(device, particles), found_masses, found_counts, found_nodes},
                            contenders);
  commands.submit();
  EXPECT_EQ(found_masses.read(), masses);
  EXPECT_EQ(found_counts.read(), counts);
  for (u32 cell = 0; const atomics::Node& node : found_nodes.read()) {
    EXPECT_EQ(vec4f(node.force, 0), vec4f(nodes[cell].force, 0));
    EXPECT_EQ(node.touches, nodes[cell++].touches);
  }
}

TEST_P(Atomics, AFixedPointSumIsExactInAnyOrder) {
  std::vector<f32> terms;
  i64 steps = 0;
  Random random(4, 0);
  for (u32 i = 0; i < contenders; ++i) {
    const f32 share = 2 * random.uniform() - 1;
    steps +=
        std::llrint(std::ldexp(terms.emplace_back(std::ldexp(share, static_cast<i32>(random.below(60)) - 40)), 32));
  }
  // On the way, the sum is far out of its range.
  terms.insert(terms.begin(), 100, 2e9F);
  terms.insert(terms.end(), 100, -2e9F);
  EXPECT_EQ(sums_of(terms, 1)[0].steps(), steps);
  std::ranges::shuffle(terms, std::mt19937(5));
  EXPECT_EQ(sums_of(terms, 1)[0].value<f64>(), std::ldexp(static_cast<f64>(steps), -32));
}

TEST_P(Atomics, AFixedPointSumReportsOverflow) {
  const f32 nan = std::numeric_limits<f32>::quiet_NaN();
  const std::vector<FixedPointSum<>> sums = sums_of({2e9F, -2e9F, 3e9F, nan, -2e9F, 2e9F, -2e9F, -3e9F, 1, 0.5F}, 5);
  for (const FixedPointSum<>& sum : std::span(sums).first(4)) EXPECT_TRUE(sum.overflowed() && std::isnan(sum.value()));
  EXPECT_FALSE(sums[4].overflowed());
  EXPECT_EQ(sums[4].value<f64>(), -2e9 + 0.5);
}

}  // namespace
}  // namespace weft::test
