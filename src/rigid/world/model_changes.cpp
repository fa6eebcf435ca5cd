// Changes to a body that is in a model. The body is prepared anew from its changed definition, and takes the old one's
// place and state.
//
// Contacts are known by their colliders' indices. A collider whose shape and pose stay keeps its index, and so its
// contacts with their warm starts, and the trees need no update. Any other is freed and placed anew, so the next step
// ends its contacts as it does those of a body that was removed.
#include "base/contract.hpp"
#include "rigid/world/model.hpp"
#include "rigid/world/serial_history.hpp"

namespace weft::rigid {
namespace {

/// Returns whether the contacts of `old` hold for `fresh`, whose shape is not yet in the pool.
bool has_same_contacts(const ColliderData& old, std::span<const vec4u> pool, const ColliderData& fresh,
                       const PreparedShape& shape) {
  const Geometry& a = old.geometry;
  const Geometry& b = fresh.geometry;
  return ((old.flags ^ fresh.flags) & (ColliderData::sensor | ColliderData::one_sided)) == 0 &&
         old.pose.position == fresh.pose.position && old.pose.rotation == fresh.pose.rotation && a.type == b.type &&
         vec3f(a.size) == vec3f(b.size) && a.vertices == b.vertices && a.faces == b.faces &&
         std::ranges::equal(shape.entries, pool.subspan(a.first, entry_count(a, pool)));
}

/// Returns `fresh` with the state of `old`. Its velocity and its torque are those at its new centre of mass.
Body with_state_of(const Body& old, Body fresh) {
  fresh.position = old.position;
  fresh.rotation = old.rotation;
  fresh.linear_damping = old.linear_damping;
  fresh.angular_damping = old.angular_damping;
  fresh.gravity_scale = old.gravity_scale;
  fresh.serial = old.serial;
  fresh.tag = old.tag;
  fresh.substep = old.substep;
  fresh.refinement = old.refinement;
  fresh.is_solved_directly = old.is_solved_directly;
  const vec3f shift = old.rotation * (fresh.local_center - old.local_center);
  if (fresh.motion != Motion::fixed) {
    fresh.velocity = old.velocity + cross(old.angular_velocity, shift);
    fresh.angular_velocity = old.angular_velocity;
  }
  if (fresh.motion == Motion::dynamic) {
    fresh.force = old.force;
    fresh.torque = old.torque - cross(shift, old.force);
  }
  return fresh;
}

/// The impulses that held a heavy body would throw a light one. Returns the factor with which they change its
/// velocities no more than they did. It is never above 1, because too weak a warm start adds no energy.
f32 warm_start_scale_between(const Body& before, const Body& after) {
  const vec4f old_inverses(before.inverse_inertia, before.inverse_mass);
  const vec4f new_inverses(after.inverse_inertia, after.inverse_mass);
  f32 scale = 1;
  for (u32 i = 0; i < 4; ++i) {
    if (new_inverses[i] > old_inverses[i]) scale = min(scale, old_inverses[i] / new_inverses[i]);
  }
  return scale;
}

void scale_warm_start(Joint& joint, f32 scale) {
  joint.linear_impulse *= scale;
  joint.angular_impulse *= scale;
  joint.sliding_impulse = scale * vec3f(joint.sliding_impulse);
  joint.turning_impulse = scale * vec3f(joint.turning_impulse);
  joint.peak_force *= scale;
  joint.coupling.impulse *= scale;
  for (LimitOrDrive& constraint : joint.constraints) constraint.impulse *= scale;
}

}  // namespace

/// Returns, for each prepared collider, the index of the present one that it continues, or `none`. One of a user's
/// colliders may be several here, which are matched in their order.
std::vector<u32> Model::match_colliders(u32 body, const PreparedBody& prepared, u32 removed) const {
  std::multimap<u32, u32> by_new_place;
  for (const u32 index : colliders_of(body)) {
    const u32 place = registry_.colliders[index].index_in_body;
    if (place != removed) by_new_place.emplace(place > removed ? place - 1 : place, index);
  }
  std::vector<u32> matches(prepared.colliders.size(), none);
  for (size_t i = 0; i < matches.size(); ++i) {
    const ColliderData& fresh = prepared.colliders[i];
    const auto old = by_new_place.lower_bound(fresh.index_in_body);
    if (old == by_new_place.end() || old->first != fresh.index_in_body) continue;
    if (has_same_contacts(registry_.colliders[old->second], shapes_.entries(), fresh, *prepared.shapes[i]))
      matches[i] = old->second;
    by_new_place.erase(old);
  }
  return matches;
}

/// A joint's frames are relative to the centres of mass, so they move back by as much as the centre has moved.
void Model::adapt_joints(u32 body, const Body& before, const Body& after) {
  const vec3f shift = after.local_center - before.local_center;
  const f32 scale = warm_start_scale_between(before, after);
  const bool recolors = (before.motion == Motion::dynamic) != (after.motion == Motion::dynamic);
  if (shift == vec3f() && scale == 1 && !recolors) return;
  for (const u32 index : joints_of(body)) {
    Joint joint = joints_.get(index);
    if (joint.a == body) joint.frame_a.position -= shift;
    if (joint.b == body) joint.frame_b.position -= shift;
    if (joint.carrier_a == body) joint.coupling.carrier_frame_a.position -= shift;
    if (joint.carrier_b == body) joint.coupling.carrier_frame_b.position -= shift;
    const bool is_solved = registry_.is_solved(registry_.joints[index]);
    scale_warm_start(joint, is_solved ? scale : 0);
    if (!is_solved) joint.force = joint.torque = {};
    joints_.set(index, joint);
    joints_changed_ = joints_changed_ || recolors;
  }
}

void Model::change(u32 index, const BodyDef& def, u32 removed) {
  WEFT_EXPECTS(index < registry_.bodies.size() && registry_.bodies[index].serial != 0);
  PreparedBody prepared = prepare_body(def);
  const std::vector<u32> matches = match_colliders(index, prepared, removed);
  PreparedBody added;
  for (size_t i = 0; i < matches.size(); ++i) {
    if (matches[i] != none) continue;
    added.colliders.push_back(prepared.colliders[i]);
    added.shapes.push_back(prepared.shapes[i]);
  }
  if (!added.colliders.empty()) require_capacity(added, InputChecker("body", def.name));
  const Body before = bodies_.get(index);

  BodyEntry& entry = registry_.bodies[index];
  entry.original_traits = traits_of(registry_, index);
  const KernelSelection old_kernels = kernels_for(index);
  const std::set<u32> kept(matches.begin(), matches.end());
  bool changes_leaves = !added.colliders.empty() || (before.motion == Motion::fixed) != (def.motion == Motion::fixed);
  // `set_reports` may have left a flag that the definition does not ask for.
  const u32 report_flags = entry.first_collider == none
                               ? 0
                               : registry_.colliders[entry.first_collider].flags & ContactReports::all_collider_flags;
  for (ColliderData& collider : prepared.colliders) collider.flags |= report_flags;
  for (const u32 collider : colliders_of(index)) {
    if (kept.contains(collider)) continue;
    free_collider(collider);
    changes_leaves = true;
  }
  entry.first_collider = place_colliders(registry_.id_of(index), prepared, matches);
  entry.motion = def.motion;
  entry.definition = keep(def);

  Body after = with_state_of(before, prepared.body);
  after.first_collider = entry.first_collider;
  bodies_.set(index, after);
  adapt_joints(index, before, after);

  const f32 scale = warm_start_scale_between(before, after);
  const bool becomes_dynamic = before.motion != Motion::dynamic && after.motion == Motion::dynamic;
  if (scale != 1 || becomes_dynamic) {
    ContactRevision& revision = revisions_[index];
    revision = {index, revision.warm_start_scale * scale, revision.drops_colors || becomes_dynamic};
  }
  kernels_changed_ = kernels_changed_ || kernels_for(index) != old_kernels;
  colliders_changed_ = colliders_changed_ || changes_leaves;
  fixed_changed_ =
      fixed_changed_ || (changes_leaves && (before.motion == Motion::fixed || def.motion == Motion::fixed));
}

void Model::set_reports(u32 index, const ContactReports& reports, bool has_withheld_pairs) {
  registry_.bodies[index].definition.reports = reports;
  const u32 flags = reports.any() && has_withheld_pairs ? ContactReports::all_collider_flags : reports.collider_flags();
  for (const u32 each : colliders_of(index)) {
    ColliderData& collider = registry_.colliders[each];
    collider.flags = (collider.flags & ~ContactReports::all_collider_flags) | flags;
    colliders_.set(each, collider);
  }
}

}  // namespace weft::rigid
