#include "effects/user_kernels.weft.hpp"
#include "effects_test.hpp"

namespace weft::effects {
namespace {

class Updates : public WithSystem {
 protected:
  Particle after(f32 seconds, vec3f position, vec3f velocity, std::vector<Update> update, int rate = 60) {
    system = System(device, {.time_step = 1.0 / rate});
    play({.name = "a",
          .spawn = {Burst{1}},
          .init = {{t::position, position}, {t::velocity, velocity}},
          .update = std::move(update)});
    run(static_cast<int>(std::lround(seconds * static_cast<f32>(rate))));
    return system.read("a").at(0);
  }
};
using Children = WithSystem;
using AllDevices = WithSystem;

TEST_P(Updates, GravityIsExactAndDragIsTheSameAtAnyRate) {
  for (const int rate : {30, 240}) {
    EXPECT_THAT(after(1, {}, {2, 3, 0}, {gravity}, rate).position, is_near(vec3f(2, 3 - 4.905F, 0), 4e-5F));
    const Particle slowed = after(1, {}, {4, 0, 0}, {Drag{0.5, {0, 0, 1}}}, rate);
    EXPECT_THAT(slowed.velocity, is_near(vec3f(4 * exp(-0.5F), 0, 1 - exp(-0.5F)), 2e-5F));
    EXPECT_NEAR(slowed.position.x, 8 * (1 - exp(-0.5F)), 2e-4);
    EXPECT_NEAR(after(1, {}, {}, {gravity, Drag{30}}, rate).velocity.y, -0.327, 1e-6);
    EXPECT_NEAR(after(1, {}, {}, {Drag{10}, gravity, Drag{20}}, rate).velocity.y, -0.327, 6e-7);
  }
}

TEST_P(Updates, FieldsPushTheRightWay) {
  EXPECT_THAT(after(1, {3, 1, 0}, {}, {AccelerateRadially{2, {0, 1, 0}}}).position, is_near(vec3f(4, 1, 0), 2e-6F));
  EXPECT_THAT(after(0.1F, {3, 7, 0}, {}, {AccelerateTangentially{2}}).velocity, is_near(vec3f(0, 0, -0.2F), 1e-3F));
  EXPECT_NEAR(length(after(10, {1, 0, 0}, {0, 2, 0}, {Attract{0, 4, 0}}).position), 1, 2.5e-4);
  for (const f32 start : {0.1F, 5.0F})
    EXPECT_THAT(after(2, {0, start, 0}, {}, {ConformToSphere{0, 2}}).position, is_near(vec3f(0, 2, 0), 1e-6F));
  EXPECT_EQ(after(1, {0, 5, 0}, {}, {ConformToSphere{.center = 0, .reach = 2}}).position, vec3f(0, 5, 0));
  EXPECT_GT(length(after(1, {0.3F, 0, 0}, {}, {Turbulence{3, 1, 1}}).position), 0.05F);
}

TEST_P(Updates, SetsApplyInOrderAndSeeTheStep) {
  const Particle set =
      after(0.5F, {}, {}, {Set{t::size, t::size + t::dt}, Set{t::position, {t::size, t::age, t::time}}});
  EXPECT_THAT(set.position, is_near(vec3f(0.6F, 0.5F, 0.5F), 6e-7F));
}

TEST_P(Updates, KillVolumesTakeWhatEntersOrLeaves) {
  play({.name = "a",
        .spawn = {Burst{100}},
        .init = {{t::position, {t::index.as<f32>(), 0, 0}}},
        .update = {Kill{t::inside_sphere({20, 0, 0}, 4.5)}, Kill{!t::inside_box(0, 101)}, Set{t::lifetime, 5},
                   Set{t::age, 0}}});
  run(1);
  EXPECT_EQ(alive("a"), 51 - 9);
}

TEST_P(Updates, APlaneBouncesAndHoldsByFriction) {
  for (const f32 bounce : {0.5F, 1.0F}) {
    const Particle risen = after(1, {0, 2, 0}, {}, {CollideWithPlane{.bounce = bounce}, gravity});
    EXPECT_NEAR(risen.position.y + risen.velocity.y * risen.velocity.y / 19.62F, 2 * bounce * bounce, 8e-4);
    EXPECT_THAT(values("a", t::hits), testing::ElementsAre(1));
  }
  EXPECT_THAT(after(2, {}, {5, 0, 0}, {gravity, CollideWithPlane{.friction = 0.5}}).position,
              is_near(vec3f(2.548F, 0, 0), 1.5e-3F));
  EXPECT_THAT(values("a", t::hits), testing::ElementsAre(0));
  EXPECT_THAT(after(2, {}, {}, {gravity, CollideWithPlane{0, {0.4, 1, 0}, 0.5, 0.5}}).position,
              is_near(vec3f(), 1e-7F));
}

TEST_P(Updates, LocalParticlesRideWithTheirInstance) {
  const Pose moved{{0, 0, 9}, rigid::rotation_between({1, 0, 0}, {0, 1, 0})};
  for (const Space space : {Space::world, Space::local}) {
    system = System(device);
    const InstanceId id = play({.name = "a", .space = space, .spawn = {Burst{1}}, .init = {{t::velocity, {60, 0, 0}}}});
    run(1);
    system.move(id, moved);
    run(1);
    const vec3f expected = space == Space::local ? vec3f(0, 2, 9) : vec3f(2, 0, 0);
    EXPECT_THAT(system.read("a")[0].position, is_near(expected, 1e-6F));
    const View<Sprite> sprites = system.write_sprites(commands, "a", Buffer<Sprite>(device, 5));
    commands.submit();
    EXPECT_THAT(sprites.read().at(0).position, is_near(expected, 1e-6F));
  }
}

TEST_P(Children, TenThousandDeathsInAStepGiveThreeChildrenEach) {
  const Effect child{
      .name = "child", .capacity = 30'000, .spawn = {OnDeath{3}}, .init = {{t::size, t::parent(t::id).as<f32>()}}};
  play({.name = "parent",
        .spawn = {Burst{10'000}},
        .init = {{t::lifetime, 0.025}, {t::velocity, {40, 0, 0}}},
        .children = {child}});
  run(2);
  EXPECT_EQ(alive("parent"), 0);
  ASSERT_EQ(alive("child"), 30'000);
  const std::vector<f32> parents = values("child", t::size);
  for (const Particle& each : system.read("child")) {
    ASSERT_EQ(parents[each.id], each.id / 3);
    ASSERT_NEAR(each.position.x, 1, 5e-7);
    ASSERT_NEAR(each.age, 2.0 / 60 - 0.025, 1e-8);
  }
}

TEST_P(Children, ACollisionSpawnsWhereAndWhenItHappens) {
  const Effect splash{
      .name = "splash", .spawn = {OnCollision{t::contact.speed}}, .init = {{t::velocity, t::contact.normal}}};
  play({.name = "drop",
        .spawn = {Burst{1}},
        .init = {{t::position, {0, 1, 0}}, {t::velocity, {4.5, -4.5, 0}}},
        .update = {CollideWithPlane{.kills = true}},
        .children = {splash}});
  run(30);
  EXPECT_EQ(alive("drop"), 0);
  ASSERT_EQ(alive("splash"), 4);
  EXPECT_THAT(system.read("splash")[3].position, is_near(vec3f(1, 0.5F - 1 / 4.5F, 0), 5e-7F));
}

TEST_P(Children, ATrailIsEvenAndItsRibbonJoinsOnlyItsOwnPoints) {
  const Effect trail{.name = "trail",
                     .spawn = {Trail{t::select(100, 250, t::uniform() < 0.5)}},
                     .init = {{t::lifetime, 0.2}},
                     .look = {.is_ribbon = true}};
  const Effect head{
      .name = "head",
      .capacity = 110,
      .spawn = {Rate{100}},
      .init = {{t::position, {0, t::id.as<f32>(), 0}}, {t::velocity, {10, 0, 0}}, {t::lifetime, t::uniform(0.3, 0.6)}},
      .children = {trail}};
  play(head);
  system.start("head");
  run(90);
  const View<u32> links = system.link_ribbons(commands, "trail", Buffer<u32>(device, 10'000));
  commands.submit();
  const std::vector<u32> next = links.read();
  const std::vector<Particle> points = system.read("trail");
  std::map<f32, int> ends;
  for (size_t i = 0; i < points.size(); ++i) {
    ends[points[i].position.y] += next[i] == rigid::none ? 1 : 0;
    if (next[i] == rigid::none) continue;
    const vec3f gap = points[next[i]].position - points[i].position;
    ASSERT_THAT(gap, testing::AnyOf(is_near(vec3f(0.1F, 0, 0), 2e-6F), is_near(vec3f(0.04F, 0, 0), 2e-6F)));
  }
  EXPECT_GT(ends.size(), 100);
  EXPECT_THAT(ends, testing::Each(testing::Pair(testing::_, 1)));
}

TEST_P(Children, ATrailFollowsARateThatChanges) {
  const Property<f32> most("most", 200);
  const Effect fading{.name = "fading",
                      .spawn = {Trail{"most * (1 - parent.life)"}},
                      .update = {Drag{most, Property<vec3f>("wind", {})}}};
  play({.name = "a",
        .properties = {most, {"wind", vec3f()}},
        .spawn = {Burst{1}},
        .init = {{t::lifetime, 2}},
        .children = {fading, {.name = "even", .spawn = {Trail{30}}}}});
  run(130);
  EXPECT_NEAR(alive("fading"), 200, 2);
  const std::vector<f32> ages = values("fading", t::age);
  EXPECT_EQ(std::ranges::adjacent_find(ages, std::less_equal()), ages.end());
  EXPECT_EQ(alive("even"), 60);
}

TEST_P(Children, TheDepthOrderIsFarToNearWithTiesByIdWhileOthersDie) {
  play({.name = "a",
        .spawn = {Burst{3000}},
        .init = {{t::position, {t::uniform(), 0, t::floor(t::uniform(-3, 3))}}, {t::lifetime, t::uniform(0, 0.2)}}});
  const Buffer<u32> room(device, 3000);
  const Buffer<DrawArguments> arguments(device, 1);
  for (int step = 0; step < 10; ++step) {
    system.step(commands, 1.0 / 60);
    const View<u32> order = system.sort_by_depth(commands, "a", {0, 0, -2}, room);
    system.write_draw_arguments(commands, "a", 6, arguments);
    commands.submit();
    const std::vector<Particle> particles = system.read("a");
    std::vector<u32> expected(particles.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::sort(expected, {}, [&](u32 i) { return std::pair(particles[i].position.z, particles[i].id); });
    ASSERT_EQ(order.read(), expected);
    EXPECT_THAT(arguments.read()[0], testing::FieldsAre(6, particles.size(), 0, 0));
  }
}

TEST_P(AllDevices, AUsersKernelMovesAndKills) {
  const RunKernel herd{[](const KernelStep& step) {
    step.commands.dispatch_over(
        herding::herd, {step.seconds, step.particles[t::id], step.particles[t::position], step.particles[t::lifetime]},
        step.seconds);
  }};
  play({.name = "a", .spawn = {Rate{90}}, .update = {herd, Set{t::size, t::position.y()}}});
  run(6);
  ASSERT_EQ(alive("a"), 6);
  EXPECT_THAT(values("a", t::size), testing::Pointwise(testing::FloatNear(1e-6F), values("a", t::age)));
}

TEST_P(AllDevices, RunsRepeatExactlyAndAgreeWithTheHost) {
  const auto run_on = [](const Device& on) {
    const Effect dust{
        .name = "dust", .spawn = {Trail{50}}, .init = {{t::velocity, t::normal<vec3f>(0, 0.1)}, {t::lifetime, 0.1}}};
    const Effect chip{.name = "chip",
                      .spawn = {OnDeath{2}},
                      .init = {{t::velocity, t::spray(t::parent(t::velocity), 0.5)}},
                      .children = {dust}};
    System own(on, {.seed = 5});
    own.add({.name = "a",
             .spawn = {Rate{200}},
             .emit = {Emitter::Shape::sphere},
             .init = {{t::velocity, 3 * t::shape.normal}, {t::lifetime, t::uniform(0.05, 0.2)}},
             .update = {gravity, Turbulence{2, 1, 1}, Drag{t::uniform()}, CollideWithPlane{{0, -1, 0}}},
             .children = {chip}});
    own.start("a");
    for (int step = 0; step < 12; ++step) own.step();
    return own.read("dust");
  };
  const std::vector<Particle> found = run_on(device);
  EXPECT_EQ(run_on(device), found);
  const std::vector<Particle> expected = run_on(test::shared_device("host"));
  ASSERT_EQ(found.size(), expected.size());
  EXPECT_GT(found.size(), 30);
  // Random directions use the hardware's sine, which WGSL lets a GPU get wrong by 2^-11.
  const f32 tolerance = test::is_card(GetParam()) ? 1e-3F : 5e-7F;
  for (size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].id, expected[i].id);
    EXPECT_THAT(found[i].position, is_near(expected[i].position, tolerance));
  }
}

WEFT_TEST_ON(Updates, test::fast_device_names());
WEFT_TEST_ON(Children, test::fast_device_names());
WEFT_TEST_ON(AllDevices, test::device_names());

}  // namespace
}  // namespace weft::effects
