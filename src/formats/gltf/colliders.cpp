#include "formats/gltf/colliders.hpp"

#include "formats/motion/values.hpp"

namespace weft::formats {
namespace {

/// The side of a plane that has no end and cannot be a `rigid::Plane`.
constexpr f32 endless_side = 2000;

bool is_near(f32 a, f32 b) { return abs(a - b) <= 1e-4F * max(a, b); }

Mesh stretched(Mesh mesh, const mat3x3f& stretch) {
  for (std::array<double, 3>& vertex : mesh.vertices) {
    const vec3f point = stretch * vec3f(vertex[0], vertex[1], vertex[2]);
    vertex = {point.x, point.y, point.z};
  }
  return mesh;
}

rigid::Hull hull_of(const Mesh& mesh) {
  rigid::Hull hull;
  for (const auto& [x, y, z] : mesh.vertices) hull.points.emplace_back(x, y, z);
  return hull;
}

rigid::Shape plane_of(const Property& plane, const mat3x3f& stretch, bool moves) {
  if (!plane["sizeX"] && !plane["sizeZ"] && !plane["doubleSided"].flag() && !moves)
    return rigid::Plane{cross(stretch[2], stretch[0]) * (determinant(stretch) < 0 ? -1.0F : 1.0F)};
  const vec3f size(plane["sizeX"].number(endless_side), 0, plane["sizeZ"].number(endless_side));
  if (moves)
    return hull_of(stretched(rigid::Shape(rigid::Box{size + vec3f(0, 2e-3F * length(size), 0)}).surface(), stretch));
  const double x = size.x / 2;
  const double z = size.z / 2;
  return stretched({{{-x, 0, -z}, {-x, 0, z}, {x, 0, -z}, {x, 0, z}}, {{0, 1, 2}, {2, 1, 3}}}, stretch);
}

/// One that the stretch takes out of its kind, such as a sphere drawn long, becomes a hull.
rigid::Shape implicit_shape(const Property& shape, const mat3x3f& stretch, bool moves) {
  enum Type : size_t { sphere, box, capsule, cylinder, plane };
  const size_t type = shape["type"].choice({"sphere", "box", "capsule", "cylinder", "plane"});
  const Property values = shape[shape["type"].text()];
  if (type == plane) return plane_of(values, stretch, moves);

  const auto scaled = [&](vec3f by) -> rigid::Shape {
    if (type == sphere) return rigid::Sphere{by.x * values["radius"].number(0.5F)};
    if (type == box) return rigid::Box{by * values["size"].vector(vec3f(1))};
    const vec3f size = by * vec3f(values["radiusBottom"].number(0.25F), values["height"].number(0.5F),
                                  values["radiusTop"].number(0.25F));
    if (type == capsule && size.y == 0) return rigid::Sphere{max(size.x, size.z)};
    if (type == capsule) return rigid::Capsule{size.x, size.y, size.z};
    return rigid::Cylinder{size.x, size.y, size.z};
  };
  vec3f scale = abs(vec3f(stretch[0].x, stretch[1].y, stretch[2].z));
  bool keeps_kind = true;
  for (u32 a = 0; a < 3; ++a) keeps_kind = keeps_kind && length(stretch[a]) <= 1.000001F * scale[a];
  if (type != box)
    keeps_kind = keeps_kind && is_near(scale.x, scale.z) && (type == cylinder || is_near(scale.x, scale.y));
  if (type != box) scale.z = scale.x;
  if (keeps_kind) return scaled(scale);
  return hull_of(stretched(at_place(shape.place(), [&] { return scaled(vec3f(1)).surface(); }), stretch));
}

bool has_volume(const rigid::Shape& shape) {
  try {
    return shape.mass_properties().mass > 0;
  } catch (const InputError&) {
    return false;
  }
}

rigid::Material material_of(const Property& material) {
  const auto rule_of = [](const Property& rule) {
    return rule ? static_cast<rigid::Combine>(rule.choice({"average", "minimum", "maximum", "multiply"}))
                : rigid::Combine::either;
  };
  const rigid::Material usual;
  return {.friction = material["dynamicFriction"].number(usual.friction),
          .restitution = material["restitution"].number(usual.restitution),
          .static_friction = material["staticFriction"].number(usual.friction),
          .friction_rule = rule_of(material["frictionCombine"]),
          .restitution_rule = rule_of(material["restitutionCombine"])};
}

}  // namespace

GltfColliders::GltfColliders(const GltfDocument& document)
    : document_(document), physics_(document.extension(physics_extension)) {}

rigid::Shape GltfColliders::shape_of(const Property& geometry, const mat3x3f& stretch, bool moves) const {
  const tinygltf::Model& model = document_.model;
  if (geometry["shape"]) {
    const Property shapes = document_.extension("KHR_implicit_shapes")["shapes"];
    return implicit_shape(shapes.at(geometry["shape"]), stretch, moves);
  }
  const Mesh mesh =
      stretched(geometry["mesh"] ? document_.triangles_of_mesh(geometry["mesh"].index(model.meshes.size()))
                                 : document_.triangles_of_node(geometry["node"].index(model.nodes.size())),
                stretch);
  if (mesh.triangles.empty()) geometry.refuse("what this names has no triangles");
  if (!geometry["convexHull"].flag()) return mesh;
  // The hull of a flat floor is the floor itself.
  const rigid::Shape hull = hull_of(mesh);
  return moves || has_volume(hull) ? hull : mesh;
}

u32 GltfColliders::bits_of(const Property& systems) {
  u32 bits = 0;
  for (const Property& name : systems.list()) {
    const auto index = static_cast<size_t>(std::ranges::find(systems_, name.text()) - systems_.begin());
    if (index == 31) name.refuse("this is a 32nd collision system, and the most is 31");
    if (index == systems_.size()) systems_.push_back(name.text());
    bits |= 2U << index;
  }
  return bits;
}

rigid::Filter GltfColliders::filter_of(const Property& filter) {
  return {filter["collisionSystems"] ? bits_of(filter["collisionSystems"]) : ~0U,
          (filter["collideWithSystems"] ? bits_of(filter["collideWithSystems"]) : ~0U) &
              ~bits_of(filter["notCollideWithSystems"])};
}

rigid::Collider GltfColliders::read(const Property& collider, const mat3x3f& stretch, bool moves,
                                    const Property& filter) {
  const Property geometry = collider["geometry"];
  if (!geometry["shape"] && !geometry["node"] && !geometry["mesh"])
    geometry.refuse("this needs a shape, a node or a mesh");
  const std::string key = fmt::format("{} {} {} {} {} {}", geometry["shape"].number(-1), geometry["node"].number(-1),
                                      geometry["mesh"].number(-1), geometry["convexHull"].flag(), moves,
                                      fmt::join(std::bit_cast<std::array<u32, sizeof(mat3x3f) / 4>>(stretch), " "));
  if (!shapes_.contains(key)) shapes_.emplace(key, shape_of(geometry, stretch, moves));

  rigid::Collider made{.shape = shapes_.at(key), .filter = {~0U, ~0U}};
  if (const Property index = collider["physicsMaterial"])
    made.material = material_of(physics_["physicsMaterials"].at(index));
  if (const Property index = collider["collisionFilter"] ? collider["collisionFilter"] : filter)
    made.filter = filter_of(physics_["collisionFilters"].at(index));
  return made;
}

}  // namespace weft::formats
