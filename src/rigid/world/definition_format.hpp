// The bodies' definitions in a snapshot: a list of shapes, and then each body's `KeptDefinition`, whose colliders name
// their shapes by their places in that list. Equal shapes are listed once, whether or not they were one handle, so the
// bytes do not depend on whether the world was ever restored.
#pragma once

#include <unordered_map>

#include "base/archive.hpp"
#include "rigid/world/registry.hpp"

namespace weft::rigid {

/// Public structs are taken apart by structured bindings here, so that a member which they gain cannot be forgotten.
template <class Layout>
class DefinitionFormat {
 public:
  using Archive = weft::detail::Archive<Layout>;

  /// Saves or loads the definitions. Returns false if what it loads names a shape or a kind that does not exist.
  static bool persist(Archive& io, std::vector<BodyEntry>& bodies) {
    DefinitionFormat format;
    if (!io.is_loading()) format.save_shapes(io, bodies);
    if (io.is_loading() && !format.load_shapes(io)) return false;
    return std::ranges::all_of(bodies, [&](BodyEntry& body) { return format.take(io, body.definition); });
  }

 private:
  static void take(Archive& io, Sphere& sphere) { io(sphere.radius); }
  static void take(Archive& io, Box& box) { io(box.size); }
  static void take(Archive& io, Capsule& capsule) { io(capsule.radius, capsule.height, capsule.top_radius); }
  static void take(Archive& io, Cylinder& cylinder) { io(cylinder.radius, cylinder.height, cylinder.top_radius); }
  static void take(Archive& io, Cone& cone) { io(cone.radius, cone.height); }
  static void take(Archive& io, Hull& hull) { io(hull.points); }
  static void take(Archive& io, Plane& plane) { io(plane.normal); }
  static void take(Archive& io, HeightField& field) { io(field.columns, field.heights, field.size); }

  static void take(Archive& io, Mesh& mesh) {
    auto& [vertices, triangles] = mesh;
    take(io, vertices);
    take(io, triangles);
  }

  template <class Number>
  static void take(Archive& io, std::vector<std::array<Number, 3>>& triples) {
    auto length = static_cast<u32>(triples.size());
    io(length);
    io.require(u64{length} * sizeof(std::array<Number, 3>));
    triples.resize(length);
    io.bytes(std::as_writable_bytes(std::span(triples)));
  }

  static void take(Archive& io, Material& material) {
    auto& [friction, restitution, static_friction, density, friction_rule, restitution_rule, rolling, spinning] =
        material;
    io(friction, restitution, static_friction, density, friction_rule, restitution_rule, rolling, spinning);
  }

  bool take(Archive& io, Collider& collider) const {
    auto& [shape, pose, material, filter, is_sensor, color, is_visible, is_one_sided, materials, triangle_materials] =
        collider;
    u32 place = io.is_loading() ? 0 : places_.at(&shape.form());
    io(place, pose, filter.groups, filter.mask, is_sensor, color, is_visible, is_one_sided);
    take(io, material);
    auto count = static_cast<u32>(materials.size());
    io(triangle_materials, count);
    for (u32 i = 0; i < count; ++i) take(io, io.is_loading() ? materials.emplace_back() : materials[i]);
    if (!io.is_loading()) return true;
    if (place < shapes_.size()) shape = shapes_[place];
    return place < shapes_.size();
  }

  bool take(Archive& io, KeptDefinition& kept) const {
    auto count = static_cast<u32>(kept.colliders.size());
    io(kept.mass, kept.center_of_mass, kept.inertia, kept.inertia_rotation, kept.can_sleep,
       kept.reports.beginning_and_ending, kept.reports.persisting, kept.reports.min_impulse, count);
    if (io.is_loading() && count != 0 && shapes_.empty()) return false;
    for (u32 i = 0; i < count; ++i) {
      if (io.is_loading()) kept.colliders.push_back({shapes_[0]});
      if (!take(io, kept.colliders[i])) return false;
    }
    return true;
  }

  /// A shape is its kind, which is its index in `Shape::Form`, and its members.
  void save_shapes(Archive& io, const std::vector<BodyEntry>& bodies) {
    std::unordered_map<std::string, u32> by_bytes;
    std::string all;
    for (const BodyEntry& body : bodies) {
      for (const Collider& collider : body.definition.colliders) {
        if (places_.contains(&collider.shape.form())) continue;
        Shape::Form form = collider.shape.form();
        weft::detail::ByteArchive<Layout> one;
        auto kind = static_cast<u32>(form.index());
        one(kind);
        std::visit([&](auto& each) { take(one, each); }, form);
        const auto [found, is_new] = by_bytes.try_emplace(std::move(one.saved), static_cast<u32>(by_bytes.size()));
        if (is_new) all += found->first;
        places_[&collider.shape.form()] = found->second;
      }
    }
    auto count = static_cast<u32>(by_bytes.size());
    io(count);
    io.bytes(std::as_writable_bytes(std::span(all)));
  }

  bool load_shapes(Archive& io) {
    u32 count = 0;
    io(count);
    for (u32 i = 0; i < count; ++i) {
      u32 kind = 0;
      io(kind);
      if (!load_shape(io, kind)) return false;
    }
    return true;
  }

  template <size_t Kind = 0>
  bool load_shape(Archive& io, u32 kind) {
    if constexpr (Kind == std::variant_size_v<Shape::Form>) {
      return false;
    } else {
      if (kind != Kind) return load_shape<Kind + 1>(io, kind);
      std::variant_alternative_t<Kind, Shape::Form> form;
      take(io, form);
      shapes_.emplace_back(std::move(form));
      return true;
    }
  }

  std::unordered_map<const Shape::Form*, u32> places_;  ///< They are for saving,
  std::vector<Shape> shapes_;                           ///< and these for loading.
};

}  // namespace weft::rigid
