#include "gltf_test.hpp"

namespace weft::formats {
namespace {

TEST_F(Gltf, ARotationThatIsFarFromAUnitQuaternionIsRefused) {
  model["nodes"][1]["rotation"] = {0, 1, 0, 90};
  EXPECT_THAT(refusal("a.gltf", model.dump()), AllOf(HasSubstr("/nodes/1/rotation"), HasSubstr("unit quaternion")));
  model["nodes"][1].erase("rotation");
  physics(1)["motion"]["inertiaOrientation"] = {0, 1, 0, 90};
  EXPECT_THAT(refusal("a.gltf", model.dump()), AllOf(HasSubstr("/inertiaOrientation"), HasSubstr("unit quaternion")));
}

TEST_F(Gltf, TheDefaultNamesLeaveTheUsersFilesAlone) {
  std::filesystem::create_directory(out);
  write("out/animation.glb", "mine");
  EXPECT_THAT(run_model().files, testing::Contains("animation-2.glb"));
  EXPECT_EQ(read_text(out / "animation.glb"), "mine");
}

TEST_F(Gltf, ABodyTakesItsModelFromAFile) {
  const std::string barrel = WEFT_SOURCE_DIR "/examples/rigid/barrel.glb";
  const MotionScene scene = read_motion_scene(write("a.toml", R"(format = 1
run.duration = 1
[[bodies]]
shape = { type = "box", size = 1 }
layout = { type = "line", count = 2, step = [2, 0, 0] }
model = { scale = 2, position = [0, 1, 0], file = ')" + barrel + "' }"));
  ASSERT_EQ(scene.models.size(), 2U);
  EXPECT_EQ(scene.models[1].body.index, 1U);
  EXPECT_EQ(scene.models[1].model, scene.models[0].model);
  EXPECT_EQ(scene.models[1].pose.position + scene.models[1].stretch * vec3f(1), vec3f(2, 3, 2));
  const render::Model surfaces = *read_models(barrel).at(0).model;
  ASSERT_EQ(surfaces.size(), 2U);
  EXPECT_EQ(surfaces[0].material.color_map.picture->width, 128U);
  EXPECT_EQ(surfaces[0].coordinates[0].size(), surfaces[0].positions.size());
  EXPECT_EQ(surfaces[1].material.metallic, 1);
  EXPECT_EQ(surfaces[1].material.roughness, 0.25F);
}

TEST_F(Gltf, ANodesMeshRidesOnItsBodyAndBadLooksOnlyWarn) {
  model.update(nlohmann::json::parse(R"({
    "accessors": [{"componentType": 5126, "count": 3, "type": "VEC3"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0}], "images": [{"uri": "lost.png"}]})"));
  model["nodes"][1]["children"] = {model["nodes"].size()};
  model["nodes"].push_back({{"mesh", 0}, {"translation", {1, 2, 3}}});
  const MotionScene scene = read_motion_scene(write("a.gltf", model.dump()));
  ASSERT_EQ(scene.models.size(), 1U);
  EXPECT_EQ(scene.models[0].body.index, 1U);
  // The body's node has a scale of 2.
  EXPECT_EQ(scene.models[0].pose.position, vec3f(2, 4, 6));
  std::string warnings;
  Job::open(write("a.gltf", model.dump()), {.out = out})->check(host(), {.warn = [&](std::string_view line) {
                                                                  warnings += line;
                                                                }});
  EXPECT_THAT(warnings, AllOf(HasSubstr("/images/0"), HasSubstr("lost.png")));
}

TEST_F(Gltf, ASilentFileGetsTheDefaults) {
  EXPECT_THAT(run_model().files, testing::IsSupersetOf({"bodies.csv", "final.png", "animation.glb"}));
  EXPECT_NEAR(body("node_1")["y"], 0.5, 0.005);
  EXPECT_EQ(json("summary.json")["steps"], 300);
}

TEST_F(Gltf, AMaterialWithNoCombineModeDefersToTheOther) {
  physics()["physicsMaterials"] = {{{"restitution", 0.8}, {"restitutionCombine", "maximum"}}};
  physics(0)["collider"]["physicsMaterial"] = 0;
  run_model();
  double highest = 0;
  for (const Row& row : rows("path.csv")) highest = std::max(highest, row["time"] > 0.7 ? row["y"] : 0);
  EXPECT_NEAR(highest - 0.5, 1.28, 0.06);
}

TEST_F(Gltf, AFilterLetsABodyThrough) {
  physics()["collisionFilters"] = nlohmann::json::parse(
      R"([{"collisionSystems": ["floors"]}, {"collisionSystems": ["ghosts"], "notCollideWithSystems": ["floors"]}])");
  for (const size_t node : {0U, 1U}) physics(node)["collider"]["collisionFilter"] = node;
  run_model();
  EXPECT_NEAR(body("node_1")["vy"], -5 * 9.81, 0.01);
}

TEST_F(Gltf, AMirrorTurnsAPlaneAndAVelocityOver) {
  model["extensions"]["KHR_implicit_shapes"]["shapes"][0] = {{"type", "plane"}, {"plane", nlohmann::json::object()}};
  model["nodes"][0].update({{"translation", {0, 4, 0}}, {"scale", {1, -1, 1}}});
  model["nodes"][1]["scale"] = {1, -1, 1};
  physics(1)["motion"] = {{"linearVelocity", {0, -1, 0}}, {"gravityFactor", 0}};
  run_model();
  EXPECT_NEAR(body("node_1")["y"], 3.75, 0.005);
}

/// A unit tetrahedron as a strip, whose tip a sparse morph target lifts to 1.5 m, hangs on a slider and lands on it.
TEST_F(Gltf, AMorphedMeshOnASliderLandsOnItsTip) {
  model.update(nlohmann::json::parse(R"({
    "buffers": [{"byteLength": 68, "uri":
      "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAAAAAIA/AAAAAAAAgD8AAAAAAAIBAwACAwAAAAAAAACAPwAAAAA="}],
    "bufferViews": [{"buffer": 0, "byteLength": 48, "byteStride": 12}, {"buffer": 0, "byteOffset": 48, "byteLength": 20}],
    "accessors": [
      {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
      {"bufferView": 1, "componentType": 5121, "count": 6, "type": "SCALAR"},
      {"componentType": 5126, "count": 4, "type": "VEC3", "sparse": {"count": 1,
        "indices": {"bufferView": 1, "byteOffset": 6, "componentType": 5121},
        "values": {"bufferView": 1, "byteOffset": 8}}}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1]}}],
    "meshes": [{"weights": [0.5], "primitives": [
      {"mode": 5, "attributes": {"POSITION": 0}, "indices": 1, "targets": [{"POSITION": 2}], "material": 0}]}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 0.6, "znear": 0.1}}]})"));
  model["nodes"][0]["children"] = {3};
  model["nodes"][1].update({{"scale", {1, 1, 1}}, {"rotation", {1, 0, 0, 0}}, {"children", {2}}});
  model["nodes"].push_back({{"mesh", 0}});
  model["nodes"].push_back({{"camera", 0}, {"matrix", {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 3, 0, 1}}});
  physics(1)["collider"]["geometry"] = {{"node", 2}, {"convexHull", true}};
  physics(3)["joint"] = {{"connectedNode", 2}, {"joint", 0}, {"enableCollision", true}};
  physics()["physicsJoints"] = nlohmann::json::parse(R"([{
    "limits": [{"linearAxes": [0, 2], "min": 0, "max": 0}, {"angularAxes": [0, 1, 2], "min": 0, "max": 0}],
    "drives": [{"type": "linear", "mode": "acceleration", "axis": 1, "damping": 1}]}])");
  run_model();
  EXPECT_NEAR(body("node_1")["y"], 1.5, 0.01);
}

TEST_F(Gltf, AMistakeHasAJsonPointer) {
  physics(1)["collider"]["geometry"]["shape"] = 7;
  EXPECT_THAT(refusal("a.gltf", model.dump()),
              HasSubstr("a.gltf#/nodes/1/extensions/KHR_physics_rigid_bodies/collider"));
  EXPECT_THAT(refusal("a.gltf", model.dump().substr(0, 200)), HasSubstr("a.gltf: "));
  EXPECT_THAT(refusal("a.glb", "glTF\2"), HasSubstr("a.glb: "));
}

TEST_F(Gltf, TheSampleOfShapesRuns) {
  if (!run_sample("ShapeTypes.glb")) GTEST_SKIP() << "the sample is not in " WEFT_GLTF_CASES;
  EXPECT_EQ(rows("events.csv").at(0).fields.at("event"), "sensor_entered");
  EXPECT_NEAR(body("DynamicMesh")["y"], 1.32, 0.05) << "it rocks in a hollow of the static mesh";
  EXPECT_NEAR(body("DynamicCompound")["vy"], 0, 0.01);
}

TEST_F(Gltf, TheSampleOfTriggersRuns) {
  if (!run_sample("Triggers.glb")) GTEST_SKIP() << "the sample is not in " WEFT_GLTF_CASES;
  EXPECT_EQ(rows("events.csv").at(0).fields.at("event"), "sensor_entered");
  EXPECT_NEAR(body("Cube")["vy"], 0, 0.01);
}

TEST_F(Gltf, TheSampleOfJointsHoldsAndItsMotorTurns) {
  if (!run_sample("JointTypes.glb")) GTEST_SKIP() << "the sample is not in " WEFT_GLTF_CASES;
  EXPECT_NEAR(body("Cube.006")["wz"], -1.57, 0.01);
  for (const Row& row : rows("bodies.csv")) EXPECT_GT(row["y"], -5) << row.fields.at("name");
}

}  // namespace
}  // namespace weft::formats
