#include "primitives/inputs.hpp"

namespace weft::test {
namespace {

/// Whether a sort gives that order, and keeps each key's bits.
template <class Key>
bool sorts_into(const Device& device, const std::vector<Key>& keys, const Words& order, SortOptions options = {}) {
  const Buffer sorted(device, keys);
  const Buffer<u32> values(device, keys.size());
  Commands commands(device);
  iota(commands, values);
  sort_by_key(commands, sorted, values, options);
  commands.submit();
  using Bytes = std::array<std::byte, sizeof(Key)>;
  const auto is_original = [&](Key key, u32 from) {
    return std::bit_cast<Bytes>(key) == std::bit_cast<Bytes>(keys[from]);
  };
  return values.read() == order && std::ranges::equal(sorted.read(), order, is_original);
}

TEST_P(Primitive, SortMatchesTheStandardLibrary) {
  for_random_inputs([&](std::size_t length, u32 seed) {
    Words all = random_words(length + 5, seed);
    const Buffer<u32> keys(device, all);
    sort(commands, keys.subspan(4, length));
    std::sort(all.begin() + 4, all.end() - 1);
    return run_and_read(keys) == all;
  });
}

TEST_P(Primitive, SortOneSizeAfterAnother) {
  for (const std::size_t length : {2304U, 2560U}) {
    const Words keys = random_words(length, 4);
    EXPECT_TRUE(sorts_into(device, keys, stable_order(keys)));
  }
}

TEST_P(Primitive, SortAtTileEdges) {
  for (const std::size_t length :
       device.info().kind == DeviceKind::host ? lengths_around({65536}) : lengths_around({4096})) {
    const Words keys = random_words(length, 5, 0xff);
    EXPECT_TRUE(sorts_into(device, keys, stable_order(keys), {.end_bit = 8})) << length;
  }
  // The tiles and batches of a long sort.
  detail::Tuning tuning = detail::tuning_for(device);
  tuning.short_items = 0;
  tuning.least_sort_batches = 1;
  tuning.most_batch_tiles = 2;
  const detail::ScopedTuning chosen(tuning);
  for (const std::size_t length : {5631U, 5632U, 5633U, 3 * 5632U + 1}) {
    const Words keys = random_words(length, 5, 0xff);
    EXPECT_TRUE(sorts_into(device, keys, stable_order(keys), {.end_bit = 8})) << length;
  }
}

TEST_P(Primitive, SortThroughStagedTiles) {
  if (device.info().limits.workgroup_memory_bytes < 200'000 || device.info().traits.has_serial_workgroups)
    GTEST_SKIP() << "this device does not stage its tiles";
  detail::Tuning tuning = detail::tuning_for(device);
  tuning.short_items = 0;
  tuning.staged_sort_bytes = 200'000;
  const detail::ScopedTuning chosen(tuning);
  for (const auto& [length, mask] : {std::pair{3U, 0xffU}, {16384U, 0x11U}, {16384U + 8191, 0xffU}}) {
    Words keys = random_words(length, 5, mask);
    EXPECT_TRUE(sorts_into(device, keys, stable_order(keys), {.end_bit = 8})) << length;
    const Buffer alone(device, keys);
    sort(commands, alone, {.descending = true, .end_bit = 8});
    std::ranges::sort(keys, std::greater());
    EXPECT_TRUE(run_and_read(alone) == keys) << length;
  }
}

TEST_P(Primitive, LongIntegersSortByTheirWords) {
  detail::Tuning tuning = detail::tuning_for(device);
  tuning.short_items = 0;
  const detail::ScopedTuning chosen(tuning);
  const Words words = random_words(2 * 6001, 7, 0xc00181ff);
  std::vector<i64> keys(words.size() / 2);
  std::memcpy(keys.data(), words.data(), 8 * keys.size());
  const Buffer whole(device, keys);
  const Buffer by_bits(device, keys);
  sort(commands, whole.subspan(1, 5999), {.descending = true});
  sort(commands, by_bits, {.begin_bit = 28, .end_bit = 41});

  std::vector<i64> wanted = keys;
  std::ranges::sort(std::span(wanted).subspan(1, 5999), std::greater());
  EXPECT_TRUE(run_and_read(whole) == wanted);
  std::ranges::stable_sort(keys, {}, [](i64 key) { return key >> 28 & 0x1fff; });
  EXPECT_TRUE(by_bits.read() == keys);
}

TEST_P(Primitive, TiesKeepTheirOrder) {
  Words keys(5000, 0x102);
  for (std::size_t i = 1; i < keys.size(); i += 2) keys[i] = 0x101;
  EXPECT_TRUE(sorts_into(device, keys, stable_order(keys), {.end_bit = 16}));
  const Words words = random_words(300, 6);
  EXPECT_TRUE(sorts_into(device, words, stable_order(words, [](u32 a, u32 b) { return (a >> 5 & 7) < (b >> 5 & 7); }),
                         {.begin_bit = 5, .end_bit = 8}));
}

TEST_P(Primitive, SortOfSignedAndFloatKeys) {
  const f32 nan = std::nanf("");
  EXPECT_TRUE(sorts_into(device, std::vector{1.0F, -2.0F, -1.0F}, {1, 2, 0}));
  EXPECT_TRUE(sorts_into(device, std::vector{5.0F, nan, 4.0F}, {2, 0, 1}));
  EXPECT_TRUE(sorts_into(device, std::vector{0.0F, -0.0F, 0.0F}, {0, 1, 2}));
  EXPECT_TRUE(sorts_into(device, std::vector{-nan, 1.0F, nan, -INFINITY, INFINITY, 1.0F}, {4, 1, 5, 3, 0, 2},
                         {.descending = true}));
  EXPECT_TRUE(sorts_into(device, std::vector{3, -1, INT32_MIN, INT32_MAX, -1}, {2, 1, 4, 0, 3}));
}

TEST_P(Primitive, SortOfWideKeys) {
  std::vector<std::int64_t> keys(4500);
  std::ranges::generate(keys, std::mt19937_64(7));
  EXPECT_TRUE(
      sorts_into(device, keys,
                 stable_order(keys, [](std::int64_t a, std::int64_t b) { return (a >> 28 & 0xff) < (b >> 28 & 0xff); }),
                 {.begin_bit = 28, .end_bit = 36}));
  keys.resize(100);
  EXPECT_TRUE(sorts_into(device, keys, stable_order(keys)));
  EXPECT_TRUE(sorts_into(device, std::vector{-std::nan(""), 0.0, -1.0, -0.0, -1.0 - 1e-15, 1e-310, 2.0},
                         {4, 2, 1, 3, 5, 6, 0}));
}

TEST_P(Primitive, SortCarriesStructs) {
  const Words keys = random_words(4200, 8, 0xff);
  const auto maps = random_maps(keys.size(), 8);
  std::vector<vec2u> pairs;
  for (const u32 i : indices(keys.size())) pairs.emplace_back(i, ~i);
  const Buffer long_values(device, maps);
  const Buffer short_values(device, pairs);
  sort_by_key(commands, Buffer(device, keys), long_values, {.end_bit = 8});
  sort_by_key(commands, Buffer(device, keys), short_values, {.end_bit = 8});
  EXPECT_TRUE(
      std::ranges::equal(run_and_read(long_values), stable_order(keys), {}, {}, [&](u32 i) { return maps[i]; }));
  EXPECT_TRUE(std::ranges::equal(short_values.read(), stable_order(keys), {}, {}, [&](u32 i) { return pairs[i]; }));
}

TEST_P(Primitive, SortFollowsACountOnTheDevice) {
  const Buffer<u32> count(device, Words{3});
  const Buffer<u32> keys(device, Words{7, 3, 5, 1, 0, 9, 2, 4});
  sort(commands, keys.first(count));
  EXPECT_EQ(run_and_read(keys), (Words{3, 5, 7, 1, 0, 9, 2, 4}));

  Words many = random_words(50'000, 9, 0xff);
  const Buffer<u32> more(device, many);
  for (const u32 length : {0U, 4500U}) {
    count.write(Words{length});
    sort(commands, more.first(count), {.end_bit = 8});
    std::sort(many.begin(), many.begin() + length);
    EXPECT_EQ(run_and_read(more), many);
  }
}

TEST_P(Primitive, SortRefusesBadArguments) {
  const Buffer<u32> keys(device, 8, "keys");
  EXPECT_FAILS(sort_by_key(commands, keys, Buffer<f32>(device, 9)), "sort_by_key: the lengths differ");
  EXPECT_FAILS(sort_by_key(commands, keys.first(5), keys.subspan(3)), "overlaps");
  EXPECT_FAILS(sort(commands, keys, {.begin_bit = 8, .end_bit = 33}), "bits 8 up to 33");
  EXPECT_FAILS(sort(commands, keys.first(keys.first(1))), "overlaps the count");
}

TEST_P(Primitive, BucketSortGivesEachRange) {
  constexpr u32 buckets = 100'000;
  Words in = random_words(5000, 10);
  for (u32& key : in) key = key % 3 == 0 ? buckets - 1 : key % buckets;
  const Buffer<u32> keys(device, in);
  const Buffer<u32> values(device, indices(in.size()));
  const Buffer<BucketRange> ranges(device, buckets);
  bucket_sort(commands, keys, values, ranges);
  EXPECT_EQ(run_and_read(values), stable_order(in));
  std::ranges::sort(in);
  std::vector<BucketRange> expected;
  for (u32 bucket = 0; bucket < buckets; ++bucket) {
    const auto [begin, end] = std::ranges::equal_range(in, bucket);
    expected.push_back({static_cast<u32>(begin - in.begin()), static_cast<u32>(end - in.begin())});
  }
  EXPECT_TRUE(ranges.read() == expected);
}

TEST_P(Primitive, BucketSortReportsAKeyPastTheLastBucket) {
  const Buffer<u32> keys(device, Words{2, 4, 0});
  const Buffer<BucketRange> ranges(device, std::vector<BucketRange>(6, {9, 9}));
  bucket_sort(commands, keys, ranges.first(4));
  EXPECT_FAILS(run_and_read(keys), "key_is_below_the_number_of_buckets", "global_id (1, 0, 0)");
  EXPECT_THAT(keys.read(), testing::UnorderedElementsAre(0, 2, 4));
  EXPECT_TRUE(ranges.subspan(4).read() == std::vector<BucketRange>(2, {9, 9}));
}

/// `checked` takes each size; other devices have their own, or none. ctest runs lavapipe at three.
TEST_P(Primitive, EverySubgroupSizeAndDefaultLimits) {
  std::vector<DeviceOptions> variants{{}, {.subgroups = false, .default_limits = true}};
  if (device.info().kind == DeviceKind::checked)
    variants.insert(variants.end(), {{.subgroup_size = 4},
                                     {.subgroup_size = 8},
                                     {.subgroup_size = 16, .default_limits = true},
                                     {.subgroup_size = 64},
                                     {.subgroup_size = 128}});
  const Words in = random_words(5000, 11, 0x7ff);
  Words sums = in;
  std::inclusive_scan(in.begin(), in.end(), sums.begin());
  Words odd;
  std::ranges::copy_if(in, std::back_inserter(odd), user::is_odd);
  Words partitioned = in;
  std::ranges::stable_partition(partitioned, user::is_odd);
  Words largest(40);
  std::ranges::partial_sort_copy(std::span(in).first(4100), largest, std::greater());
  for (const DeviceOptions& options : variants) {
    const Device lesser = open_new(options);
    EXPECT_TRUE(sorts_into(lesser, in, stable_order(in), {.end_bit = 11})) << options.subgroup_size;
    const Buffer<u32> words(lesser, in);
    const Buffer<u32> out(lesser, in.size());
    const Buffer<u32> count(lesser, 1);
    Commands list(lesser);
    inclusive_scan(list, words, out);
    const Readback<u32> scan = list.read(out);
    compact(list, words, user::odd, out, count);
    const Buffer<u32> parts(lesser, in.size());
    partition(list, words, user::odd, parts, Buffer<u32>(lesser, 1));
    list.submit();
    EXPECT_EQ(parts.read(), partitioned) << options.subgroup_size;
    EXPECT_EQ(scan.get(), sums) << options.subgroup_size;
    EXPECT_EQ(out.first(count).read(), odd) << options.subgroup_size;

    // Its six pipelines take long to make, so it gets only the device's own size and the two extremes.
    if (!options.subgroups || (options.subgroup_size > 4 && options.subgroup_size < 128)) continue;
    const Buffer<u32> top(lesser, largest.size());
    top_k(list, words.first(4100), top, {.sorted = false});
    list.submit();
    EXPECT_THAT(top.read(), testing::UnorderedElementsAreArray(largest)) << options.subgroup_size;
  }
}

}  // namespace
}  // namespace weft::test
