#include "primitives/inputs.hpp"

namespace weft::test {
namespace {

/// The positions of the keys that `top_k` should give.
template <class Key>
Words top_order(const std::vector<Key>& keys, std::size_t k, TopKOptions options = {}) {
  Words order = stable_order(keys, sorted_before<Key>(!options.smallest));
  order.resize(std::min(k, keys.size()));
  if (!options.sorted) std::ranges::sort(order);
  return order;
}

TEST_P(Primitive, TopKIsTheStartOfAStableSort) {
  const detail::ScopedTuning chosen(quick_tuning());
  for_random_inputs([&](std::size_t length, u32 seed) {
    const std::vector<f32> in = awkward_floats<f32>(length, seed);
    const Words order = top_order(in, seed % (length / 6 + 2));
    const View<f32> keys = at_odd_offset(std::vector<f32>(order.size()));
    const View<u32> values = at_odd_offset(Words(order.size()));
    top_k_by_key(commands, at_odd_offset(in), at_odd_offset(indices(length)), keys, values);
    return run_and_read(values) == order && same_bits(keys.read(), gathered(in, order));
  });
}

TEST_P(Primitive, TopKOfAFewSkipsTilesButNoTies) {
  const detail::ScopedTuning chosen(quick_tuning());
  Words in = random_words(3 * 4096 + 1, 1, 0xfffff);
  in[4095] = in[8192] = in[3 * 4096] = 0x80000001;
  in[8191 + 4096] = 0x80000002;
  const Buffer keys(device, in);
  const Buffer values(device, indices(in.size()));
  for (const std::size_t k : {1U, 3U, 5U}) {
    const Buffer<u32> top_keys(device, k);
    const Buffer<u32> top_values(device, k);
    top_k_by_key(commands, keys, values, top_keys, top_values, {.sorted = false});
    EXPECT_EQ(run_and_read(top_values), top_order(in, k, {.sorted = false}));
  }
}

TEST_P(Primitive, TopKOfWideKeys) {
  const detail::ScopedTuning chosen(quick_tuning());
  const std::vector<double> in = awkward_floats<double>(4100, 2);
  const Buffer<double> top(device, 4000);
  top_k(commands, Buffer(device, in), top, {.sorted = false});
  EXPECT_TRUE(same_bits(run_and_read(top), gathered(in, top_order(in, top.size(), {.sorted = false}))));
  const Buffer<i64> lowest(device, 3);
  top_k(commands, Buffer(device, std::vector<i64>{5, -1, INT64_MIN, -3, -2, INT64_MAX}), lowest, {.smallest = true});
  EXPECT_THAT(run_and_read(lowest), testing::ElementsAre(INT64_MIN, -3, -2));
}

TEST_P(Primitive, TopKFollowsCountsWithinDefaultLimits) {
  const detail::ScopedTuning chosen(quick_tuning());
  const Device lesser = open_new({.subgroups = false, .default_limits = true});
  const std::vector<i32> in{3, -7, 9, 3, 0, 3, 100};
  const auto maps = random_maps(in.size(), 3);
  for (const auto& [length, k] : {std::pair(6U, 3U), {6U, 0U}, {0U, 2U}, {2U, 4U}, {7U, 99U}}) {
    const Buffer counts(lesser, Words{length, k});
    const Buffer keys(lesser, std::vector<i32>(5, 555));
    const Buffer values(lesser, std::vector<user::Affine>(5));
    Commands list(lesser);
    top_k_by_key(list, Buffer(lesser, in).first(counts.first(1)), Buffer(lesser, maps).first(counts.first(1)),
                 keys.first(counts.subspan(1)), values.first(counts.subspan(1)));
    list.submit();
    const Words order = top_order(std::vector(in.begin(), in.begin() + length), std::min(k, 5U));
    std::vector<i32> expected = gathered(in, order);
    expected.resize(5, 555);
    EXPECT_EQ(keys.read(), expected) << length << ' ' << k;
    EXPECT_TRUE(values.first(order.size()).read() == gathered(maps, order));
  }
}

TEST_P(Primitive, TopKRefusesBadViews) {
  const Buffer<u32> keys(device, 8);
  const Buffer<u32> top(device, 4);
  EXPECT_FAILS(top_k(commands, keys, keys.first(2)), "top_k: 'top_keys'", "overlaps 'keys'");
  EXPECT_FAILS(top_k(commands, keys, top.first(top.first(1))), "overlaps the count");
  EXPECT_FAILS(top_k_by_key(commands, keys, keys, top.first(1), top.subspan(1)), "the lengths differ");
}

}  // namespace
}  // namespace weft::test
