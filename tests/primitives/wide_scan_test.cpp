// The built-in operators on 64 bits, and the widening of 32-bit items.
#include "primitives/inputs.hpp"

namespace weft::test {
namespace {

using Longs = std::vector<u64>;

TEST_P(Primitive, WordsWidenIntoLongSums) {
  const detail::ScopedTuning chosen(quick_tuning());
  for_random_inputs([&](std::size_t length, u32 seed) {
    const Words in = random_words(length, seed);
    const View<u32> items = at_odd_offset(in);
    const View<u64> out = at_odd_offset(Longs(length));
    const Buffer<u64> totals(device, 2);
    exclusive_scan(commands, items, out, totals.first(1));
    reduce(commands, items, totals.subspan(1));
    Longs expected(length);
    std::exclusive_scan(in.begin(), in.end(), expected.begin(), u64{0});
    return run_and_read(out) == expected && totals.read() == Longs(2, std::accumulate(in.begin(), in.end(), u64{0}));
  });
}

TEST_P(Primitive, LongScansInOnePassAndInPlace) {
  detail::Tuning tuning = detail::tuning_for(device);
  tuning.rounds = 1;
  tuning.one_pass = true;
  tuning.look_back = {.window = 2, .spin_limit = 2, .stall_every = 2, .small_grid = 0};
  const detail::ScopedTuning chosen(tuning);
  Longs in(5200);
  std::ranges::generate(in, std::mt19937_64(1));
  for (const std::size_t length : {0U, 1023U, 5121U}) {
    const Buffer<u32> count = count_of(length);
    const Buffer items(device, in);
    const Buffer out(device, in);
    const Buffer total(device, Longs{9});
    inclusive_scan(commands, items.first(count), out.first(count), total);
    inclusive_scan(commands, items.first(count), items.first(count));
    Longs expected = in;
    std::inclusive_scan(in.data(), in.data() + length, expected.begin());
    EXPECT_EQ(run_and_read(out), expected);
    EXPECT_EQ(items.read(), expected);
    EXPECT_EQ(total.read()[0], length == 0 ? 0 : expected[length - 1]);
  }
}

TEST_P(Primitive, LongExtremesAndTheirIdentities) {
  const detail::ScopedTuning chosen(quick_tuning());
  const auto extremes = [&]<class T>(const std::vector<T>& in) {
    const Buffer items(device, in);
    const Buffer<T> out(device, 4);
    reduce(commands, items, out.subspan(0, 1), Minimum{});
    reduce(commands, items, out.subspan(1, 1), Maximum{});
    reduce(commands, items.first(0), out.subspan(2, 1), Minimum{});
    reduce(commands, items.first(0), out.subspan(3, 1), Maximum{});
    return run_and_read(out);
  };
  using testing::ElementsAre;
  EXPECT_THAT(extremes(Longs{1ULL << 63, 0xffffffff, 1ULL << 32}), ElementsAre(0xffffffff, 1ULL << 63, UINT64_MAX, 0));
  EXPECT_THAT(extremes(std::vector<i64>{-1, -(1LL << 32), 0xffffffff, 5}),
              ElementsAre(-(1LL << 32), 0xffffffff, INT64_MAX, INT64_MIN));
  EXPECT_THAT(extremes(std::vector<double>{NAN, -1e-310, -0.0, -NAN, -2e-310}),
              ElementsAre(-2e-310, 0, INFINITY, -INFINITY));
}

TEST_P(Primitive, SignedWordsWidenInSegments) {
  const detail::ScopedTuning chosen(quick_tuning());
  const Buffer in(device, std::vector{INT32_MIN, INT32_MIN, -1, INT32_MAX, INT32_MAX, 3});
  const Buffer<i64> totals(device, std::vector<i64>(3, 9));
  segmented_reduce(commands, Offsets(Buffer(device, Words{0, 3, 3, 6})), in, totals);
  EXPECT_THAT(run_and_read(totals), testing::ElementsAre(-(1LL << 32) - 1, 0, (1LL << 32) + 1));
  EXPECT_FAILS(inclusive_scan(commands, totals.as<i32>().first(3), totals), "overlaps");
}

TEST_P(Primitive, SumsOfDoubles) {
  const detail::ScopedTuning chosen(quick_tuning());
  if (!device.supports(Feature::f64)) GTEST_SKIP() << "the device has no doubles";
  // These sums need more than a float's 24 bits, and are exact in any order.
  std::vector<f32> in;
  for (const u32 word : random_words(4200, 2)) in.push_back(static_cast<f32>(static_cast<i32>(word) >> 8) / 1024);
  const Buffer<double> out(device, in.size());
  const Buffer<double> total(device, 1);
  inclusive_scan(commands, Buffer(device, in), out);
  reduce(commands, out, total);
  std::vector<double> expected(in.size());
  std::inclusive_scan(in.begin(), in.end(), expected.begin(), std::plus<>(), 0.0);
  EXPECT_EQ(run_and_read(out), expected);
  EXPECT_EQ(total.read()[0], std::accumulate(expected.begin(), expected.end(), 0.0));
}

}  // namespace
}  // namespace weft::test
