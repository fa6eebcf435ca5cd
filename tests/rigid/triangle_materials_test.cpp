// Static meshes and height fields whose triangles differ in their material.
#include "rigid_test.hpp"

namespace weft::rigid {
namespace {

class TriangleMaterials : public InWorld {
 protected:
  /// Three lanes along x, at z = -2, 0 and 2. The first is ice, the second has the collider's own material, and the
  /// third is rubber.
  static BodyDef lanes(const Shape& shape, std::vector<u32> indices) {
    BodyDef def = fixed(shape);
    def.colliders[0].materials = {{.friction = 0.1F}, {.friction = 0.9F, .restitution = 1}};
    def.colliders[0].triangle_materials = std::move(indices);
    return def;
  }

  /// Its first triangle has no area, so the world leaves it out.
  Mesh mesh() const {
    Mesh made = field.surface();
    made.triangles.insert(made.triangles.begin(), {0, 0, 1});
    return made;
  }

  const Shape field = HeightField{2, std::vector<f32>(8), {20, 6}};
};

TEST_P(TriangleMaterials, EachLaneHasItsOwnFrictionAndRestitution) {
  for (const BodyDef& ground : {lanes(field, {0, none, 1}), lanes(field, {0, 0, none, none, 1, 1}),
                                lanes(mesh(), {1, 0, 0, none, none, 1, 1})}) {
    world = World(device);
    const BodyId id = world.add(ground);
    std::vector<BodyId> boxes;
    for (const f32 z : {-2.0F, 0.0F, 2.0F})
      boxes.push_back(world.add(moving(body(Box{{1, 0.2F, 1}}, {0, 0.1F, z}), {3, 0, 0})));
    const BodyId on_ice = world.add(body(Sphere{0.1F}, {-5, 1.1F, -2}));
    const BodyId on_rubber = world.add(body(Sphere{0.1F}, {-5, 1.1F, 2}));
    run(world, 0.1F);
    world.restore(Snapshot::from_bytes(world.snapshot().bytes()));
    // A change makes the ground anew from the definition that the snapshot held.
    world.set_material(id, rough);
    run(world, 34.0F / 60);
    EXPECT_NEAR(world.read(on_ice).position.y, 0.1, 0.005);
    EXPECT_NEAR(world.read(on_rubber).position.y, 0.35, 0.015);
    run(world, 0.5F);
    // A contact has the mean of its two frictions, and the boxes have 0.5.
    for (const auto& [lane, friction] : {std::pair(0U, 0.3F), {1U, 0.5F}, {2U, 0.7F}})
      EXPECT_NEAR(world.read(boxes[lane]).position.x, 9 / (2 * friction * g), 0.02) << lane;
  }
}

TEST_P(TriangleMaterials, BodiesThatShareAShapeKeepTheirOwn) {
  world.add(lanes(field, {0, 0, 0}));
  world.add(fixed(field, {0, 0, 10}));
  const BodyId on_ice = world.add(moving(body(Box{{1, 0.2F, 1}}, {0, 0.1F, 0}), {3, 0, 0}));
  const BodyId on_plain = world.add(moving(body(Box{{1, 0.2F, 1}}, {0, 0.1F, 10}), {3, 0, 0}));
  run(world, 0.5F);
  EXPECT_NEAR(world.read(on_ice).velocity.x, 3 - 0.3 * g / 2, 0.02);
  EXPECT_NEAR(world.read(on_plain).velocity.x, 3 - 0.5 * g / 2, 0.02);
}

TEST_P(TriangleMaterials, AHitNamesTheTriangleAsItWasGiven) {
  world.add(fixed(mesh()));
  world.add(fixed(cube(), {30, 0, 0}));
  const std::vector<Hit> hits =
      world.cast(std::vector<Ray>{{{-9, 1, -2.5F}, {0, -2, 0}}, {{9, 1, 2.5F}, {0, -2, 0}}, {{30, 1, 0}, {0, -2, 0}}});
  EXPECT_EQ(hits[0].triangle, 1U);
  EXPECT_EQ(hits[1].triangle, 6U);
  EXPECT_EQ(hits[2].triangle, none);
  EXPECT_EQ(world.sweep(Sphere{0.1F}, std::array{Placement{{{9, 1, 0.5F}}, {0, -2, 0}}})[0].triangle, 4U);
}

TEST_P(TriangleMaterials, AMistakeIsRefused) {
  EXPECT_FAILS(world.add(lanes(mesh(), {0, 1})), "7 triangles", "2 triangle materials");
  EXPECT_FAILS(world.add(lanes(field, {})), "6 triangles in 3 cells", "0 triangle materials");
  EXPECT_FAILS(world.add(lanes(field, {0, 0, 0, 0, 2, 0})), "triangle 4 has material 2");
  EXPECT_FAILS(world.add(lanes(cube(), {0})), "only a static mesh or a height field");
  BodyDef def = lanes(mesh(), std::vector<u32>(7));
  def.colliders[0].materials[1].restitution = 2;
  EXPECT_FAILS(world.add(def), "restitution");
  def.motion = Motion::kinematic;
  EXPECT_FAILS(world.add(def), "on a body that moves");
}

WEFT_TEST_ON(TriangleMaterials, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
