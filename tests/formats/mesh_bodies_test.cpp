// Scenes with concave meshes that move, and with materials for single triangles.
#include "motion_test.hpp"
#include "rigid/sample_meshes.hpp"

namespace weft::formats {
namespace {

using MeshBodies = WithRows;

std::string obj_text(const Mesh& mesh) {
  std::string text;
  for (const auto& [x, y, z] : mesh.vertices) text += fmt::format("v {:f} {:f} {:f}\n", x, y, z);
  for (const auto& [a, b, c] : mesh.triangles) text += fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
  return text;
}

std::string stl_text(const Mesh& mesh) {
  std::string text = "solid a\n";
  for (const auto& triangle : mesh.triangles) {
    text += "facet normal 0 0 0\nouter loop\n";
    for (const u32 i : triangle)
      text += fmt::format("vertex {:e} {:e} {:e}\n", mesh.vertices[i][0], mesh.vertices[i][1], mesh.vertices[i][2]);
    text += "endloop\nendfacet\n";
  }
  return text + "endsolid a\n";
}

const std::string ball_in_a_cup = R"(format = 1
run.duration = 1
output.bodies = "bodies.csv"
bodies = [
  { motion = "static", shape = { type = "plane" } },
  { name = "cup", shape = { type = "mesh", file = "cup.obj", scale = 0.001 } },
  { name = "ball", shape = { type = "sphere", radius = "2 cm" }, position = [0, 0.15, 0] },
])";

TEST_F(MeshBodies, ABallRestsInACupFromAFile) {
  const Mesh cup = test::cup_mesh(50, 100, 5);
  write("cup.obj", obj_text(cup));
  write("cup.stl", stl_text(cup));
  const Reporter strict{.warn = [](std::string_view line) { ADD_FAILURE() << line; }};
  for (const std::string& scene : {ball_in_a_cup, replaced(ball_in_a_cup, "cup.obj", "cup.stl"),
                                   replaced(ball_in_a_cup, "0.001", "[0.002, 0.001, 0.001]"),
                                   replaced(ball_in_a_cup, "\"cup\",", "\"cup\", motion = 'kinematic',")}) {
    run("a.toml", scene, {}, strict);
    EXPECT_NEAR(body("cup")["y"], 0, 1e-3) << scene;
    EXPECT_NEAR(body("ball")["y"], 0.025, 1e-3) << scene;
  }
  run("a.toml", replaced(ball_in_a_cup, "\"mesh\"", "\"hull\""));
  EXPECT_NEAR(body("ball")["y"], 0.12, 1e-3);
}

TEST_F(MeshBodies, AMeshThatCannotMoveIsRefusedAtItsLine) {
  write("cup.obj", "v 0 0 0\nv 1000 0 0\nv 2000 0 0\nf 1 2 3\n");
  EXPECT_THAT(refusal("a.toml", ball_in_a_cup), AllOf(testing::StartsWith("a.toml:6"), HasSubstr("area")));
}

/// Three lanes along x, at z = -2, 0 and 2, with a box sliding on each. The ground's shape is on line 12.
const std::string lanes = R"(format = 1
run.duration = 1.5
output.bodies = "bodies.csv"
[[bodies]]
name = "box"
shape = { type = "box", size = [1, 0.2, 1] }
position = [0, 0.1, -2]
velocity = [3, 0, 0]
layout = { type = "line", count = 3, step = [0, 0, 2] }
[[bodies]]
motion = "static"
shape = SHAPE
friction = 0.4
)";

const std::string lanes_obj = R"(mtllib absent.mtl
v -9 0 -3
v 9 0 -3
v -9 0 -1
v 9 0 -1
v -9 0 1
v 9 0 1
v -9 0 3
v 9 0 3
o track
usemtl black ice
f 1 3 4 2
usemtl tarmac
f 3 5 6 4
g verge outer
f 5 7 8 6
)";

TEST_F(MeshBodies, TrianglesTakeMaterialsByNameOrByIndex) {
  write("a.obj", lanes_obj);
  const std::string mesh = "{ type = 'mesh', file = 'a.obj', ";
  const std::string field = "{ type = 'height_field', size = [18, 6], heights = [[0, 0], [0, 0], [0, 0], [0, 0]], ";
  const std::string three = "materials = [{ friction = 0 }, {}, { friction = 0.8, friction_rule = 'maximum' }], ";
  for (const std::string& shape :
       {mesh + "materials = [{ part = 'black ice', friction = 0 }, { part = 'verge', friction = 1 }] }",
        mesh +
            "materials = [{ part = 'track', friction = 0 }, { part = ['tarmac'] }, { part = 'outer', friction = 1 }] }",
        mesh + three + "triangle_materials = [0, 0, 1, 1, 2, 2] }",
        field + three + "triangle_materials = [0, 1, 2] }"}) {
    run("a.toml", replaced(lanes, "SHAPE", shape));
    EXPECT_NEAR(body("box_0")["x"], 9 / (2 * 0.3 * 9.81), 0.02) << shape;
    EXPECT_NEAR(body("box_1")["x"], 9 / (2 * 0.5 * 9.81), 0.02) << shape;
    EXPECT_NEAR(body("box_2")["x"], 9 / (2 * 0.8 * 9.81), 0.02) << shape;
  }
}

TEST_F(MeshBodies, AMistakeInTriangleMaterialsIsRefusedAtItsLine) {
  write("a.obj", lanes_obj);
  write("a.stl", stl_text(test::block_mesh({0, 0, 0}, {1, 1, 1})));
  const std::string mesh = "{ type = 'mesh', file = 'a.obj', ";
  for (const auto& [shape, line, words] : std::vector<std::array<std::string, 3>>{
           {mesh + "materials = [{ part = 'ice' }] }", "12", "'black ice'"},
           {mesh + "materials = [{ friction = 0 }] }", "12", "which triangles"},
           {mesh + "materials = [{ part = 'verge', density = 1 }] }", "12", "density"},
           {mesh + "materials = [{ part = 'verge', friction = -1 }] }", "1", "friction"},
           {mesh + "materials = [{}], triangle_materials = [0, 0] }", "12", "6 triangles"},
           {mesh + "materials = [{}], triangle_materials = [0, 0, 0, 0, 0, 1] }", "12", "count from 0"},
           {"{ type = 'mesh', file = 'a.stl', materials = [{ part = 'a' }] }", "12", "only an OBJ file"},
           {"{ type = 'height_field', size = [1, 1], heights = [[0, 0], [0, 0]], materials = [{}], "
            "triangle_materials = [0, 0, 0] }",
            "10", "2 triangles"}}) {
    EXPECT_THAT(refusal("a.toml", replaced(lanes, "SHAPE", shape)),
                AllOf(testing::StartsWith("a.toml:" + line), HasSubstr(words)));
  }
  const std::string moving = replaced(lanes, "static", "kinematic");
  EXPECT_THAT(refusal("a.toml", replaced(moving, "SHAPE", mesh + "materials = [{ part = 'verge' }] }")),
              AllOf(testing::StartsWith("a.toml:10"), HasSubstr("on a body that moves")));
}

}  // namespace
}  // namespace weft::formats
