// What is gathered about an island before a step, and the rules that choose its solver and its substeps from that.
//
// The batches treat a contact as a spring whose stiffness is about m / (3 h²), for the lighter mass m and a substep h.
// So a force F presses it in by 3 h² F / m, and an island is refined until that is at most 1% of the inner radius r.
// The ratio F / (m r) is called the stress here. The direct solver's stiffness goes with the heaviest mass instead.
#pragma once

#include "rigid/solver/islands.hpp"

namespace weft::rigid {

/// The direct solver's stiffness is at most this many times a row's effective mass, which single precision can still
/// factor.
inline constexpr f32 max_direct_stiffness = 4e5F;

constexpr vec3f free_acceleration(const Body& body, vec3f gravity) {
  return body.inverse_mass > 0 ? body.gravity_scale * gravity + body.inverse_mass * body.force : vec3f();
}

/// A body of infinite mass may still turn, so it counts by its inertia.
inline f32 typical_inverse_mass(const Body& body) {
  if (body.inverse_mass > 0) return body.inverse_mass;
  return 0.4F * body.reach * body.reach *
         max(body.inverse_inertia.x, max(body.inverse_inertia.y, body.inverse_inertia.z));
}

/// That of an island's root is used. All is a count or a maximum, so the order of the invocations does not matter.
struct IslandSurvey {
  enum Trait : u32 {
    jointed = 1,
    bounces = 2,  ///< Some contact of it is about to bounce.
    has_joint_friction = 4,
    was_direct = 8,
    has_newcomer = 16,  ///< One of its bodies has not yet had a step, so its loads are unknown.
    moves = 32,         ///< One of its bodies is above its `resting_speed`.
    coupled = 64,       ///< It has a gear, a rack or a pulley.
  };

  Atomic<u32> bodies;  ///< These two stop counting soon after the direct solver's limits.
  Atomic<u32> links;
  Atomic<u32> groups;           ///< The direct solver's `RowGroup`s for those links.
  Atomic<u32> gathered_bodies;  ///< The direct solver hands out places with these two.
  Atomic<u32> gathered_links;
  Atomic<u32> busy_contacts;  ///< They are striking, sliding or rolling fast.
  Atomic<u32> traits;
  Atomic<u32> last_refinement;
  FloatMax mass;
  FloatMax inverse_mass;
  FloatMax inverse_size;
  FloatMax weight;     ///< What gravity, forces, drives or whirling about a joint put on a body.
  FloatMax fragility;  ///< It is 1 / (m r).
  FloatMax stress;
  FloatMax force;        ///< What a link carries.
  FloatMax resistance;   ///< What a joint can resist with before it breaks, slips or stalls.
  FloatMax speed;        ///< That of a body, or of a kinematic body's surface where it meets one.
  FloatMax closing;      ///< The speed at which a contact closes.
  FloatMax impact_rate;  ///< The same between dynamic bodies, over the greater of their inner radii.
  FloatMax rate;         ///< The substeps per second that the bodies' sizes and spins need.
  FloatMax tension;      ///< The square of the angular frequency at which a joint's force swings one of its bodies.

  f32 own_fragility = 0;  ///< That of this body, whether or not it is a root.
  u32 batch_refinement = 0;
  u32 direct_refinement = 0;
  u32 direct_island = none;

  u32 body_count() const { return min(bodies.load(), max_direct_bodies + 1); }
  bool is_small() const { return body_count() <= max_direct_bodies; }
  f32 mass_ratio() const { return mass.value() * inverse_mass.value(); }
  bool has(Trait trait) const { return (traits.load() & trait) != 0; }

  void add(Trait trait) {
    if (!has(trait)) traits.fetch_or(trait);
  }

  void add_link(u32 group_count) {
    if (links.load() > max_direct_links) return;
    links.fetch_add(1);
    groups.fetch_add(group_count);
  }

  /// Returns the most that a kinematic body may give the island at one point in a substep `h`. It is several times what
  /// would carry and stop all its bodies. A kinematic body that needs more is crushing one, and passes into it instead.
  f32 crushing_impulse(f32 h) const {
    return 4 * (static_cast<f32>(body_count()) * (mass.value() * speed.value() + h * weight.value()) +
                h * resistance.value());
  }

  /// Returns the stress that the greatest weight would put on the most fragile body.
  f32 weight_stress() const { return weight.value() * fragility.value(); }

  /// Returns the stress that refinement answers to. At most 32 weights count: the lowest contacts of a deep heap would
  /// set the pace for all, and no refinement helps a body that is being crushed.
  f32 counted_stress() const {
    const f32 weights = static_cast<f32>(min(body_count(), 32U));
    return has(has_newcomer) ? weights * weight_stress() : min(stress.value(), 32 * weight_stress());
  }
};

/// Returns the factor by which a substep `h` must shrink, for an overlap of at most 1% of the inner radius.
inline f32 refinement_for_stress(f32 stress, f32 h) { return h * sqrt(300 * stress); }

struct IslandSurveys {
  Islands islands;
  MutStorage<IslandSurvey> surveys;

  IslandSurvey& of(u32 body) const { return surveys[islands.root_of(body)]; }
  bool is_awake(u32 body) const { return body != none && islands.graph_nodes[body].has(GraphNode::awake); }

  /// Returns the first of a joint's bodies that is awake, or `none`.
  u32 first_awake(vec4u bodies) const {
    for (u32 k = 0; k < 4; ++k) {
      if (is_awake(bodies[k])) return bodies[k];
    }
    return none;
  }
};

}  // namespace weft::rigid
