#include "scenes/gltf/import.hpp"

#include <set>
#include <weft/srgb.hpp>

#include "files/input_file.hpp"
#include "scenes/gltf/colliders.hpp"
#include "scenes/gltf/joints.hpp"
#include "scenes/gltf/keys.hpp"
#include "scenes/gltf/models.hpp"

namespace weft::formats {
namespace {

/// glTF writes 0 for a mass or a moment that is infinite.
f32 mass_from(f32 value) { return value == 0 ? infinity : value; }

rigid::BodyDef moving_body(const Property& motion, const NodeFrame& frame) {
  // The node's axes, which may be mirrored.
  mat3x3f axes = frame.stretch;
  for (u32 a = 0; a < 3; ++a)
    axes[a] = frame.pose.rotation * (weft::length(axes[a]) > 0 ? normalize(axes[a]) : mat3x3f::identity()[a]);
  rigid::BodyDef body{.motion = motion["isKinematic"].flag() ? rigid::Motion::kinematic : rigid::Motion::dynamic,
                      .velocity = axes * motion["linearVelocity"].vector(),
                      .angular_velocity = frame.handedness() * (axes * motion["angularVelocity"].vector()),
                      .inertia_rotation = frame.mirrored(motion["inertiaOrientation"].rotation()),
                      .gravity_scale = motion["gravityFactor"].number(1)};
  if (motion["mass"]) body.mass = mass_from(motion["mass"].number(0));
  if (motion["centerOfMass"]) body.center_of_mass = frame.stretch * motion["centerOfMass"].vector();
  if (motion["inertiaDiagonal"]) {
    const vec3f moments = motion["inertiaDiagonal"].vector();
    body.inertia = {mass_from(moments.x), mass_from(moments.y), mass_from(moments.z)};
  }
  return body;
}

/// Returns the node's colour in sRGB, if its mesh has a material of one plain colour.
std::optional<vec3f> plain_color(const Property& root, const Property& node) {
  if (!node["mesh"]) return {};
  const Property primitives = root["meshes"].at(node["mesh"])["primitives"];
  if (primitives.size() == 0 || !primitives.item(0)["material"]) return {};
  const Property look = root["materials"].at(primitives.item(0)["material"])["pbrMetallicRoughness"];
  if (look["baseColorTexture"]) return {};
  const std::vector<double> factor = look["baseColorFactor"].numbers();
  return to_srgb(factor.size() == 4 ? saturate(vec3f(factor[0], factor[1], factor[2])) : vec3f(1));
}

class Importer {
 public:
  Importer(const GltfDocument& document, MotionFile& file) : document_(document), colliders_(document), file_(file) {}

  void run() {
    const std::vector<MotionFile::Warning> unknown = find_unknown_keys(document_);
    file_.warnings.insert(file_.warnings.end(), unknown.begin(), unknown.end());
    const std::vector<Path> files = document_.files();
    file_.inputs.insert(file_.inputs.end(), files.begin(), files.end());
    // The scene's own groups take the bits after these, which have no names.
    file_.groups.resize(1 + colliders_.groups());

    for (const GltfDocument::Visit& visit : document_.scene()) place_node(visit);
    if (bodies_.empty())
      refuse_input(files[0].string(), "no node of its scene has a motion or a collider of {}{}", physics_extension,
                   unknown.empty() ? ". Export it with physics" : "; " + unknown[0].text);
    for (auto& [node, body] : bodies_) add_body(node, std::move(body));
    add_models();
    for (const auto& [node, state] : nodes_) {
      if (physics_of(node)["joint"]) add_joint(node, physics_of(node)["joint"]);
      if (const Property camera = document_.node(node)["camera"]; camera && !file_.scene.camera)
        take_camera(document_.root()["cameras"].at(camera), state.frame);
    }
    if (const Property animations = document_.root()["animations"]; animations.size() != 0)
      file_.warnings.push_back({animations.place(), "animations are not played; the physics alone moves the nodes"});
  }

 private:
  struct NodeState {
    NodeFrame frame;
    std::optional<size_t> moving_node;  ///< The nearest node with a motion, from this one up.
    std::optional<size_t> owner;        ///< That node, or else the nearest with a static body.
    std::optional<vec3f> color;
  };

  Property physics_of(size_t node) const { return document_.node(node)["extensions"][physics_extension]; }

  void start_body(size_t node, rigid::BodyDef body, const rigid::Pose& pose) {
    body.name = document_.name_of(node);
    body.position = pose.position;
    body.rotation = pose.rotation;
    bodies_.emplace(node, std::move(body));
  }

  void place_node(const GltfDocument::Visit& visit) {
    const size_t node = visit.node;
    NodeState state = visit.parent ? nodes_.at(*visit.parent) : NodeState();
    state.frame = visit.frame;
    const Property physics = physics_of(node);
    if (physics["motion"]) {
      state = {visit.frame, node, node};
      start_body(node, moving_body(physics["motion"], visit.frame), visit.frame.pose);
    }
    if (const auto color = plain_color(document_.root(), document_.node(node))) state.color = color;

    const auto compound = compounds_.find(node);
    if (!state.moving_node && compound != compounds_.end()) {
      state.owner = compound->second;
    } else if (!state.moving_node && (physics["collider"] || physics["trigger"])) {
      state.owner = node;
      start_body(node, {.motion = rigid::Motion::fixed}, visit.frame.pose);
    }
    for (const Property& part : physics["trigger"]["nodes"].list())
      compounds_.emplace(document_.node_index(part), *state.owner);
    if (physics["collider"]) add_collider(node, physics["collider"], state, false);
    if (physics["trigger"] && !physics["trigger"]["nodes"]) add_collider(node, physics["trigger"], state, true);
    nodes_.emplace(node, state);
  }

  void add_collider(size_t node, const Property& given, const NodeState& state, bool is_sensor) {
    const mat3x3f& stretch = state.frame.stretch;
    if (stretch[0] == vec3f() && stretch[1] == vec3f() && stretch[2] == vec3f()) return;
    const Property shared_filter = is_sensor && compounds_.contains(node)
                                       ? physics_of(compounds_.at(node))["trigger"]["collisionFilter"]
                                       : given["collisionFilter"];
    rigid::BodyDef& body = bodies_.at(*state.owner);
    rigid::Collider& collider =
        body.colliders.emplace_back(colliders_.read(given, state.frame, state.moving_node.has_value(), shared_filter));
    if (node != *state.owner)
      collider.pose = relative_to(rigid::Pose{body.position, body.rotation}, state.frame.pose) * collider.pose;
    collider.is_sensor = is_sensor;
    collider.is_one_sided = collider.is_one_sided && !is_sensor;
    collider.color = state.color;
  }

  void add_body(size_t node, rigid::BodyDef body) {
    // A body with no solid collider gets the mass and the inertia of a ball of 1 kg that is 1 m across.
    if (body.motion == rigid::Motion::dynamic && std::ranges::all_of(body.colliders, &rigid::Collider::is_sensor)) {
      body.mass = body.mass.value_or(1);
      body.inertia = body.inertia.value_or(vec3f(0.1F * *body.mass));
    }
    indices_[node] = static_cast<u32>(file_.scene.bodies.size());
    file_.add(std::move(body), document_.node(node).place());
  }

  /// A static collider below a mesh is taken to be the shape of that mesh, and so is hidden by it.
  void add_models() {
    GltfModels models(document_, file_.warnings);
    std::set<size_t> under_a_mesh;
    for (const GltfDocument::Visit& visit : document_.scene()) {
      const std::optional<size_t> owner = nodes_.at(visit.node).owner;
      render::PlacedModel placed = models.of(visit);
      if (placed.model || (visit.parent && under_a_mesh.contains(*visit.parent))) under_a_mesh.insert(visit.node);
      if (owner) {
        placed.body.index = indices_.at(*owner);
        const rigid::BodyDef& body = file_.scene.bodies[placed.body.index];
        placed.pose = relative_to(rigid::Pose{body.position, body.rotation}, placed.pose);
      }
      const bool hides = owner == visit.node && !nodes_.at(visit.node).moving_node && under_a_mesh.contains(visit.node);
      if (placed.model || hides) file_.scene.models.push_back(std::move(placed));
    }
  }

  void add_joint(size_t node, const Property& given) {
    const auto connected = nodes_.find(document_.node_index(given["connectedNode"]));
    if (connected == nodes_.end()) given["connectedNode"].refuse("this node is not in the scene");
    const NodeState& a = nodes_.at(node);
    const NodeState& b = connected->second;
    const auto body_of = [&](const NodeState& end) {
      return end.owner ? std::optional(rigid::BodyId{indices_.at(*end.owner)}) : std::nullopt;
    };
    rigid::JointDef joint = joint_between(
        a.frame, b.frame, document_.root()["extensions"][physics_extension]["physicsJoints"].at(given["joint"]));
    joint.name = document_.name_of(node);
    joint.a = body_of(a);
    joint.b = body_of(b);
    joint.bodies_collide = given["enableCollision"].flag();
    const auto is_dynamic = [&](const rigid::OptionalBody& end) {
      return end && file_.scene.bodies[end->index].motion == rigid::Motion::dynamic;
    };
    if (joint.a == joint.b || !(is_dynamic(joint.a) || is_dynamic(joint.b))) {
      file_.warnings.push_back({given.place(), "the joint is left out, as it can move nothing"});
      return;
    }
    file_.joint_places.mark(file_.scene.joints.size(), given.place());
    file_.scene.joints.push_back(std::move(joint));
  }

  void take_camera(const Property& camera, const NodeFrame& frame) {
    if (camera["type"].text() != "perspective") return;
    const vec3f eye = frame.pose.position;
    // glTF gives no target, so it is taken at the bodies' mean distance.
    double distances = 0;
    for (const rigid::BodyDef& body : file_.scene.bodies) distances += distance(body.position, eye);
    const auto depth = static_cast<f32>(distances / static_cast<double>(file_.scene.bodies.size()));
    file_.scene.camera = {eye, eye - max(depth, 1e-2F) * frame.axes()[2], frame.axes()[1],
                          camera["perspective"]["yfov"].number(0)};
    file_.camera_place = camera.place();
  }

  const GltfDocument& document_;
  GltfColliders colliders_;
  MotionFile& file_;
  std::map<size_t, NodeState> nodes_;  ///< These are all by node.
  std::map<size_t, rigid::BodyDef> bodies_;
  std::map<size_t, size_t> compounds_;  ///< The node whose trigger it is a part of.
  std::map<size_t, u32> indices_;
};

}  // namespace

void import_gltf(const Path& path, MotionFile& file) {
  const GltfDocument document(path);
  require_known_extensions(document);
  Importer(document, file).run();
}

}  // namespace weft::formats
