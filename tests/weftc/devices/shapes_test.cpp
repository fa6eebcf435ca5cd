#include "ir/text/text.hpp"
#include "ir/wgsl/lower.hpp"
#include "support/devices.hpp"
#include "weftc/devices/shapes_kernels.weft.hpp"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class Shapes : public OnDevice {
 protected:
  template <class Kernel>
  static std::vector<u32> run(const Device& on, Kernel kernel, const std::vector<u32>& words,
                              vec3u groups = {1, 1, 1}) {
    const Buffer buffer(on, words);
    Commands list(on);
    list.dispatch_groups(kernel, {buffer}, {groups.x, groups.y, groups.z});
    list.submit();
    return buffer.read();
  }

  template <class Kernel>
  static ir::Shader shader_of(Kernel /*kernel*/) {
    return ir::lower_to_wgsl(ir::from_text(detail::Compiled<Kernel>::info.ir),
                             {.storage_bindings = 8, .bindings = {{}}});
  }
};
WEFT_TEST_ON(Shapes, device_names());

TEST_P(Shapes, ReturnsFromInsideLoops) {
  const Buffer<i32> out(device, 10);
  commands.dispatch_threads(shapes::returns_in_loops, {Buffer(device, std::vector{1, 7, 27, 35, 3}), out}, 5);
  commands.submit();
  EXPECT_THAT(out.read(), ElementsAre(0, 0, 1016, 204, 1111, 309, 1013, 507, 1007, 202));
}

TEST_P(Shapes, LoopsInWorkgroupsThatDoNotFillASubgroup) {
  EXPECT_THAT(run(device, shapes::collatz_alone, {27}), ElementsAre(111));
  EXPECT_THAT(run(device, shapes::collatz_in_rows, {1, 7, 27, 35, 3, 2}), ElementsAre(0, 16, 111, 14, 8, 2));
}

TEST_P(Shapes, LongLoopsAreRightOrFail) {
  const Device own = open_new();
  EXPECT_EQ(run(own, shapes::long_loops, {240, 252, 0})[2], shapes::churned(1, 240 * 252));
  if (GetParam() == "software") {
    EXPECT_FAILS(run(own, shapes::long_loops, {1000, 252, 0}), "65,535 rounds", "long_loops");
    EXPECT_FAILS(run(own, shapes::long_loops, {1, 65536, 0}), "65,535 rounds");
  } else {
    EXPECT_EQ(run(own, shapes::long_loops, {1000, 252, 0})[2], shapes::churned(1, 1000 * 252));
  }
  EXPECT_EQ(run(own, shapes::long_loops, {2, 3, 0})[2], shapes::churned(1, 6));
}

TEST_P(Shapes, LargeTablesAreBuffers) {
  const std::vector<u32> in{0, 13, 65535, 1234567};
  std::vector<u32> expected;
  for (const u32 i : in) {
    const u32 entry = i % 5 * 20 + i % 20;
    expected.push_back((i % 65536 + i % 200 + 7) * 2654435761U + 1 + entry * entry + entry % 2);
  }
  EXPECT_EQ(run(device, shapes::tables, in), expected);
  EXPECT_LT(shader_of(shapes::tables).source.size(), 3000U);
}

TEST_P(Shapes, CasesThatFallThroughStandOnce) {
  const std::vector<u32> in{100, 257, 399, 7};
  std::vector<u32> expected;
  for (u32 x : in) {
    for (u32 n = x; n >= 100 && n < 400; ++n) x = x * (2 * n + 1) + 1;
    expected.push_back(x + 1);
  }
  EXPECT_EQ(run(device, shapes::falls, in), expected);
  EXPECT_LT(shader_of(shapes::falls).source.size(), 300U * 150);
}

TEST_P(Shapes, SubgroupsInAWorkgroupOfSeveralAxes) {
  EXPECT_THAT(run(device, shapes::lanes_in_a_block, std::vector<u32>(512), {2, 2, 2}), Each(1U));
}

TEST_P(Shapes, ASubgroupBarrierOrdersWorkgroupMemory) {
  EXPECT_THAT(run(device, shapes::relay, std::vector<u32>(64)), Each(1U));
  EXPECT_THAT(shader_of(shapes::relay).source, testing::Not(testing::HasSubstr("subgroupBarrier")));
}

TEST_P(Shapes, InstancesOfAVariableTemplate) {
  EXPECT_THAT(run(device, shapes::sized<2>, {0, 0, 0}), ElementsAre(2, 2, 0));
  EXPECT_THAT(run(device, shapes::sized<4, i32>, {0, 0, 0, 0}), Each(5U));
}

}  // namespace
}  // namespace weft::test
