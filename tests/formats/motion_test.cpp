#include "motion_test.hpp"

#include "files/pictures/image.hpp"

namespace weft::formats {
namespace {

using BodyScenes = WithRows;

/// What follows it starts at line 9.
const std::string on_a_floor = R"(format = 1
run.duration = 2
picture = { size = [64, 48], samples = 1 }
[[bodies]]
name = "floor"
motion = "static"
shape = { type = "plane" }
friction = 0.4
)";

const std::string with_a_crate = on_a_floor + R"([[bodies]]
name = "crate"
shape = { type = "box", size = "100 cm" }
position = [0, 0.5, 0]
)";

TEST_F(BodyScenes, ACrateSlidesToRestAndEveryFileIsWritten) {
  const Outcome outcome = run("crate.toml", with_a_crate + R"(velocity = [5, 0, 0]
report_contacts = true
[output]
bodies = "bodies.csv"
trajectory = "path.csv"
events = "events.csv"
picture = "final.png"
animation = ["run.glb", "run.gif", "frame.png"]
frame_rate = 1)");
  EXPECT_THAT(outcome.files, testing::IsSupersetOf({"run.glb", "run.gif", "frame_00002.png", "summary.json"}));
  EXPECT_NEAR(body("crate")["x"], 2.548, 0.02);  // The mean of the two frictions is 0.5.
  EXPECT_EQ(rows("bodies.csv").size(), 1);
  const std::vector<Row> path = rows("path.csv");
  ASSERT_EQ(path.size(), 121);
  EXPECT_NEAR(path[30]["vx"], 5 - 0.5 * 9.81 * path[30]["time"], 0.02);
  EXPECT_EQ(rows("events.csv").at(0).fields.at("event"), "contact_began");
  EXPECT_EQ(read_png(out / "final.png").width, 64);
  EXPECT_EQ(json("summary.json")["steps"], 120);
  EXPECT_EQ(json("summary.json")["rigid"]["asleep"], 1);
}

TEST_F(BodyScenes, WhatGivesWayIsNamedInAWarning) {
  run("rest.toml", with_a_crate);
  EXPECT_THAT(json("summary.json")["warnings"], testing::IsEmpty());
  run("press.toml", with_a_crate + R"([[bodies]]
name = "press"
motion = "kinematic"
shape = { type = "box", size = 2 }
position = [0, 2, 0]
velocity = [0, -0.2, 0]
[[bodies]]
name = "bob"
shape = { type = "sphere", radius = 0.1 }
position = [0, 4, 0]
[[joints]]
name = "tether"
type = "distance"
bodies = ["bob"]
anchors = [[0, 4, 0], [0, 5, 0]]
[[joints]]
name = "leash"
type = "distance"
bodies = ["bob", "press"]
anchors = [[0, 4, 0], [0, 3, 0]])");
  const std::vector<std::string> warnings = json("summary.json")["warnings"];
  EXPECT_THAT(warnings, testing::ElementsAre(
                            testing::ContainsRegex("press.toml:9.*crate.*press.* gave way by (39.|400).* mm at 2 s"),
                            testing::ContainsRegex("the joint .(tether|leash). gave way by (199|200).* mm")));
}

TEST_F(BodyScenes, ContactsPersistAboveALeastImpulse) {
  const std::string scene =
      with_a_crate +
      "mass = 6\nreport_persisting_contacts = true\nmin_contact_impulse = '500 mNs'\n[output]\nevents = 'events.csv'";
  run("a.toml", scene, {.duration = "0.25"});
  const std::vector<Row> events = rows("events.csv");
  ASSERT_EQ(events.size(), 15);
  EXPECT_EQ(events.back().fields.at("event"), "contact_persisted");
  EXPECT_NEAR(events.back()["impulse"], 6 * 9.81 / 60, 0.01);
  run("a.toml", replaced(scene, "'500 mNs'", "2"), {.duration = "0.25"});
  EXPECT_TRUE(rows("events.csv").empty());
}

TEST_F(BodyScenes, ABodyStartsAsleep) {
  run("a.toml", replaced(with_a_crate, "0.5, 0]", "3, 0]") + "asleep = true", {.duration = "0.25"});
  EXPECT_EQ(body("crate")["y"], 3);
  EXPECT_THAT(refusal("a.toml", with_a_crate + "asleep = true\nvelocity = [1, 0, 0]"),
              AllOf(HasSubstr("a.toml:9"), HasSubstr("asleep")));
}

TEST_F(BodyScenes, ANameStaysTextInACsv) {
  run("names.toml", replaced(with_a_crate, "\"crate\"", R"('=a,"b"')"), {.duration = "0.1"});
  EXPECT_THAT(read_text(out / "bodies.csv"), HasSubstr("\n\"'=a,\"\"b\"\"\","));
}

TEST_F(BodyScenes, LayoutsMakeCopiesThatDoNotOverlap) {
  for (const auto& [layout, count] :
       std::map<std::string, size_t>{{"'grid', count = [2, 3, 4]", 24},
                                     {"'pile', count = 30", 30},
                                     {"'pyramid', levels = 3", 14},
                                     {"'pyramid', levels = 3, depth = 2", 12},
                                     {"'spiral', count = 20, spacing = 2, radius = 5, growth = 3", 20},
                                     {"'line', count = 5, step = [0, 1, 0]", 5}}) {
    const MotionScene scene =
        read_motion_scene(write("a.toml", fmt::format("{}layout = {{ type = {} }}", with_a_crate, layout)));
    ASSERT_EQ(scene.bodies.size(), count + 1) << layout;
    EXPECT_EQ(scene.bodies.back().name, "crate_" + std::to_string(count - 1));
    for (size_t a = 1; a <= count; ++a) {
      for (size_t b = 1; b < a; ++b) EXPECT_GT(distance(scene.bodies[a].position, scene.bodies[b].position), 0.999F);
    }
  }
}

TEST_F(BodyScenes, MeshesComeFromObjStlAndPly) {
  write("a.obj", "v -2 1 -2\nv 2 1 -2\nv 2 1 2\nv -2 1 2\nf 1 2 3 4\n");
  write("a.stl",
        "solid a\nfacet normal 0 1 0\nouter loop\nvertex -3 1 -2\nvertex 0 1 3\nvertex 3 1 -2\nendloop\nendfacet\n"
        "endsolid a\n");
  write("a.ply",
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n-3 1 -2\n0 1 3\n3 1 -2\n3 0 1 2\n");
  for (const std::string file : {"a.obj", "a.stl", "a.ply"}) {
    const std::string shelf =
        "[[bodies]]\nmotion = 'static'\nshape = { type = 'mesh', scale = 2, file = '" + file + "' }";
    run("shelf.toml", replaced(with_a_crate, "0.5, 0]", "3, 0]") + shelf);
    EXPECT_NEAR(body("crate")["y"], 2.5, 0.005) << file;
  }
}

TEST_F(BodyScenes, JointsTakeDegreesAndMotorsRadians) {
  const std::string hinged =
      replaced(with_a_crate, "0.5, 0]", "2, 0]") +
      "[[joints]]\ntype = 'hinge'\nbodies = ['crate']\naxis = 'y'\nmotor = { velocity = 2, max_torque = 1e4 }\n";
  run("a.toml", hinged);
  EXPECT_NEAR(body("crate")["wy"], 2, 0.01);
  run("a.toml", hinged + "limits = [0, 60]");
  EXPECT_NEAR(body("crate")["qy"], 0.5, 0.005);
}

TEST_F(BodyScenes, AMistakeIsRefusedAtItsLine) {
  for (const auto& [more, line, words] : std::vector<std::array<std::string, 3>>{
           {"velocity = [nan, 0, 0]", "13", "velocity"},
           {"mas = 2", "13", "'mass'"},
           {"mass = 0", "", "mass"},
           {"rotation = [0, 0, 0, 0]", "13", "rotation"},
           {"collides_with = ['ghosts']", "13", "no body is in that group"},
           {"layout = { type = 'grid', count = [1000, 1000, 1000] }", "13", "the most is"},
           {"[[bodies]]\nname = 'crate'\nshape = { type = 'sphere', radius = 1 }", "13", "is taken"},
           {"[[bodies]]\nshape = { type = 'sphere', radius = 0 }", "13", "radius"},
           {"[[bodies]]\nshape = { type = 'hull', points = [[0,0,0], [1,0,0], [0,1,0], [1,1,0]] }", "13", "plane"},
           {"[[bodies]]\nshape = { type = 'mesh', file = 'lost.obj' }", "14", "lost.obj"},
           {"[[joints]]\ntype = 'ball'\nbodies = ['crates']", "15", "'crate'"},
           {"[output]\nbodies = '../bodies.csv'", "14", "../bodies.csv"},
           {"[output]\nbodies = 'bodies.png'", "14", "csv"}}) {
    EXPECT_THAT(refusal("a.toml", with_a_crate + more), AllOf(testing::StartsWith("a.toml:" + line), HasSubstr(words)));
  }
  EXPECT_FALSE(std::filesystem::exists(out));
}

}  // namespace
}  // namespace weft::formats
