#include "rigid/collision/support.hpp"
#include "rigid/shapes/piece_surface.hpp"
#include "rigid/shapes/triangle_surfaces.hpp"
#include "rigid/world/snapshot_format.hpp"

namespace weft::rigid {
namespace {

/// Returns whether all are from 0 to `large_float`, and so are not NaN.
bool are_sizes(std::initializer_list<f32> values) {
  return std::ranges::all_of(values, [](f32 value) { return value >= 0 && value <= large_float; });
}

bool is_valid(const Surface& surface) {
  return are_sizes({surface.friction, surface.static_friction, surface.restitution, surface.rolling_friction,
                    surface.spinning_friction});
}

bool is_valid(const ColliderData& collider) {
  const Geometry& shape = collider.geometry;
  return are_sizes({shape.size.x, shape.size.y, shape.size.z, shape.inner_radius}) && is_valid(collider.surface);
}

bool is_valid(const LimitOrDrive& constraint) {
  return constraint.axes != 0 && (constraint.axes < 8 || (constraint.axes < 64 && constraint.axes % 8 == 0)) &&
         constraint.lower <= constraint.upper &&
         are_sizes({abs(constraint.lower), abs(constraint.upper), abs(constraint.velocity), constraint.stiffness,
                    constraint.damping, constraint.max_force, constraint.max_speed, constraint.memory.reaction_time});
}

bool is_in_pool(const Geometry& shape, std::span<const vec4u> pool) {
  const bool has_entries = shape.type == ShapeType::hull || shape.has_triangles();
  if (shape.type > ShapeType::height_field || has_entries != (shape.vertices != 0) ||
      has_entries != (shape.faces != 0) || (has_entries && shape.first >= pool.size()) ||
      shape.first + entry_count(shape, pool) > pool.size())
    return false;
  if (shape.type == ShapeType::hull && !has_valid_piece_surface(shape, pool)) return false;
  const u32 vertices = true_vertex_count(shape, pool);
  if (!std::ranges::all_of(triangle_surfaces(shape, pool), [](const Surface& surface) { return is_valid(surface); }))
    return false;
  for (u32 face = 0; face < shape.faces; ++face) {
    const vec4u first = pool[shape.first + shape.vertices + 2 * face];
    const vec4u second = pool[shape.first + shape.vertices + 2 * face + 1];
    for (u32 i = 0; i < max_face_vertices && shape.type == ShapeType::hull; ++i) {
      const u32 corner = second[i / 2] >> (i % 2 * 16) & no_vertex;
      if (corner >= shape.vertices && (corner != no_vertex || i < 3)) return false;
    }
    for (u32 i = 0; i < 3 && shape.has_triangles(); ++i) {
      if (first[i] >= vertices || second[i] >= shape.faces) return false;
    }
    const bool names_surface = first.w >= vertices && first.w < shape.vertices && (first.w - vertices) % 2 == 0;
    if (shape.has_triangles() && first.w != 0 && !names_surface) return false;
  }
  return true;
}

/// Returns whether the free list holds exactly the items for which `is_free` is true.
template <class T>
bool lists_all(const FreeList& free_list, const std::vector<T>& items, const auto& is_free) {
  std::set<u32> listed(free_list.ready.begin(), free_list.ready.end());
  listed.insert(free_list.pending.begin(), free_list.pending.end());
  return listed.size() == free_list.ready.size() + free_list.pending.size() &&
         std::cmp_equal(listed.size(), std::ranges::count_if(items, is_free)) &&
         std::ranges::all_of(listed, [&](u32 i) { return i < items.size() && is_free(items[i]); });
}

bool has_valid_bodies(const ModelData& model) {
  const Registry& registry = model.registry;
  size_t linked = 0;
  std::set<std::tuple<u32, u32, u32, ShapeType>> seen;
  for (u32 i = 0; i < registry.bodies.size(); ++i) {
    const BodyEntry& entry = registry.bodies[i];
    if (entry.motion > Motion::dynamic || (entry.serial == 0) != (entry.motion == Motion::absent) ||
        model.bodies[i].motion != entry.motion || model.bodies[i].first_collider != entry.first_collider ||
        !are_sizes({model.bodies[i].inner_radius, model.bodies[i].substep}))
      return false;
    for (u32 next = entry.first_collider, number = 0; next != none; next = registry.colliders[next].next, ++linked) {
      // A list that is longer than all the colliders runs in a circle.
      if (std::max<size_t>(next, linked) >= registry.colliders.size() || registry.colliders[next].body != i)
        return false;
      const Geometry& shape = registry.colliders[next].geometry;
      // The hulls into which a mesh was cut share their number.
      const bool is_further_piece =
          shape.type == ShapeType::hull && number > 0 && registry.colliders[next].index_in_body == number - 1;
      if (!is_further_piece && registry.colliders[next].index_in_body != number++) return false;
      if (entry.serial == 0 || !is_valid(registry.colliders[next]) ||
          (entry.motion != Motion::fixed && !shape.is_convex_solid()))
        return false;
      if (seen.insert({shape.first, shape.vertices, shape.faces, shape.type}).second && !is_in_pool(shape, model.pool))
        return false;
    }
  }
  return linked + registry.free_colliders.ready.size() + registry.free_colliders.pending.size() ==
         registry.colliders.size();
}

bool has_valid_coupling(const JointEntry& entry, const Joint& joint) {
  if (entry.kind != joint.kind || entry.carrier_a != joint.carrier_a || entry.carrier_b != joint.carrier_b)
    return false;
  const CouplingData& coupling = joint.coupling;
  return !joint.is_coupling() ||
         (joint.kind <= Joint::pulley && entry.serial != 0 && joint.constraint_count == 0 && joint.a != none &&
          joint.b != none && joint.carrier_a != joint.a && joint.carrier_b != joint.b && coupling.ratio != 0 &&
          are_sizes({abs(coupling.ratio), coupling.length, abs(coupling.phase)}));
}

bool has_valid_joints(const ModelData& model) {
  const Registry& registry = model.registry;
  const auto is_body = [&](u32 i) {
    return i == none || (i < registry.bodies.size() && registry.bodies[i].serial != 0);
  };
  return std::ranges::equal(registry.joints, model.joints, [&](const JointEntry& entry, const Joint& joint) {
    return entry.a == joint.a && entry.b == joint.b && is_body(joint.a) && is_body(joint.b) &&
           is_body(joint.carrier_a) && is_body(joint.carrier_b) && has_valid_coupling(entry, joint) &&
           joint.constraint_count <= max_constraints &&
           u64{entry.first_drive} + entry.drives == joint.constraint_count && joint.locks < 64 &&
           std::ranges::all_of(
               std::span(joint.constraints).first(joint.constraint_count),
               [](const LimitOrDrive& constraint) { return is_valid(constraint); }) &&
           entry.can_break == (min(joint.breaking_force, joint.breaking_torque) < large_float) &&
           (entry.serial == 0
                ? joint.condition == Joint::absent
                : joint.a != joint.b && (joint.condition == Joint::intact || joint.condition == Joint::broken));
  });
}

}  // namespace

bool is_consistent(const SnapshotData& data) {
  const Registry& registry = data.model.registry;
  const auto is_unused = [](const auto& entry) { return entry.serial == 0; };
  const auto is_in_range = [&](const Contact& contact) {
    return max(contact.body_a, contact.body_b) < registry.bodies.size() &&
           max(contact.key.a, contact.key.b) < registry.colliders.size() && contact.point_count - 1 < 4;
  };
  return are_sizes({data.clock.last_seconds, data.clock.soft_substep}) &&
         data.model.bodies.size() == registry.bodies.size() &&
         lists_all(registry.free_bodies, registry.bodies, is_unused) &&
         lists_all(registry.free_joints, registry.joints, is_unused) &&
         lists_all(registry.free_colliders, registry.colliders,
                   [](const ColliderData& collider) { return collider.body == none; }) &&
         has_valid_bodies(data.model) && has_valid_joints(data.model) &&
         std::ranges::all_of(data.contacts, is_in_range);
}

}  // namespace weft::rigid
