// Works out each body's `BodyFreedom`. A joint's row J takes a direction out of the inverse mass matrix W:
//
//   W ← W − W Jᵀ J W / (J W Jᵀ)
#pragma once

#include <weft/rigid/body_freedom.hpp>

#include "rigid/solver/coupling_row.hpp"

namespace weft::rigid {

/// All its bytes start as zeros.
struct BodyAnchors {
  std::array<Atomic<u32>, 3> joints;  ///< The highest indices of those that anchor the body, plus one.

  bool has(u32 joint) const {
    return joints[0].load() == joint + 1 || joints[1].load() == joint + 1 || joints[2].load() == joint + 1;
  }
};

struct ListAnchorsLayout {
  Storage<Joint> joints;
  Storage<Body> bodies;
  MutStorage<BodyAnchors> anchors;
};

inline void list_anchor(ListAnchorsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size() || res.joints[i].condition != Joint::intact) return;
  const vec2u ends(res.joints[i].a, res.joints[i].b);
  for (u32 k = 0; k < 2; ++k) {
    if (ends[k] == none) continue;
    BodyAnchors& own = res.anchors[ends[k]];
    // Each place keeps the greater number and passes on the lesser, so the order of the invocations does not matter.
    u32 number = i + 1;
    if (ends[1 - k] == none || res.bodies[ends[1 - k]].motion != Motion::dynamic)
      for (Atomic<u32>& place : own.joints) number = min(number, place.fetch_max(number));
  }
}

/// Returns the row of a gear or a rack for its own two bodies, with any other carriers held still.
inline JacobianRow geared_row(const Joint& joint, Storage<Body> bodies) {
  JacobianRow sum;
  WEFT_NO_UNROLL
  for (u32 index = 0; index < 2; ++index) {
    const CouplingSide side = side_of(joint, index);
    const JacobianRow own = frames_between(side.first_frame, side.second_frame, body_or_world(bodies, side.first),
                                           body_or_world(bodies, side.second))
                                .measure(side.axes, 0)
                                .row;
    const vec2f of_a = side.weight * vec2f(side.first == joint.a ? 1 : 0, side.second == joint.a ? -1 : 0);
    const vec2f of_b = side.weight * vec2f(side.first == joint.b ? -1 : 0, side.second == joint.b ? 1 : 0);
    sum.linear += (of_b.x + of_b.y) * own.linear;
    sum.angular_a += of_a.x * own.angular_a + of_a.y * own.angular_b;
    sum.angular_b += of_b.x * own.angular_a + of_b.y * own.angular_b;
  }
  return sum;
}

/// Calls `visit(row, stiffness, damping, is_firm)` for each way in which a joint holds. A firm row bears any force.
template <class Visit>
void for_each_holding_row(const Joint& joint, Storage<Body> bodies, const Visit& visit) {
  if (joint.kind == Joint::gear || joint.kind == Joint::rack) visit(geared_row(joint, bodies), large_float, 0.0F, true);
  if (joint.is_coupling()) return;
  const Body a = body_or_world(bodies, joint.a);
  const Body b = body_or_world(bodies, joint.b);
  const JointFrames frames = frames_between(joint.frame_a, joint.frame_b, a, b);
  // The rotations go first. A slender body turns so easily that its translations would be lost in the rounding.
  WEFT_NO_UNROLL
  for (u32 axis = 6; axis-- > 0;)
    if ((joint.locks >> axis & 1) != 0) visit(frames.lock(axis, (joint.locks & 7) == 7).row, large_float, 0.0F, true);
  WEFT_NO_UNROLL
  for (u32 k = 0; k < joint.constraint_count; ++k) {
    const LimitOrDrive& each = joint.constraints[k];
    const bool is_rigid = each.has(LimitOrDrive::rigid);
    const bool is_firm = is_rigid && each.max_force == large_float && each.lower == each.upper;
    if (!is_firm && (each.force == 0 || abs(each.force) > 0.99F * each.max_force)) continue;
    const JacobianRow row = frames.measure(each.axes, each.twist).row;
    const f32 mobility = (a.inverse_mass + b.inverse_mass) * dot(row.linear, row.linear) +
                         dot(row.angular_a, a.spin_from(row.angular_a)) +
                         dot(row.angular_b, b.spin_from(row.angular_b));
    const f32 scale = each.has(LimitOrDrive::per_mass) ? 1 / max(mobility, 1e-15F) : 1;
    visit(row, is_rigid ? large_float : scale * each.stiffness, is_rigid ? 0 : scale * each.damping, is_firm);
  }
}

/// `free` is the body's freedom before any row. A row that the others hold already is left out.
inline void hold_row(BodyFreedom& freedom, const BodyFreedom& free, vec3f linear, vec3f angular) {
  const vec3f velocity = freedom.velocity_from(linear, angular);
  const vec3f spin = freedom.spin_from(linear, angular);
  const f32 pivot = dot(linear, velocity) + dot(angular, spin);
  if (!(pivot > 2e-6F * (dot(linear, free.linear * linear) + dot(angular, free.angular * angular)) && pivot > 1e-30F))
    return;
  for (u32 k = 0; k < 3; ++k) {
    freedom.linear[k] -= velocity[k] / pivot * velocity;
    freedom.coupling[k] -= spin[k] / pivot * velocity;
    freedom.angular[k] -= spin[k] / pivot * spin;
  }
  freedom.is_anchored = true;
}

struct FreedomsLayout {
  Storage<Joint> joints;
  Storage<Body> bodies;
  Storage<BodyAnchors> anchors;
  MutStorage<BodyFreedom> freedoms;
};

inline void find_freedom(FreedomsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size()) return;
  const BodyFreedom free = res.bodies[i].motion == Motion::dynamic ? BodyFreedom::of(res.bodies[i]) : BodyFreedom();
  BodyFreedom freedom = free;
  WEFT_NO_UNROLL
  for (u32 place = 0; place < 3 && res.anchors[i].joints[place].load() != 0; ++place) {
    const Joint& joint = res.joints[res.anchors[i].joints[place].load() - 1];
    for_each_holding_row(joint, res.bodies, [&](JacobianRow row, f32 /*stiffness*/, f32 /*damping*/, bool is_firm) {
      if (is_firm) hold_row(freedom, free, row.linear, joint.a == i ? row.angular_a : row.angular_b);
    });
  }
  res.freedoms[i] = freedom;
}

inline constexpr u32 joint_rows_each = 7;

struct JointRowsLayout {
  Storage<Joint> joints;
  Storage<Body> bodies;
  Storage<BodyAnchors> anchors;
  MutStorage<JointRow> rows;
};

inline void list_joint_row(JointRowsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size()) return;
  const Joint& joint = res.joints[i];
  u32 count = 0;
  if (joint.condition == Joint::intact) {
    const bool is_anchor =
        (joint.a != none && res.anchors[joint.a].has(i)) || (joint.b != none && res.anchors[joint.b].has(i));
    for_each_holding_row(joint, res.bodies, [&](JacobianRow row, f32 stiffness, f32 damping, bool is_firm) {
      if (count == joint_rows_each || (is_firm && is_anchor)) return;
      res.rows[joint_rows_each * i + count++] = {row.linear, row.angular_a, row.angular_b, joint.a,
                                                 joint.b,    stiffness,     damping};
    });
  }
  for (; count < joint_rows_each; ++count) res.rows[joint_rows_each * i + count] = JointRow();
}

inline constexpr Compute<list_joint_row, 64> list_joint_rows;
inline constexpr Compute<list_anchor, 64> list_anchors;
inline constexpr Compute<find_freedom, 64> find_freedoms;

}  // namespace weft::rigid
