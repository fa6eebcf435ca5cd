// Characters and vehicles in scene files.
#include "motion_test.hpp"

namespace weft::formats {
namespace {

class AgentScenes : public WithRows {};

/// What follows it starts at line 8.
const std::string agents_on_a_floor = R"(format = 1
run.duration = 2
output.bodies = "bodies.csv"
[[bodies]]
name = "floor"
motion = "static"
shape = { type = "plane" }
)";

/// Its front is toward -z, which only the wheels that steer say. What follows it starts at line 22.
const std::string car_on_a_floor = agents_on_a_floor + R"([[bodies]]
name = "car"
shape = { type = "box", size = [1.7, 0.4, 4] }
mass = "1.2 t"
position = [0, 0.5519, 0]
[[vehicles]]
name = "taxi"
body = "car"
wheels = [
  { position = [0.8, -0.1, -1.25], radius = 0.3, travel = "25 cm", stiffness = 30e3, friction = 0.8, steers = true },
  { position = [-0.8, -0.1, -1.25], radius = 0.3, travel = "25 cm", stiffness = 30e3, friction = 0.8, steers = true },
  { position = [0.8, -0.1, 1.25], radius = 0.3, travel = "25 cm", stiffness = 30e3, friction = 0.8, driven = true },
  { position = [-0.8, -0.1, 1.25], radius = 0.3, travel = "25 cm", stiffness = 30e3, friction = 0.8, driven = true },
]
)";

TEST_F(AgentScenes, ACharacterIsListedAtItsFeetAndFollowsTheTime) {
  run("a.toml", agents_on_a_floor + R"([[bodies]]
motion = "static"
shape = { type = "box", size = [4, 0.56, 1] }
position = [3, 0, 0]
[[characters]]
name = "ann"
velocity = ["5.4 km/h", 0, 0]
[[characters]]
position = [0, 0, 5]
velocity = ["time < 1 ? 2 : 0", "time > 1.5 ? 5 : 0", 0]
layout = { type = "line", count = 2, step = [0, 0, 1] }
)");
  EXPECT_EQ(rows("bodies.csv").size(), 3U);
  EXPECT_NEAR(body("ann")["x"], 3, 0.01);
  EXPECT_NEAR(body("ann")["y"], 0.28, 1e-3);
  EXPECT_NEAR(body("character_1_1")["x"], 2, 1e-3);
  EXPECT_NEAR(body("character_1_1")["y"], 1.274, 0.01);
  EXPECT_NEAR(body("character_1_1")["z"], 6, 1e-3);
}

TEST_F(AgentScenes, AVehicleFollowsItsControlsInTurn) {
  run("a.toml", car_on_a_floor + "controls = [{ time = 0.5, throttle = 0.5, steer = 20 }]");
  EXPECT_EQ(rows("bodies.csv").size(), 1U);
  EXPECT_LT(body("car")["z"], -1.5);
  EXPECT_LT(body("car")["x"], -0.5);
  EXPECT_NEAR(body("car")["wy"], std::hypot(body("car")["vx"], body("car")["vz"]) / std::hypot(6.869, 1.25), 0.02);

  run("a.toml", car_on_a_floor + "controls = [{ throttle = -1 }, { time = '0.8 s', brake = 1 }]");
  EXPECT_GT(body("car")["z"], 1);
  EXPECT_NEAR(body("car")["vz"], 0, 0.05);

  run("a.toml", car_on_a_floor + R"(controls = [{ throttle = 1, gear = 2 }]
engine = { torque = "100 Nm", max_speed = "6000 rpm", curve = [1] }
gears = [3, 2]
final_drive = 3
differential = "locked")");
  EXPECT_NEAR(body("car")["vz"], -2 * 600 / 0.3 / 1224, 0.03);
}

TEST_F(AgentScenes, AnAnimationHasTheWheels) {
  run("a.toml", car_on_a_floor + "controls = [{ throttle = 1 }]\n[[characters]]\nposition = [5, 0, 0]",
      {.overrides = {"output.animation=a.gltf", "run.duration=0.2"}});
  const nlohmann::json gltf = json("a.gltf");
  std::set<std::string> moved;
  for (const nlohmann::json& channel : gltf["animations"][0]["channels"])
    moved.insert(gltf["nodes"][channel["target"]["node"].get<size_t>()]["name"].get<std::string>());
  EXPECT_THAT(moved, ElementsAre("car", "character_0", "taxi.wheel_0", "taxi.wheel_1", "taxi.wheel_2", "taxi.wheel_3"));
}

TEST_F(AgentScenes, MistakesAreRefusedAtTheirPlaces) {
  const auto refused = [&](const std::string& text, const std::string& place, const std::string& cause) {
    EXPECT_THAT(refusal("a.toml", text), AllOf(HasSubstr(place), HasSubstr(cause)));
  };
  refused(agents_on_a_floor + "[[characters]]\nheight = 0.5", "a.toml:8", "twice its radius");
  refused(agents_on_a_floor + "[[characters]]\nmax_slope = 90", "a.toml:9", "from 0 to 85");
  refused(agents_on_a_floor + "[[characters]]\nname = 'floor'", "a.toml:8", "is taken");
  refused(agents_on_a_floor + "[[vehicles]]\nbody = 'floor'\nwheels = [{ position = [0, 0, 0] }]", "a.toml:8",
          "must be dynamic");
  refused(replaced(car_on_a_floor, "body = \"car\"", "body = \"cat\""), "a.toml:15", "car");
  refused(car_on_a_floor + "controls = [{ throttle = 50 }]", "a.toml:22", "from -1 to 1");
  refused(car_on_a_floor + "controls = [{ gear = 6 }]", "a.toml:22", "5 forward gears");
  refused(car_on_a_floor + "controls = [{ time = 2 }, { time = 1 }]", "a.toml:22", "must be later");
  refused(car_on_a_floor + "gears = [1, 2]", "a.toml:13", "vehicle 'taxi'");
}

TEST_F(AgentScenes, SpringsTakeUnits) {
  const std::string wheel = "stiffness = '30 N/mm', damping = '2 kN·s/m', inertia = '0.5 kg m²'";
  const MotionScene scene = read_motion_scene(write("a.toml", replaced(car_on_a_floor, "stiffness = 30e3", wheel) + R"(
[[joints]]
type = "hinge"
bodies = ["car"]
axis = "y"
spring = { stiffness = "1 N*m/deg", damping = "2 N m s/rad" }
[[joints]]
type = "general"
frames = [{ position = [0, 0, 0] }, { body = "car", position = [0, 0, 0] }]
drives = [{ axes = "along_x", stiffness = "2 kN/m", damping = "3 Ns/m" }])"));
  const rigid::WheelDef& first = scene.vehicles[0].vehicle.wheels[0];
  EXPECT_EQ(first.stiffness, 30e3F);
  EXPECT_EQ(first.damping, 2e3F);
  EXPECT_EQ(first.inertia, 0.5F);
  EXPECT_NEAR(scene.joints[0].drives.at(0).stiffness, 57.2958, 1e-3);
  EXPECT_FLOAT_EQ(scene.joints[0].drives.at(0).damping, 2);
  EXPECT_EQ(scene.joints[1].drives.at(0).stiffness, 2e3F);
  EXPECT_EQ(scene.joints[1].drives.at(0).damping, 3);
}

TEST_F(AgentScenes, WheelsThatDoNotReachTheGroundAreReported) {
  const std::string high = replaced(car_on_a_floor, "0.5519", "0.8");
  EXPECT_THAT(refusal("a.toml", replaced(high, "[1.7, 0.4, 4]", "[1.7, 1.5, 4]")),
              HasSubstr("a.toml:13: the vehicle 'taxi': its wheel 0 can never touch the ground"));
  run("a.toml", replaced(high, "[1.7, 0.4, 4]", "[1, 1.5, 4]"));
  EXPECT_THAT(json("summary.json")["warnings"].dump(), HasSubstr("'taxi' ends at rest on its body"));
  run("a.toml", high);
  EXPECT_THAT(json("summary.json").dump(), testing::Not(HasSubstr("ends at rest")));
}

TEST_F(AgentScenes, AStoredSnapshotOfThemGoesOn) {
  const Path stored = Path(WEFT_SOURCE_DIR) / "tests/formats/stored";
  const MotionScene scene = read_motion_scene(stored / "format1_agents.toml");
  rigid::World unbroken(host(), scene.world);
  const SceneHandles handles = add_with_joints(unbroken, scene);
  rigid::World restored(host());
  restored.restore(rigid::Snapshot::load(stored / "format1_agents.snapshot"));
  EXPECT_EQ(restored.steps(), 30U);
  for (rigid::World* world : {&unbroken, &restored}) {
    while (world->steps() < 60) {
      follow_time(*world, scene, handles);
      world->step();
    }
  }
  EXPECT_GT(restored.read(handles.vehicles[0]).speed, 2);
  for (const rigid::BodyId id : handles.bodies)
    EXPECT_LT(distance(restored.read(id).position, unbroken.read(id).position), 1e-3F);
}

}  // namespace
}  // namespace weft::formats
