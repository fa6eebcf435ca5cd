#include "motion_test.hpp"

namespace weft::formats {
namespace {

using CouplingScenes = WithRows;

/// Its joints are on lines 11 to 16. The gears come before their hinges.
const std::string geared_hoist = R"(format = 1
run.duration = 1
output = { joints = "joints.csv", bodies = "bodies.csv" }
bodies = [
  { name = "rotor", shape = { type = "sphere", radius = 0.05 }, position = [-0.3, 1, 0] },
  { name = "pinion", shape = { type = "sphere", radius = 0.1 }, position = [0, 1, 0] },
  { name = "rack", shape = { type = "box", size = [0.02, 1, 0.02] }, position = [0.1, 1, 0] },
  { name = "load", shape = { type = "box", size = 0.3 }, mass = 20, position = [1, 1, 0] },
]
joints = [
  { type = "gear", bodies = ["rotor", "pinion"], ratio = 5 },
  { type = "rack", bodies = ["pinion", "rack"], radius = "10 cm" },
  { type = "hinge", bodies = ["rotor"], axis = "z", motor = { velocity = 10 } },
  { type = "hinge", bodies = ["pinion"], axis = "z" },
  { type = "slider", bodies = ["rack"], axis = "y" },
  { type = "pulley", bodies = ["rack", "load"], ground_anchors = [[0.1, 3, 0], [1, 3, 0]], ratio = 2 },
]
)";

TEST_F(CouplingScenes, AMotorLiftsALoadAndTheTableOfJointsSaysHow) {
  run("hoist.toml", geared_hoist);
  EXPECT_THAT(json("summary.json")["warnings"], testing::IsEmpty());
  EXPECT_NEAR(body("load")["y"], 1.1, 1e-3);
  const std::vector<Row> all = rows("joints.csv");
  const std::span<const Row> last = std::span(all).last(6);
  EXPECT_EQ(last[0].fields.at("axis"), "about_x");
  EXPECT_NEAR(last[0]["position"], -2, 1e-3);
  EXPECT_NEAR(last[0]["tz"], -0.1 * (10 - 0.4) * 9.81, 0.02);
  EXPECT_EQ(last[1].fields.at("axis"), "along_x");
  EXPECT_NEAR(last[1]["rate"], -0.2, 1e-4);
  EXPECT_EQ(last[5].fields.at("axis"), "along_xyz");
  EXPECT_NEAR(last[5]["position"], 6, 1e-4);
  EXPECT_NEAR(last[5]["fy"], 20 * 9.81, 0.2);
}

TEST_F(CouplingScenes, OtherSpellingsMeanTheSame) {
  std::string scene = replaced(geared_hoist, "ratio = 5", "ratio = -5, axes = ['z', [0, 0, -2]]");
  scene = replaced(scene, "radius = \"10 cm\"", "ratio = -10, axes = ['z', [0, -1, 0]]");
  run("hoist.toml", replaced(scene, "ratio = 2", "ratio = 2, anchors = [[0.1, 1.5, 0], [1, 1.1, 0]], length = 5.4"));
  EXPECT_NEAR(body("load")["y"], 1.05, 1e-3);
}

TEST_F(CouplingScenes, MistakesAreNamedWithTheirLines) {
  const auto refusal_with = [&](const std::string& from, const std::string& to) {
    return refusal("hoist.toml", replaced(geared_hoist, from, to));
  };
  EXPECT_THAT(refusal_with("ratio = 5", "ratio = 0"), AllOf(HasSubstr("hoist.toml:11"), HasSubstr("cannot be 0")));
  EXPECT_THAT(refusal_with("ratio = 5", "ratio = 1e9"), AllOf(HasSubstr("hoist.toml:11"), HasSubstr("at most")));
  EXPECT_THAT(refusal_with("ratio = 5", "friction_torque = 1"), HasSubstr("Give them to a hinge"));
  EXPECT_THAT(refusal_with("ratio = 5", "carriers = ['rotor']"), HasSubstr("its own carrier"));
  EXPECT_THAT(refusal_with(", radius = \"10 cm\"", ""), AllOf(HasSubstr("hoist.toml:12"), HasSubstr("'radius'")));
  EXPECT_THAT(refusal_with("\"slider\"", "\"hinge\""), AllOf(HasSubstr("no slider"), HasSubstr("'axes'")));
  run("hoist.toml", replaced(geared_hoist, "ratio = 5", "ratio = 5, breaking_force = 1"), {.duration = "0.1"});
  EXPECT_THAT(json("summary.json")["warnings"].dump(), HasSubstr("'breaking_force' has no effect"));
}

TEST_F(CouplingScenes, TheWinchOfTheExamplesLiftsItsCrate) {
  run("winch.toml", read_text(Path(WEFT_SOURCE_DIR) / "examples/rigid/winch.toml"),
      {.overrides = {"output={ bodies = 'bodies.csv' }"}});
  EXPECT_NEAR(body("crate")["y"], 0.3 + 2 * 0.2 * 4 * std::numbers::pi / 3, 2e-3);
}

}  // namespace
}  // namespace weft::formats
