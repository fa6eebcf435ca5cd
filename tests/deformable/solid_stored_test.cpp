// A snapshot that a release wrote must open in every later one. Never write the sample again: add a new version's.
#include "deformable/solid_test.hpp"

namespace weft::deformable::solid_test {
namespace {

/// Returns the crate. A cloth that is pinned to it blows against a jelly that stands on it.
BodyId add_stored_scene(World& world, System& system) {
  add_ground(world);
  const BodyId crate = add_body(world, rigid::Box{{0.6F, 0.1F, 0.6F}}, 1, {0, 0.05F, 0});
  system.add(SoftBodyDef{
      .name = "jelly", .shape = rigid::Box{vec3f(0.2F)}, .cell = 0.1F, .position = {0, 0.2F, 0}, .damping = 2});
  system.add(ClothDef{.name = "sheet",
                      .mesh = cloth_grid({0.5F, 0.3F}, {5, 3}),
                      .position = {0, 0.32F, 0},
                      .stretch_stiffness = 1e3F,
                      .tear_strain = 0.5F,
                      .wind = vec3f(1, 0, 0),
                      .pins = {pin_up_to(-0.25F, crate)}});
  return crate;
}

/// The samples were taken after half a second.
void go_on_from(const std::string& sample) {
  World unbroken(test::shared_device("host"));
  System unbroken_system(unbroken);
  const BodyId crate = add_stored_scene(unbroken, unbroken_system);
  run_for(unbroken, 0.6);

  World world(test::shared_device("host"));
  System system(world);
  world.restore(rigid::Snapshot::load(std::filesystem::path(WEFT_SOURCE_DIR) / "tests/formats/stored" / sample));
  run_for(world, 0.1);
  ASSERT_EQ(system.ids(), unbroken_system.ids());
  EXPECT_EQ(system.name(system.ids()[1]), "sheet");
  for (const Id id : system.ids()) {
    const std::vector<vec3f> expected = unbroken_system.read(id).positions;
    EXPECT_LT(distance(lowest(system.read(id).positions), lowest(expected)), 0.005F);
    EXPECT_LT(distance(highest(system.read(id).positions), highest(expected)), 0.005F);
  }
  EXPECT_LT(distance(world.read(crate).position, unbroken.read(crate).position), 1e-3F);
}

TEST(SolidStored, ASnapshotOfFormat1GoesOnAsAnUnbrokenRun) { go_on_from("format5_solids.snapshot"); }
TEST(SolidStored, ASnapshotOfFormat2GoesOnAsAnUnbrokenRun) { go_on_from("format5_solids2.snapshot"); }

}  // namespace
}  // namespace weft::deformable::solid_test
