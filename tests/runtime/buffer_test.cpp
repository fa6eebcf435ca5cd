#include "runtime/runtime_test.hpp"

namespace weft::test {
namespace {

WEFT_TEST_ON(Runtime, device_names());

static_assert(!std::is_copy_constructible_v<Buffer<u32>> && std::is_nothrow_move_constructible_v<Buffer<u32>>);
static_assert(!std::is_constructible_v<Buffer<u32>, Device, std::vector<f32>>);

TEST_P(Runtime, BuffersStartZeroedAndTakePartialWrites) {
  const Buffer<u32> words(device, 5, "words");
  words.subspan(1, 2).write(Words{7, 8});
  EXPECT_EQ(words.read(), (Words{0, 7, 8, 0, 0}));
  EXPECT_FAILS(words.write(Words{1}), "cannot write 1 values", "\"words\"");
  EXPECT_FAILS(words.subspan(4, 2), "2 elements from element 4", "the 5 elements", "\"words\"");
  EXPECT_FAILS(words.subspan(1).as<vec2u>(), "no whole elements of 8 bytes");
}

TEST_P(Runtime, ReadsSeeTheirOwnPointInTime) {
  const Buffer<u32> word(device, Words{1});
  const Readback<u32> before = word.read_async();
  commands.write(word, Words{2});
  const Readback<u32> between = commands.read(word);
  commands.write(word, Words{3});
  EXPECT_FALSE(between.ready());
  EXPECT_FAILS(between.get(), "submit");
  commands.submit();
  device.wait();
  EXPECT_TRUE(between.ready());
  EXPECT_EQ((Words{before.get()[0], between.get()[0], word.read()[0]}), (Words{1, 2, 3}));
}

TEST_P(Runtime, LargeTransfersGoInPieces) {
  Words words(9 << 20);
  words.front() = words[8 << 20] = words.back() = 5;
  const Words back = Buffer(device, words).read();
  EXPECT_TRUE(back == words);
}

TEST_P(Runtime, FillCopyAndZero) {
  const Buffer<u32> a(device, Words{1, 2, 3, 4, 5, 6, 7, 8});
  const Buffer<u32> b(device, 8);
  copy(commands, a, b);
  copy(commands, a.first(2), a.subspan(5, 2));
  fill(commands, Strided(b.subspan(1), 3), 9);
  zero(commands, b.subspan(2, 2));
  const Buffer<sample::Record> records(device, 3);
  fill(commands, records.subspan(1), {{1, 2, 3}, 4, 5});
  commands.submit();
  EXPECT_EQ(a.read(), (Words{1, 2, 3, 4, 5, 1, 2, 8}));
  EXPECT_EQ(b.read(), (Words{1, 9, 0, 0, 9, 6, 7, 9}));
  EXPECT_THAT(records.read(),
              testing::ElementsAre(testing::Field(&sample::Record::id, 0), testing::Field(&sample::Record::id, 5),
                                   testing::Field(&sample::Record::id, 5)));
  EXPECT_FAILS(copy(commands, a.first(4), a.subspan(3, 4)), "overlaps");
  EXPECT_FAILS(copy(commands, a, b.first(7)), "the lengths differ");
  EXPECT_FAILS(zero(commands, Strided(a, 0)), "stride of 0");
}

TEST_P(Runtime, GatherScatterAndCountsOnTheDevice) {
  const Buffer<u32> from(device, Words{10, 11, 12, 13, 14, 15});
  const Buffer<u32> indices(device, Words{2, 0, 1});
  const Buffer<u32> count(device, Words{2});
  const Buffer<u32> out(device, 12);
  gather(commands, indices, Strided(from, 2), out.first(3));
  scatter(commands, from.first(3), indices, out.subspan(3, 3));
  copy(commands, from.first(3).first(count), out.subspan(6, 3).first(count));
  fill(commands, out.subspan(9).first(count), 7);
  commands.submit();
  EXPECT_EQ(out.read(), (Words{14, 10, 12, 11, 12, 10, 10, 11, 0, 7, 7, 0}));
  scatter(commands, from.first(3), indices, out.first(2));
  EXPECT_FAILS((commands.submit(), device.wait()), "index_is_in_range");
  EXPECT_EQ(out.read()[2], 12U);
}

TEST_P(Runtime, FirstMeansTheSameInAStrideOnTheHostAndOnTheDevice) {
  Words values(60);
  std::iota(values.begin(), values.end(), 1U);
  const Buffer<u32> from(device, values);
  const auto copied = [&](const auto& source, const auto& destination) {
    const Buffer<u32> to(device, 60);
    copy(commands, source(from), destination(to));
    commands.submit();
    return to.read();
  };
  for (const u32 n : {0U, 1U, 10U, 11U}) {
    const Buffer<u32> count(device, Words{n});
    Words within(60), taken(60);
    for (u32 i = 0; i < n; i += 5) within[i] = values[i];
    for (u32 i = 0; i < n; ++i) taken[i] = values[5 * i];
    const auto check = [&](const auto& length) {
      const auto every_fifth_of_first = [&](const View<u32>& view) { return Strided(view.first(length), 5); };
      EXPECT_EQ(copied(every_fifth_of_first, every_fifth_of_first), within) << n;
      EXPECT_EQ(copied([&](const View<u32>& view) { return Strided(view, 5).first(length); },
                       [&](const View<u32>& view) { return view.first(12).first(length); }),
                taken)
          << n;
    };
    check(n);
    check(count);
    const Buffer<u32> filled(device, 60);
    fill(commands, Strided(filled.first(count), 5), 1);
    commands.submit();
    EXPECT_EQ(std::ranges::count(filled.read(), 1), (n + 4) / 5);
  }
  const Buffer<u32> ten(device, Words{10});
  const Buffer<u32> to(device, 12);
  EXPECT_FAILS(copy(commands, Strided(from.first(ten), 5), to.first(ten)), "lengths differ",
               "Strided(view, step).first");
  EXPECT_FAILS(Strided(from, 5).first(13), "13 elements that are 5 apart");
  gather(commands, Buffer(device, Words{2}), Strided(from.first(ten), 5), to.first(1));
  EXPECT_FAILS((commands.submit(), device.wait()), "index_is_in_range");
}

TEST_P(Runtime, FieldsOfOneTableMayBeCopiedUnlessTheyShareAnElement) {
  Words values(24);
  std::iota(values.begin(), values.end(), 0U);
  const Buffer<u32> table(device, values);
  for (u32 code = 0; code < 5 * 4 * 7; ++code) {
    const u32 from_step = code % 5, to_step = code / 5 % 4 + 1, from_first = 3, to_first = code / 20;
    Words expected = values;
    bool shares = false;
    for (u32 i = 0; i < 4; ++i) {
      expected[to_first + i * to_step] = from_first + i * from_step;
      for (u32 j = 0; j < 4; ++j) shares = shares || to_first + i * to_step == from_first + j * from_step;
    }
    const auto run = [&] {
      table.write(values);
      copy(commands, Strided(table.subspan(from_first, 3 * from_step + 1), from_step),
           Strided(table.subspan(to_first), to_step).first(4));
      commands.submit();
      return table.read();
    };
    if (shares) {
      EXPECT_FAILS(run(), "overlaps") << code;
    } else {
      EXPECT_EQ(run(), expected) << code;
    }
  }

  table.write(values);
  const Buffer<u32> two(device, Words{2});
  const Buffer<u32> order(device, Words{2, 0, 1});
  const auto field = [&](u32 first) { return Strided(table.first(12).subspan(first), 4); };
  copy(commands, field(0).first(two), field(1).first(two));
  gather(commands, order, field(0), field(2));
  scatter(commands, field(0), order, field(3));
  commands.submit();
  EXPECT_EQ(table.first(12).read(), (Words{0, 0, 8, 4, 4, 4, 0, 8, 8, 9, 4, 0}));
}

TEST_P(Runtime, ASourceWithAStrideOfZeroRepeatsItsFirstElement) {
  const Buffer<u32> from(device, Words{7, 8});
  const Buffer<u32> two(device, Words{2});
  const Buffer<u32> indices(device, Words{2, 0});
  const Buffer<u32> out(device, 11);
  copy(commands, Strided(from, 0), out.first(3));
  copy(commands, Strided(from.subspan(1), 0), out.subspan(3, 3).first(two));
  scatter(commands, Strided(from, 0), indices, out.subspan(6, 3));
  gather(commands, indices, Strided(from.subspan(1), 0), out.subspan(9));
  commands.submit();
  EXPECT_EQ(out.read(), (Words{7, 7, 7, 8, 8, 0, 7, 0, 7, 8, 8}));
  EXPECT_FAILS(copy(commands, Strided(from.first(0), 0), out), "no element to repeat");
  EXPECT_FAILS(copy(commands, from, Strided(out, 0)), "only a source");
}

TEST_P(Runtime, ElementsSmallerThanAWord) {
  using Shorts = std::vector<std::uint16_t>;
  const Buffer<std::uint16_t> shorts(device, Shorts{1, 2, 3, 4, 5, 6, 7});
  shorts.subspan(1, 4).write(Shorts{12, 13, 14, 15});
  copy(commands, shorts.first(3), shorts.subspan(3, 3));
  fill(commands, shorts.subspan(1, 1), 9);
  commands.submit();
  EXPECT_EQ(shorts.subspan(1).read(), (Shorts{9, 13, 1, 12, 13, 7}));

  const Buffer<f16> halves(device, 3);
  commands.dispatch_threads(sample::fill_halves, {f16(1.5), halves.subspan(1, 1)}, 1);
  commands.submit();
  EXPECT_EQ(halves.as<std::uint16_t>().read(), (Shorts{0, 0x3e00, 0}));
}

TEST_P(Runtime, CommandsKeepTheirBuffersAlive) {
  Buffer<u32> in(device, Words{4});
  const Buffer<u32> out(device, 1);
  commands.dispatch_threads(sample::doubled, {in, out}, 1);
  in = Buffer<u32>(device, Words(1000, 9));
  commands.submit();
  EXPECT_EQ(out.read()[0], 8U);
  commands.dispatch_threads(sample::doubled, {in.first(1), out}, 1);
  commands.submit();
  EXPECT_EQ(out.read()[0], 18U);
}

TEST_P(Runtime, ScratchIsReusedAndBuffersAreCounted) {
  const Device fresh = open_new();
  Commands list(fresh);
  for (int i = 0; i < 10; ++i) zero(list, list.scratch<u32>(1024));
  list.submit();
  const Buffer<u32> words(fresh, 64);
  EXPECT_EQ(fresh.memory_use().scratch_bytes, 4096U);
  EXPECT_EQ(fresh.memory_use().buffer_bytes, 256U);
  fresh.trim();
  EXPECT_EQ(fresh.memory_use().scratch_bytes, 0U);
}

TEST_P(Runtime, MisuseThrows) {
  EXPECT_FAILS(Buffer<vec4f>(device, std::size_t{1} << 45, "huge"), "out of memory", "\"huge\"",
               "562949953421312 bytes");
  EXPECT_THROW(Buffer<vec4f>(device, std::size_t{1} << 45), OutOfMemory);
  EXPECT_THROW(commands.scratch<vec4f>(std::size_t{1} << 45), OutOfMemory);
  EXPECT_FAILS(Buffer<u32>(device, -1), "-1", "negative");
  Buffer<u32> words(device, 1);
  const Buffer<u32> moved = std::move(words);
  // NOLINTBEGIN(bugprone-use-after-move)
  EXPECT_FAILS(words.read(), "moved from");
  EXPECT_FAILS(commands.dispatch_threads(sample::doubled, {words, moved}, 1), "binding 'in'", "moved from");
  const Commands taken = std::move(commands);
  EXPECT_FAILS(commands.submit(), "moved from");
  // NOLINTEND(bugprone-use-after-move)
}

TEST(Devices, UnknownNamesAndSettingsAreRefused) {
  EXPECT_FAILS(Device::open("metal"), "\"metal\"", "gpu, cuda, software, host, checked, auto or fastest");
  EXPECT_FAILS(Device::open({.name = "cuda", .adapter = "no such card"}), "\"cuda\" cannot be opened");
  EXPECT_FAILS(Device::open({.name = "checked", .subgroup_size = 5}), "subgroup size is 5");
  EXPECT_FAILS(Device::open({.name = "gpu", .adapter = "no such card"}), "no such card");
  const auto first_of = [](std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (testing::Value([&] { Device::open(name); }, testing::Not(fails_with(""))))
        return Device::open(name).info().kind;
    }
    return DeviceKind::host;
  };
  EXPECT_EQ(Device::open("auto").info().kind, first_of({"gpu", "cuda"}));
  EXPECT_EQ(Device::open("fastest").info().kind, first_of({"cuda", "gpu"}));
}

}  // namespace
}  // namespace weft::test
