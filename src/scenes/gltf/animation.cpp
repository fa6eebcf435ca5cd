// A run as a glTF animation: a node for each body, with one below it for each collider.
#include <tiny_gltf.h>

#include <sstream>
#include <weft/render.hpp>
#include <weft/render/default_color.hpp>
#include <weft/srgb.hpp>

#include "base/contract.hpp"
#include "files/input_file.hpp"
#include "scenes/motion/writers.hpp"

namespace weft::formats {
namespace {

using Floats = std::vector<float>;

void append(Floats& floats, vec3f v) { floats.insert(floats.end(), {v.x, v.y, v.z}); }

void pose_node(tinygltf::Node& node, const rigid::Pose& pose) {
  const rigid::Quat turn = rigid::unit_quat(pose.rotation.xyzw());
  node.translation = {pose.position.x, pose.position.y, pose.position.z};
  node.rotation = {turn.x, turn.y, turn.z, turn.w};
}

/// Returns the positions and the normals of three vertices for each triangle. As in pictures, normals are smooth across
/// edges of less than 35°, whose cosine is 0.82.
std::pair<Floats, Floats> corners_of(const Mesh& mesh) {
  const auto point = [&](u32 i) { return vec3f(mesh.vertices[i][0], mesh.vertices[i][1], mesh.vertices[i][2]); };
  const auto normal_of = [&](const std::array<u32, 3>& triangle) {
    const vec3f across = cross(point(triangle[1]) - point(triangle[0]), point(triangle[2]) - point(triangle[0]));
    return length(across) > 1e-18F ? normalize(across) : vec3f(0, 1, 0);
  };
  constexpr size_t most_neighbours = 40;
  std::vector<std::vector<vec3f>> around(mesh.vertices.size());
  for (const auto& triangle : mesh.triangles) {
    for (const u32 i : triangle) {
      if (around[i].size() < most_neighbours) around[i].push_back(normal_of(triangle));
    }
  }
  std::pair<Floats, Floats> corners;
  for (const auto& triangle : mesh.triangles) {
    const vec3f own = normal_of(triangle);
    for (const u32 i : triangle) {
      vec3f sum = 1e-3F * own;
      for (const vec3f other : around[i]) sum += dot(other, own) > 0.82F ? other : vec3f();
      append(corners.first, point(i));
      append(corners.second, normalize(sum));
    }
  }
  return corners;
}

class AnimationWriter : public Writer {
 public:
  explicit AnimationWriter(const Assignment& task) : task_(task), tracks_(task.file.scene.bodies.size()) {
    model_.asset.version = "2.0";
    model_.asset.generator = "Weft " WEFT_VERSION;
    model_.buffers.emplace_back();
    model_.scenes.emplace_back();
    model_.defaultScene = 0;
  }

  bool wants(std::uint64_t steps) const override { return task_.is_key(steps); }

  void see(Stage& stage) override {
    // glTF needs rising times, and late steps may round to the same float.
    if (!times_.empty() && static_cast<float>(stage.time()) <= times_.back()) return;
    times_.push_back(static_cast<float>(stage.time()));
    const std::vector<rigid::Body>& bodies = stage.bodies();
    for (size_t i = 0; i < tracks_.size(); ++i) {
      if (bodies[i].motion == rigid::Motion::fixed) continue;
      append(tracks_[i].positions, bodies[i].position);
      const vec4f turn = normalize(bodies[i].rotation.xyzw());
      tracks_[i].rotations.insert(tracks_[i].rotations.end(), {turn.x, turn.y, turn.z, turn.w});
    }
  }

  void finish(Stage& stage) override {
    const MotionScene& scene = task_.file.scene;
    for (u32 i = 0; i < scene.bodies.size(); ++i) add_body(i, scene.bodies[i]);
    add_animation();
    render::Framing framing;
    framing.include(stage.subject());
    add_camera(camera_for(task_.file, framing));
    if (model_.buffers[0].data.empty()) model_.buffers.clear();
    std::ostringstream bytes;
    if (!tinygltf::TinyGLTF().WriteGltfSceneToStream(&model_, bytes, false, extension_of(task_.name) == "glb"))
      fail("cannot make {}", task_.name);
    task_.output.write(task_.name, std::move(bytes).str());
  }

 private:
  struct Track {
    int node = 0;
    Floats positions;
    Floats rotations;
  };

  template <class T>
  static int add(std::vector<T>& list, T item) {
    list.push_back(std::move(item));
    return static_cast<int>(list.size() - 1);
  }

  int add_accessor(const Floats& values, size_t width, int target = 0) {
    WEFT_EXPECTS((width == 1 || width == 3 || width == 4) && values.size() % width == 0);
    std::vector<unsigned char>& data = model_.buffers[0].data;
    tinygltf::BufferView view;
    view.buffer = 0;
    view.byteOffset = data.size();
    view.byteLength = values.size() * sizeof(float);
    view.target = target;
    const auto* bytes = reinterpret_cast<const unsigned char*>(values.data());
    data.insert(data.end(), bytes, bytes + view.byteLength);

    tinygltf::Accessor accessor;
    accessor.bufferView = add(model_.bufferViews, view);
    accessor.componentType = TINYGLTF_COMPONENT_TYPE_FLOAT;
    accessor.type = width == 1 ? TINYGLTF_TYPE_SCALAR : width == 3 ? TINYGLTF_TYPE_VEC3 : TINYGLTF_TYPE_VEC4;
    accessor.count = values.size() / width;
    if (width == 1 || target != 0) {
      accessor.minValues.assign(width, HUGE_VAL);
      accessor.maxValues.assign(width, -HUGE_VAL);
      for (size_t i = 0; i < values.size(); ++i) {
        accessor.minValues[i % width] = std::min<double>(accessor.minValues[i % width], values[i]);
        accessor.maxValues[i % width] = std::max<double>(accessor.maxValues[i % width], values[i]);
      }
    }
    return add(model_.accessors, accessor);
  }

  int material_for(vec4f color) {
    const auto [found, is_new] = materials_.emplace(pack4x8unorm(color), std::ssize(model_.materials));
    if (!is_new) return found->second;
    tinygltf::Material& material = model_.materials.emplace_back();
    const vec3f linear = saturate(from_srgb(color.xyz()));
    material.pbrMetallicRoughness.baseColorFactor = {linear.x, linear.y, linear.z, color.w};
    material.pbrMetallicRoughness.metallicFactor = 0;
    material.pbrMetallicRoughness.roughnessFactor = 0.5;
    material.doubleSided = true;
    if (color.w < 1) material.alphaMode = "BLEND";
    return found->second;
  }

  int mesh_for(const rigid::Shape& shape, int material) {
    const auto [found, is_new] = meshes_.emplace(std::pair(&shape.form(), material), std::ssize(model_.meshes));
    if (!is_new) return found->second;
    std::map<std::string, int>& attributes = attributes_[&shape.form()];
    if (attributes.empty()) {
      const auto [positions, normals] = corners_of(shape.surface());
      attributes["POSITION"] = add_accessor(positions, 3, TINYGLTF_TARGET_ARRAY_BUFFER);
      attributes["NORMAL"] = add_accessor(normals, 3, TINYGLTF_TARGET_ARRAY_BUFFER);
    }
    tinygltf::Primitive& primitive = model_.meshes.emplace_back().primitives.emplace_back();
    primitive.attributes = attributes;
    primitive.material = material;
    primitive.mode = TINYGLTF_MODE_TRIANGLES;
    return found->second;
  }

  void add_body(u32 index, const rigid::BodyDef& body) {
    tinygltf::Node node;
    node.name = valid_utf8(body.name);
    pose_node(node, {body.position, body.rotation});
    for (const rigid::Collider& collider : body.colliders) {
      if (!collider.is_visible) continue;
      const vec3f color = collider.color.value_or(
          render::default_color(index, body.motion == rigid::Motion::fixed && !collider.is_sensor));
      tinygltf::Node part;
      part.mesh = mesh_for(collider.shape, material_for({color, collider.is_sensor ? 0.3F : 1}));
      pose_node(part, collider.pose);
      if (node.mesh < 0 && collider.pose.position == vec3f() && collider.pose.rotation == rigid::Quat()) {
        node.mesh = part.mesh;
      } else {
        node.children.push_back(add(model_.nodes, part));
      }
    }
    tracks_[index].node = add(model_.nodes, node);
    model_.scenes[0].nodes.push_back(tracks_[index].node);
  }

  void add_animation() {
    tinygltf::Animation animation;
    animation.name = "simulation";
    tinygltf::AnimationSampler sampler;
    sampler.interpolation = "LINEAR";
    for (Track& track : tracks_) {
      if (track.positions.empty()) continue;
      if (sampler.input < 0) sampler.input = add_accessor(times_, 1);
      for (const bool turns : {false, true}) {
        sampler.output = add_accessor(std::exchange(turns ? track.rotations : track.positions, {}), turns ? 4 : 3);
        tinygltf::AnimationChannel& channel = animation.channels.emplace_back();
        channel.sampler = add(animation.samplers, sampler);
        channel.target_node = track.node;
        channel.target_path = turns ? "rotation" : "translation";
      }
    }
    if (!animation.channels.empty()) model_.animations.push_back(std::move(animation));
  }

  void add_camera(const render::Camera& view) {
    tinygltf::Camera camera;
    camera.type = "perspective";
    camera.perspective.yfov = view.field_of_view;
    camera.perspective.znear = 1e-2 * distance(view.position, view.target);
    camera.perspective.zfar = 1e4 * camera.perspective.znear;
    const render::PinholeCamera pinhole = render::pinhole_camera(view, {});
    tinygltf::Node node;
    node.name = "camera";
    node.camera = add(model_.cameras, camera);
    for (const vec4f column :
         {vec4f(pinhole.right, 0), vec4f(-pinhole.down, 0), vec4f(-pinhole.forward, 0), vec4f(pinhole.eye, 1)})
      node.matrix.insert(node.matrix.end(), {column.x, column.y, column.z, column.w});
    model_.scenes[0].nodes.push_back(add(model_.nodes, node));
  }

  Assignment task_;
  Floats times_;
  std::vector<Track> tracks_;
  tinygltf::Model model_;
  std::map<u32, int> materials_;
  std::map<const rigid::Shape::Form*, std::map<std::string, int>> attributes_;
  std::map<std::pair<const rigid::Shape::Form*, int>, int> meshes_;
};

}  // namespace

std::unique_ptr<Writer> write_gltf_animation(const Assignment& task) { return std::make_unique<AnimationWriter>(task); }

}  // namespace weft::formats
