#include <weft/deformable.hpp>

#include "effects_test.hpp"

namespace weft::effects {
namespace {

/// The world has no gravity, so cloths and soft bodies keep their motion. The effects join it before they do.
class AmongDeformables : public WithSystem {
 protected:
  AmongDeformables() {
    system = System(world);
    deformables.emplace(world);
  }

  void add_sheet(vec3f velocity = {}, Mesh mesh = deformable::cloth_grid({4, 4}, {17, 17})) {
    deformables->add(deformable::ClothDef{.mesh = std::move(mesh), .velocity = velocity, .damping = 0});
  }

  rigid::World world{device, {.gravity = {}}};
  std::optional<deformable::System> deformables;
};
using BesideDeformables = AmongDeformables;

TEST_P(BesideDeformables, AFastSheetStrikesStillParticlesButNotOtherGroups) {
  add_sheet({0, 30, 0}, deformable::cloth_grid({4, 4}, {3, 3}));
  for (const u32 groups : {1U, 2U}) {
    play({.name = std::to_string(groups),
          .spawn = {Burst{20}},
          .init = {{t::position, {t::uniform(-1, 1), t::uniform(0.05, 0.9), t::uniform(-1, 1)}}},
          .update = {CollideWithBodies{.bounce = 0.5, .groups = groups}}});
  }
  run(2);
  EXPECT_THAT(values("1", t::velocity), testing::Each(is_near(vec3f(0, 45, 0), 0.01F)));
  EXPECT_THAT(values("2", t::velocity), testing::Each(vec3f()));
}

TEST_P(AmongDeformables, NothingPassesThroughAndAllRestsAtItsRadius) {
  add_sheet();
  deformables->add(deformable::SoftBodyDef{.shape = rigid::cube(), .cell = 0.25F, .position = {5, -0.5F, 0}});
  for (const f32 x : {0.0F, 5.0F}) {
    play({.name = std::to_string(x),
          .spawn = {Burst{200}},
          .init = {{t::position, {t::uniform(x - 0.4, x + 0.4), 1, t::uniform(-0.4, 0.4)}},
                   {t::velocity, {0, t::uniform(-100, 0), 0}}},
          .update = {gravity, CollideWithBodies{.bounce = 0.02, .friction = 1, .radius = 0.03}}});
  }
  run(60);
  for (const f32 x : {0.0F, 5.0F}) {
    ASSERT_EQ(alive(std::to_string(x)), 200);
    for (const Particle& each : system.read(std::to_string(x))) ASSERT_NEAR(each.position.y, 0.03, 2e-4) << x;
  }
}

TEST_P(AmongDeformables, ARisingBowlOfClothCarriesPointsWithIt) {
  Mesh bowl = deformable::cloth_grid({4, 4}, {17, 17});
  const auto height = [](vec3f point) { return 0.3F * dot(point.xz(), point.xz()); };
  for (auto& [x, y, z] : bowl.vertices) y = height(vec3f(x, y, z));
  const vec3f velocity(0.5F, 2, 0);
  add_sheet(velocity, bowl);
  play({.name = "a",
        .spawn = {Burst{200}},
        .init = {{t::position, t::in_circle() + vec3f(0, 0.5F, 0)}},
        .update = {gravity, CollideWithBodies{0.2, 1}}});
  run(120);
  for (const Particle& each : system.read("a")) {
    const vec3f place = each.position - 2 * velocity;
    ASSERT_THAT(place.y - height(place), testing::AllOf(testing::Gt(0), testing::Lt(0.02F)));
    ASSERT_THAT(each.velocity, is_near(velocity, 0.02F));
  }
}

TEST_P(AmongDeformables, NothingPassesThroughAClothThatSwings) {
  world.set_gravity({0, -9.81F, 0});
  const deformable::Id id =
      deformables->add(deformable::ClothDef{.mesh = deformable::cloth_grid({2, 2}, {13, 13}),
                                            .pins = {{{-2, -1, -2}, {-0.99F, 1, 2}}, {{0.99F, -1, -2}, {2, 1, 2}}}});
  play({.name = "a",
        .spawn = {Burst{200}},
        .init = {{t::position, {t::uniform(-0.7, 0.7), t::uniform(0.01, 1), t::uniform(-0.3, 0.3)}}},
        .update = {gravity, CollideWithBodies{0.1, 1}}});
  for (int round = 0; round < 6; ++round) {
    run(10);
    std::vector<rigid::Ray> rays;
    for (const Particle& each : system.read("a")) rays.push_back({each.position, {0, -9, 0}});
    for (const rigid::Hit& below : world.cast(rays)) ASSERT_EQ(below.deformable, id) << round;
  }
}

TEST_P(AmongDeformables, ParticlesSlideFreelyOverASheetThatTilts) {
  system.add({.name = "a",
              .spawn = {Burst{1}},
              .init = {{t::position, {-1, 0.051, 0.1}}, {t::velocity, {3, 0, 0}}},
              .update = {gravity, CollideWithBodies{.bounce = 0, .friction = 0, .radius = 0.05}}});
  for (const f32 turn : {-0.3F, 0.3F}) {
    const vec3f center(0, 0, 20 * turn);
    rigid::BodyDef holder =
        rigid::moving(rigid::body(rigid::cube(0.1F), center - vec3f(0, 1, 0)), {turn, 0, 0}, {0, 0, turn});
    holder.motion = rigid::Motion::kinematic;
    deformables->add(deformable::ClothDef{.mesh = deformable::cloth_grid({6, 2}, {7, 3}),
                                          .position = center,
                                          .pins = {{center - 4, center + 4, world.add(holder)}}});
    rigid::BodyDef twin = rigid::moving(rigid::body(rigid::Box{{6, 2, 2}}, center + vec3f(0, -1, 3)), holder.velocity,
                                        holder.angular_velocity);
    twin.motion = rigid::Motion::kinematic;
    world.add(twin);
    system.start("a", {.pose = {center}});
    system.start("a", {.pose = {center + vec3f(0, 0, 3)}});
  }
  run(40);
  const std::vector<vec3f> places = values("a", t::position);
  ASSERT_EQ(places.size(), 4U);
  for (const size_t i : {0U, 2U})
    EXPECT_THAT(places[i], is_near(places[i + 1] - vec3f(0, 0, 3), 0.005F)) << "it keeps up with one on a body";
}

TEST_P(AmongDeformables, WhatIsBornInASoftBodyLeavesIt) {
  deformables->add(deformable::SoftBodyDef{.shape = rigid::cube(), .cell = 0.5F});
  play({.name = "a", .spawn = {Burst{1}}, .init = {{t::velocity, {0.3, 2, 0.1}}}, .update = {CollideWithBodies{}}});
  run(30);
  EXPECT_THAT(values("a", t::velocity), testing::ElementsAre(is_near(vec3f(0.3F, 2, 0.1F), 1e-6F)));
}

WEFT_TEST_ON(BesideDeformables, test::device_names());
WEFT_TEST_ON(AmongDeformables, test::fast_device_names());

}  // namespace
}  // namespace weft::effects
