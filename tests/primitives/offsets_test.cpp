// Scans and reductions of segments by offsets.
#include "primitives/inputs.hpp"

namespace weft::test {
namespace {

template <class T>
struct SegmentResults {
  std::vector<T> inclusive;
  std::vector<T> exclusive;
  std::vector<T> totals;
};

/// Items in no segment keep their values.
template <class T, class Combine>
SegmentResults<T> scanned_segments(const std::vector<T>& in, const Words& offsets, T identity, Combine combine) {
  SegmentResults<T> results{in, in, {}};
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    T total = identity;
    for (u32 i = offsets[s]; i < offsets[s + 1]; ++i) {
      results.exclusive[i] = total;
      results.inclusive[i] = total = combine(total, in[i]);
    }
    results.totals.push_back(total);
  }
  return results;
}

TEST_P(Primitive, OffsetsWithAnOperatorThatDoesNotCommute) {
  const detail::ScopedTuning chosen(quick_tuning());
  for_random_inputs([&](std::size_t length, u32 seed) {
    const auto size = static_cast<u32>(length / 2);
    const auto maps = random_maps(size, seed);
    const Words offsets = random_offsets(seed % 50, size, {1, 1, 3, 40, size / 2 + 2}, seed);
    const auto expected = scanned_segments(maps, offsets, user::Affine{}, user::compose);
    const Offsets segments(at_odd_offset(offsets));
    const View<user::Affine> items = at_odd_offset(maps);
    const View<user::Affine> totals = at_odd_offset(random_maps(expected.totals.size(), 0));
    segmented_reduce(commands, segments, items, totals, user::composition);
    exclusive_segmented_scan(commands, segments, items, items, user::composition);
    return run_and_read(totals) == expected.totals && items.read() == expected.exclusive;
  });
}

/// Few runs of several small tiles, so that each kernel skips some.
TEST_P(Primitive, OffsetsAroundTilesAndRuns) {
  detail::Tuning tuning = detail::tuning_for(device);
  tuning.rounds = 1;
  tuning.least_run_items = 1;
  tuning.most_runs = 3;
  const detail::ScopedTuning chosen(tuning);
  const Words in = random_words(6144, 1);
  const Buffer items(device, in);
  Words many_empty(3000, 2048);
  many_empty.front() = 31;
  many_empty.back() = 2049;
  for (const Words& offsets : {Words{}, Words{5}, Words{0, 6144}, Words{0, 0, 1023, 1024, 2048, 4097, 6144, 6144},
                               Words{1025, 2047, 5000}, many_empty, random_offsets(0, 6144, {3}, 1)}) {
    const auto expected = scanned_segments(in, offsets, 0U, std::plus<>());
    const Offsets segments(Buffer(device, offsets));
    const Buffer<u32> totals(device, Words(expected.totals.size(), 9));
    const Buffer out(device, in);
    segmented_reduce(commands, segments, items, totals);
    inclusive_segmented_scan(commands, segments, items, out);
    EXPECT_EQ(run_and_read(totals), expected.totals) << offsets.size();
    EXPECT_EQ(out.read(), expected.inclusive) << offsets.size();
  }
}

TEST_P(Primitive, OffsetsFollowCountsWithinDefaultLimits) {
  const detail::ScopedTuning chosen(quick_tuning());
  const Device lesser = open_new({.subgroups = false, .default_limits = true});
  const Buffer in(lesser, std::vector{2.0F, NAN, -1.0F, 5.0F, 7.0F, 3.0F});
  const Buffer offsets(lesser, Words{0, 3, 3, 5, 99, 1});
  const Buffer counts(lesser, Words{5, 3, 2, 0});
  const View<f32> items = in.first(counts.first(1));
  const auto minima = [&](const Offsets& segments) {
    const Buffer totals(lesser, std::vector<f32>(5, 9));
    Commands list(lesser);
    segmented_reduce(list, segments, items, totals, Minimum{});
    list.submit();
    return totals.read();
  };
  EXPECT_THAT(minima(Offsets(offsets).first(counts.subspan(1, 1))), testing::ElementsAre(-1, INFINITY, 5, 9, 9));
  EXPECT_THAT(minima(Offsets(offsets).first(2)), testing::ElementsAre(-1, INFINITY, 9, 9, 9));
  EXPECT_THAT(minima(Offsets(offsets.first(counts.subspan(2, 1)))), testing::ElementsAre(-1, 9, 9, 9, 9));
  EXPECT_THAT(minima(Offsets(offsets.first(counts.subspan(3)))), testing::Each(9));
  EXPECT_THAT(minima(Offsets(offsets).first(counts.subspan(3))), testing::Each(9));
}

TEST_P(Primitive, BadOffsetsAreRefusedOrReported) {
  const detail::ScopedTuning chosen(quick_tuning());
  const Buffer<u32> in(device, Words(100, 1));
  const Buffer<u32> totals(device, Words(3, 9));
  const Buffer offsets(device, Words{0, 50, 0xfffffff0, 100});
  EXPECT_FAILS(segmented_reduce(commands, Offsets(offsets), in, totals.first(2)), "room for the 3 segments");
  EXPECT_FAILS(segmented_reduce(commands, Offsets(offsets), in, offsets), "overlaps 'offsets'");
  EXPECT_FAILS(segmented_reduce(commands, Offsets(offsets).first(totals.first(1)), in, totals), "overlaps the count");
  EXPECT_FAILS(segmented_reduce(commands, Offsets(offsets), in, totals.first(count_of(1))), "only from the count");
  EXPECT_FAILS(inclusive_segmented_scan(commands, Offsets(offsets), in, totals), "lengths differ");
  segmented_reduce(commands, Offsets(offsets), in, totals);
  EXPECT_FAILS(run_and_read(totals), "offset_is_not_");
  EXPECT_EQ(totals.read(), Words(3, 9));

  Words any = random_words(500, 2, 127);
  inclusive_segmented_scan(commands, Offsets(Buffer(device, any)), in, in);
  EXPECT_FAILS(run_and_read(in), "offset_is_not_");
  EXPECT_EQ(in.read(), Words(100, 1));
}

}  // namespace
}  // namespace weft::test
