#include "scenes/gltf/models.hpp"
#include "scenes/motion/agents.hpp"
#include "scenes/motion/makers.hpp"
#include "scenes/motion/stage.hpp"
#include "scenes/motion/varying.hpp"

namespace weft::formats {
namespace {

bool is_gradient(const Entry& color) { return color.is_list() && !color.list()[0].is_number(); }

vec3f color_along(const std::vector<vec3f>& colors, f32 share) {
  const f32 at = share * static_cast<f32>(colors.size() - 1);
  const auto before = static_cast<size_t>(at);
  return mix(colors[before], colors[std::min(before + 1, colors.size() - 1)], at - floor(at));
}

vec3f size_of(const rigid::BodyDef& body) {
  vec3f low(std::numeric_limits<f32>::max());
  vec3f high = -low;
  for (const rigid::Collider& collider : body.colliders) {
    for (const auto& [x, y, z] : collider.shape.surface().vertices) {
      const vec3f point = body.rotation * (collider.pose * vec3f(x, y, z));
      low = min(low, point);
      high = max(high, point);
    }
  }
  return body.colliders.empty() ? vec3f(1) : high - low;
}

class BodyMaker {
 public:
  explicit BodyMaker(MotionFile& file, u32 joined_groups = 1) : file_(file), joined_groups_(joined_groups) {
    for (u32 i = 0; i < file.scene.bodies.size(); ++i) names.emplace(file.scene.bodies[i].name, BodyRange{i});
  }

  void add(const Entry& table) {
    std::optional<VaryingBodies> varying;
    rigid::BodyDef body = body_of(table, make_body_motion(table, varying));
    if (body.name.empty()) body.name = fmt::format("body_{}", file_.scene.bodies.size());
    const BodyRange copies = add_copies(table, body);
    if (!varying) return;
    varying->first_body = copies.first;
    varying->bodies = copies.count;
    file_.scene.varying_bodies.push_back(std::move(*varying));
  }

  /// A layout gives its copies their places, names and colours, and they all stay upright.
  void add_character(const Entry& table) {
    MotionScene& scene = file_.scene;
    std::optional<effects::TimeFunction> velocity;
    rigid::CharacterDef character = make_character(table, velocity);
    if (character.name.empty()) character.name = fmt::format("character_{}", scene.characters.size());
    if (table.has("color") && !is_gradient(table["color"])) character.color = make_color(table["color"]);
    take_filter_keys(table, character.filter);
    const rigid::BodyDef body = at_place(table.place(), [&] { return rigid::body_of(character, scene.world.gravity); });
    const BodyRange copies = add_copies(table, body);
    if (velocity) scene.varying_characters.push_back({scene.characters.size(), copies.count, std::move(*velocity)});
    for (u32 i = copies.first; i < copies.first + copies.count; ++i) {
      rigid::BodyDef& copy = scene.bodies[i];
      copy.rotation = body.rotation;
      character.name = copy.name;
      character.position = copy.position;
      character.color = copy.colliders[0].color;
      scene.characters.push_back({i, character});
    }
  }

  /// Adds the body, or the copies of its layout.
  BodyRange add_copies(const Entry& table, const rigid::BodyDef& body) {
    const auto first = static_cast<u32>(file_.scene.bodies.size());
    std::vector<rigid::Pose> copies{{}};
    const Entry* layout = table.find("layout");
    const LayoutMemory memory{bytes_, Stage::host_bytes(body)};
    if (layout != nullptr)
      copies = make_layout(*layout, at_place(table.place(), [&] { return size_of(body); }), file_.scene.seed + first,
                           memory);
    bytes_ += memory.each_copy * static_cast<double>(copies.size());
    take_name(table, body.name, {first, static_cast<u32>(copies.size())});

    std::vector<vec3f> gradient;
    if (table.has("color") && is_gradient(table["color"])) {
      for (const Entry& color : table["color"].list()) gradient.push_back(make_color(color));
    }
    if (const Entry* model = table.find("model")) add_models(*model, {first, static_cast<u32>(copies.size())});
    file_.add(body, table.place());
    file_.scene.bodies.resize(first + copies.size(), body);
    for (u32 i = 0; i < copies.size(); ++i) {
      rigid::BodyDef& copy = file_.scene.bodies[first + i];
      copy.position += copies[i].position;
      copy.rotation = copies[i].rotation * body.rotation;
      if (layout != nullptr) take_name(table, copy.name += fmt::format("_{}", i), {first + i});
      const f32 share = static_cast<f32>(i) / max(static_cast<f32>(copies.size() - 1), 1.0F);
      for (rigid::Collider& collider : copy.colliders) {
        if (!collider.color && !gradient.empty()) collider.color = color_along(gradient, share);
      }
    }
    return {first, static_cast<u32>(copies.size())};
  }

  /// A slip in a group's name would let a body fall through the floor.
  void finish() const {
    for (const auto& [bit, entry] : wanted_groups_) {
      if ((bit & joined_groups_) == 0) entry->refuse("has {}, and no body is in that group", in_quotes(entry->text()));
    }
  }

  BodyNames names;

 private:
  void take_name(const Entry& table, const std::string& name, BodyRange range) {
    const auto [found, is_new] = names.emplace(name, range);
    if (!is_new)
      refuse_input(table.place(), "the name {} is taken by the body at {}", in_quotes(name),
                   file_.body_places.of(found->second.first));
  }

  void add_models(const Entry& model, BodyRange bodies) {
    const Entry& path = model.is_table() ? model["file"] : model;
    if (!models_.contains(path.file()))
      models_[path.file()] = at_place(path.place(), [&] { return import_models(path.file(), file_); });
    const vec3f scale = model.is_table() ? make_vector(model["scale"]) : vec3f(1);
    const mat3x3f scaling{{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}};
    const rigid::Pose pose = model.is_table() ? make_pose(model) : rigid::Pose();
    for (u32 body = bodies.first; body < bodies.first + bodies.count; ++body) {
      for (const render::PlacedModel& part : models_.at(path.file())) {
        file_.scene.models.push_back({part.model,
                                      {body},
                                      {pose * (scale * part.pose.position), pose.rotation},
                                      scaling * to_matrix(part.pose.rotation) * part.stretch});
      }
    }
  }

  /// `body` has its pose and its velocities already.
  rigid::BodyDef body_of(const Entry& table, rigid::BodyDef body) {
    if (const Entry* name = table.find("name")) body.name = name->text();
    take(table, "motion", body.motion);
    if (const Entry* mass = table.find("mass")) body.mass = make_float(*mass);
    if (const Entry* center = table.find("center_of_mass")) body.center_of_mass = make_vector(*center);
    if (const Entry* inertia = table.find("inertia")) body.inertia = make_vector(*inertia);
    if (const Entry* rotation = table.find("inertia_rotation")) {
      if (!body.inertia) rotation->refuse("turns the axes of 'inertia', which the body does not have");
      body.inertia_rotation = make_rotation(*rotation);
    }
    take(table, "tag", body.tag);
    take(table, "linear_damping", body.linear_damping);
    take(table, "angular_damping", body.angular_damping);
    take(table, "gravity_scale", body.gravity_scale);
    take(table, "can_sleep", body.can_sleep);
    take(table, "asleep", body.starts_asleep);
    take(table, "report_contacts", body.reports_contacts);
    take(table, "report_persisting_contacts", body.reports_persisting_contacts);
    take(table, "min_contact_impulse", body.min_contact_impulse);
    if (body.min_contact_impulse > 0 && !body.reports_contacts && !body.reports_persisting_contacts)
      file_.warnings.push_back(
          {table["min_contact_impulse"].place(), "'min_contact_impulse' does nothing without 'report_contacts'"});
    if (!table.has("shape") && body.inertia) return body;

    for (const Entry& shape : table["shape"].items()) {
      rigid::Collider& collider = body.colliders.emplace_back(shapes_.make(shape), make_pose(shape));
      take_collider_keys(table, collider);
      take_collider_keys(shape, collider);
      if (table.has("color") && !is_gradient(table["color"])) collider.color = make_color(table["color"]);
      if (shape.has("color")) collider.color = make_color(shape["color"]);
      if (shape.type() == "mesh" || shape.type() == "height_field") take_triangle_materials(shape, collider);
    }
    return body;
  }

  static void take_surface_keys(const Entry& table, rigid::Material& material) {
    take(table, "friction", material.friction);
    take(table, "rolling_friction", material.rolling_friction);
    take(table, "spinning_friction", material.spinning_friction);
    take(table, "restitution", material.restitution);
    take(table, "friction_rule", material.friction_rule);
    take(table, "restitution_rule", material.restitution_rule);
    if (table.has("static_friction")) take(table, "static_friction", material.static_friction.emplace());
  }

  void take_triangle_materials(const Entry& shape, rigid::Collider& collider) const {
    for (const Entry& table : shape.items_at("materials")) {
      rigid::Material& material = collider.materials.emplace_back(collider.material);
      // The shape's static friction goes with the shape's friction, and would make ice grip.
      if (table.has("friction")) material.static_friction.reset();
      take_surface_keys(table, material);
    }
    collider.triangle_materials = shapes_.triangle_materials(shape);
  }

  void take_collider_keys(const Entry& table, rigid::Collider& collider) {
    take_surface_keys(table, collider.material);
    take(table, "density", collider.material.density);
    take(table, "sensor", collider.is_sensor);
    take(table, "one_sided", collider.is_one_sided);
    take(table, "visible", collider.is_visible);
    take_filter_keys(table, collider.filter);
  }

  void take_filter_keys(const Entry& table, rigid::Filter& filter) {
    if (const Entry* groups = table.find("groups")) {
      filter.groups = 0;
      for (const Entry& name : groups->items()) filter.groups |= group_bit(name, file_);
      joined_groups_ |= filter.groups;
    }
    if (const Entry* others = table.find("collides_with")) {
      filter.mask = 0;
      for (const Entry& name : others->items()) {
        filter.mask |= group_bit(name, file_);
        wanted_groups_.emplace(group_bit(name, file_), &name);
      }
    }
  }

  MotionFile& file_;
  ColliderShapes shapes_;
  std::map<Path, std::vector<render::PlacedModel>> models_;
  double bytes_ = 0;  ///< Of main memory, that the bodies so far will take.

  u32 joined_groups_;
  std::map<u32, const Entry*> wanted_groups_;
};

void add_alone(const Entry& table, MotionFile& file, void (BodyMaker::*add)(const Entry&)) {
  BodyMaker maker(file, static_cast<u32>((std::uint64_t{1} << file.groups.size()) - 1));
  (maker.*add)(table);
  maker.finish();
}

}  // namespace

u32 group_bit(const Entry& name, MotionFile& file) {
  const size_t index = static_cast<size_t>(std::ranges::find(file.groups, name.text()) - file.groups.begin());
  if (index == 32) name.refuse("names a 33rd group, and the most is 32, with \"default\"");
  if (index == file.groups.size()) file.groups.push_back(name.text());
  return 1U << index;
}

void add_body(const Entry& table, MotionFile& file) { add_alone(table, file, &BodyMaker::add); }
void add_character(const Entry& table, MotionFile& file) { add_alone(table, file, &BodyMaker::add_character); }

BodyNames make_bodies(const Entry& root, MotionFile& file) {
  BodyMaker maker(file, 1 | join_deformables_to_groups(root, file));
  for (const Entry& table : root.items_at("bodies")) maker.add(table);
  for (const Entry& table : root.items_at("characters")) maker.add_character(table);
  maker.finish();
  return std::move(maker.names);
}

}  // namespace weft::formats
