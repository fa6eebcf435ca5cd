#include <weft/formats/motion_files.hpp>

#include "motion_test.hpp"

namespace weft::formats {
namespace {

using DeformableScenes = WithRows;

/// Its three parts are at lines 4, 5 and 6. They fall freely, and none meets another.
const std::string falling_three = R"(format = 1
run.duration = 0.1
picture = { size = [32, 24], samples = 1 }
cloths = [{ name = "sheet", size = [1, 0.5], resolution = [4, 3], position = [0, 5, 0], damping = 0 }]
soft_bodies = [{ shape = { type = "box", size = 0.2 }, cell = 0.1, position = [3, 5, 0], velocity = [1, 0, 0], damping = 0 }]
fluids = [{ shape = { type = "box", size = 0.2 }, spacing = "5 cm", position = [6, 5, 0] }]
)";

/// Returns the JSON of a .glb file, and the floats of its buffer.
std::pair<nlohmann::json, std::vector<float>> glb_parts(const std::string& bytes) {
  u32 size = 0;
  std::memcpy(&size, &bytes[12], 4);
  std::vector<float> floats((bytes.size() - 28 - size) / 4);
  std::memcpy(floats.data(), &bytes[28 + size], 4 * floats.size());
  return {nlohmann::json::parse(bytes.substr(20, size)), floats};
}

std::span<const float> accessor_floats(const std::pair<nlohmann::json, std::vector<float>>& glb, size_t accessor) {
  const nlohmann::json& view = glb.first["bufferViews"][glb.first["accessors"][accessor]["bufferView"].get<size_t>()];
  return std::span(glb.second).subspan(view.value<size_t>("byteOffset", 0) / 4, view["byteLength"].get<size_t>() / 4);
}

TEST_F(DeformableScenes, NeedNoBodiesAndListTheirVerticesByDefault) {
  run("three.toml", falling_three);
  EXPECT_THAT(listing(), ElementsAre("final.png", "summary.json", "vertices.csv"));
  EXPECT_THAT(read_text(out / "vertices.csv"), testing::StartsWith("name,index,x,y,z,vx,vy,vz\nsheet,0,"));
  std::map<std::string, std::vector<Row>> by_name;
  for (const Row& row : rows("vertices.csv")) {
    EXPECT_EQ(row["index"], by_name[row.fields.at("name")].size());
    by_name[row.fields.at("name")].push_back(row);
  }
  EXPECT_EQ(by_name["sheet"].size(), 12);
  EXPECT_EQ(by_name["fluid_0"].size(), 64);
  EXPECT_NEAR(by_name["sheet"][7]["x"], 0.5, 1e-4);
  EXPECT_NEAR(by_name["sheet"][7]["vy"], -0.981, 1e-2);
  EXPECT_NEAR(by_name["soft_body_0"][0]["x"], 3, 1e-3);
  const nlohmann::json summary = json("summary.json");
  EXPECT_EQ(summary["cloths"]["sheet"]["triangles"], 12);
  EXPECT_EQ(summary["soft_bodies"]["soft_body_0"]["vertices"], by_name["soft_body_0"].size());
  EXPECT_EQ(summary["fluids"]["fluid_0"]["particles"], 64);
}

TEST_F(DeformableScenes, SayWhatCppSays) {
  const MotionScene scene = read_motion_scene(write("all.toml", R"(format = 1
run.duration = 1
parameters = { modulus = "2 MPa", weight = "150 g/m2" }
bodies = [{ shape = { type = "plane" }, motion = "static", collides_with = "silk" }, { name = "bar", shape = { type = "box", size = 1 } }]
[[cloths]]
size = ["2 m", "50 cm"]
density = "2 * weight"
stretch_stiffness = "3 kN/m"
bend_stiffness = "25 uN m"
damping = "2 1/s"
thickness = "4 mm"
tear_strain = 0.25
self_collision = false
wind = ["36 km/h", 0, 0]
groups = "silk"
collides_with = []
color = "#ff0000"
pins = [{ min = [-1, -2, -3], max = [1, 2, inf] }, { center = [1, 1, 1], size = [2, 4, inf], body = "bar" }, { x = -1, z = [0, "1 cm"] }]
[[cloths]]
vertices = [[0, 0, 0], [0, 0, 1], [1, 0, 0]]
triangles = [[0, 1, 2]]
scale = "1 cm"
[[soft_bodies]]
shape = { type = "sphere", radius = 1, position = [1, 0, 0], density = 500 }
position = [0, 3, 0]
rotation = { axis = "z", angle = 90 }
youngs_modulus = "modulus / 2"
poisson_ratio = 0.45
friction = 0.25
[[fluids]]
spacing = "1 cm"
viscosity = "50 mPa s"
surface_tension = "72 mN/m"
emitters = [{ position = [0, 1, 0], velocity = [2, 0, 0], radius = "3 cm", start = "500 ms", stop = 2 }]
drains = [{ y = [-inf, -1] }]
)"));
  constexpr f32 endless = std::numeric_limits<f32>::infinity();
  const deformable::ClothDef& cloth = scene.cloths.at(0);
  EXPECT_EQ(cloth.mesh.vertices.size(), 41 * 11);
  EXPECT_THAT((std::vector{cloth.density, cloth.stretch_stiffness, cloth.bend_stiffness, cloth.damping,
                           *cloth.thickness, *cloth.tear_strain}),
              ElementsAre(0.3F, 3000, 2.5e-5F, 2, 0.004F, 0.25F));
  EXPECT_FALSE(cloth.self_collision);
  EXPECT_EQ(cloth.wind, vec3f(10, 0, 0));
  EXPECT_EQ(cloth.color, vec3f(1, 0, 0));
  EXPECT_EQ(cloth.filter.groups, scene.bodies[0].colliders[0].filter.mask);
  EXPECT_EQ(cloth.filter.mask, 0);
  EXPECT_EQ(cloth.pins.at(0).high, vec3f(1, 2, endless));
  EXPECT_FALSE(cloth.pins.at(0).body);
  EXPECT_EQ(cloth.pins.at(1).low, vec3f(0, -1, -endless));
  EXPECT_EQ(cloth.pins.at(1).body.index, 1);
  EXPECT_EQ(cloth.pins.at(2).low, vec3f(-1, -endless, 0));
  EXPECT_EQ(cloth.pins.at(2).high, vec3f(-1, endless, 0.01F));
  EXPECT_NEAR(scene.cloths.at(1).mesh.vertices.at(1)[2], 0.01, 1e-9);

  const deformable::SoftBodyDef& body = scene.soft_bodies.at(0);
  EXPECT_LT(distance(body.position, vec3f(0, 4, 0)), 1e-6);
  EXPECT_THAT((std::vector{body.density, body.youngs_modulus, body.poisson_ratio, body.friction}),
              ElementsAre(500, 1e6F, 0.45F, 0.25F));

  const deformable::FluidDef& fluid = scene.fluids.at(0);
  const deformable::Emitter& tap = fluid.emitters.at(0);
  EXPECT_THAT((std::vector{fluid.spacing, fluid.viscosity, fluid.surface_tension, tap.radius, tap.start, *tap.stop}),
              ElementsAre(0.01F, 0.05F, 0.072F, 0.03F, 0.5F, 2));
  EXPECT_EQ(fluid.drains.at(0).high, vec3f(endless, -1, endless));
}

TEST_F(DeformableScenes, JoinAProgramsOwnWorldWholeOrNotAtAll) {
  const std::string bar =
      "bodies = [{ name = 'bar', motion = 'kinematic', velocity = [0, 1, 0], position = [0, 9, 0], shape = { type = "
      "'sphere', radius = 0.1 } }]";
  MotionScene scene = read_motion_scene(
      write("a.toml", replaced(falling_three, "[4, 3]", "[4, 3], pins = [{ x = -0.5, body = 'bar' }]") + bar));
  rigid::World world(host());
  world.add(rigid::BodyDef{.motion = rigid::Motion::fixed, .colliders = {{rigid::Plane{}}}});
  const std::vector<rigid::BodyId> bodies = add_to(world, scene);
  deformable::System system(world);
  EXPECT_FAILS(add_to(system, scene), "needs the handles of the scene's bodies");
  const std::vector<deformable::Id> ids = add_to(system, scene, bodies);
  for (int step = 0; step < 6; ++step) world.step();
  EXPECT_NEAR(system.read(ids[0]).positions[0].y, 5.1, 1e-3);
  scene.fluids[0].spacing = 5;
  EXPECT_THROW(add_to(system, scene, bodies), InputError);
  EXPECT_EQ(system.ids(), ids);
}

TEST_F(DeformableScenes, MistakesAreRefusedAtTheirLines) {
  for (const auto& [from, to, line, message] : std::vector<std::tuple<std::string, std::string, int, std::string>>{
           {"size = [1, 0.5], ", "", 4, "needs a 'size', or else a mesh"},
           {"[4, 3]", "[4, 1]", 4, "'resolution'"},
           {"[4, 3]", "[100000, 100000]", 4, "the most is 8388608"},
           {"[4, 3]", "[4, 3], density = '1 kg/m3'", 4, "not a mass for each area"},
           {"[4, 3]", "[4, 3], pins = [{ x = [1, 0] }]", 4, "the lower end must come first"},
           {"[4, 3]", "[4, 3], pins = [{ min = [0, 0], max = [1, 1] }]", 4, "'min'"},
           {"[4, 3]", "[4, 3], pins = [{ x = 0.5, body = 'bar' }]", 4, "bar"},
           {"[4, 3]", "[4, 3], collides_with = 'silk'", 4, "no body is in that group"},
           {"cell = 0.1", "cell = 0.1, name = 'sheet'", 5, "is taken by the cloth, soft body or fluid at three.toml:4"},
           {"cell = 0.1", "cell = 1e-5", 5, "tetrahedra, and the most is"},
           {"size = 0.2 }, cell", "size = 0.2, restitution = 1 }, cell", 5, "is for the shape of a rigid body"},
           {"\"box\", size = 0.2 }, cell", "'plane' }, cell", 5, "a plane has no end"},
           {"\"5 cm\"", "'0.1 mm'", 6, "particles, and this device holds at most"},
           {"\"5 cm\"", "0.05, drains = [{}]", 6, "needs a box"},
           {"shape = { type = \"box\", size = 0.2 }, spacing", "spacing", 6,
            "needs a 'shape' to fill, or 'emitters'"}}) {
    EXPECT_THAT(refusal("three.toml", replaced(falling_three, from, to)),
                AllOf(testing::StartsWith(fmt::format("three.toml:{}:", line)), HasSubstr(message)));
  }
}

TEST_F(DeformableScenes, VtkFilesHaveEachKindOfCell) {
  run("three.toml", falling_three + "output.vertices = ['end.csv', 'end.vtu', 'end.vtp', 'run.pvd']");
  const std::string grid = read_text(out / "end.vtu");
  EXPECT_EQ(grid, read_text(out / "run_00003.vtu"));
  EXPECT_THAT(read_text(out / "run.pvd"), HasSubstr("timestep=\"0.1\" file=\"run_00003.vtu\""));
  const std::vector<Row> table = rows("end.csv");
  const std::vector<f32> points = vtk_values<f32>(grid, "Points");
  ASSERT_EQ(points.size(), 3 * table.size());
  for (size_t i = 0; i < table.size(); ++i) EXPECT_NEAR(points[3 * i + 1], table[i]["y"], 1e-6);

  // A cell of each type has so many corners, which are all of one part.
  const std::map<std::uint8_t, std::pair<u32, u32>> kinds{{5, {3, 0}}, {10, {4, 1}}, {1, {1, 2}}};
  const std::vector<std::uint8_t> types = vtk_values<std::uint8_t>(grid, "types");
  const std::vector<u32> corners = vtk_values<u32>(grid, "connectivity");
  const std::vector<u32> offsets = vtk_values<u32>(grid, "offsets");
  const std::vector<u32> parts = vtk_values<u32>(grid, "part");
  EXPECT_EQ(types.size(), 12 + 40 + 64);
  for (size_t cell = 0, at = 0; cell < types.size(); ++cell) {
    EXPECT_EQ(offsets.at(cell) - at, kinds.at(types[cell]).first);
    for (; at < offsets[cell]; ++at) EXPECT_EQ(parts.at(corners.at(at)), kinds.at(types[cell]).second);
  }
  EXPECT_THAT(read_text(out / "end.vtp"), HasSubstr("NumberOfVerts=\"64\" NumberOfPolys=\"60\""));
}

TEST_F(DeformableScenes, AGltfAnimationEndsWhereTheRunDoes) {
  run("three.toml", falling_three + "output = { vertices = 'end.csv', animation = 'run.glb' }");
  const auto glb = glb_parts(read_bytes(out / "run.glb"));
  const nlohmann::json& sheet = glb.first["meshes"][0]["primitives"][0];
  ASSERT_EQ(sheet["targets"].size(), 3);
  EXPECT_NEAR(accessor_floats(glb, sheet["attributes"]["POSITION"])[1] +
                  accessor_floats(glb, sheet["targets"][2]["POSITION"])[1],
              rows("end.csv")[0]["y"], 1e-5);
  const nlohmann::json& samplers = glb.first["animations"][0]["samplers"];
  EXPECT_THAT(accessor_floats(glb, samplers[0]["output"]), ElementsAre(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1));

  // After the two solids come the water's four meshes, of which the second shows only in the second frame.
  ASSERT_EQ(samplers.size(), 6);
  EXPECT_THAT(accessor_floats(glb, samplers[3]["input"]), ElementsAre(0, 1 / 30.0F, 2 / 30.0F));
  EXPECT_THAT(accessor_floats(glb, samplers[3]["output"]), ElementsAre(0, 0, 0, 1, 1, 1, 0, 0, 0));
}

TEST_F(DeformableScenes, ALongGltfAnimationLeavesOutFramesEvenly) {
  run("long.toml", R"(format = 1
run = { duration = 0.601, rate = 1000 }
cloths = [{ size = 1, resolution = 2, self_collision = false }]
output = { animation = "run.glb", frame_rate = 1000 })");
  const auto glb = glb_parts(read_bytes(out / "run.glb"));
  const std::span<const float> times = accessor_floats(glb, glb.first["animations"][0]["samplers"][0]["input"]);
  ASSERT_EQ(times.size(), 152);
  for (size_t i = 0; i <= 150; ++i) EXPECT_NEAR(times[i], 0.004 * static_cast<double>(i), 1e-6);
  EXPECT_EQ(times.back(), 0.601F);
}

TEST_F(DeformableScenes, TornTrianglesShrinkToPointsInGltf) {
  run("torn.toml", R"(format = 1
run.duration = 0.2
bodies = [{ name = "hand", motion = "kinematic", position = [3, 0, 0], velocity = [3, 0, 0], shape = { type = "sphere", radius = 0.1 } }]
cloths = [{ size = [1, 0.2], resolution = [6, 2], tear_strain = 0.1, pins = [{ x = -0.5 }, { x = 0.5, body = "hand" }] }]
output.animation = "run.glb")");
  const auto glb = glb_parts(read_bytes(out / "run.glb"));
  const nlohmann::json& strip = glb.first["meshes"][1]["primitives"][0];
  const std::span<const float> start = accessor_floats(glb, strip["attributes"]["POSITION"]);
  const std::span<const float> moves = accessor_floats(glb, strip["targets"].back()["POSITION"]);
  const std::span<const float> indices = accessor_floats(glb, strip["indices"]);
  const auto corner = [&](size_t i) {
    const size_t at = 3 * size_t{std::bit_cast<u32>(indices[i])};
    return vec3f(start[at], start[at + 1], start[at + 2]) + vec3f(moves[at], moves[at + 1], moves[at + 2]);
  };
  size_t left = 0;
  for (size_t i = 0; i < indices.size(); i += 3) left += distance(corner(i), corner(i + 1)) > 1e-5 ? 1 : 0;
  EXPECT_LT(left, 10);
  EXPECT_EQ(left, json("summary.json")["cloths"]["cloth_0"]["triangles"]);
}

}  // namespace
}  // namespace weft::formats
