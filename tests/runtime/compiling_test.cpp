#include "runtime/runtime_test.hpp"
#include "support/pipelines_made.hpp"

namespace weft::test {
namespace {

TEST_P(Runtime, AListCanCompileItsKernelsTogether) {
  const Device own = open_new();
  const Buffer<u32> in(own, Words{1, 2, 3, 4});
  const Buffer<u32> between(own, 4);
  const Buffer<u32> count(own, Words{3});
  Commands list(own, Compiling::together);
  list.dispatch_threads(sample::doubled, {in, between}, 4);
  list.dispatch_over(sample::doubled, {between.first(count), in.first(count)}, in.first(count));
  list.dispatch_threads(sample::doubled, {in, between}, 4);
  EXPECT_EQ(pipelines_made(own), 0);
  list.submit();
  EXPECT_EQ(between.read(), (Words{8, 16, 24, 8}));
}

TEST_P(Runtime, CompilingAheadRunsNothingAndLeavesNothingToCompile) {
  const Device own = open_new();
  const Buffer<u32> in(own, Words{1, 2, 3});
  const Buffer<u32> out(own, 3);
  Commands list(own, Compiling::together);
  list.dispatch_threads(sample::doubled, {in, out}, 3);
  list.compile();
  list.submit();
  EXPECT_EQ(out.read(), Words(3, 0));
  EXPECT_EQ(pipelines_made(own), 1);

  list.dispatch_threads(sample::doubled, {in, out}, 3);
  list.submit();
  EXPECT_EQ(out.read(), (Words{2, 4, 6}));
  EXPECT_EQ(pipelines_made(own), 1);
}

TEST_P(Runtime, AKernelThatFailsAmongOthersIsNamedAndNothingRuns) {
  const Device small = open_new({.default_limits = true});
  const Buffer<u32> in(small, Words{1});
  const Buffer<u32> out(small, 1);
  Commands list(small, Compiling::together);
  list.dispatch_threads(sample::doubled, {in, out}, 1);
  list.dispatch_groups(sample::needs_memory, {in, out}, 1);
  EXPECT_FAILS(list.submit(), "'needs_memory'", "20000 bytes of workgroup memory");
  EXPECT_EQ(out.read(), Words{0});

  list.dispatch_threads(sample::doubled, {in, out}, 1);
  list.submit();
  EXPECT_EQ(out.read(), Words{2});
}

}  // namespace
}  // namespace weft::test
