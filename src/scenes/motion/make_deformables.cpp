#include "scenes/fdtd/makers.hpp"
#include "scenes/motion/keys/motion_keys.hpp"
#include "scenes/motion/makers.hpp"
#include "scenes/motion/scene_deformables.hpp"

namespace weft::formats {
namespace {

/// Returns the lowest and the highest corner of a pin or a drain.
std::pair<vec3f, vec3f> make_corners(const Entry& table) {
  for (const std::string_view key : {"min", "max", "center", "size"}) {
    if (table.has(key)) table[key].list(3, 3);
  }
  const fdtd::Box box = make_box(table, 3);
  std::pair<vec3f, vec3f> corners;
  for (u32 a = 0; a < 3; ++a) {
    if (!(box.min[a] <= box.max[a]))
      table.refuse("has a box from {} to {} along {}, and the lower end must come first", box.min[a], box.max[a],
                   "xyz"[a]);
    const auto narrowed = [](double x) { return static_cast<f32>(std::abs(x) > 1e30 ? x * HUGE_VAL : x); };
    corners.first[a] = narrowed(box.min[a]);
    corners.second[a] = narrowed(box.max[a]);
  }
  return corners;
}

Mesh make_cloth_mesh(const Entry& table) {
  if (table.has("file") || table.has("vertices") || table.has("triangles")) return read_scaled_mesh(table);
  if (!table.has("size"))
    table.refuse("needs a 'size', or else a mesh from a 'file' or from 'vertices' and 'triangles'");
  const vec2f size(make_float(table["size"].items().front()), make_float(table["size"].items().back()));
  vec2u resolution = vec2u(max(round(40 * size / max({size.x, size.y, 1e-30F})), vec2f(1))) + 1U;
  if (const Entry* given = table.find("resolution"))
    resolution = {given->items().front().whole(), given->items().back().whole()};
  return at_place(table.place(), [&] { return deformable::cloth_grid(size, resolution); });
}

class DeformableMaker {
 public:
  DeformableMaker(const BodyNames& bodies, MotionFile& file) : bodies_(bodies), file_(file) {}

  void add(const Entry& table, deformable::Kind kind) {
    MotionScene& scene = file_.scene;
    if (kind == deformable::Kind::cloth) keep(table, cloth_of(table), scene.cloths, kind);
    if (kind == deformable::Kind::soft_body) keep(table, soft_body_of(table), scene.soft_bodies, kind);
    if (kind == deformable::Kind::fluid) keep(table, fluid_of(table), scene.fluids, kind);
  }

 private:
  /// Takes the keys that all kinds have.
  template <class Definition>
  void keep(const Entry& table, Definition made, std::vector<Definition>& list, deformable::Kind kind) {
    if (table.has("name")) made.name = table["name"].text();
    if (made.name.empty()) made.name = deformable_name(kind, list.size());
    if (const auto [found, is_new] = places_.emplace(made.name, table.place()); !is_new)
      refuse_input(table.place(), "the name {} is taken by the cloth, soft body or fluid at {}", in_quotes(made.name),
                   found->second);
    rigid::Pose pose = make_pose(table);
    const Entry* shape = kind == deformable::Kind::cloth ? nullptr : table.find("shape");
    if (shape != nullptr) pose = pose * make_pose(*shape);
    made.position = pose.position;
    made.rotation = pose.rotation;
    take(table, "velocity", made.velocity);
    for (const Entry* part : {&table, shape}) {
      if (part == nullptr) continue;
      take(*part, "density", made.density);
      if constexpr (requires { made.friction; }) take(*part, "friction", made.friction);
      if (part->has("color")) made.color = make_color((*part)["color"]);
    }
    if (table.has("groups")) made.filter.groups = make_groups(table, file_);
    made.filter.mask = make_groups(table, file_, "collides_with");
    list.push_back(std::move(made));
    file_.deformable_places.push_back(table.place());
  }

  /// A shape's table is that of a rigid body's, but most of what a collider has means nothing here.
  rigid::Shape shape_of(const Entry& table, bool has_friction) {
    const Entry& shape = table["shape"];
    for (const Entry& member : shape.members()) {
      const bool is_shared = member.key == "density" || (member.key == "friction" && has_friction);
      if ((keys::collider_keys()->find(member.key) != nullptr && !is_shared) || member.key.ends_with("materials"))
        member.refuse("is for the shape of a rigid body");
    }
    return shapes_.make(shape);
  }

  std::vector<deformable::Pin> pins_of(const Entry& table) const {
    std::vector<deformable::Pin> pins;
    for (const Entry& pin : table.items_at("pins")) {
      const auto [low, high] = make_corners(pin);
      pins.push_back({low, high, pin.has("body") ? body_named(bodies_, pin["body"]) : rigid::BodyId()});
    }
    return pins;
  }

  deformable::ClothDef cloth_of(const Entry& table) const {
    deformable::ClothDef cloth{.mesh = make_cloth_mesh(table), .pins = pins_of(table)};
    take(table, "stretch_stiffness", cloth.stretch_stiffness);
    take(table, "bend_stiffness", cloth.bend_stiffness);
    take(table, "damping", cloth.damping);
    take(table, "thickness", cloth.thickness);
    take(table, "tear_strain", cloth.tear_strain);
    take(table, "self_collision", cloth.self_collision);
    take(table, "wind", cloth.wind);
    return cloth;
  }

  deformable::SoftBodyDef soft_body_of(const Entry& table) {
    deformable::SoftBodyDef body{.shape = shape_of(table, true), .pins = pins_of(table)};
    take(table, "cell", body.cell);
    take(table, "youngs_modulus", body.youngs_modulus);
    take(table, "poisson_ratio", body.poisson_ratio);
    take(table, "damping", body.damping);
    return body;
  }

  deformable::FluidDef fluid_of(const Entry& table) {
    deformable::FluidDef fluid;
    if (table.has("shape")) fluid.shape = shape_of(table, false);
    if (!fluid.shape && table.items_at("emitters").empty()) table.refuse("needs a 'shape' to fill, or 'emitters'");
    take(table, "spacing", fluid.spacing);
    take(table, "viscosity", fluid.viscosity);
    take(table, "surface_tension", fluid.surface_tension);
    for (const Entry& given : table.items_at("emitters")) {
      deformable::Emitter& emitter = fluid.emitters.emplace_back();
      take(given, "position", emitter.position);
      take(given, "velocity", emitter.velocity);
      take(given, "radius", emitter.radius);
      take(given, "start", emitter.start);
      take(given, "stop", emitter.stop);
    }
    for (const Entry& drain : table.items_at("drains")) {
      if (!has_box(drain)) drain.refuse("needs a box, such as y = [-inf, 0]");
      const auto [low, high] = make_corners(drain);
      fluid.drains.push_back({low, high});
    }
    return fluid;
  }

  const BodyNames& bodies_;
  MotionFile& file_;
  ColliderShapes shapes_;
  std::map<std::string, std::string> places_;  ///< By name.
};

}  // namespace

std::string deformable_name(deformable::Kind kind, size_t number) {
  return fmt::format("{}_{}", std::array{"cloth", "soft_body", "fluid"}.at(static_cast<u32>(kind)), number);
}

void add_deformable(const Entry& table, deformable::Kind kind, const BodyNames& names, MotionFile& file) {
  for (const Entry& name : table.items_at("groups")) group_bit(name, file);
  DeformableMaker(names, file).add(table, kind);
}

u32 join_deformables_to_groups(const Entry& root, MotionFile& file) {
  u32 bits = 0;
  for (const std::string_view list : deformable_lists) {
    for (const Entry& table : root.items_at(list)) {
      for (const Entry& name : table.items_at("groups")) bits |= group_bit(name, file);
    }
  }
  return bits;
}

void make_deformables(const Entry& root, const BodyNames& names, MotionFile& file) {
  DeformableMaker maker(names, file);
  for (u32 kind = 0; kind < deformable_lists.size(); ++kind) {
    for (const Entry& table : root.items_at(deformable_lists[kind])) maker.add(table, deformable::Kind{kind});
  }
}

}  // namespace weft::formats
