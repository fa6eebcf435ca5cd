#include <thread>

#include "runtime/runtime_test.hpp"

namespace weft::test {
namespace {

using DoubledBindings = Bindings<decltype(sample::doubled)>;
template <class... Given>
concept Binds = requires(const Given&... given) { DoubledBindings{given...}; };
static_assert(Binds<Buffer<u32>, View<u32>> && !Binds<Buffer<u32>> && !Binds<Buffer<f32>, Buffer<u32>>);

TEST_P(Runtime, ViewsStartAnywhereAndMayShareABuffer) {
  Words values(200);
  std::iota(values.begin(), values.end(), 0U);
  const Buffer<u32> words(device, values, "shared");
  commands.dispatch_threads(sample::doubled, {.in = words.subspan(67, 3), .out = words.subspan(70, 3)}, 3);
  commands.submit();
  EXPECT_EQ(words.subspan(69, 5).read(), (Words{69, 134, 136, 138, 73}));
  EXPECT_FAILS(commands.dispatch_threads(sample::doubled, {words.first(4), words.subspan(3, 4)}, 4),
               "binding 'out' of kernel 'doubled'", "elements 3 to 6 of buffer \"shared\"", "binding 'in'");
}

TEST_P(Runtime, RepeatedCallsKeepTheirOwnViewsAndSizes) {
  const Buffer<u32> a(device, Words{1, 2, 3, 4});
  const Buffer<u32> b(device, 4);
  for (int round = 0; round < 3; ++round) {
    commands.dispatch_threads(sample::doubled, {a, b}, 4);
    commands.dispatch_threads(sample::doubled, {b.first(2), a.subspan(1)}, 4);
    commands.dispatch_threads(sample::doubled, {b.first(1), a}, 4);
  }
  commands.dispatch_over(sample::doubled, {a, b}, a.first(Buffer<u32>(device, Words{4})));
  commands.submit();
  EXPECT_EQ(a.read(), (Words{64, 64, 64, 4}));
  EXPECT_EQ(b.read(), (Words{128, 128, 128, 8}));
}

TEST_P(Runtime, StructsKeepTheirLayout) {
  std::vector<sample::Record> records(21);
  std::vector<sample::Mixed> mixed(21);
  for (u32 i = 0; i < 21; ++i) {
    records[i] = {{i, 1, 2}, 0, i};
    mixed[i] = {.direction = {static_cast<f32>(i), 2, 3}, .on = i % 2 == 0, .path = {vec3f(7)}};
  }
  const Buffer record_buffer(device, records);
  const Buffer mixed_buffer(device, mixed);
  const sample::Weights weights{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {1, 2, 3, 4}};
  commands.dispatch_threads(sample::layouts,
                            {weights, vec3f(0, 0, 5), {record_buffer.subspan(1), mixed_buffer.subspan(1)}}, 20);
  commands.submit();
  records = record_buffer.read();
  mixed = mixed_buffer.read();
  for (u32 i = 1; i < 21; ++i) {
    EXPECT_TRUE(records[i].position == vec3f(i, 1, 7) && records[i].mass == static_cast<f32>((i - 1) % 10) &&
                records[i].id == i)
        << i;
    EXPECT_TRUE(mixed[i].path[0] == vec3f(7) && mixed[i].path[9] == vec3f(i, 2, 3) && mixed[i].on == (i % 2 == 1) &&
                mixed[i].frame[2] == vec2f(3, 4))
        << i;
  }
}

TEST_P(Runtime, UniformsAreCopiedWhenRecorded) {
  const Buffer<u32> out(device, 1000);
  for (u32 value = 0; value < 1000; ++value)
    commands.dispatch_threads(sample::fill_words, {value, out.subspan(value, 1)}, 1);
  commands.submit();
  EXPECT_TRUE(std::ranges::equal(out.read(), std::views::iota(0U, 1000U)));
}

TEST_P(Runtime, ConstantsMakeTheirOwnPipelines) {
  const Buffer<i32> out(device, 2);
  commands.dispatch_groups(sample::constants, {sample::Mode::sum, 4U, false, out.first(1)}, 1);
  commands.dispatch_groups(sample::constants, {sample::Mode::product, 5U, true, out.subspan(1)}, 1);
  commands.submit();
  EXPECT_EQ(out.read(), (std::vector{10, -120}));
}

TEST_P(Runtime, ThreadsRoundUpOnThreeAxes) {
  const Buffer<vec4u> out(device, 8 * 4 * 2);
  commands.dispatch_threads(sample::ids, {out}, vec3u(5, 3, 1));
  commands.submit();
  EXPECT_TRUE(out.read().back() == vec4u(3, 1, 1, 15));
  EXPECT_TRUE(out.read()[5 + 8 * 2] == vec4u(1, 0, 0, 1));
}

TEST_P(Runtime, LongGridsRunEachItemOnce) {
  for (const vec3u groups : {vec3u(65'537, 1, 1), vec3u(1, 65'539, 2)}) {
    const Buffer<u32> counts(device, 2 * groups.x * groups.y * groups.z + 1);
    commands.dispatch_groups(sample::mark, {counts}, groups);
    commands.dispatch_indirect(sample::mark, {counts},
                               Buffer(device, Words{9, groups.x, groups.y, groups.z}).subspan(1));
    commands.submit();
    Words expected(counts.size(), 2);
    expected.back() = 0;
    EXPECT_TRUE(counts.read() == expected);
  }
  const Buffer<u32> counts(device, 2);
  EXPECT_FAILS(commands.dispatch_groups(sample::mark, {counts}, {1 << 20, 1 << 20}), "1048576 x 1048576 x 1");
  commands.dispatch_indirect(sample::mark, {counts}, Buffer(device, Words{1 << 20, 1 << 20, 1}));
  EXPECT_FAILS((commands.submit(), device.wait()), "indirect_grid_has_at_most");
}

TEST_P(Runtime, AKernelMayWriteItsOwnIndirectArguments) {
  const Buffer<u32> words(device, Words{2, 1, 1, 0, 0});
  commands.dispatch_indirect(sample::mark, {words}, words.first(3));
  commands.submit();
  EXPECT_EQ(words.read(), (Words{3, 2, 2, 1, 0}));
}

TEST_P(Runtime, CountsOnTheDeviceAreClampedAndStayCurrent) {
  const Buffer<u32> count(device, Words{3});
  const Buffer<u32> out(device, 101);
  const View<u32> counted = out.first(100).first(count);
  commands.dispatch_over(sample::fill_words, {1U, counted}, counted);
  const Readback<u32> first = commands.read(out.first(4));
  commands.dispatch_threads(sample::fill_words, {0xfffffffeU, count}, 1);
  commands.dispatch_over(sample::fill_words, {2U, counted}, counted);
  commands.submit();
  EXPECT_EQ(first.get(), (Words{1, 1, 1, 0}));
  EXPECT_EQ(out.subspan(99).read(), (Words{2, 0}));
}

TEST_P(Runtime, EmptyBuffersAndDispatchesAreFine) {
  const Buffer<u32> empty(device, 0);
  const Buffer<u32> out(device, Words{5, 5});
  commands.dispatch_threads(sample::doubled, {empty, out}, 64);
  commands.dispatch_threads(sample::doubled, {empty, empty}, 64);
  commands.dispatch_threads(sample::mark, {out}, 0);
  commands.dispatch_indirect(sample::mark, {out}, Buffer(device, Words{7, 0, 1}));
  zero(commands, empty);
  copy(commands, empty, out.first(0));
  commands.submit();
  commands.submit();
  EXPECT_TRUE(empty.read().empty() && empty.read_async().get().empty());
  EXPECT_EQ(out.read(), (Words{5, 5}));
}

TEST_P(Runtime, WhatTheDeviceLacksIsNamedWithNumbers) {
  const Device small = open_new({.subgroups = false, .f16 = false, .default_limits = true});
  const Buffer<u32> in(small, 1);
  const Buffer<u32> out(small, 1);
  Commands list(small);
  EXPECT_FAILS(list.dispatch_groups(sample::needs_subgroups, {in, out}, 1), "'needs_subgroups'", "'subgroups'");
  EXPECT_FAILS(list.dispatch_groups(sample::fill_halves, {f16(1), out.as<f16>()}, 1), "'f16'");
  EXPECT_FAILS(list.dispatch_groups(sample::needs_memory, {in, out}, 1), "20000 bytes of workgroup memory", "16384");
  EXPECT_FAILS(list.dispatch_groups(sample::needs_threads, {in, out}, 1), "512", "256");
  EXPECT_FAILS(list.dispatch_groups(sample::doubled, {Buffer<u32>(small, 40 << 20, "wide"), out}, 1), "167772160 bytes",
               "\"wide\"", "134217728");
  EXPECT_FAILS(list.dispatch_groups(sample::doubled, {Buffer<u32>(device, 1, "stray"), out}, 1), "\"stray\"",
               "another device");
}

TEST_P(Runtime, PrintAndAssert) {
  std::vector<std::string> lines;
  const Device talking = open_new({.print = [&](std::string_view line) { lines.emplace_back(line); }});
  const Buffer<u32> out(talking, 1);
  Commands list(talking);
  const auto run = [&](const Words& in) {
    list.dispatch_threads(sample::talk, {Buffer(talking, in), out}, in.size());
    list.submit();
    out.read();
  };
  EXPECT_FAILS(run({0, 0, 0, 2}), "sample_kernels.hpp:", "WEFT_ASSERT(value != 2) failed", "kernel 'talk'",
               "global_id (3, 0, 0)");
  run({0, 1, 0, 1});
  EXPECT_EQ(lines, std::vector<std::string>(2, "-1 (1.00, 0.50) 0xff true \"é\""));
  if (!talking.info().traits.runs_in_background) return;

  lines.clear();
  run(Words(50'000, 1));
  EXPECT_THAT(lines.back(), testing::HasSubstr(std::to_string(50'001 - lines.size()) + " more lines"));
}

TEST_P(Runtime, TimingsAreSummedByName) {
  const Buffer<u32> out(device, 1 << 12);
  {
    const TimedScope frame = commands.time("frame");
    for (int i = 0; i < 300; ++i) {
      const TimedScope step = commands.time("step");
      if (i % 100 == 0) commands.dispatch_threads(sample::fill_words, {1U, out}, out.size());
    }
  }
  commands.submit();
  const std::vector<Timing> timings = device.timings();
  ASSERT_EQ(timings.size(), 2U);
  EXPECT_EQ(timings[0].name + ' ' + timings[1].name, "frame step");
  EXPECT_EQ(timings[1].count, 300U);
  EXPECT_GT(timings[1].seconds, 0);
  EXPECT_GE(timings[0].seconds, timings[1].seconds);
  EXPECT_TRUE(device.timings().empty());
}

TEST_P(Runtime, SkipsEveryKindOfCommandUnlessAllFlagsAreSet) {
  for (const Words& flags : {Words{1, 1}, Words{0, 1}, Words{1, 0}}) {
    const Buffer<u32> flag(device, flags);
    const Buffer<u32> source(device, Words{3, 1, 1});
    const Buffer<u32> out(device, Words(8, 9));
    {
      const auto outer = commands.only_if(flag.first(1));
      const auto inner = commands.only_if(flag.subspan(1));
      commands.dispatch_threads(sample::fill_words, {5U, out.first(1)}, 1);
      commands.dispatch_indirect(sample::fill_words, {6U, out.subspan(1, 1)}, source);
      commands.write(out.subspan(2, 1), Words{7});
      zero(commands, out.subspan(3, 1));
      copy(commands, source.first(1), out.subspan(4, 1));
      fill(commands, out.subspan(5).first(source.subspan(1, 1)), 4U);
    }
    fill(commands, out.subspan(7), 2U);
    commands.submit();
    EXPECT_EQ(out.read(), flags[0] == flags[1] ? Words({5, 6, 7, 0, 3, 4, 9, 2}) : Words({9, 9, 9, 9, 9, 9, 9, 2}));
    EXPECT_FAILS(const auto scope = commands.only_if(flag), "only_if", "one element");
  }
}

TEST_P(Runtime, ThreadsShareADevice) {
  const auto work = [&](u32 value) {
    for (int round = 0; round < 30; ++round) {
      const Buffer<u32> out(device, 100);
      Commands list(device);
      list.dispatch_threads(sample::fill_words, {value, out}, 100);
      list.submit();
      EXPECT_EQ(out.read(), Words(100, value));
    }
  };
  const std::jthread other(work, 1);
  work(2);
}

}  // namespace
}  // namespace weft::test
