// A run as a glTF animation: a node for each body, with one below it for each collider.
#include <sstream>
#include <weft/render.hpp>
#include <weft/render/default_color.hpp>

#include "files/input_file.hpp"
#include "scenes/gltf/deformable_animation.hpp"
#include "scenes/gltf/rope_animation.hpp"
#include "scenes/motion/writers.hpp"

namespace weft::formats {
namespace {

using Floats = std::vector<float>;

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

class AnimationWriter : public Writer, GltfBuilder {
 public:
  explicit AnimationWriter(const Assignment& task) : task_(task) {}

  bool wants(std::uint64_t steps) const override {
    return task_.is_key(steps) || (task_.file.scene.has_deformables() && is_frame(task_.file, steps));
  }

  void see(Stage& stage) override {
    if (stage.deformables && is_frame(task_.file, stage.steps())) deformables_.see(stage);
    if (!task_.is_key(stage.steps())) return;
    // glTF needs rising times, and late steps may round to the same float.
    if (!times_.empty() && static_cast<float>(stage.time()) <= times_.back()) return;
    times_.push_back(static_cast<float>(stage.time()));
    ropes_.see(stage.world.rope_spans());
    const std::vector<rigid::Body>& bodies = stage.bodies();
    tracks_.resize(bodies.size());
    for (size_t i = 0; i < tracks_.size(); ++i) {
      if (bodies[i].motion == rigid::Motion::fixed) continue;
      append(tracks_[i].positions, bodies[i].position);
      const vec4f turn = normalize(bodies[i].rotation.xyzw());
      tracks_[i].rotations.insert(tracks_[i].rotations.end(), {turn.x, turn.y, turn.z, turn.w});
    }
  }

  void finish(Stage& stage) override {
    const MotionScene& scene = task_.file.scene;
    tracks_.resize(stage.bodies().size());
    for (u32 i = 0; i < scene.bodies.size(); ++i) add_body(i, scene.bodies[i]);
    add_wheels(stage);
    add_animation();
    if (stage.deformables) deformables_.finish(stage, *this);
    render::Framing framing;
    framing.include(stage.subject());
    add_camera(camera_for(task_.file, framing));
    if (model.buffers[0].data.empty()) model.buffers.clear();
    std::ostringstream bytes;
    if (!tinygltf::TinyGLTF().WriteGltfSceneToStream(&model, bytes, false, extension_of(task_.name) == "glb"))
      fail("cannot make {}", task_.name);
    task_.output.write(task_.name, std::move(bytes).str());
  }

 private:
  struct Track {
    int node = 0;
    Floats positions;
    Floats rotations;
  };

  int mesh_for(const rigid::Shape& shape, int material) {
    const auto [found, is_new] = meshes_.emplace(std::pair(&shape.form(), material), std::ssize(model.meshes));
    if (!is_new) return found->second;
    std::map<std::string, int>& attributes = attributes_[&shape.form()];
    if (attributes.empty()) {
      const auto [positions, normals] = corners_of(shape.surface());
      attributes["POSITION"] = add_accessor(positions, 3, TINYGLTF_TARGET_ARRAY_BUFFER);
      attributes["NORMAL"] = add_accessor(normals, 3, TINYGLTF_TARGET_ARRAY_BUFFER);
    }
    tinygltf::Primitive& primitive = model.meshes.emplace_back().primitives.emplace_back();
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
        node.children.push_back(add(model.nodes, part));
      }
    }
    tracks_[index].node = add_root(node);
  }

  /// The world keeps the wheels' shapes alive, by which their meshes are shared.
  void add_wheels(Stage& stage) {
    for (const rigid::VehicleId vehicle : stage.handles.vehicles) {
      for (const rigid::BodyId wheel : stage.world.wheel_bodies(vehicle)) {
        if (!wheel || times_.empty()) continue;
        rigid::BodyDef body = stage.world.definition(wheel);
        const Track& track = tracks_.at(wheel.index);
        body.position = {track.positions.at(0), track.positions.at(1), track.positions.at(2)};
        body.rotation = {track.rotations.at(0), track.rotations.at(1), track.rotations.at(2), track.rotations.at(3)};
        add_body(wheel.index, body);
      }
    }
  }

  void add_animation() {
    int times = ropes_.empty() ? -1 : add_accessor(times_, 1);
    if (!ropes_.empty()) ropes_.finish(mesh_for(rope_shape_, material_for({rigid::rope_color, 1})), times, *this);
    for (Track& track : tracks_) {
      if (track.positions.empty()) continue;
      if (times < 0) times = add_accessor(times_, 1);
      add_channel(track.node, "translation", times, add_accessor(std::exchange(track.positions, {}), 3));
      add_channel(track.node, "rotation", times, add_accessor(std::exchange(track.rotations, {}), 4));
    }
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
    node.camera = add(model.cameras, camera);
    for (const vec4f column :
         {vec4f(pinhole.right, 0), vec4f(-pinhole.down, 0), vec4f(-pinhole.forward, 0), vec4f(pinhole.eye, 1)})
      node.matrix.insert(node.matrix.end(), {column.x, column.y, column.z, column.w});
    add_root(node);
  }

  Assignment task_;
  Floats times_;
  std::vector<Track> tracks_;
  DeformableAnimation deformables_;
  RopeAnimation ropes_;
  rigid::Shape rope_shape_ = rigid::Cylinder{1, 1};
  std::map<const rigid::Shape::Form*, std::map<std::string, int>> attributes_;
  std::map<std::pair<const rigid::Shape::Form*, int>, int> meshes_;
};

}  // namespace

std::unique_ptr<Writer> write_gltf_animation(const Assignment& task) { return std::make_unique<AnimationWriter>(task); }

}  // namespace weft::formats
