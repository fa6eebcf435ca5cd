// Merges, and the sorts that are made of them: by a comparator, and of segments.
#include "primitives/inputs.hpp"

namespace weft::test {
namespace {

/// With tiles of 256 short keys, a few thousand take several passes.
detail::Tuning small_merge_tiles(const Device& device) {
  detail::Tuning tuning = detail::tuning_for(device);
  tuning.merged_items_each = device.info().traits.has_serial_workgroups ? 256 : 1;
  tuning.most_runs = 3;
  return tuning;
}

template <class Key, class Less = std::less<Key>>
Words segmented_order(const std::vector<Key>& keys, const Words& offsets, Less less = {}) {
  Words order = indices(keys.size());
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    std::stable_sort(order.begin() + offsets[s], order.begin() + offsets[s + 1],
                     [&](u32 a, u32 b) { return less(keys[a], keys[b]); });
  }
  return order;
}

TEST_P(Primitive, SortByComparatorIsStable) {
  for_random_inputs([&](std::size_t length, u32 seed) {
    auto maps = random_maps(length / 2, seed);
    const View<user::Affine> keys = at_odd_offset(maps);
    const View<u32> values = at_odd_offset(indices(maps.size()));
    sort_by_key(commands, keys, values, user::by_shift);
    const Words order = stable_order(maps, user::has_lower_shift);
    return run_and_read(values) == order && keys.read() == gathered(maps, order);
  });
}

TEST_P(Primitive, SortByComparatorFollowsItsCountAroundTiles) {
  const detail::ScopedTuning chosen(small_merge_tiles(device));
  for (const std::size_t length : lengths_around({256, 512, 1024})) {
    auto maps = random_maps(2100, 1);
    const Buffer keys(device, maps);
    sort(commands, keys.first(count_of(length)), user::by_shift);
    std::ranges::stable_sort(std::span(maps).first(length), user::has_lower_shift);
    EXPECT_TRUE(run_and_read(keys) == maps) << length;
  }
}

TEST_P(Primitive, SortOfLongKeysWithLongValues) {
  std::vector<user::Record> records;
  for (const u32 word : random_words(300, 2)) records.emplace_back(word);
  const auto maps = random_maps(records.size(), 2);
  const Buffer keys(device, records);
  const Buffer values(device, maps);
  sort_by_key(commands, keys, values, user::deepest_first);
  const Words order = stable_order(records, user::is_deeper);
  EXPECT_TRUE(run_and_read(keys) == gathered(records, order));
  EXPECT_TRUE(values.read() == gathered(maps, order));
}

TEST_P(Primitive, SortOfKeysThatShareWords) {
  const detail::ScopedTuning chosen(small_merge_tiles(device));
  std::vector<u8> bytes;
  for (const u32 word : random_words(606, 2)) bytes.push_back(static_cast<u8>(word));
  const Buffer keys(device, bytes);
  sort(commands, keys.subspan(1, 602), user::brightest_first);
  std::ranges::stable_sort(std::span(bytes).subspan(1, 602), user::is_brighter);
  EXPECT_EQ(run_and_read(keys), bytes);
}

TEST_P(Primitive, SegmentedSortMatchesTheStandardLibrary) {
  for_random_inputs([&](std::size_t length, u32 seed) {
    const auto size = static_cast<u32>(length);
    const Words in = random_words(length, seed, 0xff0000ff);
    const Words offsets = random_offsets(seed % 50, size, {1, 3, 20, 400, size / 2 + 2}, seed);
    const View<u32> keys = at_odd_offset(in);
    const View<u32> values = at_odd_offset(indices(length));
    segmented_sort_by_key(commands, Offsets(at_odd_offset(offsets)), keys, values);
    const Words order = segmented_order(in, offsets);
    return run_and_read(values) == order && keys.read() == gathered(in, order);
  });
}

TEST_P(Primitive, SegmentedSortFromTinySegmentsToOne) {
  const detail::ScopedTuning chosen(small_merge_tiles(device));
  const Words in = random_words(1800, 3, 0xff);
  for (const Words& offsets : {Words{}, Words{7}, Words{0, 1800}, Words{255, 257, 257, 512, 768, 769, 1793},
                               Words{1, 511, 1025, 1792}, random_offsets(0, 1800, {4}, 3)}) {
    const Buffer keys(device, in);
    segmented_sort(commands, Offsets(Buffer(device, offsets)), keys);
    EXPECT_EQ(run_and_read(keys), gathered(in, segmented_order(in, offsets))) << offsets.size();
  }
}

TEST_P(Primitive, SegmentedSortInEveryOrder) {
  const detail::ScopedTuning chosen(small_merge_tiles(device));
  const Words offsets{0, 30, 590, 600};
  const Offsets segments(Buffer(device, offsets));
  const auto sorts = [&](const auto& in, const auto& order, const auto& less) {
    const Buffer keys(device, in);
    segmented_sort(commands, segments, keys, order);
    return same_bits(run_and_read(keys), gathered(in, segmented_order(in, offsets, less)));
  };
  EXPECT_TRUE(sorts(awkward_floats<f32>(600, 4), SortOptions{.descending = true}, sorted_before<f32>(true)));
  EXPECT_TRUE(sorts(awkward_floats<double>(600, 4), SortOptions{}, sorted_before<double>(false)));
  std::vector<i64> wide(600);
  std::ranges::generate(wide, std::mt19937_64(4));
  EXPECT_TRUE(sorts(wide, SortOptions{.begin_bit = 30, .end_bit = 35},
                    [](i64 a, i64 b) { return (a >> 30 & 31) < (b >> 30 & 31); }));
  EXPECT_TRUE(sorts(random_maps(600, 4), user::by_shift, user::has_lower_shift));
}

TEST_P(Primitive, SegmentedSortRefusesAndReportsBadOffsets) {
  const Words in{5, 4, 3, 2, 1, 0};
  const Buffer keys(device, in);
  EXPECT_FAILS(segmented_sort(commands, Offsets(keys.first(2)), keys), "segmented_sort: 'keys'", "overlaps 'offsets'");
  EXPECT_FAILS(Offsets(keys).first(6), "6 segments need 7 offsets");
  EXPECT_FAILS(segmented_sort(commands, Offsets(count_of(0)), keys, {.end_bit = 33}), "bits 0 up to 33");
  segmented_sort(commands, Offsets(Buffer(device, Words{0, 4, 2, 6})), keys);
  EXPECT_FAILS(run_and_read(keys), "offset_is_not_above_the_next");
  segmented_sort(commands, Offsets(Buffer(device, Words{0, 3, 6})), keys.first(count_of(5)));
  EXPECT_FAILS(run_and_read(keys), "offset_is_not_past_the_items");
  EXPECT_EQ(keys.read(), in);
}

TEST_P(Primitive, MergeMatchesTheStandardLibrary) {
  for_random_inputs([&](std::size_t length, u32 seed) {
    std::vector<f32> both = awkward_floats<f32>(length, seed);
    const std::size_t split = seed % (length + 1);
    std::ranges::stable_sort(std::span(both).first(split), sorted_before<f32>(true));
    std::ranges::stable_sort(std::span(both).subspan(split), sorted_before<f32>(true));
    const View<f32> keys = at_odd_offset(both);
    const View<u32> values = at_odd_offset(indices(length));
    const View<f32> out_keys = at_odd_offset(both);
    const Buffer<u32> out_values(device, length);
    merge_by_key(commands, keys.first(split), values.first(split), keys.subspan(split), values.subspan(split), out_keys,
                 out_values, {.descending = true});
    const Words order = stable_order(both, sorted_before<f32>(true));
    return run_and_read(out_values) == order && same_bits(out_keys.read(), gathered(both, order));
  });
}

TEST_P(Primitive, MergeByComparatorFollowsBothCounts) {
  const detail::ScopedTuning chosen(small_merge_tiles(device));
  auto a = random_maps(600, 5);
  auto b = random_maps(600, 6);
  std::ranges::stable_sort(a, user::has_lower_shift);
  std::ranges::stable_sort(b, user::has_lower_shift);
  const Buffer in_a(device, a);
  const Buffer in_b(device, b);
  for (const auto& [from_a, from_b] : {std::pair(0, 0), {0, 257}, {256, 0}, {1, 254}, {600, 425}}) {
    const Buffer<user::Affine> keys(device, std::vector<user::Affine>(1200));
    const Buffer<user::Affine> values(device, std::vector<user::Affine>(1200));
    const Buffer<u32> count = count_of(9999);
    const View<user::Affine> first = in_a.first(count_of(static_cast<u32>(from_a)));
    const View<user::Affine> second = in_b.first(count_of(static_cast<u32>(from_b)));
    merge_by_key(commands, first, first, second, second, keys, values, count, user::by_shift);
    std::vector<user::Affine> expected(1200);
    std::merge(a.begin(), a.begin() + from_a, b.begin(), b.begin() + from_b, expected.begin(), user::has_lower_shift);
    EXPECT_EQ(run_and_read(count)[0], from_a + from_b);
    EXPECT_TRUE(keys.read() == expected && values.read() == expected) << from_a << ' ' << from_b;
  }
}

TEST_P(Primitive, MergeRefusesBadViewsAndSurvivesUnsortedKeys) {
  const detail::ScopedTuning chosen(small_merge_tiles(device));
  const Buffer in(device, random_words(1000, 7, 0xff));
  const Buffer<u32> out(device, Words(1002, 999));
  EXPECT_FAILS(merge(commands, in, in, out), "merge: 'out' needs room for the 2000");
  EXPECT_FAILS(merge(commands, out.first(2), in, out), "overlaps 'a'");
  EXPECT_FAILS(merge(commands, in.first(1), in, out.first(count_of(1))), "cannot take its length");
  EXPECT_FAILS(merge_by_key(commands, in, in, in.first(1), in.first(2), out, Buffer<u32>(device, 1001)),
               "lengths differ");
  merge(commands, in.first(400), in.subspan(400), out.subspan(1, 1000));
  const Words merged = run_and_read(out);
  EXPECT_TRUE(merged.front() == 999 && merged.back() == 999 && std::ranges::count(merged, 999) == 2);
}

/// These are the calls with the most bindings, and the longest tiles.
TEST_P(Primitive, MergesFitDefaultLimits) {
  const Device lesser = open_new({.subgroups = false, .default_limits = true});
  const Words in = random_words(4000, 8, 0xff);
  const Words offsets{0, 10, 3900, 3999};
  const Buffer keys(lesser, in);
  const Buffer values(lesser, indices(in.size()));
  const Buffer counts(lesser, Words{3950, 2, 10, 0});
  const View<u32> items = counts.first(1);
  const View<u32> few = counts.subspan(2, 1);
  const Buffer<u32> out(lesser, 40);
  Commands list(lesser);
  segmented_sort_by_key(list, Offsets(Buffer(lesser, offsets)).first(counts.subspan(1, 1)), keys.first(items),
                        values.first(items));
  merge_by_key(list, keys.first(10).first(few), values.first(10).first(few), keys.subspan(10, 10).first(items),
               values.subspan(10, 10).first(items), out.first(20), out.subspan(20), counts.subspan(3));
  list.submit();
  Words order = segmented_order(in, {0, 10, 3900});
  EXPECT_EQ(values.read(), order);
  order.resize(20);
  std::ranges::stable_sort(order, {}, [&](u32 i) { return in[i]; });
  EXPECT_EQ(out.subspan(20).read(), order);
}

}  // namespace
}  // namespace weft::test
