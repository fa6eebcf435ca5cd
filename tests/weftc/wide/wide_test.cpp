// In the lanes of the CPU's vectors, a kernel has the bits of its own C++.
#include <random>

#include "support/devices.hpp"
#include "weftc/wide/wide_kernels.weft.hpp"

namespace wide {
namespace {

template <class Kernel>
constexpr bool is_wide = detail::Compiled<Kernel>::info.run_on_host != &detail::run_on_host<Kernel, false>;

constexpr u32 count = 1003;

template <class Kernel>
std::vector<u32> results_of(Kernel kernel, Grid grid, u32 vector_bits, bool is_reversed) {
  constexpr std::array edges{0U,          1U,  2U,          31U,         500U,       0x7fffffffU,
                             0x80000000U, ~0U, 0x7f800000U, 0x4f000000U, 0x3f000000U};
  std::mt19937 random(1);
  std::uniform_real_distribution<f32> real(-4, 4);
  std::vector<u32> words;
  std::vector<vec3f> points;
  for (u32 i = 0; i < count; ++i) {
    words.push_back(random() % 2 == 0 ? u32(random()) : edges[random() % edges.size()]);
    points.emplace_back(real(random), real(random), real(random));
  }
  const Device device = Device::open({.name = "host", .vector_bits = vector_bits});
  const Buffer<u32> out(device, 16 * count);
  Commands commands(device);
  commands.dispatch_threads(
      kernel, {is_reversed, Settings{{1, 2, 3, 4}, 90}, Buffer(device, words), Buffer(device, points), out}, grid);
  commands.submit();
  return out.read();
}

template <class Kernel>
void expect_same_in_lanes(Kernel kernel, Grid grid = count) {
  static_assert(is_wide<Kernel>);
  for (const bool is_reversed : {false, true}) {
    const std::vector<u32> expected = results_of(kernel, grid, 128, is_reversed);
    EXPECT_GT(std::set(expected.begin(), expected.end()).size(), 100);
    for (const u32 bits : {256U, 512U}) {
      const std::vector<u32> found = results_of(kernel, grid, bits, is_reversed);
      EXPECT_EQ(std::ranges::mismatch(found, expected).in1 - found.begin(), std::ssize(found)) << bits << is_reversed;
    }
  }
}

TEST(Wide, Integers) { expect_same_in_lanes(of_integers); }
TEST(Wide, Floats) { expect_same_in_lanes(of_floats); }
TEST(Wide, ControlFlow) { expect_same_in_lanes(of_control_flow); }
TEST(Wide, GuardedLoads) { expect_same_in_lanes(of_guarded_loads); }
TEST(Wide, Ids) { expect_same_in_lanes(of_ids, {6, 8, 24}); }

TEST(Wide, AFunctionThatAGpuRoundsOtherwiseKeepsItsCpp) {
  EXPECT_FALSE(is_wide<std::remove_const_t<decltype(of_tanh)>>);
}

}  // namespace
}  // namespace wide
