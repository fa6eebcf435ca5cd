#include "motion_test.hpp"

namespace weft::formats {
namespace {

class VaryingScenes : public WithRows {
 protected:
  /// The row of joints.csv for a joint with one free axis.
  Row joint_at(const std::string& name, double time) const {
    for (const Row& row : rows("joints.csv")) {
      if (row.fields.at("name") == name && std::abs(row["time"] - time) < 1e-6) return row;
    }
    throw std::runtime_error("joints.csv has no such row for " + name);
  }

  void run_example(const std::string& name, const std::string& output) const {
    Job::open(Path(WEFT_SOURCE_DIR) / "examples/rigid" / name, {.out = out, .overrides = {"output=" + output}})
        ->run(host());
  }
};

/// What follows it starts at line 8.
const std::string with_a_ball = R"(format = 1
run.duration = 2
output = { joints = "joints.csv", bodies = "bodies.csv" }
[[bodies]]
name = "ball"
shape = { type = "sphere", radius = 0.5 }
mass = 2
)";

const std::string on_a_hinge = with_a_ball + "[[joints]]\nname = 'j'\ntype = 'hinge'\nbodies = ['ball']\naxis = 'y'\n";
const std::string on_a_slider =
    with_a_ball + "[[joints]]\nname = 'j'\ntype = 'slider'\nbodies = ['ball']\naxis = 'y'\n";

TEST_F(VaryingScenes, AMotorFollowsTheTimeAndTheTableCountsItsTurns) {
  run("a.toml", on_a_hinge + "motor = { velocity = '10 * time' }");
  EXPECT_EQ(rows("joints.csv").size(), 121U);
  const Row last = joint_at("j", 2);
  EXPECT_NEAR(last["position"], 20, 1e-3);
  EXPECT_NEAR(last["rate"], 20, 0.1);
  EXPECT_NEAR(last["fy"], 2 * 9.81, 1e-3);
  EXPECT_EQ(last.fields.at("axis"), "about_x");
  EXPECT_EQ(last.fields.at("b"), "ball");
}

TEST_F(VaryingScenes, AServoFollowsACurveWithNoLagAndAJumpWithNoOvershoot) {
  run("a.toml", on_a_slider + "servo = { target = '0.3 * (1 - cos(4 * time))', max_force = '100 N' }");
  for (const Row& row : rows("joints.csv")) EXPECT_NEAR(row["position"], 0.3 * (1 - std::cos(4 * row["time"])), 1e-4);

  run("a.toml", on_a_hinge + "servo = { target = 'time < 0.5 ? 0 : 450', max_speed = '120 rpm', max_torque = 20 }");
  EXPECT_EQ(joint_at("j", 0.5)["position"], 0);
  for (const Row& row : rows("joints.csv")) EXPECT_LE(row["position"], 2.5 * std::numbers::pi + 1e-5);
  EXPECT_NEAR(joint_at("j", 0.75)["rate"], 4 * std::numbers::pi, 1e-3);
  EXPECT_NEAR(joint_at("j", 2)["position"], 2.5 * std::numbers::pi, 1e-4);
}

TEST_F(VaryingScenes, ASpringsRestAndAnyGreatestForceVary) {
  run("a.toml", on_a_slider + "spring = { stiffness = 2000, damping = 130, rest = 'min(time, 0.5)', max_force = " +
                    "'time < 1.5 ? 100 : 0' }");
  EXPECT_NEAR(joint_at("j", 1.5)["position"], 0.5 - 9.81e-3, 1e-3);
  EXPECT_NEAR(joint_at("j", 1.5)["drive_force"], 2 * 9.81, 0.1);
  EXPECT_NEAR(joint_at("j", 2)["rate"], -9.81 / 2, 0.01);

  run("a.toml", with_a_ball + R"toml([[joints]]
name = "j"
type = "general"
frames = [{ position = [0, 0, 0] }, { body = "ball", position = [0, 0, 0] }]
limits = [{ axes = ["along_x", "along_y", "along_z"] }, { axes = ["about_x", "about_y"] }]
drives = [{ axes = "about_z", position = "-45 * floor(time)", stiffness = inf, max_speed = "90 deg/s" }])toml");
  EXPECT_NEAR(joint_at("j", 1.25)["position"], -std::numbers::pi / 8, 1e-4);
}

TEST_F(VaryingScenes, KinematicBodiesFollowAPoseOrVelocities) {
  run("a.toml", with_a_ball + R"toml(motion = "kinematic"
position = ["sin(time)", "50 cm", "time < 1 ? 0 : 2"]
rotation = { axis = "z", angle = "90 + 405 * time" }
layout = { type = "line", count = 2, step = [0, 3, 0] }
[[bodies]]
name = "belt"
motion = "kinematic"
shape = { type = "box", size = 1 }
position = [0, 0, 9]
velocity = "[time, time < 0.5 ? 1 : 0, 0]"
angular_velocity = [0, 1, 0])toml");
  EXPECT_NEAR(body("ball_1")["x"], std::sin(2), 1e-6);
  EXPECT_NEAR(body("ball_1")["vx"], std::cos(2), 0.01);
  EXPECT_NEAR(body("ball_1")["y"], 3.5, 1e-6);
  EXPECT_NEAR(body("ball_0")["z"], 2, 1e-6);
  EXPECT_NEAR(std::abs(body("ball_0")["qz"]), 1, 1e-6);
  EXPECT_NEAR(body("ball_0")["wz"], 2.25 * std::numbers::pi, 1e-3);
  EXPECT_NEAR(body("belt")["x"], 2, 1e-5);
  EXPECT_NEAR(body("belt")["y"], 0.5, 1e-5);
  EXPECT_EQ(body("belt")["wy"], 1);
}

const std::string lift_and_arm = on_a_hinge + R"toml(servo = { target = "curve(time, 0, 0, 0.8, 90)", max_torque = 5 }
[[bodies]]
name = "lift"
motion = "kinematic"
shape = { type = "box", size = 1 }
position = [5, "0.3 * smoothstep(0, 1, time)", 0]
[[bodies]]
name = "crate"
shape = { type = "box", size = 0.5 }
position = [5, 0.75, 0]
)toml";

TEST_F(VaryingScenes, ValuesThatStayLetBodiesSleep) {
  run("a.toml", lift_and_arm);
  EXPECT_NEAR(body("crate")["y"], 1.05, 2e-3);
  EXPECT_EQ(json("summary.json")["rigid"]["asleep"], 2);
}

TEST_F(VaryingScenes, AProgramFollowsThemAndResumesWithTheSameBits) {
  const MotionScene scene = read_motion_scene(write("a.toml", lift_and_arm));
  rigid::World world(host(), scene.world);
  const SceneHandles handles = add_with_joints(world, scene);
  const auto run_to = [&](rigid::World& which, std::uint64_t steps) {
    for (; which.steps() < steps; which.step()) follow_time(which, scene, handles);
  };
  run_to(world, 20);
  rigid::World resumed(host());
  resumed.restore(world.snapshot());
  run_to(world, 45);
  run_to(resumed, 45);
  EXPECT_NEAR(world.read(handles.joints[0]).position, std::numbers::pi / 2 * 0.75 / 0.8, 1e-3);
  EXPECT_TRUE(std::ranges::equal(world.snapshot().bytes(), resumed.snapshot().bytes()));

  world.remove(handles.bodies[0]);
  world.remove(handles.bodies[1]);
  EXPECT_NO_THROW(run_to(world, 46));
}

TEST(TimeFunctions, KeepThePrecisionOfTheTime) {
  const double late = 1e6 + 0.123;
  EXPECT_NEAR(effects::TimeFunction({"360 * time"})(late)[0], 360 * late, 1e-3);
  EXPECT_NEAR(effects::TimeFunction({"sin(6 * time)"})(late)[0], std::sin(6 * late), 1e-5);
  EXPECT_THAT(effects::TimeFunction({"[1, time, -time]"}, "v", 3)(2), ElementsAre(1, 2, -2, 0));
  EXPECT_LT(std::abs(effects::TimeFunction({"noise(time)"})(0.3)[0]), 1.5);
}

TEST_F(VaryingScenes, AMistakeIsRefusedAtItsLine) {
  const std::string kinematic = with_a_ball + "motion = 'kinematic'\n";
  for (const auto& [scene, line, words] : std::vector<std::array<std::string, 3>>{
           {on_a_hinge + "motor = { velocity = 'sin(tme)' }", "13", "Did you mean 'time'"},
           {on_a_hinge + "motor = { velocity = '20 rmp' }", "13", "rad/s, deg/s or rpm"},
           {on_a_hinge + "motor = { velocity = 'uniform()' }", "13", "noise(time)"},
           {on_a_hinge + "motor = { velocity = '1 / time' }", "13", "when time is 0 s"},
           {on_a_hinge + "servo = { target = 'time > 1' }", "13", "bool"},
           {on_a_hinge + "servo = { target = 1, max_speed = -1 }", "8", "greatest speed"},
           {on_a_hinge + "servo = { target = 1 }\nmotor = { velocity = 1 }", "14", "cannot stand beside"},
           {on_a_hinge + "anchors = [[0, 0, 0], [1, 0, 0]]", "11", "cannot stand beside"},
           {with_a_ball + "position = ['time', 0, 0]", "8", "kinematic"},
           {with_a_ball + "rolling_friction = -1", "4", "rolling friction"},
           {kinematic + "position = '1 m'", "9", "three values"},
           {kinematic + "position = '[time, 0]'", "9", "vec3f"},
           {kinematic + "position = ['time', 0, 0]\nvelocity = [1, 0, 0]", "10", "follow from the pose"},
           {with_a_ball + "inertia = [1, 1, 1]\ninertia_rotation = { axis = 'x', angle = 'time' }", "9",
            "kinematic"}}) {
    EXPECT_THAT(refusal("a.toml", scene), AllOf(testing::StartsWith("a.toml:" + line), HasSubstr(words)));
  }
  for (const std::string keys : {"velocity = 'sqrt(1 - time)'", "velocity = 1, max_torque = '1 - time'"}) {
    EXPECT_THAT([&] { run("a.toml", fmt::format("{}motor = {{ {} }}", on_a_hinge, keys)); },
                testing::ThrowsMessage<InputError>(AllOf(HasSubstr("a.toml:13"), HasSubstr("time is 1.00833 s"))));
  }
}

TEST_F(VaryingScenes, AJointsRowsEndWhenItBreaks) {
  run("a.toml", with_a_ball + "[[joints]]\ntype = 'fixed'\nbodies = ['ball']\nbreaking_force = 10");
  const std::vector<Row> table = rows("joints.csv");
  ASSERT_EQ(table.size(), 1U);
  EXPECT_EQ(table[0].fields.at("axis"), "");
}

const std::string with_links = R"(format = 1
run.duration = 0.1
[[bodies]]
name = "link"
shape = { type = "capsule", radius = 0.05, height = 0.3, position = [0, 0.2, 0] }
rotation = { axis = "z", angle = -90 }
rolling_friction = "2 mm"
spinning_friction = 0.003
layout = { type = "line", count = 3, step = [0.5, 0, 0] }
[[joints]]
chain = "link"
friction_force = "2 N"
friction_torque = "3 Nm"
)";

TEST_F(VaryingScenes, AChainIsJoinedAtItsLinksEnds) {
  for (const std::string ends : {"[[0, 0, 0], [0, 0.4, 0]]", "[[0, 0.4, 0], [0, 0, 0]]"}) {
    const MotionScene scene =
        read_motion_scene(write("a.toml", fmt::format("{}type = 'distance'\nanchors = {}", with_links, ends)));
    ASSERT_EQ(scene.joints.size(), 2U);
    EXPECT_LT(distance(scene.joints[1].frame_a.position, vec3f(0.9F, 0, 0)), 1e-6F);
    EXPECT_LT(distance(scene.joints[1].frame_b.position, vec3f(1, 0, 0)), 1e-6F);
    EXPECT_NEAR(scene.joints[1].limits[0].upper, 0.1, 1e-6);
  }
  const MotionScene scene = read_motion_scene(write(
      "a.toml", with_links + "type = 'hinge'\naxis = 'z'\nanchors = [[0, 0, 0], [0, 0.5, 0]]\nservo.target = 'time'"));
  EXPECT_LT(distance(scene.joints[1].frame_a.position, vec3f(1, 0, 0)), 1e-6F);
  EXPECT_THAT(scene.varying_drives, ElementsAre(testing::Field(&VaryingDrives::joints, 2)));
  EXPECT_EQ(scene.joints[1].friction_force, 2);
  EXPECT_EQ(scene.joints[1].friction_torque, 3);
  EXPECT_EQ(scene.bodies[2].colliders[0].material.rolling_friction, 0.002F);
  EXPECT_EQ(scene.bodies[2].colliders[0].material.spinning_friction, 0.003F);

  run("a.toml", with_links + "type = 'ball'\nanchors = [[0, 0, 0], [0.5, 0, 0]]");
  EXPECT_THAT(json("summary.json").dump(), HasSubstr("the ends of the links are up to"));
}

TEST_F(VaryingScenes, WhatAJointCannotUseIsPointedOut) {
  const auto scene = [](const std::string& motion, const std::string& joint) {
    return "format = 1\nrun.duration = 0.02\noutput = {}\nbodies = [{ name = 'a', motion = '" + motion +
           "', shape = { type = 'box', size = 1 } }]\n[[joints]]\nbodies = ['a']\naxis = 'x'\n" + joint;
  };
  const auto summary = [&](const std::string& motion, const std::string& joint) {
    run("a.toml", scene(motion, joint));
    return json("summary.json").dump();
  };
  EXPECT_THAT(summary("dynamic", "type = 'hinge'\nfriction_force = 1"),
              HasSubstr("a.toml:9: warning: 'friction_force' has no"));
  EXPECT_THAT(summary("dynamic", "type = 'slider'\nfriction_torque = 1"), HasSubstr("'friction_torque' has no"));
  EXPECT_THAT(summary("static", "type = 'hinge'\nservo.target = 1"),
              HasSubstr("a.toml:5: warning: the joint has no dynamic"));
  EXPECT_THAT(summary("dynamic", "type = 'hinge'\nfriction_torque = 1"), testing::Not(HasSubstr("has no")));
  EXPECT_THAT(refusal("a.toml", scene("dynamic", "type = 'slider'\nservo.target = '0.1*t'")),
              AllOf(HasSubstr("a.toml:9: 'target'"), HasSubstr("0.1 * time")));
}

TEST_F(VaryingScenes, TheGripperStacksItsBlocks) {
  run_example("gripper.toml", "{ bodies = 'bodies.csv' }");
  for (const auto& [name, height] : {std::pair{"base", 0.03}, {"block_0", 0.09}, {"block_1", 0.15}}) {
    EXPECT_NEAR(body(name)["x"], 0.22, 0.005) << name;
    EXPECT_NEAR(body(name)["y"], height, 0.002) << name;
  }
}

TEST_F(VaryingScenes, EachPinballIsShotUpTheTableAndStaysOnIt) {
  run_example("pinball.toml", "{ trajectory = 'path.csv' }");
  std::map<std::string, double> top_speeds;
  for (const Row& row : rows("path.csv")) {
    const std::string& name = row.fields.at("name");
    if (name.find("ball") == std::string::npos) continue;
    top_speeds[name] = std::max(top_speeds[name], -row["vz"]);
    ASSERT_TRUE(std::abs(row["x"]) < 0.26 && std::abs(row["z"]) < 0.56 && row["y"] > 0.01 && row["y"] < 0.04) << name;
  }
  EXPECT_THAT(top_speeds, AllOf(testing::SizeIs(3), testing::Each(testing::Pair(testing::_, testing::Gt(1)))));
}

}  // namespace
}  // namespace weft::formats
