#include <weft/deformable.hpp>

#include "support/devices.hpp"

namespace manual {
namespace {

class DeformableManual : public weft::test::OnDevice {};
WEFT_TEST_ON(DeformableManual, weft::test::fast_device_names());

TEST_P(DeformableManual, ACurtainSwingsDown) {
#include "deformable_1.cpp"
  EXPECT_EQ(positions.front(), weft::vec3f(-0.5F, 2, -0.5F));
  EXPECT_LT(positions.back().y, 1.6F);
}

}  // namespace
}  // namespace manual
