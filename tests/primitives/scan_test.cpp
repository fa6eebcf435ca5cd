#include "primitives/inputs.hpp"
#include "runtime/recorder.hpp"

namespace weft::test {
namespace {

WEFT_TEST_ON(Primitive, device_names());

template <class T, class Combine = std::plus<T>>
std::vector<T> scanned(std::vector<T> values, bool inclusive, T identity = {}, Combine combine = {}) {
  for (T& value : values) {
    const T before = std::exchange(identity, combine(identity, value));
    value = inclusive ? identity : before;
  }
  return values;
}

TEST_P(Primitive, ScanAndReduceAtTileEdges) {
  for (const std::size_t length : lengths_around({16, 2048, 4096})) {
    const Words in = random_words(length, 1);
    const Buffer<u32> words(device, in);
    const Buffer<u32> out(device, length);
    const Buffer<u32> totals(device, Words{9, 9});
    exclusive_scan(commands, words, out, totals.first(1));
    reduce(commands, words, totals.subspan(1));
    EXPECT_EQ(run_and_read(out), scanned(in, false)) << length;
    EXPECT_EQ(totals.read(), Words(2, std::accumulate(in.begin(), in.end(), 0U))) << length;
  }
}

TEST_P(Primitive, ScanOfViewsMatchesTheStandardLibrary) {
  for_random_inputs([&](std::size_t length, u32 seed) {
    const Words all = random_words(2 * length + 8, seed);
    const Buffer<u32> words(device, all);
    const View<u32> in = words.subspan(seed % 4, length);
    const View<u32> out = seed % 3 == 0 ? in : words.subspan(length + 4, length);
    const Words inputs = in.read();
    inclusive_scan(commands, in, out);
    Words expected = all;
    std::inclusive_scan(inputs.begin(), inputs.end(), &expected[seed % 3 == 0 ? seed % 4 : length + 4]);
    return run_and_read(words) == expected;
  });
}

TEST_P(Primitive, ScanInPlaceThenLongerThenAnotherBuffer) {
  for (const std::size_t length : {1024U, 1025U, 9000U}) {
    const Buffer<u32> ones(device, Words(length, 1));
    exclusive_scan(commands, ones, ones);
    EXPECT_EQ(run_and_read(ones), indices(length));
  }
}

TEST_P(Primitive, ScanEndsWhenTilesNeverPublish) {
  const Words in = random_words(device.info().traits.is_wide ? 8'000'000 : 40'000, 2);
  const Buffer<u32> words(device, in);
  const Buffer<u32> out(device, in.size());
  const Buffer<u32> count(device, 1);
  for (const auto& [stall_every, small_grid] : {std::pair{3U, ~0U}, std::pair{3U, 0U}, std::pair{0U, 0U}}) {
    detail::Tuning tuning = detail::tuning_for(device);
    tuning.one_pass = true;
    tuning.longest_rounds = 24;
    if (stall_every == 0) tuning.short_items = tuning.long_items = 0;  // The largest tiles run too.
    tuning.look_back = {.window = 2, .spin_limit = 2, .stall_every = stall_every, .small_grid = small_grid};
    const detail::ScopedTuning chosen(tuning);
    inclusive_scan(commands, words, out);
    reduce(commands, words, count);
    EXPECT_EQ(run_and_read(out), scanned(in, true));
    EXPECT_EQ(count.read()[0], scanned(in, true).back());
    compact(commands, words, user::odd, out, count);
    Words odd;
    std::ranges::copy_if(in, std::back_inserter(odd), user::is_odd);
    EXPECT_EQ(run_and_read(out.first(count)), odd);
  }
}

TEST_P(Primitive, NoTagComesTwiceWithTheSameMemory) {
  const Commands list(open_new());
  const auto take = [&] { return detail::take_tagged(detail::Internals::state(list), 4, 8, 2); };
  const std::array taken{take(), take(), take()};
  EXPECT_TRUE(detail::same_elements(taken[0].view, taken[1].view));
  EXPECT_NE(taken[0].tag, taken[1].tag);
  EXPECT_FALSE(detail::same_elements(taken[0].view, taken[2].view));
}

TEST_P(Primitive, ExtremesAndTheirIdentities) {
  constexpr f32 infinity = std::numeric_limits<f32>::infinity();
  const Buffer<i32> ints(device, std::vector{3, -7, 5, -2});
  const Buffer<u32> words(device, Words{5, 0x80000000, 2});
  const Buffer<f32> floats(device, std::vector{std::nanf(""), -2.0F, -3.0F});
  const Buffer<i32> int_results(device, 2);
  const Buffer<u32> word_results(device, 2);
  const Buffer<f32> float_results(device, 3);
  reduce(commands, ints, int_results.first(1), Maximum{});
  reduce(commands, ints.first(0), int_results.subspan(1), Minimum{});
  reduce(commands, words, word_results.first(1), Minimum{});
  reduce(commands, words, word_results.subspan(1), Maximum{});
  reduce(commands, floats, float_results.first(1), Maximum{});
  reduce(commands, floats, float_results.subspan(1, 1), Minimum{});
  reduce(commands, floats.first(0), float_results.subspan(2), Maximum{});
  inclusive_scan(commands, ints, ints, Minimum{});
  EXPECT_EQ(run_and_read(ints), (std::vector{3, -7, -7, -7}));
  EXPECT_EQ(int_results.read(), (std::vector{5, 0x7fffffff}));
  EXPECT_EQ(word_results.read(), (Words{2, 0x80000000}));
  EXPECT_EQ(float_results.read(), (std::vector{-2.0F, -3.0F, -infinity}));
}

TEST_P(Primitive, FloatSumsAreCloseAndRepeat) {
  std::vector<f32> in;
  for (const u32 word : random_words(device.info().traits.is_wide ? 5'000'000 : 20'000, 3))
    in.push_back(static_cast<f32>(word) * 0x1p-32F);
  const double exact = std::accumulate(in.begin(), in.end(), 0.0);
  const Buffer<f32> floats(device, in);
  const Buffer<f32> out(device, in.size());
  const Buffer<f32> total(device, 1);
  inclusive_scan(commands, floats, out);
  reduce(commands, floats, total);
  const std::vector<f32> first = run_and_read(out);
  const f32 first_total = total.read()[0];
  EXPECT_NEAR(first.back(), exact, 1e-5 * exact);
  EXPECT_NEAR(first_total, exact, 1e-5 * exact);
  inclusive_scan(commands, floats, out);
  reduce(commands, floats, total);
  EXPECT_EQ(run_and_read(out), first);
  EXPECT_EQ(total.read()[0], first_total);
}

TEST_P(Primitive, AnOperatorThatDoesNotCommute) {
  for_random_inputs([&](std::size_t length, u32 seed) {
    const auto in = random_maps(length, seed);
    const Buffer<user::Affine> maps(device, in);
    const Buffer<user::Affine> total(device, 1);
    reduce(commands, maps, total, user::composition);
    exclusive_scan(commands, maps, maps, user::composition);
    return run_and_read(maps) == scanned(in, false, {}, user::compose) &&
           total.read()[0] == std::accumulate(in.begin(), in.end(), user::Affine{}, user::compose);
  });
}

TEST_P(Primitive, ScanFollowsACountOnTheDevice) {
  const Buffer<u32> in(device, Words(9000, 1));
  for (const u32 length : {0U, 3U, 5000U, 0xfffffff0U}) {
    const Buffer<u32> count(device, Words{length});
    const Buffer<u32> out(device, Words(9000, 7));
    const Buffer<u32> totals(device, Words{9, 9});
    exclusive_scan(commands, in.first(count), out.first(count), totals.first(1));
    reduce(commands, in.first(count), totals.subspan(1));
    Words expected = indices(std::min(length, 9000U));
    expected.resize(9000, 7);
    EXPECT_EQ(run_and_read(out), expected);
    EXPECT_EQ(totals.read(), Words(2, std::min(length, 9000U)));
  }
}

TEST_P(Primitive, SegmentedScans) {
  for_random_inputs([&](std::size_t length, u32 seed) {
    const Words in = random_words(length, seed);
    Words heads = random_words(length, seed + 1, seed % 2 == 0 ? 7 : 4095);
    for (u32& head : heads) head = head == 0 ? 5 : 0;
    const Buffer<u32> flags(device, heads);
    const Buffer<u32> keys(device, scanned(heads, true));
    const Buffer<u32> words(device, in);
    const Buffer<u32> out(device, length);
    inclusive_segmented_scan(commands, flags, words, out);
    exclusive_scan_by_key(commands, keys, words, words);
    Words inclusive = in;
    Words exclusive(length);
    for (std::size_t i = 1; i < length; ++i) inclusive[i] += exclusive[i] = heads[i] != 0 ? 0 : inclusive[i - 1];
    return run_and_read(out) == inclusive && words.read() == exclusive;
  });
}

TEST_P(Primitive, ReduceByKeyAndRunLengths) {
  for_random_inputs([&](std::size_t length, u32 seed) {
    const auto maps = random_maps(length, seed);
    std::vector<std::uint64_t> keys;
    std::vector<std::uint64_t> unique;
    std::vector<user::Affine> totals;
    Words lengths;
    for (const user::Affine& map : maps) {
      if (unique.empty() || map.shift % 9 == 0) {
        unique.push_back(std::uint64_t{unique.size() % 3} << 40);
        totals.emplace_back();
        lengths.push_back(0);
      }
      keys.push_back(unique.back());
      totals.back() = user::compose(totals.back(), map);
      ++lengths.back();
    }
    const Buffer in_keys(device, keys);
    const Buffer<std::uint64_t> out_keys(device, length);
    const Buffer<user::Affine> out_totals(device, length);
    const Buffer<u32> out_lengths(device, length);
    const Buffer<u32> counts(device, Words{9, 9});
    reduce_by_key(commands, in_keys, Buffer(device, maps), out_keys, out_totals, counts.first(1), user::composition);
    run_length_encode(commands, in_keys, Buffer<std::uint64_t>(device, length), out_lengths, counts.subspan(1));
    return run_and_read(out_keys.first(counts.first(1))) == unique &&
           out_totals.first(counts.first(1)).read() == totals && out_lengths.first(counts.subspan(1)).read() == lengths;
  });
}

TEST_P(Primitive, ScanRefusesBadViewsAndRecordsNothing) {
  const Buffer<u32> a(device, Words(8, 1), "heights");
  const Buffer<u32> b(device, 7, "sums");
  const Buffer<u32> count(device, 1);
  EXPECT_FAILS(exclusive_scan(commands, a, b), "exclusive_scan: the lengths differ", "8", "7", "\"heights\"",
               "\"sums\"");
  EXPECT_FAILS(inclusive_scan(commands, a.first(7), a.subspan(1)), "overlaps", "elements 1 to 7");
  EXPECT_FAILS(inclusive_scan(commands, a.first(count), a), "the same count");
  EXPECT_FAILS(reduce(commands, a, b), "'total' must have 1");
  EXPECT_FAILS(reduce(commands, a, a.first(1)), "overlaps");
  EXPECT_EQ(run_and_read(a), Words(8, 1));

  const Device small = open_new({.default_limits = true});
  const Buffer<u32> large(small, (32 << 20) + 1);
  Commands list(small);
  EXPECT_FAILS(exclusive_scan(list, large, large), "134217732 bytes", "at most 134217728");
}

TEST_P(Primitive, LongFloatSumsStayWithinAFewRoundings) {
  const bool is_fast = GetParam() == "host" || is_card(GetParam());
  const std::size_t length = is_fast ? (1 << 24) - 77 : 1 << 13;
  const Buffer<f32> in(device, std::vector(length, 0.1F));
  const Buffer<u32> zeros(device, length);
  const Buffer<f32> out(device, length);
  const auto error = [](f32 sum, std::size_t terms) {
    return std::abs(sum / (double{0.1F} * static_cast<double>(terms)) - 1);
  };
  const auto worst_error = [&] {
    const std::vector<f32> sums = run_and_read(out);
    double worst = 0;
    for (std::size_t i = 0; i < length; i += 13) worst = std::max(worst, error(sums[i], i + 1));
    return worst;
  };
  // The host must be as accurate as a GPU, whose worst error is 3.6e-7 on an H200.
  const double limit = is_card(GetParam()) ? 5e-7 : 3e-7;
  inclusive_scan(commands, in, out);
  EXPECT_LT(worst_error(), limit);
  inclusive_segmented_scan(commands, zeros, in, out);
  EXPECT_LT(worst_error(), limit);
  inclusive_scan_by_key(commands, zeros, in, out);
  EXPECT_LT(worst_error(), limit);
  reduce(commands, in, out.first(1));
  EXPECT_LT(error(run_and_read(out.first(1))[0], length), 2e-7);
  reduce_by_key(commands, zeros, in, Buffer<u32>(device, length), out, Buffer<u32>(device, 1));
  EXPECT_LT(error(run_and_read(out.first(1))[0], length), 2e-7);
}

TEST_P(Primitive, ScratchStaysSmall) {
  const Device fresh = open_new();
  const std::size_t length = 1 << 20;
  const Buffer<u32> a(fresh, length);
  const Buffer<u32> b(fresh, length);
  const Buffer<std::array<u32, 5>> records(fresh, length);
  const auto scratch_for = [&](const auto& record) {
    fresh.trim();
    Commands list(fresh);
    record(list);
    return static_cast<double>(fresh.memory_use().scratch_bytes) / (4.0 * length);
  };
  EXPECT_LE(scratch_for([&](Commands& list) { exclusive_scan(list, a, b); }), 0.01);
  EXPECT_LE(scratch_for([&](Commands& list) { exclusive_scan(list, a, a); }), 0.01);
  EXPECT_THAT(scratch_for([&](Commands& list) { sort(list, a); }), testing::AllOf(testing::Ge(1.0), testing::Le(1.1)));
  EXPECT_LE(scratch_for([&](Commands& list) { sort_by_key(list, a, records); }), 1.1 * 6);
}

}  // namespace
}  // namespace weft::test
