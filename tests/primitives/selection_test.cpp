#include "primitives/inputs.hpp"

namespace weft::test {
namespace {

TEST_P(Primitive, CompactAtTileEdges) {
  for (const std::size_t length : lengths_around({2048, 4096})) {
    Words in = random_words(length, 12);
    const Buffer<u32> out(device, Words(length, 2));
    const Buffer<u32> count(device, Words{9});
    compact(commands, Buffer(device, in), user::odd, out, count);
    std::erase_if(in, [](u32 x) { return x % 2 == 0; });
    EXPECT_EQ(run_and_read(count)[0], in.size());
    in.resize(length, 2);
    EXPECT_EQ(out.read(), in);
  }
}

TEST_P(Primitive, CompactOfStructsByFlagsAndByPredicate) {
  for_random_inputs([&](std::size_t length, u32 seed) {
    auto in = random_maps(length + 3, seed);
    Words flags;
    for (const user::Affine& map : in) flags.push_back(map.shift % 2 * 8);
    const Buffer<u32> given(device, Words{static_cast<u32>(length)});
    const Buffer maps(device, in);
    const Buffer<user::Affine> by_flags(device, in.size());
    const Buffer<user::Affine> by_predicate(device, in.size());
    const Buffer<u32> counts(device, 2);
    compact(commands, maps.first(given), Buffer(device, flags).first(given), by_flags, counts.first(1));
    compact(commands, maps.first(length), user::odd_shift, by_predicate, counts.subspan(1));
    in.resize(length);
    std::erase_if(in, std::not_fn(user::has_odd_shift));
    return run_and_read(by_flags.first(counts.first(1))) == in && by_predicate.first(counts.subspan(1)).read() == in;
  });
}

TEST_P(Primitive, CompactNeedsRoom) {
  const Buffer<u32> in(device, 8);
  EXPECT_FAILS(compact(commands, in, user::odd, Buffer<u32>(device, 7), Buffer<u32>(device, 1)), "room for the 8");
  EXPECT_FAILS(compact(commands, in, user::odd, in, Buffer<u32>(device, 1)), "overlaps");
}

TEST_P(Primitive, HistogramMatchesCounting) {
  for (const u32 bin_count : {10U, 3000U, 5000U}) {
    for_random_inputs([&](std::size_t length, u32 seed) {
      const Words in = random_words(4 * length, seed, 0x3fff);
      const Buffer<u32> bins(device, Words(bin_count, 9));
      histogram(commands, Buffer(device, in), bins, 5, 3);
      Words expected(bin_count);
      for (const u32 value : in) {
        if (value >= 5 && (value - 5) / 3 < bin_count) ++expected[(value - 5) / 3];
      }
      return run_and_read(bins) == expected;
    });
  }
}

TEST_P(Primitive, HistogramOfSignedAndFloatValues) {
  const Buffer<u32> bins(device, 3);
  histogram(commands, Buffer(device, std::vector{-5, -4, -3, 0, 1, 2, INT32_MIN, INT32_MAX}), bins, -4, 2);
  EXPECT_EQ(run_and_read(bins), (Words{2, 0, 2}));
  histogram(commands, Buffer(device, std::vector{-3.0F, 0.0F, 3.0F, 5.999F, 6.0F, -3.1F, NAN, INFINITY, 1e30F}), bins,
            -3.0F, 3.0F);
  EXPECT_EQ(run_and_read(bins), (Words{1, 1, 2}));
  EXPECT_FAILS(histogram(commands, Buffer<u32>(device, 1), bins, 0, 0), "above 0");
}

TEST_P(Primitive, HistogramOfFloatsIsRightAtTheEdgesOfAnyRange) {
  const Buffer<u32> six(device, 6);
  histogram(commands, Buffer(device, std::vector{-2.5e38F, -1.5e38F, -0.5e38F, 0.5e38F, 1.5e38F, 2.5e38F}), six, -3e38F,
            1e38F);
  EXPECT_EQ(run_and_read(six), Words(6, 1));

  struct Bins {
    f32 lowest;
    f32 width;
    u32 count;
  };
  for (const auto [lowest, width, count] :
       {Bins{0, 0.1F, 100}, Bins{-1, 1.0F / 3, 7}, Bins{-3e38F, 1e38F, 9}, Bins{-3.4e38F, 3.4e38F, 2},
        Bins{1e8F, 1, 50}, Bins{-7e-45F, 3e-45F, 20}, Bins{1e-37F, 1e-39F, 30}, Bins{-1e20F, 1e5F, 9},
        Bins{-1234.5F, 0.007F, 400'000}}) {
    std::vector<f32> edges;
    for (u32 bin = 0; bin <= count; ++bin) edges.push_back(std::fma(static_cast<f32>(bin), width, lowest));
    std::vector<f32> values{0.0F, -0.0F, NAN, -NAN, INFINITY, -INFINITY};
    for (u32 bin = 0; bin <= count; bin += count / 200 + 1) {
      const f32 edge = edges[bin];
      values.insert(values.end(),
                    {std::nextafter(edge, -INFINITY), edge, std::nextafter(edge, INFINITY), edge + width / 2});
    }
    Words expected(count);
    for (const f32 value : values) {
      if (value >= edges.front() && value < edges.back())
        ++expected[static_cast<std::size_t>(std::ranges::upper_bound(edges, value) - edges.begin() - 1)];
    }
    const Buffer<u32> bins(device, count);
    histogram(commands, Buffer(device, values), bins, lowest, width);
    EXPECT_TRUE(run_and_read(bins) == expected) << lowest << ' ' << width;
  }
}

TEST_P(Primitive, HistogramOfIntegersSpansTheirWholeRange) {
  const Buffer<u32> bins(device, 4);
  histogram(commands, Buffer(device, std::vector{INT32_MIN, -2, -1, INT32_MAX - 2, INT32_MAX - 1, INT32_MAX}), bins,
            INT32_MIN, INT32_MAX);
  EXPECT_EQ(run_and_read(bins), (Words{2, 2, 2, 0}));
  histogram(commands, Buffer(device, Words{0, 1, ~0U - 2, ~0U - 1, ~0U}), bins, ~0U - 1, 1);
  EXPECT_EQ(run_and_read(bins), (Words{1, 1, 0, 0}));
  histogram(commands, Buffer(device, Words{0, ~0U - 1, ~0U}), bins, 0, ~0U);
  EXPECT_EQ(run_and_read(bins), (Words{2, 1, 0, 0}));
}

template <class T>
Words counts_between(const std::vector<T>& values, const std::vector<T>& edges) {
  Words counts(edges.size() - 1);
  for (const T value : values) {
    if (value >= edges.front() && value < edges.back())
      ++counts[static_cast<std::size_t>(std::ranges::upper_bound(edges, value) - edges.begin() - 1)];
  }
  return counts;
}

TEST_P(Primitive, HistogramOfUnevenBinsMatchesCounting) {
  const auto matches = [&]<class T>(const std::vector<T>& values, std::vector<T> edges) {
    std::erase_if(edges, [](T edge) { return std::isnan(edge); });
    std::ranges::sort(edges);
    const View<u32> bins = at_odd_offset(Words(edges.size() - 1, 9));
    histogram(commands, at_odd_offset(values), at_odd_offset(edges), bins);
    return run_and_read(bins) == counts_between(values, edges);
  };
  for_random_inputs([&](std::size_t length, u32 seed) {
    return matches(awkward_floats<f32>(length, seed), awkward_floats<f32>(100, seed + 1));
  });
  EXPECT_TRUE(matches(random_words(3000, 1), random_words(5000, 1)));
  EXPECT_TRUE(matches(std::vector{INT32_MIN, -5, -4, 0, 7, INT32_MAX}, std::vector{INT32_MIN, -4, -4, INT32_MAX}));
}

TEST_P(Primitive, HistogramChecksItsEdges) {
  const Buffer values(device, std::vector{0.5F, 1.5F, 2.5F});
  const Buffer edges(device, std::vector{0.0F, 2.0F, 1.0F, NAN});
  const Buffer<u32> bins(device, Words(3, 9));
  histogram(commands, values.first(count_of(2)), edges.first(count_of(2)), bins);
  EXPECT_EQ(run_and_read(bins), (Words{2, 0, 0}));
  EXPECT_FAILS(histogram(commands, values, edges.first(3), bins), "3 bins need 4 edges");
  histogram(commands, values, edges.first(3), bins.first(2));
  EXPECT_FAILS(run_and_read(bins), "edge_is_not_below_the_one_before", "global_id (2, 0, 0)");
  histogram(commands, values, edges.subspan(2), bins.first(1));
  EXPECT_FAILS(run_and_read(bins), "edge_is_not_nan");
}

TEST_P(Primitive, DispatchArgumentsGoWhereEachRecordSays) {
  const Buffer<u32> records(device, Words{65, 2, 3, 0, 200, 3});
  const Strided counts(records, 2);
  const Destinations destinations({records.subspan(1), 2});
  const Buffer<u32> arguments(device, Words(12, 9));
  make_dispatch_arguments(commands, counts, destinations, arguments, 64);
  EXPECT_EQ(run_and_read(arguments), (Words{1, 1, 1, 9, 9, 9, 2, 1, 1, 4, 1, 1}));

  const Buffer<u32> one(device, Words{1});
  fill(commands, arguments, 9);
  make_dispatch_arguments(commands, counts.first(one), Destinations(destinations.indices.first(one)), {arguments, 4},
                          64);
  EXPECT_EQ(run_and_read(arguments), (Words{9, 9, 9, 9, 9, 9, 9, 9, 2, 1, 1, 9}));

  make_dispatch_arguments(commands, {records, 0}, {arguments, 4}, 8);
  EXPECT_EQ(run_and_read(arguments), (Words{9, 1, 1, 9, 9, 1, 1, 9, 9, 1, 1, 9}));

  const Buffer<u32> table(device, Words{65, 1, 9, 9, 9, 3, 0, 9, 9, 9});
  make_dispatch_arguments(commands, {table, 5}, Destinations({table.subspan(1), 5}), {table.subspan(2), 5}, 64);
  EXPECT_EQ(run_and_read(table), (Words{65, 1, 1, 1, 1, 3, 0, 2, 1, 1}));

  EXPECT_FAILS(make_dispatch_arguments(commands, counts, Destinations(one), arguments, 64), "lengths differ");
  make_dispatch_arguments(commands, counts, destinations, arguments.first(11), 64);
  EXPECT_FAILS((commands.submit(), device.wait()), "destination_of_dispatch_arguments_is_in_range");
}

TEST_P(Primitive, DispatchArguments) {
  const Buffer<u32> counts(device, Words{0, 96, 97, 0xffffffff});
  const Buffer<u32> arguments(device, 12);
  make_dispatch_arguments(commands, counts, arguments, 96);
  EXPECT_EQ(run_and_read(arguments), (Words{0, 1, 1, 1, 1, 1, 2, 1, 1, 44739243, 1, 1}));
  fill(commands, arguments, 9);
  make_dispatch_arguments(commands, Buffer(device, Words{2, 1}), counts, {arguments, 4}, 8);
  EXPECT_EQ(run_and_read(arguments.first(8)), (Words{13, 1, 1, 9, 12, 1, 1, 9}));

  const Buffer<u32> table(device, Words{65, 9, 9, 9, 3, 9, 9, 9});
  make_dispatch_arguments(commands, {table, 4}, {table.subspan(1), 4}, 64);
  EXPECT_EQ(run_and_read(table), (Words{65, 2, 1, 1, 3, 1, 1, 1}));
  EXPECT_FAILS(make_dispatch_arguments(commands, counts, table, 64), "4 counts", "do not fit");
}

TEST_P(Primitive, WorkgroupCollectives) {
  const auto in = random_maps(2 * user::group_size, 13);
  for (const DeviceOptions& options :
       {DeviceOptions{}, DeviceOptions{.subgroup_size = 128}, DeviceOptions{.subgroups = false}}) {
    const Device variant = open_new(options);
    const Buffer<std::array<user::Affine, 4>> out(variant, in.size());
    Commands list(variant);
    const Buffer<std::array<user::Affine, 4>> scattered(variant, in.size());
    list.dispatch_groups(user::collectives, {Buffer(variant, in), out, false}, 2);
    list.dispatch_groups(user::collectives, {Buffer(variant, in), scattered, true}, 2);
    list.submit();
    EXPECT_TRUE(scattered.read() == out.read());
    const auto results = out.subspan(user::group_size).read();
    std::vector<user::Affine> sorted(in.begin() + user::group_size, in.end());
    const user::Affine total = std::accumulate(sorted.begin(), sorted.end(), user::Affine{}, user::compose);
    std::ranges::stable_sort(sorted, {}, [](user::Affine map) { return map.shift % 5; });
    user::Affine before;
    for (u32 i = 0; i < user::group_size; ++i) {
      const user::Affine after = user::compose(before, in[user::group_size + i]);
      EXPECT_TRUE((results[i] == std::array{std::exchange(before, after), after, total, sorted[i]})) << i;
    }
  }
}

// The known answers of Threefry-2x32-20 in its authors' Random123.
static_assert(threefry({0, 0}, {0, 0}) == vec2u(0x6b200159, 0x99ba4efe));
static_assert(threefry(vec2u(~0U), vec2u(~0U)) == vec2u(0x1cb996fc, 0xbb002be7));
static_assert(threefry({0x13198a2e, 0x03707344}, {0x243f6a88, 0x85a308d3}) == vec2u(0xc4923a9c, 0x483df7a0));

TEST_P(Primitive, RandomNumbersAreTheSameEverywhereAndWellSpread) {
  constexpr u32 count = 4096;
  const Buffer<user::Draws> out(device, count);
  commands.dispatch_threads(user::draws, {out}, count);
  vec3f sums;
  u32 stream = 0;
  for (const user::Draws& drawn : run_and_read(out)) {
    Random random(7, stream++);
    ASSERT_TRUE(drawn.bits == random.next_pair());
    ASSERT_EQ(drawn.die, std::uint64_t{random.next()} * 6 >> 32);
    sums += vec3f(drawn.uniform, drawn.normal, drawn.normal * drawn.normal);
  }
  // Four standard errors each.
  EXPECT_NEAR(sums.x / count, 0.5, 4 * std::sqrt(1.0 / 12 / count));
  EXPECT_NEAR(sums.y / count, 0, 4 * std::sqrt(1.0 / count));
  EXPECT_NEAR(sums.z / count, 1, 4 * std::sqrt(2.0 / count));
}

}  // namespace
}  // namespace weft::test
