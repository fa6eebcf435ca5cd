#include <filesystem>
#include <fstream>
#include <random>
#include <thread>
#include <weft/cuda.hpp>

#include "runtime/cuda/kernel_cache.hpp"
#include "runtime/cuda_kernels.weft.hpp"
#include "runtime/runtime_test.hpp"

namespace weft::test {
namespace {

TEST_P(Runtime, AllTheWorkgroupMemoryThatADeviceHasCanBeUsed) {
  constexpr u32 groups = 3;
  const Buffer<u32> out(device, groups * 250);
  if (device.info().limits.workgroup_memory_bytes < 4 * beyond::tile_words) {
    EXPECT_FAILS(commands.dispatch_groups(beyond::large_tile, {out}, groups), "64000 bytes of workgroup memory");
    return;
  }
  commands.dispatch_indirect(beyond::large_tile, {out}, Buffer(device, Words{groups, 1, 1}));
  commands.submit();
  const Words sums = out.read();
  EXPECT_EQ(std::reduce(sums.begin(), sums.end()), groups * (16'000 * 15'999 / 2) + 3 * 16'000);
}

TEST_P(Runtime, LargeUniformsKeepTheirValuesInReplays) {
  const Buffer<u32> out(device, Words{0, 1000});
  std::array<u32, 2000> table{};
  for (const u32 step : {1U, 10U}) {
    std::iota(table.begin(), table.end(), step);
    commands.dispatch_threads(beyond::look_up, {table, out}, 2);
  }
  const Recording recording = commands.finish();
  recording.replay();
  recording.replay();
  EXPECT_EQ(out.read(), (Words{22, 1022}));
}

TEST(CudaInterop, OtherDevicesAreRefused) {
  const Device& host = shared_device("host");
  EXPECT_FAILS(cuda::stream(host), "host does not use CUDA");
  EXPECT_FAILS(cuda::data(Buffer<u32>(host, 1)), "host does not use CUDA");
}

class Cuda : public OnDevice {};
WEFT_TEST_ON(Cuda, cuda_device_names());

TEST_P(Cuda, ABufferMayPassFourGibibytes) {
  constexpr u32 size = 1'200'000'000;
  const Buffer<u32> large(device, size);
  const Buffer<u32> total(device, 1);
  commands.dispatch_threads(beyond::number, {large}, size);
  reduce(commands, large, total, Maximum{});
  commands.submit();
  EXPECT_EQ(large.subspan(size - 2).read(), (Words{size - 2, size - 1}));
  EXPECT_EQ(total.read()[0], size - 1);
}

TEST_P(Cuda, PointersAndStreamsAreLentAndAdopted) {
  const Buffer<u32> lent(device, Words{1, 2, 3, 4, 5, 6, 7, 8, 9});
  const Device guest = cuda::adopt(cuda::stream(device));
  EXPECT_EQ(cuda::ordinal(guest), cuda::ordinal(device));
  const Buffer<u32> low = cuda::adopt(guest, cuda::data(lent) + 1, 4, "low");
  const Buffer<u32> high = cuda::adopt(guest, cuda::data(lent.subspan(5)), 4, "high");
  Commands list(guest);
  inclusive_scan(list, low, high);
  list.submit();
  EXPECT_EQ(lent.read(), (Words{1, 2, 3, 4, 5, 2, 5, 9, 14}));

  EXPECT_FAILS(list.dispatch_threads(sample::doubled, {low, cuda::adopt(guest, cuda::data(lent) + 4, 4)}, 4),
               "overlap");
  EXPECT_FAILS(cuda::adopt(guest, cuda::data(lent), 1 << 30, "long"), "\"long\"", "its allocation ends");
  Words on_host(4);
  EXPECT_FAILS(cuda::adopt(guest, on_host.data(), 4), "memory that CUDA has allocated");
  EXPECT_FAILS(cuda::adopt(guest, reinterpret_cast<vec4f*>(cuda::data(low)), 1), "multiple of 16 bytes");
  EXPECT_EQ(Buffer(cuda::adopt(nullptr), Words{7}).read(), Words{7});
}

class KernelCacheTest : public testing::Test {
 protected:
  ~KernelCacheTest() override { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder = testing::TempDir() + "weft-kernels-" + std::to_string(std::random_device()());
  const detail::KernelCache cache{folder / "made when needed", 4500};
};

TEST_F(KernelCacheTest, ADamagedOrForeignFileIsAMiss) {
  const std::string image("\0image\n", 7);
  EXPECT_EQ(cache.find("key"), std::nullopt);
  cache.store("key", image);
  EXPECT_EQ(cache.find("key"), image);
  const std::filesystem::path file = *std::filesystem::directory_iterator(folder / "made when needed");
  std::ostringstream whole;
  whole << std::ifstream(file).rdbuf();
  for (std::size_t i = 0; i < whole.str().size(); ++i) {
    std::string changed = whole.str();
    changed[i] ^= 1;
    for (const std::string& damaged : {changed, whole.str().substr(0, i), whole.str() + 'x'}) {
      std::ofstream(file) << damaged;
      EXPECT_EQ(cache.find("key"), std::nullopt) << i;
    }
  }
}

TEST_F(KernelCacheTest, WritersAndReadersNeedNoLock) {
  const std::string image(4000, 'x');
  cache.store("key", image);
  std::vector<std::jthread> users;
  for (int i = 0; i < 3; ++i) {
    users.emplace_back([&] {
      for (int round = 0; round < 20; ++round) {
        cache.store("key", image);
        EXPECT_EQ(cache.find("key"), image);
      }
    });
  }
}

TEST_F(KernelCacheTest, WhatWasUsedLongestAgoIsEvicted) {
  for (const char* key : {"a", "b", "c"}) cache.store(key, std::string(2000, 'x'));
  std::ofstream(folder / "made when needed" / "notes.txt") << std::string(9000, 'x');
  for (const auto& file : std::filesystem::directory_iterator(folder / "made when needed"))
    std::filesystem::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
  EXPECT_TRUE(cache.find("a") && cache.find("c"));
  cache.evict();
  EXPECT_TRUE(cache.find("a") && cache.find("c"));
  EXPECT_FALSE(cache.find("b"));
  EXPECT_TRUE(exists(folder / "made when needed" / "notes.txt"));
}

TEST_F(KernelCacheTest, AFolderThatCannotBeWrittenOnlyMisses) {
  const detail::KernelCache nowhere("/dev/null/weft");
  nowhere.store("key", "image");
  nowhere.evict();
  EXPECT_EQ(nowhere.find("key"), std::nullopt);
}

}  // namespace
}  // namespace weft::test
