#include "formats/gltf/import.hpp"

#include "formats/files/input_file.hpp"
#include "formats/gltf/colliders.hpp"

namespace weft::formats {
namespace {

/// glTF writes 0 for a mass or a moment that is infinite.
f32 mass_from(f32 value) { return value == 0 ? infinity : value; }

rigid::BodyDef moving_body(const Property& motion, const NodeFrame& frame) {
  // The node's axes, which may be mirrored.
  mat3x3f axes = frame.stretch;
  for (u32 a = 0; a < 3; ++a)
    axes[a] = frame.pose.rotation * (weft::length(axes[a]) > 0 ? normalize(axes[a]) : mat3x3f::identity()[a]);
  const f32 handedness = determinant(axes) < 0 ? -1 : 1;
  rigid::BodyDef body{.motion = motion["isKinematic"].flag() ? rigid::Motion::kinematic : rigid::Motion::dynamic,
                      .velocity = axes * motion["linearVelocity"].vector(),
                      .angular_velocity = handedness * (axes * motion["angularVelocity"].vector()),
                      .inertia_rotation = motion["inertiaOrientation"].rotation(),
                      .gravity_scale = motion["gravityFactor"].number(1)};
  if (motion["mass"]) body.mass = mass_from(motion["mass"].number(0));
  if (motion["centerOfMass"]) body.center_of_mass = frame.stretch * motion["centerOfMass"].vector();
  if (motion["inertiaDiagonal"]) {
    const vec3f moments = motion["inertiaDiagonal"].vector();
    body.inertia = {mass_from(moments.x), mass_from(moments.y), mass_from(moments.z)};
  }
  return body;
}

rigid::Axes axes_of(const Property& limit) {
  const bool turns = static_cast<bool>(limit["angularAxes"]);
  if (turns == static_cast<bool>(limit["linearAxes"]))
    limit.refuse("a limit needs linearAxes or angularAxes, and not both");
  u32 bits = 0;
  for (const Property& axis : limit[turns ? "angularAxes" : "linearAxes"].list())
    bits |= (turns ? 8U : 1U) << axis.index(3);
  return static_cast<rigid::Axes>(bits);
}

void read_rules(const Property& rules, rigid::JointDef& joint) {
  for (const Property& limit : rules["limits"].list()) {
    joint.limits.push_back({axes_of(limit), limit["min"].number(-infinity), limit["max"].number(infinity),
                            limit["stiffness"].number(infinity), limit["damping"].number(0)});
  }
  for (const Property& drive : rules["drives"].list()) {
    const size_t axis = 3 * drive["type"].choice({"linear", "angular"}) + drive["axis"].index(3);
    joint.drives.push_back({static_cast<rigid::Axes>(1U << axis), drive["positionTarget"].number(0),
                            drive["velocityTarget"].number(0), drive["stiffness"].number(0), drive["damping"].number(0),
                            drive["maxForce"].number(infinity),
                            drive["mode"] && drive["mode"].choice({"force", "acceleration"}) == 1});
  }
}

class Importer {
 public:
  Importer(const Path& path, MotionFile& file) : document_(path), colliders_(document_), file_(file) {}

  void run() {
    const std::vector<GltfDocument::Visit> visits = document_.scene();
    for (const GltfDocument::Visit& visit : visits) place_node(visit);
    if (bodies_.empty())
      refuse_input(document_.inputs[0].string(),
                   "no node of its scene has a motion or a collider of {}. Export it with physics", physics_extension);
    for (auto& [node, body] : bodies_) add_body(node, std::move(body));
    for (const auto& [node, placed] : nodes_) {
      if (physics_of(node)["joint"]) add_joint(node, physics_of(node)["joint"]);
      if (document_.model.nodes[node].camera >= 0 && !file_.scene.camera) take_camera(node, placed.frame.pose);
    }
    if (!document_.model.animations.empty())
      file_.warnings.push_back(
          {document_.place() + "/animations", "animations are not played; the physics alone moves the nodes"});
    file_.inputs.insert(file_.inputs.end(), document_.inputs.begin(), document_.inputs.end());
  }

 private:
  struct Placed {
    NodeFrame frame;
    std::optional<size_t> mover;  ///< The nearest node with a motion, from this one up.
    std::optional<size_t> owner;  ///< That, or else the nearest with a static body.
    std::optional<vec3f> color;
  };

  Property physics_of(size_t node) const { return document_.extension(physics_extension, node); }

  void start_body(size_t node, rigid::BodyDef body, const rigid::Pose& pose) {
    body.name = document_.name_of(node);
    body.position = pose.position;
    body.rotation = pose.rotation;
    bodies_.emplace(node, std::move(body));
  }

  void place_node(const GltfDocument::Visit& visit) {
    const size_t node = visit.node;
    Placed placed = visit.parent ? nodes_.at(*visit.parent) : Placed();
    placed.frame = visit.frame;
    const Property physics = physics_of(node);
    if (physics["motion"]) {
      placed = {visit.frame, node, node};
      start_body(node, moving_body(physics["motion"], visit.frame), visit.frame.pose);
    }
    if (const auto color = document_.color_of(node)) placed.color = color;

    const auto compound = compounds_.find(node);
    if (!placed.mover && compound != compounds_.end()) {
      placed.owner = compound->second;
    } else if (!placed.mover && (physics["collider"] || physics["trigger"])) {
      placed.owner = node;
      start_body(node, {.motion = rigid::Motion::fixed}, visit.frame.pose);
    }
    for (const Property& part : physics["trigger"]["nodes"].list())
      compounds_.emplace(part.index(document_.model.nodes.size()), *placed.owner);
    if (physics["collider"]) add_collider(node, physics["collider"], placed, false);
    if (physics["trigger"] && !physics["trigger"]["nodes"]) add_collider(node, physics["trigger"], placed, true);
    nodes_.emplace(node, placed);
  }

  void add_collider(size_t node, const Property& given, const Placed& placed, bool is_sensor) {
    const mat3x3f& stretch = placed.frame.stretch;
    if (stretch[0] == vec3f() && stretch[1] == vec3f() && stretch[2] == vec3f()) return;
    if (document_.model.nodes[node].skin >= 0)
      file_.warnings.push_back({given.place(), "the node's skin is left out: its collider has the mesh's own shape"});
    const Property shared_filter = is_sensor && compounds_.contains(node)
                                       ? physics_of(compounds_.at(node))["trigger"]["collisionFilter"]
                                       : given["collisionFilter"];
    rigid::BodyDef& body = bodies_.at(*placed.owner);
    rigid::Collider& collider =
        body.colliders.emplace_back(colliders_.read(given, stretch, placed.mover.has_value(), shared_filter));
    if (node != *placed.owner)
      collider.pose = relative_to(rigid::Pose{body.position, body.rotation}, placed.frame.pose);
    collider.is_sensor = is_sensor;
    collider.color = placed.color;
  }

  void add_body(size_t node, rigid::BodyDef body) {
    // With nothing solid to go by, it is like a ball of 1 kg and 1 m across.
    if (body.motion == rigid::Motion::dynamic && std::ranges::all_of(body.colliders, &rigid::Collider::is_sensor)) {
      body.mass = body.mass.value_or(1);
      body.inertia = body.inertia.value_or(vec3f(0.1F * *body.mass));
    }
    indices_[node] = static_cast<u32>(file_.scene.bodies.size());
    file_.add(std::move(body), document_.place("nodes", node));
  }

  void add_joint(size_t node, const Property& given) {
    const auto connected = nodes_.find(given["connectedNode"].index(document_.model.nodes.size()));
    if (connected == nodes_.end()) given["connectedNode"].refuse("this node is not in the scene");
    const Placed& a = nodes_.at(node);
    const Placed& b = connected->second;
    const auto body_of = [&](const Placed& end) {
      return end.owner ? std::optional(rigid::BodyId{indices_.at(*end.owner)}) : std::nullopt;
    };
    rigid::JointDef joint{.name = document_.name_of(node),
                          .a = body_of(a),
                          .b = body_of(b),
                          .frame_a = a.frame.pose,
                          .frame_b = b.frame.pose,
                          .bodies_collide = given["enableCollision"].flag()};
    read_rules(document_.extension(physics_extension)["physicsJoints"].at(given["joint"]), joint);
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

  void take_camera(size_t node, const rigid::Pose& pose) {
    const auto index = static_cast<size_t>(document_.model.nodes[node].camera);
    if (index >= document_.model.cameras.size() || document_.model.cameras[index].type != "perspective") return;
    // glTF gives no target, so it is taken at the bodies' mean distance.
    double distances = 0;
    for (const rigid::BodyDef& body : file_.scene.bodies) distances += distance(body.position, pose.position);
    const auto depth = static_cast<f32>(distances / static_cast<double>(file_.scene.bodies.size()));
    file_.scene.camera = {pose.position, pose * vec3f(0, 0, -max(depth, 1e-2F)), pose.rotation * vec3f(0, 1, 0),
                          static_cast<f32>(document_.model.cameras[index].perspective.yfov)};
    file_.camera_place = document_.place("cameras", index);
  }

  GltfDocument document_;
  GltfColliders colliders_;
  MotionFile& file_;
  std::map<size_t, Placed> nodes_;  ///< These are all by node.
  std::map<size_t, rigid::BodyDef> bodies_;
  std::map<size_t, size_t> compounds_;  ///< The node whose trigger it is a part of.
  std::map<size_t, u32> indices_;
};

}  // namespace

bool is_gltf(const Path& file) { return ending_of(file) == "gltf" || ending_of(file) == "glb"; }

void import_gltf(const Path& path, MotionFile& file) { Importer(path, file).run(); }

}  // namespace weft::formats
