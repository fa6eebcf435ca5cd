// Works out each body's `BodyFreedom`. A joint's row J takes a direction out of the inverse mass matrix W:
//
//   W ← W − W Jᵀ J W / (J W Jᵀ)
#pragma once

#include <weft/rigid/body_freedom.hpp>

#include "rigid/solver/joint_ends.hpp"

namespace weft::rigid {

/// All its bytes start as zeros.
struct BodyAnchors {
  std::array<Atomic<u32>, 3> joints;  ///< The highest indices of those that anchor the body, plus one.
  Atomic<u32> is_linked;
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
    if (number != 0) own.is_linked.store(1);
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
  freedom.is_linked = res.anchors[i].is_linked.load() != 0;
  WEFT_NO_UNROLL
  for (u32 place = 0; place < 3 && res.anchors[i].joints[place].load() != 0; ++place) {
    const Joint& joint = res.joints[res.anchors[i].joints[place].load() - 1];
    const JointFrames frames = frames_between(joint.frame_a, joint.frame_b, body_or_world(res.bodies, joint.a),
                                              body_or_world(res.bodies, joint.b));
    const auto hold = [&](JacobianRow row) {
      hold_row(freedom, free, row.linear, joint.a == i ? row.angular_a : row.angular_b);
    };
    // The rotations go first. A slender body turns so easily that its translations would be lost in the rounding.
    WEFT_NO_UNROLL
    for (u32 axis = 6; axis-- > 0;)
      if ((joint.locks >> axis & 1) != 0) hold(frames.lock(axis, (joint.locks & 7) == 7).row);
    WEFT_NO_UNROLL
    for (u32 k = 0; k < joint.constraint_count; ++k) {
      const LimitOrDrive& each = joint.constraints[k];
      const bool is_firm = each.has(LimitOrDrive::rigid) && each.max_force == large_float;
      if (is_firm && each.lower == each.upper) {
        hold(frames.measure(each.axes, each.twist).row);
      } else if (each.force != 0) {
        freedom.is_linked = true;
      }
    }
    if (!freedom.is_anchored) freedom.is_linked = true;
  }
  res.freedoms[i] = freedom;
}

inline constexpr Compute<list_anchor, 64> list_anchors;
inline constexpr Compute<find_freedom, 64> find_freedoms;

}  // namespace weft::rigid
