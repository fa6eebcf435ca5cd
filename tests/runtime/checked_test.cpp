#include "runtime/faulty_kernels.weft.hpp"
#include "runtime/runtime_test.hpp"

namespace weft::test {
namespace {

using faulty::Fault;

void provoke(Fault fault) {
  const Device& device = shared_device("checked");
  Commands commands(device);
  commands.dispatch_groups(faulty::kernel, {fault, Buffer<i32>(device, 8, "cells")}, 2);
  commands.submit();
}

TEST(Checked, PassesASoundKernel) { EXPECT_NO_THROW(provoke(Fault::none)); }

TEST(Checked, FindsAnIndexOutOfRange) {
  EXPECT_FAILS(provoke(Fault::index), "faulty_kernels.hpp:",
               "index 8 is out of range for binding 'data' (buffer \"cells\"), which has 8 elements",
               "global_id (7, 0, 0)");
  EXPECT_FAILS(provoke(Fault::local_index), "index 2 is out of range for 'pair'", "global_id (5, 0, 0)");
}

TEST(Checked, FindsRaces) {
  EXPECT_FAILS(provoke(Fault::race), "data race", "binding 'data'", "note: ", "with no barrier between");
  EXPECT_FAILS(provoke(Fault::shared_race), "data race", "workgroup memory 'memory'");
  EXPECT_FAILS(provoke(Fault::unordered_buffer), "data race", "binding 'data'");
}

TEST(Checked, FindsAReadOfUnwrittenMemory) {
  EXPECT_FAILS(provoke(Fault::unwritten), "read of unwritten workgroup memory", "local_index 2");
}

TEST(Checked, FindsUndefinedArithmetic) {
  EXPECT_FAILS(provoke(Fault::division), "division by zero: 7 / 0", "in 'ratio', called from 'misbehave'");
  EXPECT_FAILS(provoke(Fault::shift), "shift by 32 or more: 1 << 32");
  EXPECT_FAILS(provoke(Fault::overflow), "signed overflow: 2147483647 + 1");
  EXPECT_FAILS(provoke(Fault::cast), "out-of-range cast: 3000000000");
}

}  // namespace
}  // namespace weft::test
