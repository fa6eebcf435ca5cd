#include <thread>

#include "runtime/runtime_test.hpp"

namespace weft::test {
namespace {

TEST_P(Runtime, ARecordingRunsOnlyWhenReplayedAndSeesTheBuffersOfThatTime) {
  const Buffer<u32> in(device, Words{1, 2, 3});
  const Buffer<u32> between(device, 3);
  commands.dispatch_threads(sample::doubled, {in, between}, 3);
  copy(commands, between, in);
  const Recording recording = commands.finish();
  commands.submit();
  EXPECT_EQ(in.read(), (Words{1, 2, 3}));
  EXPECT_EQ(recording.device(), device);

  for (int i = 0; i < 3; ++i) recording.replay();
  EXPECT_EQ(in.read(), (Words{8, 16, 24}));
  in.write(Words{5, 0, 7});
  device.trim();
  recording.replay();
  EXPECT_EQ(in.read(), (Words{10, 0, 14}));
}

TEST_P(Runtime, ARecordingRepeatsItsWritesReadsAndTimings) {
  const Device own = open_new();
  const Buffer<u32> in(own, 3);
  const Buffer<u32> out(own, 3);
  Commands list(own);
  list.write(in.first(1), Words{21});
  const Readback<u32> before = list.read(out);
  {
    const auto scope = list.time("doubling");
    list.dispatch_threads(sample::doubled, {in, out}, 3);
  }
  const Readback<u32> after = list.read(out);
  zero(list, in);
  const Recording recording = list.finish();
  EXPECT_FALSE(after.ready());

  in.write(Words{1, 2, 3});
  recording.replay();
  EXPECT_EQ(before.get(), Words(3, 0));
  EXPECT_EQ(after.get(), (Words{42, 4, 6}));
  recording.replay();
  EXPECT_EQ(before.get(), (Words{42, 4, 6}));
  EXPECT_EQ(after.get(), (Words{42, 0, 0}));
  EXPECT_THAT(own.timings(), testing::ElementsAre(testing::Field(&Timing::count, 2)));
}

TEST_P(Runtime, CountsAndFlagsOnTheDeviceDriveEachReplay) {
  const std::size_t size = device.info().traits.is_wide ? 3'000'000 : 9000;
  const Buffer<u32> in(device, size);
  const Buffer<u32> sums(device, size);
  const Buffer<u32> count(device, 1);
  const Buffer<u32> flag(device, 1);
  {
    const auto scope = commands.only_if(flag);
    inclusive_scan(commands, in.first(count), sums.first(count));
  }
  const Recording recording = commands.finish();

  // A scan marks its scratch memory with a tag, which must not make the last replay's totals look fresh.
  Words expected(size);
  for (const auto& [value, taken, runs] :
       {std::tuple{1U, size, 1U}, {3U, size - 100, 1U}, {5U, size, 0U}, {7U, 5, 1U}}) {
    in.write(Words(size, value));
    count.write(Words{static_cast<u32>(taken)});
    flag.write(Words{runs});
    recording.replay();
    for (u32 i = 0; i < taken * runs; ++i) expected[i] = (i + 1) * value;
    EXPECT_TRUE(sums.read() == expected) << value;
  }
}

TEST_P(Runtime, AReplayReportsToTheThreadThatStartedIt) {
  const Device own = open_new();
  const Buffer<u32> in(own, 1);
  Commands list(own);
  list.dispatch_threads(sample::talk, {in, Buffer<u32>(own, 1)}, 1);
  const Recording recording = list.finish();
  const auto replay_and_wait = [&] {
    recording.replay();
    own.wait();
  };
  replay_and_wait();
  in.write(Words{2});
  std::thread([&] { EXPECT_FAILS(replay_and_wait(), "WEFT_ASSERT(value != 2)"); }).join();
  EXPECT_FAILS(replay_and_wait(), "WEFT_ASSERT(value != 2)");
  in.write(Words{0});
  EXPECT_NO_THROW(replay_and_wait());
}

}  // namespace
}  // namespace weft::test
