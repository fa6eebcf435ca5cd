// What the glTF format allows: its numbers, buffers, accessors, skins and extensions.
#include "files/arrays.hpp"
#include "gltf_test.hpp"
#include "rigid/sample_meshes.hpp"

namespace weft::formats {
namespace {

/// The floor is a square of triangles, from -5 to 5.
class GltfFiles : public Gltf {
 protected:
  GltfFiles() {
    model["buffers"] = {{{"uri", "a.bin"}}};
    model["meshes"][0]["primitives"][0] = {
        {"mode", 5}, {"attributes", {{"POSITION", add_accessor({-5, 0, -5, -5, 0, 5, 5, 0, -5, 5, 0, 5}, "VEC3", 4)}}}};
    model["nodes"][0]["mesh"] = 0;
    physics(0)["collider"]["geometry"] = {{"node", 0}};
  }

  size_t add_accessor(const std::vector<float>& values, const std::string& type, size_t count) {
    model["accessors"].push_back(
        {{"bufferView", model["bufferViews"].size()}, {"componentType", 5126}, {"count", count}, {"type", type}});
    model["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", 4 * values.size()}});
    buffer += bytes_of<float>(values);
    model["buffers"][0]["byteLength"] = buffer.size();
    write("a.bin", buffer);
    return model["accessors"].size() - 1;
  }

  nlohmann::json& primitive() { return model["meshes"][0]["primitives"][0]; }
  static Mesh floor_of(const MotionScene& scene) { return scene.bodies[0].colliders[0].shape.surface(); }

  void expect_square(const MotionScene& scene) const {
    EXPECT_EQ(floor_of(scene).triangles.size(), 2);
    EXPECT_THAT(floor_of(scene).vertices.at(3), ElementsAre(5, 0, 5));
  }

  std::vector<std::string> warnings() const {
    std::vector<std::string> lines;
    Job::open(write("a.gltf", model.dump()), {.out = out})->check(host(), {.warn = [&](std::string_view line) {
                                                                    lines.emplace_back(line);
                                                                  }});
    return lines;
  }

  std::string buffer;
};

TEST_F(GltfFiles, TheFileNeedsNoExtensionsOfItsOwn) {
  model.erase("extensions");
  physics(1).erase("collider");
  expect_square(read_model());
}

TEST_F(GltfFiles, AnAccessorWithNoBufferViewHoldsZeros) {
  model["accessors"].push_back({{"componentType", 5126}, {"count", 4}, {"type", "VEC3"}});
  primitive()["targets"] = {{{"POSITION", 1}}};
  model["meshes"][0]["weights"] = {0.5};
  expect_square(read_model());
}

TEST_F(GltfFiles, AUriHasEscapesAndAPlusIsAPlus) {
  write("a+b è.bin", buffer);
  for (const char* uri : {"a+b%20%C3%A8.bin", "a%2Bb è.bin"}) {
    model["buffers"][0]["uri"] = uri;
    expect_square(read_model());
  }
  model["buffers"][0]["uri"] = "lost.bin";
  EXPECT_FAILS(read_model(), "a.gltf#/buffers/0/uri: ", "lost.bin");
}

TEST_F(GltfFiles, WholeNumbersMayHaveAPoint) {
  nlohmann::json values = model.flatten();
  for (nlohmann::json& value : values) {
    if (value.is_number()) value = value.get<double>();
    if (value.is_null()) value = nlohmann::json::object();
  }
  for (const auto& [pointer, value] : values.items()) model[nlohmann::json::json_pointer(pointer)] = value;
  ASSERT_THAT(model.dump(), HasSubstr("\"mesh\":0.0"));
  expect_square(read_model());
  model["nodes"][0]["mesh"] = 0.5;
  EXPECT_FAILS(read_model(), "a.gltf#/nodes/0/mesh: this must be an index");
}

TEST_F(GltfFiles, ABinaryFileHoldsItsBufferAndSaysIfItIsCutOff) {
  model["buffers"][0].erase("uri");
  std::string json = model.dump();
  json.append((4 - json.size() % 4) % 4, ' ');
  const auto word = [](size_t value) { return std::string(bytes_of<u32>(std::array{static_cast<u32>(value)})); };
  const std::string chunks = word(json.size()) + "JSON" + json + word(buffer.size()) + word(0x4e4942) + buffer;
  const std::string whole = "glTF" + word(2) + word(12 + chunks.size()) + chunks;
  expect_square(read_motion_scene(write("a.glb", whole)));
  for (const size_t size : {size_t{6}, size_t{100}, whole.size() - 1})
    EXPECT_FAILS(read_motion_scene(write("a.glb", whole.substr(0, size))), "a.glb: the file is cut off");
}

TEST_F(GltfFiles, AMovingMeshIsConcaveUnlessItAsksForItsHull) {
  const Mesh cup = test::cup_mesh(1, 1, 0.1);
  std::vector<float> corners;
  for (const auto& triangle : cup.triangles) {
    for (const u32 corner : triangle) std::ranges::copy(cup.vertices[corner], std::back_inserter(corners));
  }
  model["meshes"][1]["primitives"][0] = {
      {"attributes", {{"POSITION", add_accessor(corners, "VEC3", corners.size() / 3)}}}};
  model["nodes"].push_back({{"name", "cup"}, {"mesh", 1}, {"translation", {0, -0.5, 0}}, {"scale", {-1, 1, 1}}});
  model["scenes"][0]["nodes"].push_back(2);
  physics(2) = {{"motion", {{"mass", 100}}}, {"collider", {{"geometry", {{"node", 2}}}}}};
  physics(1)["motion"]["mass"] = 50;
  EXPECT_THAT(warnings(), testing::IsEmpty());
  simulate(2);
  EXPECT_NEAR(body("node_1")["y"], 0.1, 0.005);
  physics(2)["collider"]["geometry"]["convexHull"] = true;
  simulate(2);
  EXPECT_NEAR(body("node_1")["y"], 1, 0.005);
}

TEST_F(GltfFiles, AHullTakesOnlyThePointsThatItsPrimitiveUses) {
  primitive() = {{"mode", 0},
                 {"attributes", {{"POSITION", add_accessor({9, 9, 9, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3}, "VEC3", 5)}}},
                 {"indices", add_accessor({1, 2, 3, 4}, "SCALAR", 4)}};
  physics(0)["collider"]["geometry"]["convexHull"] = true;
  EXPECT_NEAR(read_model().bodies[0].colliders[0].shape.mass_properties().mass, 1, 1e-4);
}

/// The second joint was bound at y = 1 and is now at y = 3. The last corner follows it with half its weight.
TEST_F(GltfFiles, ASkinPlacesTheCollider) {
  model["nodes"].push_back(nlohmann::json::object());
  model["nodes"].push_back({{"translation", {0, 3, 0}}});
  const size_t binds = add_accessor(
      {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1}, "MAT4", 2);
  model["skins"] = {{{"joints", {2, 3}}, {"inverseBindMatrices", binds}}};
  primitive()["attributes"]["JOINTS_0"] = add_accessor({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0}, "VEC4", 4);
  primitive()["attributes"]["WEIGHTS_0"] =
      add_accessor({1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0}, "VEC4", 4);
  model["nodes"][0].update({{"skin", 0}, {"scale", {2, 4, 2}}});
  // The floor's node is at y = -0.5, which does not move a skinned mesh.
  EXPECT_THAT(floor_of(read_model()).vertices.at(0), ElementsAre(-5, 0.5, -5));
  EXPECT_THAT(floor_of(read_model()).vertices.at(3), ElementsAre(5, 1.5, 5));
}

TEST_F(GltfFiles, AnUnknownKeyGetsOneWarningThatNamesIt) {
  physics(1)["motion"] = {{"extras", {{"mine", 1}}}};
  model["nodes"][1]["extensions"]["KHR_lights_punctual"] = {{"light", 0}};
  EXPECT_THAT(warnings(), testing::IsEmpty());
  physics(1)["motion"]["LinearVelocity"] = {1, 0, 0};
  shape(1)["sphere"]["Radius"] = 1;
  for (const size_t node : {0U, 1U}) model["nodes"][node]["extensions"]["OMI_physics_body"] = nlohmann::json::object();
  EXPECT_THAT(warnings(), testing::UnorderedElementsAre(
                              AllOf(HasSubstr("a.gltf#/nodes/1/extensions/KHR_physics_rigid_bodies/motion: "),
                                    HasSubstr("'LinearVelocity'"), HasSubstr("Did you mean 'linearVelocity'?")),
                              HasSubstr("'Radius'"), HasSubstr("the extension 'OMI_physics_body'")));
}

TEST_F(GltfFiles, ARequiredExtensionIsRefusedUnlessItChangesOnlyLooks) {
  model["extensionsRequired"] = {"KHR_physics_rigid_bodies", "KHR_lights_punctual", "KHR_materials_unlit",
                                 "EXT_texture_webp"};
  expect_square(read_model());
  for (const std::string name : {"EXT_mesh_gpu_instancing", "ACME_unknown", "KHR_draco_mesh_compression"}) {
    model["extensionsRequired"][4] = name;
    EXPECT_FAILS(read_model(), "a.gltf#/extensionsRequired/4: ", name);
  }
}

TEST_F(GltfFiles, AValueOfTheWrongKindIsRefused) {
  const nlohmann::json sound = model;
  for (const auto& [key, value] : {std::pair<std::string, nlohmann::json>("translation", {"0", "1", "0"}),
                                   {"rotation", {0, 1, 0, 90}},
                                   {"scale", 2},
                                   {"matrix", {1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}}}) {
    model = sound;
    model["nodes"][1][key] = value;
    EXPECT_FAILS(read_model(), "a.gltf#/nodes/1/" + key);
  }
  EXPECT_FAILS(read_motion_scene(write("a.gltf", std::string(100'000, '[') + std::string(100'000, ']'))),
               "a.gltf#: this must be an object");
}

}  // namespace
}  // namespace weft::formats
