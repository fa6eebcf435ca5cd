#include "rigid/world/snapshot_format.hpp"

#include "base/archive.hpp"
#include "base/contract.hpp"
#include "base/sealed.hpp"
#include "rigid/solver/joint_tracking.hpp"
#include "rigid/world/definition_format.hpp"
#include "rigid/world/prepare.hpp"

namespace weft::rigid {
namespace {

constexpr weft::detail::Seal seal{"WEFTRIGD", 5, "a snapshot of rigid bodies"};
constexpr size_t header_bytes = weft::detail::Seal::header_bytes;

/// The fields of each type in a snapshot. A change to any of them makes a new version of the format.
struct SnapshotLayout {
  using Length = u32;
  static constexpr bool copies_structs = false;

  static void fields(auto& io, vec2f& v) { io(v.x, v.y); }
  static void fields(auto& io, vec3f& v) { io(v.x, v.y, v.z); }
  static void fields(auto& io, packed_vec3f& v) { io(v.x, v.y, v.z); }
  static void fields(auto& io, vec4f& v) { io(v.x, v.y, v.z, v.w); }
  static void fields(auto& io, vec4u& v) { io(v.x, v.y, v.z, v.w); }
  static void fields(auto& io, Quat& q) { io(q.x, q.y, q.z, q.w); }
  static void fields(auto& io, bool32& b) { io(b.word); }
  static void fields(auto& io, Pose& p) { io(p.position, p.rotation); }
  static void fields(auto& io, BodyId& id) { io(id.index, id.serial); }
  static void fields(auto& io, FreeList& v) { io(v.ready, v.pending); }
  static void fields(auto& io, TouchingPair& t) {
    io(t.a, t.b, t.is_sensed, t.contacts);
    if (io.version >= 3) io(t.is_withheld);
  }
  static void fields(auto& io, BodyEntry& b) {
    io(b.serial, b.motion, b.first_collider, b.name);
    if (io.version >= 2) io(b.creation_hash);
    if (io.version >= 3) io(b.original_traits);
  }
  static void fields(auto& io, JointEntry& j) {
    io(j.serial, j.a, j.b, j.first_drive, j.drives, j.bodies_collide, j.can_break, j.name);
    if (io.version >= 2) io(j.creation_hash);
    if (io.version >= 5) io(j.kind, j.carrier_a, j.carrier_b);
  }
  static void fields(auto& io, Geometry& g) { io(g.size, g.inner_radius, g.type, g.first, g.vertices, g.faces); }
  static void fields(auto& io, Surface& s) {
    io(s.friction, s.static_friction, s.restitution, s.combine_modes);
    if (io.version >= 3) io(s.rolling_friction, s.spinning_friction);
  }
  static void fields(auto& io, ColliderData& p) {
    io(p.pose, p.geometry, p.surface, p.filter.groups, p.filter.mask, p.body, p.next, p.index_in_body, p.flags, p.color,
       p.serial);
  }
  static void fields(auto& io, Body& b) {
    io(b.position, b.rotation, b.velocity, b.angular_velocity, b.force, b.torque, b.local_center, b.inverse_inertia,
       b.principal_axes, b.inverse_mass, b.linear_damping, b.angular_damping, b.gravity_scale, b.motion, b.serial,
       b.first_collider, b.reach, b.still_time, b.can_sleep, b.is_asleep, b.tag);
    if (io.version >= 3) io(b.inner_radius, b.substep, b.refinement, b.is_solved_directly);
  }
  static void fields(auto& io, ServoMemory& m) {
    io(m.value, m.rate, m.force, m.load, m.acceleration, m.reaction_time);
  }
  static void fields(auto& io, LimitOrDrive& r) {
    io(r.axes, r.flags, r.lower, r.upper, r.stiffness, r.damping, r.velocity, r.max_force, r.impulse, r.spring_error,
       r.twist);
    if (io.version >= 3) io(r.force, r.max_speed, r.memory);
  }
  static void fields(auto& io, CouplingData& c) {
    io(c.carrier_frame_a, c.carrier_frame_b, c.ratio, c.length, c.phase, c.impulse);
  }
  static void fields(auto& io, Joint& j) {
    io(j.frame_a, j.frame_b, j.linear_impulse, j.angular_impulse, j.force, j.breaking_force, j.torque,
       j.breaking_torque, j.a, j.b, j.locks, j.constraint_count, j.condition);
    if (io.version >= 3)
      io(j.sliding_impulse, j.friction_force, j.turning_impulse, j.friction_torque, j.mean_motions[0],
         j.mean_motions[1], j.mean_motions[2], j.peak_force, j.error);
    if (io.version >= 3) io(j.twists, j.turns);
    for (u32 r = 0; r < min(j.constraint_count, max_constraints); ++r) io(j.constraints[r]);
    if (io.version >= 5) io(j.kind);
    if (j.is_coupling()) io(j.carrier_a, j.carrier_b, j.coupling);
  }
  static void fields(auto& io, Contact& c) {
    io(c.normal, c.friction, c.arm_offset, c.restitution, c.body_a, c.body_b, c.point_count, c.flags, c.key.a, c.key.b,
       c.key.triangle, c.color, c.center_a, c.impulse, c.approach);
    if (io.version >= 3) io(c.angular_impulse);
  }
  static void fields(auto& io, ContactPoint& p) {
    io(p.arm, p.gap, p.friction_impulse, p.normal_impulse, p.total_impulse);
  }
  static void fields(auto& io, BuoyancyEntry& b) {
    Buoyancy& f = b.fluid;
    io(b.id, f.level, f.normal, f.density, f.flow, f.drag, f.viscosity, f.wave_damping, f.groups);
  }
  static void fields(auto& io, SavedPart& p) {
    u64 size = p.bytes.size();
    io(p.name, size);
    io.require(size);
    p.bytes.resize(size);
    io.bytes(std::as_writable_bytes(std::span(p.bytes)));
  }
  static void fields(auto& io, SnapshotData& w) {
    Registry& r = w.model.registry;
    io(w.settings.gravity, w.settings.time_step, w.settings.substeps, w.settings.sleep, w.clock.steps, w.clock.time,
       w.clock.last_seconds, w.wakes_all, r.bodies, r.colliders, r.joints, r.free_bodies, r.free_colliders,
       r.free_joints, r.last_serial, w.model.pool, w.model.bodies, w.model.joints, w.touching_pairs, w.contacts);
    if (io.version >= 3) io(w.settings.max_refinement, w.settings.direct_solver, w.clock.soft_substep);
    w.points.resize(w.contacts.size());
    for (size_t i = 0; i < w.contacts.size(); ++i) {
      for (u32 k = 0; k < min(w.contacts[i].point_count, 4U); ++k) io(w.points[i][k]);
    }
    if (io.version >= 3) io(w.fluids);
    if (io.version >= 4) io(w.parts);
  }
};

using SnapshotArchive = weft::detail::ByteArchive<SnapshotLayout>;

SnapshotArchive reader_of(std::string_view bytes, const std::string& place) {
  return {bytes, [&place] { refuse_input(place, "it is cut off"); }};
}

/// The joints of formats 1 and 2 begin to count their turns when they are opened.
void track_old_joints(ModelData& model) {
  const auto body_at = [&](u32 index) { return index == none ? Body() : model.bodies[index]; };
  for (Joint& joint : model.joints) begin_tracking(joint, body_at(joint.a), body_at(joint.b));
}

/// Formats 1 and 2 hold no lengths of substeps, and no inner radii.
void complete_bodies(SnapshotData& data) {
  data.clock.soft_substep = data.clock.last_seconds / static_cast<f32>(data.settings.substeps);
  const std::vector<ColliderData>& all = data.model.registry.colliders;
  for (Body& body : data.model.bodies) {
    std::vector<ColliderData> own;
    for (u32 next = body.first_collider; next != none; next = all[next].next) own.push_back(all[next]);
    body.inner_radius = inner_radius_of(own);
    body.substep = data.clock.soft_substep;
  }
}

}  // namespace

std::string encode_snapshot(SnapshotData data) {
  SnapshotArchive state;
  state.version = seal.newest_version;
  state.saved.resize(header_bytes);
  state(data);
  DefinitionFormat<SnapshotLayout>::persist(state, data.model.registry.bodies);
  return seal.close(std::move(state.saved));
}

void check_snapshot_header(std::string_view bytes, const std::string& place) { seal.check(bytes, place); }

SnapshotData decode_snapshot(std::string_view bytes, const std::string& place) {
  WEFT_EXPECTS(bytes.size() >= header_bytes);
  SnapshotArchive state = reader_of(bytes.substr(header_bytes), place);
  state.version = weft::detail::Seal::version_of(bytes);
  SnapshotData data;
  state(data);
  const bool is_whole =
      state.version < 3 || DefinitionFormat<SnapshotLayout>::persist(state, data.model.registry.bodies);
  const bool is_sound = is_whole && state.rest().empty() && is_consistent(data);
  if (is_sound && state.version < 3) recover_definitions(data.model);
  if (!is_sound || !has_valid_definitions(data.model))
    refuse_input(place, "it has been altered: its parts do not fit together");
  check_settings(data.settings);
  for (const BuoyancyEntry& entry : data.fluids) check_buoyancy(entry.fluid);
  if (state.version < 3) {
    complete_bodies(data);
    track_old_joints(data.model);
  }
  return data;
}

}  // namespace weft::rigid
