#include "deformable/deformable_test.hpp"

namespace weft::deformable {
namespace {

using DeformableSystem = test::OnDevice;
WEFT_TEST_ON(DeformableSystem, test::fast_device_names());

TEST_P(DeformableSystem, RefusesAHandleOnceItsClothIsRemoved) {
  rigid::World world(device);
  System system(world);
  const Id id = system.add(ClothDef{.name = "sheet", .mesh = cloth_grid({1, 1}, {3, 3})});
  EXPECT_EQ(system.name(id), "sheet");
  system.remove(id);
  EXPECT_FALSE(system.contains(id));
  EXPECT_FAILS(system.read(id), "the handle is stale");
}

}  // namespace
}  // namespace weft::deformable
