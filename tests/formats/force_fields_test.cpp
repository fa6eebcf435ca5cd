#include <weft/formats/motion_files.hpp>

#include "motion_test.hpp"

namespace weft::formats {
namespace {

using ForceFieldScenes = WithRows;

/// What follows it starts at line 8.
const std::string two_barges = R"(format = 1
run.duration = 8
output.bodies = "bodies.csv"
bodies = [
  { name = "wet", shape = { type = "box", size = [1, 0.2, 1] }, density = 200, groups = "afloat" },
  { name = "dry", shape = { type = "box", size = [1, 0.2, 1] }, mass = 2, position = [0, 0, 9], groups = "aloft" },
]
)";

const std::string oil_and_wind = R"([[buoyancy]]
level = "20 cm"
density = "0.8 g/cm3"
viscosity = "80 mPa s"
flow = ["36 km/h", 0, 0]
groups = "afloat"
[[force_fields]]
acceleration = [0, "9.81 m/s2", "0.5 * time"]
force = "4 * [3 - velocity.x, 0, 0]"
groups = "aloft"
)";

TEST_F(ForceFieldScenes, FieldsAndBuoyancyActOnTheirGroups) {
  run("barges.toml", two_barges + replaced(oil_and_wind, "36 km/h", "0.36 km/h"));
  EXPECT_NEAR(body("wet")["y"], 0.25, 1e-3);
  EXPECT_NEAR(body("wet")["vx"], 0.1, 5e-3);
  EXPECT_NEAR(body("dry")["vx"], 3, 1e-3);
  EXPECT_NEAR(body("dry")["y"], 0, 1e-3);
  EXPECT_NEAR(body("dry")["vz"], 16, 1e-2);
}

TEST_F(ForceFieldScenes, AProgramGetsThemWithTheBodies) {
  MotionScene scene = read_motion_scene(write("barges.toml", two_barges + oil_and_wind));
  ASSERT_EQ(scene.buoyancy.size(), 1);
  EXPECT_FLOAT_EQ(scene.buoyancy[0].viscosity, 0.08F);
  rigid::World world(host(), scene.world);
  const std::vector<rigid::BodyId> bodies = add_to(world, scene);
  world.step();
  EXPECT_GT(world.read(bodies[0]).velocity.x, 1);
  EXPECT_GT(world.read(bodies[1]).velocity.x, 0.05);

  rigid::World other(host(), scene.world);
  const rigid::BodyDef sound = scene.bodies[1];
  scene.bodies[1].mass = -1;
  EXPECT_THROW(add_to(other, scene), InputError);
  const rigid::BodyId alone = other.add(sound);
  other.step();
  EXPECT_EQ(other.read(alone).velocity.x, 0);
}

TEST_F(ForceFieldScenes, OneThatIsNotFiniteIsNamedByItsLine) {
  const std::string fields =
      "[[force_fields]]\nforce = [1, 0, 0]\n"
      "[[force_fields]]\ntorque = '[sqrt(0.1 - time), 0, 0]'\ngroups = 'aloft'\n"
      "[[force_fields]]\nforce = [0, 1, 0]\n";
  EXPECT_THAT([&] { run("a.toml", two_barges + fields); },
              testing::ThrowsMessage<Error>(
                  HasSubstr("a.toml:10: the force field is not finite for the body 'dry' after 6 steps")));
}

TEST_F(ForceFieldScenes, MistakesAreRefusedAtTheirLines) {
  for (const auto& [table, message] : std::map<std::string, std::string>{
           {"[[force_fields]]\nforce = '-velocty'", "a.toml:9: force, column 2"},
           {"[[force_fields]]\nforce = 'age * velocity'", "'age' is not known"},
           {"[[force_fields]]\nacceleration = -9.81", "must be a vector"},
           {"[[force_fields]]\nacceleration = '-9.81 m/s2'", "must be a vector"},
           {"[[force_fields]]\ntorque = '2 * mass'", "must be a vector"},
           {"[[force_fields]]\ngroups = 'aloft'", "needs 'acceleration', 'force' or 'torque'"},
           {"[[force_fields]]\nforce = [1, 0, 0]\ngroups = 'alot'", "no body is in that group"},
           {"[[buoyancy]]\ndensity = -1", "a.toml:8: the buoyancy: its density is -1"},
           {"[[buoyancy]]\nnormal = [0, 0, 0]", "a.toml:9"}})
    EXPECT_THAT(refusal("a.toml", two_barges + table), HasSubstr(message));
  EXPECT_THAT(refusal("a.toml", "format = 1\nrun.duration = 1\n[[buoyancy]]"), HasSubstr("acts only on bodies"));
}

}  // namespace
}  // namespace weft::formats
