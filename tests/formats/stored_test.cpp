// Files that a release wrote must open in every later one. Never write those in stored/ again: add a new version's.
#include "formats_test.hpp"

namespace weft::formats {
namespace {

const Path stored = Path(WEFT_SOURCE_DIR) / "tests/formats/stored";

using Stored = InFolder;

TEST_F(Stored, ACheckpointOfFormat1GoesOnAsAnUnbrokenRun) {
  const std::string scene = read_text(stored / "format1.toml");
  run("s.toml", scene);
  const Numbers trace = csv("trace.csv")["Ez"];
  const Numbers power = csv("power.csv")["power_w_per_m"];

  std::filesystem::copy_file(stored / "format1.checkpoint", out / "run.checkpoint");
  std::string said;
  run("s.toml", scene, {.resume = true}, {.say = [&](std::string_view line) { said += line; }});
  EXPECT_THAT(said, HasSubstr("from step 160"));
  EXPECT_LT(worst_difference(csv("trace.csv")["Ez"], trace), 1e-5 * peak(trace));
  EXPECT_LT(worst_difference(csv("power.csv")["power_w_per_m"], power), 1e-5 * peak(power));
}

/// The folder has the three frames of a run, and no manifest.
TEST_F(Stored, ARunTakesOverAFolderThatHasOnlyASummary) {
  std::filesystem::copy(stored / "format1_results", out);
  const auto written = std::filesystem::last_write_time(out / "summary.json");
  for (const std::string& name : listing()) std::filesystem::last_write_time(out / name, written);
  write("out/final.png", "retouched");
  std::filesystem::last_write_time(out / "final.png", written + std::chrono::seconds(1));
  const std::string scene = read_text(stored / "format1_results.toml");
  run("s.toml", scene, {.duration = "0.04"});
  EXPECT_THAT(listing(), ElementsAre("bodies.csv", "final.old.png", "final.png", "frame_00000.png", "frame_00001.png",
                                     "summary.json"));
  EXPECT_EQ(read_text(out / "final.old.png"), "retouched");
}

TEST_F(Stored, AManifestOfFormat1TellsResultsFromOtherFiles) {
  std::filesystem::copy(stored / "format1_results", out);
  std::filesystem::remove(out / "summary.json");
  std::filesystem::copy(stored / "format1.manifest", out / ".weft-results");
  write("out/frame_00001.png", "retouched");
  run("format1_results.toml", read_text(stored / "format1_results.toml"), {.overrides = {"output={}"}});
  EXPECT_THAT(listing(), ElementsAre("frame_00001.png", "summary.json"));
}

/// The values are those to which the release that wrote the checkpoint went on.
TEST_F(Stored, ARunThatBeganWithCutShapesGoesOnAsItBegan) {
  const std::string scene = read_text(stored / "format1_periodic.toml");
  std::filesystem::create_directory(out);
  std::filesystem::copy_file(stored / "format1_periodic.checkpoint", out / "run.checkpoint");
  std::string said;
  const auto hear = [&](std::string_view line) { said += line; };
  run("s.toml", scene, {.resume = true}, {.say = hear, .warn = hear});
  EXPECT_THAT(said, testing::AllOf(HasSubstr("from step 160"), HasSubstr("goes on as it began, with everything cut")));
  EXPECT_NEAR(csv("trace.csv")["Ez"][200], 12.88301, 1e-3);
  EXPECT_NEAR(csv("trace.csv")["Ez"][260], -1.170847, 1e-3);
  EXPECT_NEAR(csv("power.csv")["power_w_per_m"][0] / 8.778897e-5, 1, 1e-3);
  EXPECT_THAT(refusal("s.toml", scene), HasSubstr("does nothing within the run"));
}

TEST_F(Stored, ARunThatBeganWithStaircasesGoesOnAsItBegan) {
  const std::string scene = read_text(stored / "format1_metal.toml");
  std::filesystem::create_directory(out);
  std::filesystem::copy_file(stored / "format1_metal.checkpoint", out / "run.checkpoint");
  std::string said;
  const auto hear = [&](std::string_view line) { said += line; };
  run("s.toml", scene, {.resume = true}, {.say = hear, .warn = hear});
  EXPECT_THAT(said, testing::AllOf(HasSubstr("from step 96"), HasSubstr("staircases, as with smooth = false")));
  EXPECT_NEAR(csv("trace.csv")["Ez"][140], -11.13683, 1e-3);
  EXPECT_NEAR(csv("trace.csv")["Ez"][200], 24.97028, 1e-3);
  EXPECT_NEAR(csv("line.csv")["total_v"][140], -0.6391281, 1e-5);
}

TEST_F(Stored, AGprMaxRunThatBeganUnderAnotherReadingGoesOnAsItBegan) {
  std::filesystem::create_directory(out);
  std::filesystem::copy_file(stored / "format1_model.checkpoint", out / "m.checkpoint");
  std::string said;
  const auto hear = [&](std::string_view line) { said += line; };
  run("m.in", read_text(stored / "format1.in"), {.resume = true}, {.say = hear, .warn = hear});
  EXPECT_THAT(said, testing::AllOf(HasSubstr("from step 160"), HasSubstr("goes on as it began")));
  const Hdf5Reader file(out / "m.out");
  EXPECT_THAT(file.attribute("nrx"), ElementsAre(2));
  EXPECT_NEAR(file.read<double>("/rxs/rx1/Ez").values[250], 2485.044, 0.1);
  EXPECT_NEAR(file.read<double>("/rxs/rx2/Ez").values[250], 2846.063, 0.1);
}

/// After half a second: a crate rests on the ground, a motor turns a wheel at 2 rad/s, and a ball falls from 50 m.
void expect_snapshot_to_go_on(const Device& device, const Path& file) {
  rigid::World world(device);
  world.restore(rigid::Snapshot::load(file));
  const rigid::BodyId removed{1, 2}, crate{2, 3}, wheel{3, 4}, ball{4, 5};
  EXPECT_FALSE(world.contains(removed));
  EXPECT_TRUE(world.contains(rigid::JointId{0, 6}));
  EXPECT_EQ(world.name(crate), "crate");
  while (world.steps() < 60) world.step();
  EXPECT_NEAR(world.read(crate).position.y, 0.5, 1e-3);
  EXPECT_NEAR(world.read(wheel).position.y, 5, 1e-3);
  EXPECT_NEAR(world.read(wheel).angular_velocity.y, 2, 1e-3);
  EXPECT_NEAR(world.read(ball).velocity.y, -9.81, 1e-3);
  EXPECT_TRUE(world.take_events().empty()) << "the crate's contact had begun";

  // These formats hold no definitions, and a body still gets its mass back.
  const rigid::Body before = world.read(crate);
  world.set_motion(crate, rigid::Motion::fixed);
  world.restore(world.snapshot());
  world.set_motion(crate, rigid::Motion::dynamic);
  while (world.steps() < 70) world.step();
  EXPECT_FLOAT_EQ(world.read(crate).inverse_mass, before.inverse_mass);
  EXPECT_FLOAT_EQ(world.read(crate).inverse_inertia.x, before.inverse_inertia.x);
  EXPECT_NEAR(world.read(crate).position.y, 0.5, 1e-3);

  // What they tell of each body is enough to make it again.
  rigid::World copy(device);
  for (const rigid::ColliderInfo& collider : world.colliders()) {
    if (!collider.body) continue;
    copy.add(world.definition(collider.body));
    EXPECT_EQ(copy.colliders().back().type, collider.type);
    EXPECT_LT(distance(copy.colliders().back().half_extents, collider.half_extents), 1e-5F);
  }
}

/// Seven bodies with a convex shape each, an eighth with two colliders, a static mesh and a height field. They float at
/// x = 0, 3, 6 and so on, with no gravity, and their colliders are turned and off centre.
TEST_F(Stored, BodiesOfEveryShapeFromFormat2CanBeChanged) {
  rigid::World world(host());
  world.restore(rigid::Snapshot::load(stored / "format2_shapes.snapshot"));
  std::vector<rigid::Ray> rays;
  for (u32 i = 0; i < 10; ++i) rays.push_back({vec3f(3 * i + 0.1, 5, 0.05), {0, -10, 0}});
  const std::vector<rigid::Hit> hits = world.cast(rays);
  for (u32 i = 0; i < rays.size(); ++i) {
    const rigid::BodyId id = hits[i].body;
    ASSERT_EQ(id.index, i);
    const rigid::Body before = world.read(id);
    const std::vector<rigid::Collider> colliders = world.definition(id).colliders;
    world.set_motion(id, rigid::Motion::fixed);
    world.set_colliders(id, {});
    world.step();
    world.restore(world.snapshot());
    world.set_colliders(id, colliders);
    world.set_motion(id, before.motion);
    const rigid::Hit hit = world.cast(rays)[i];
    EXPECT_EQ(std::pair(hit.body, hit.collider), std::pair(id, hits[i].collider));
    EXPECT_LT(distance(hit.point, hits[i].point) + distance(hit.normal, hits[i].normal), 1e-4F) << i;
    EXPECT_FLOAT_EQ(world.read(id).inverse_mass, before.inverse_mass) << i;

    // The densities were the default, so the colliders give the same mass again.
    world.set_mass(id, {});
    const rigid::Body after = world.read(id);
    EXPECT_NEAR(after.inverse_mass, before.inverse_mass, 1e-4F * before.inverse_mass) << i;
    EXPECT_LT(distance(after.local_center, before.local_center), 1e-5F) << i;
    EXPECT_LE(distance(after.spin_from({1, 2, 3}), before.spin_from({1, 2, 3})), 1e-3F * length(before.inverse_inertia))
        << i;
  }
}

TEST_F(Stored, ASnapshotOfFormat1GoesOn) { expect_snapshot_to_go_on(host(), stored / "format1.snapshot"); }
TEST_F(Stored, ASnapshotOfFormat2GoesOn) { expect_snapshot_to_go_on(host(), stored / "format2.snapshot"); }

/// It has the same bodies a little later, and beside them a tonne on a link of 1 kg, and a marble with rolling
/// friction.
TEST_F(Stored, ASnapshotOfFormat3GoesOn) {
  expect_snapshot_to_go_on(host(), stored / "format3.snapshot");
  rigid::World world(host());
  world.restore(rigid::Snapshot::load(stored / "format3.snapshot"));
  for (int step = 0; step < 60; ++step) world.step();
  const rigid::BodyId load{5, 8}, marble{6, 11};
  EXPECT_NEAR(world.read(load).position.y, 9.6, 1e-4);
  EXPECT_NEAR(world.read(marble).position.z, 0.5 * 0.5 / (2 * 0.01 * 9.81 / (1.4 * 0.1)), 2e-3);
}

TEST_F(Stored, ASnapshotOfFormat4GoesOnWithItsEffects) {
  const MotionScene scene = read_motion_scene(stored / "format4_effects.toml");
  const auto particles_at_step_40 = [&](const std::optional<rigid::Snapshot>& start) {
    rigid::World world(host(), scene.world);
    effects::System system(world);
    add_to(system, scene, add_to(world, scene));
    if (start) world.restore(*start);
    EXPECT_EQ(system.statistics("exhaust").alive > 0, start.has_value());
    while (world.steps() < 40) world.step();
    std::vector<effects::Particle> all = system.read("exhaust");
    std::ranges::copy(system.read("trail"), std::back_inserter(all));
    return all;
  };
  const auto is_same = [](const effects::Particle& a, const effects::Particle& b) {
    return a.id == b.id && a.instance == b.instance && distance(a.position, b.position) < 1e-4F;
  };
  const std::vector<effects::Particle> unbroken = particles_at_step_40({});
  EXPECT_GT(unbroken.size(), 300U);
  EXPECT_TRUE(std::ranges::equal(particles_at_step_40(rigid::Snapshot::load(stored / "format4_effects.snapshot")),
                                 unbroken, is_same));
}

TEST_F(Stored, ASnapshotWithEffectsOfFormat2KeepsTheLoadsOnItsBodies) {
  const MotionScene scene = read_motion_scene(stored / "format4_loads.toml");
  const auto ball_at_step_61 = [&](bool is_restored) {
    rigid::World world(host(), scene.world);
    effects::System system(world);
    add_to(system, scene, add_to(world, scene));
    if (is_restored) world.restore(rigid::Snapshot::load(stored / "format4_loads.snapshot"));
    for (int step = is_restored ? 60 : 0; step < 61; ++step) world.step();
    return system.read("ball").at(0);
  };
  const effects::Particle restored = ball_at_step_61(true);
  const effects::Particle unbroken = ball_at_step_61(false);
  // A plate that had lost its load would give way to the ball's weight, at 0.16 m/s.
  EXPECT_NEAR(restored.position.y, unbroken.position.y, 1e-4);
  EXPECT_NEAR(restored.velocity.y, unbroken.velocity.y, 1e-3);
}

/// In a housing that swings, a motor has turned gears and a rack for a second, and a pulley has lifted a weight.
TEST_F(Stored, ASnapshotOfFormat5KeepsItsGearsInMesh) {
  const MotionScene scene = read_motion_scene(stored / "format5_couplings.toml");
  const auto weight_at_step_90 = [&](bool is_restored) {
    rigid::World world(host(), scene.world);
    const rigid::BodyId weight = add_to(world, scene).back();
    if (is_restored) world.restore(rigid::Snapshot::load(stored / "format5_couplings.snapshot"));
    for (int step = is_restored ? 60 : 0; step < 90; ++step) world.step();
    return world.read(weight).position;
  };
  const vec3f unbroken = weight_at_step_90(false);
  EXPECT_GT(unbroken.y, 0.3F);
  EXPECT_LT(distance(weight_at_step_90(true), unbroken), 1e-3F);
}

}  // namespace
}  // namespace weft::formats
