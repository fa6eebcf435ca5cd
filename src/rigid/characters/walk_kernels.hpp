// A character is a dynamic capsule that cannot turn and has no friction, so the solver stops it at walls, carries its
// weight and lets other bodies push it. These kernels give it its velocity and its force for a step of length t.
//
//   u    its up axis                  w    the level velocity that it wants over the ground
//   v    its level velocity           g    the velocity of its ground, as the chord of that point's path in the step
//
// It aims at T = w + g. As far as T has changed since the last step, v changes at once, so it starts, stops and follows
// a platform with no lag. What is left of T − v comes from something that is in its way. That is met with a force, so
// that it can push what is light and cannot push what is heavy:
//
//   a = (T − v) / t − d,   |a| ≤ strength / mass
//
// Here d is the acceleration that other things gave it in the last step. It makes the speed exact under a steady load,
// at any t. A further level force holds it on a slope, and its upward speed is that which keeps it on the ground.
#pragma once

#include "rigid/characters/foothold.hpp"
#include "rigid/solver/island_survey.hpp"
#include "rigid/solver/solver_body.hpp"

namespace weft::rigid {

/// A control as a step takes it.
struct Intent {
  vec3f velocity;  ///< It is level.
  f32 jump = 0;
};

inline Intent intent_of(CharacterControl control, vec3f up) {
  constexpr f32 fastest = 1e6F;
  const vec4f given(vec3f(control.velocity), control.jump);
  const vec4f safe = clamp(select(vec4f(), given, isfinite(given)), vec4f(-fastest), vec4f(fastest));
  const f32 upward = dot(safe.xyz(), up);
  // A level velocity has an upward part of rounding, where the up axis is not one of the world's.
  return {level_part(safe.xyz(), up), max(max(safe.w, upward > 1e-4F * length(safe.xyz()) ? upward : 0), 0.0F)};
}

/// Returns the greatest speed at which a character is drawn down to the ground, beyond that of its slope. At it, a
/// walker is down one stair before the next, and one who stops takes no longer than a fall would.
inline f32 snap_speed(const Character& character, f32 speed) { return speed + 2.2F * sqrt(character.step_height); }

struct CharacterTravelLayout {
  Uniform<StepParams> step;
  Storage<Counts> counts;
  Storage<Character> characters;
  Storage<CharacterControl> controls;
  MutStorage<Body> bodies;
  MutStorage<FloatMax> travels;
};

/// Wakes a character that is to move, and bounds how far its control takes it from the path of its present velocity.
inline void predict_character(CharacterTravelLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.characters.size() || res.characters[i].body == none || res.counts[0].is_running == 0) return;
  const Character& character = res.characters[i];
  Body& body = res.bodies[character.body];
  const Intent intent = intent_of(res.controls[i], up_of(body));
  const f32 speed = length(intent.velocity);
  const f32 seconds = res.step->seconds;
  const vec3f carried = character.is_grounded() ? res.bodies[character.ground].velocity_at(body.position)
                                                : vec3f(character.ground_velocity);
  if (speed + intent.jump > 0 || (body.is_asleep && carried != vec3f())) body.wake();
  const f32 change = distance(intent.velocity + carried, vec3f(character.wanted) + vec3f(character.ground_velocity)) +
                     intent.jump + 2 * seconds * character.strength * body.inverse_mass;
  res.travels[character.body].raise(seconds * (change + (speed > 0 ? snap_speed(character, speed) : 0)));
}

struct WalkLayout {
  Uniform<StepParams> step;
  Storage<Counts> counts;
  BroadPhase broad_phase;
  Storage<Foothold> footholds;
  Storage<u32> last_footholds;
  Storage<Body> bodies;
  MutStorage<GraphNode> graph_nodes;
  Storage<CharacterControl> controls;
  MutStorage<Character> characters;
  MutStorage<SplitSums> sums;  ///< The forces and torques on dynamic ground, times its inverse mass.
};

/// What the footholds of one character come to.
struct Footing {
  Foothold best{.end_gap = large_float};  ///< The one that will be highest under it after the step.
  bool touches = false;
  vec3f uphill;  ///< It is level, and points up a slope that is too steep, if it touches one.
};

/// The order of the list is left to chance, so ties go by the footholds' indices.
inline Footing find_footing(const WalkLayout& res, u32 index, const Body& body) {
  const Character& character = res.characters[index];
  const vec3f up = up_of(body);
  // One who stands keeps a foothold across a narrow gap. One who falls must have landed.
  const f32 reach = (character.is_grounded() ? 0.1F : 0.01F) * character.radius;
  Footing footing;
  u32 best = 0;
  u32 steep = 0;
  for (u32 next = res.last_footholds[index]; next != 0; next = res.footholds[next - 1].previous) {
    const Foothold foothold = res.footholds[next - 1];
    if (foothold.kind == Foothold::steep) {
      if (foothold.gap > 0.1F * character.radius || next < steep) continue;
      steep = next;
      footing.uphill = -normalize_or(level_part(foothold.normal, up), vec3f());
      continue;
    }
    if (foothold.gap <= reach) {
      // One who has jumped is not caught by what it is leaving.
      const vec3f velocity = body.velocity - res.bodies[foothold.body].velocity_at(body.position);
      const f32 leaving = dot(velocity, vec3f(foothold.normal)) * res.step->seconds;
      footing.touches = footing.touches || character.may_be_standing() || leaving <= 0.1F * reach;
    }
    if (foothold.end_gap > footing.best.end_gap || (foothold.end_gap == footing.best.end_gap && next < best)) continue;
    best = next;
    footing.best = foothold;
  }
  return footing;
}

/// Returns the ground straight below a character, if that is no farther than a step and its slope's fall in `travel`.
inline Foothold ground_below(const BroadPhase& broad_phase, const Character& character, const Body& body, f32 travel) {
  const vec3f up = up_of(body);
  const f32 r = character.radius;
  const f32 secant = 1 / max(character.slope_cosine, 0.2F);
  const f32 depth = character.step_height + travel * sqrt(secant * secant - 1) + 0.01F * r;
  const LeafHit hit = cast_for_character(broad_phase, broad_phase.proxies[body.first_collider], body.position + r * up,
                                         -(r * secant + depth) * up);
  const f32 upward = dot(hit.normal, up);
  if (!hit.is_hit() || !character.can_stand_on(upward)) return {};
  const f32 distance = hit.fraction * (r * secant + depth);
  const f32 gap = distance - r / upward;
  if (gap > depth) return {};
  return {.point = (r - distance) * up,
          .body = broad_phase.proxies[hit.leaf.collider].body,
          .normal = hit.normal,
          .gap = gap,
          .is_upright = true};
}

/// Returns how far a turn moves the end of an arm. Subtracting the arm from the turned one would lose a small turn.
inline vec3f chord_of(vec3f angle, vec3f arm) {
  const Quat turn = rotation_through(angle);
  const vec3f twice = 2 * cross(turn.xyz(), arm);
  return turn.w * twice + cross(turn.xyz(), twice);
}

/// Returns the mean velocity in the step of the point of `ground` that is at `point` now.
inline vec3f chord_velocity(const Body& ground, vec3f point, f32 seconds) {
  if (ground.angular_velocity == vec3f()) return ground.velocity;
  return ground.velocity + chord_of(seconds * ground.angular_velocity, point - ground.center_of_mass()) / seconds;
}

/// Sets the character's ground, and returns the foothold on it. That has no body if the character is in the air.
inline Foothold take_ground(const WalkLayout& res, Character& character, const Body& body, const Footing& footing) {
  const vec3f up = up_of(body);
  const f32 seconds = res.step->seconds;
  const f32 speed = length(level_part(body.velocity - vec3f(character.ground_velocity), up));
  // An impulse throws it off the ground if that would lift it by about 2% of its radius, and so does a force that is
  // more than its weight.
  const bool is_thrown =
      (character.is_grounded() && dot(body.velocity, up) - character.end_rise > 0.6F * sqrt(character.radius)) ||
      dot(free_acceleration(body, res.step->gravity), up) > 0;
  const bool is_firm = footing.touches && footing.best.kind == Foothold::face && !footing.best.is_upright;
  const Foothold below = character.is_grounded() && !is_firm && body.first_collider != none
                             ? ground_below(res.broad_phase, character, body, speed * seconds)
                             : Foothold();
  Foothold foothold = footing.best.body != none ? footing.best : below;
  if (is_thrown || (!footing.touches && below.body == none)) foothold.body = none;
  if (below.body == none && foothold.kind == Foothold::step) foothold.kind = Foothold::brink;
  character.ground = foothold.body;
  character.is_sliding = foothold.body == none && footing.uphill != vec3f();
  if (foothold.body == none) return foothold;
  character.support_point = foothold.point;
  character.support_normal = foothold.kind == Foothold::face ? vec3f(foothold.normal) : up;
  character.ground_velocity = chord_velocity(res.bodies[foothold.body], body.position, seconds);
  return foothold;
}

/// Adds to a dynamic ground the reaction to the character's `acceleration`.
inline void push_ground(const WalkLayout& res, const Character& character, const Body& body, vec3f acceleration) {
  const Body& ground = res.bodies[character.ground];
  if (ground.motion != Motion::dynamic || acceleration == vec3f()) return;
  const vec3f force = -typical_inverse_mass(ground) * inverse_or_zero(body.inverse_mass) * acceleration;
  const vec3f arm = body.position + vec3f(character.support_point) - ground.center_of_mass();
  add_change(res.sums[character.ground], {force, cross(arm, force)}, 1);
}

/// Sets the upward speed of a character that stands, and the force that holds it on its slope.
inline void follow_ground(const WalkLayout& res, Character& character, const Body& body, const Foothold& foothold,
                          vec3f velocity) {
  const vec3f up = up_of(body);
  const vec3f over_ground = velocity - level_part(character.ground_velocity, up);
  const vec3f gradient = -level_part(foothold.normal, up) / dot(vec3f(foothold.normal), up);
  const f32 seconds = res.step->seconds;
  const f32 gravity = -dot(free_acceleration(body, res.step->gravity), up);
  const f32 speed = length(over_ground);
  const f32 carried = dot(vec3f(character.ground_velocity), up);
  character.steady_rise = carried + dot(over_ground, gradient);
  if (!foothold.is_upright) {
    character.hold = gravity * gradient;
  } else if (foothold.kind == Foothold::brink && foothold.end_gap > 0) {
    // It is not drawn down round the edge, but falls.
    character.steady_rise = min(dot(body.velocity, up), carried);
  } else {
    // It climbs an overlap at up to 45°, and the contact does the rest. No contact carries it while it rises.
    const f32 gap = foothold.kind == Foothold::face ? foothold.gap : foothold.end_gap;
    character.extra_rise = clamp(-gap / seconds, -snap_speed(character, speed), speed);
    if (character.steady_rise + character.extra_rise - carried > gravity * seconds)
      character.extra_rise += 0.5F * gravity * seconds;
  }
}

inline void plan_walk(WalkLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.characters.size() || res.characters[i].body == none || res.counts[0].is_running == 0) return;
  Character character = res.characters[i];
  const Body& body = res.bodies[character.body];
  if (res.graph_nodes[character.body].refinement == 0) return;
  if (body.first_collider != none && res.broad_phase.proxies[body.first_collider].has(Proxy::at_rest)) {
    // It has just been woken by its island, so its contacts are still those with which it fell asleep.
    res.characters[i].start_velocity = vec3f();
    res.characters[i].steady_rise = 0;
    res.characters[i].extra_rise = 0;
    if (character.is_grounded()) push_ground(res, character, body, character.hold);
    return;
  }
  const vec3f up = up_of(body);
  const f32 seconds = res.step->seconds;
  const Intent intent = intent_of(res.controls[i], up);
  const vec3f last_target = vec3f(character.wanted) + level_part(character.ground_velocity, up);
  const f32 change_of_mind = distance(intent.velocity, vec3f(character.wanted));
  const Footing footing = find_footing(res, i, body);
  const Foothold foothold = take_ground(res, character, body, footing);

  const vec3f target = intent.velocity + level_part(character.ground_velocity, up);
  const auto not_uphill = [&](vec3f v) {
    return character.is_sliding ? v - max(dot(v, footing.uphill), 0.0F) * footing.uphill : v;
  };
  const vec3f kick = not_uphill(limited(target - level_part(body.velocity, up), distance(target, last_target)));
  const vec3f velocity = level_part(body.velocity, up) + kick;
  // The resistance fades in half a second, and at once when the character stops, or it would lean on a wall for ever.
  const bool stops = change_of_mind > 0 && intent.velocity == vec3f();
  const vec3f resistance = (stops ? 0 : max(1 - 2 * seconds, 0.0F)) * vec3f(character.resistance);
  // One who stands still is twice as strong, so another cannot push it along.
  const vec3f effort = limited(not_uphill((target - velocity) / seconds - resistance),
                               (intent.velocity == vec3f() ? 2.0F : 1.0F) * character.strength * body.inverse_mass);

  character.has_stepped = true;
  character.wanted = intent.velocity;
  character.effort = effort;
  character.hold = vec3f();
  character.steady_rise = dot(body.velocity, up);
  character.extra_rise = 0;
  if (character.is_grounded()) {
    if (intent.jump == 0) follow_ground(res, character, body, foothold, velocity);
    // Ground that is lighter than the character is taken to be held by what it lies on.
    const f32 mass_ratio = typical_inverse_mass(res.bodies[character.ground]) * inverse_or_zero(body.inverse_mass);
    const vec3f stride = (limited(kick, change_of_mind) / (1 + mass_ratio) + intent.jump * up) / seconds;
    push_ground(res, character, body, vec3f(character.hold) + (mass_ratio <= 1 ? effort + stride : vec3f()));
  }
  if (character.is_grounded() && intent.jump > 0) {
    // The solver's velocity is that of half a substep ago.
    const f32 lead = -0.5F * res.step->substep * dot(free_acceleration(body, res.step->gravity), up);
    character.steady_rise = dot(vec3f(character.ground_velocity), up) + intent.jump + lead;
    character.ground = none;
  }
  character.start_velocity = velocity + (character.steady_rise + character.extra_rise) * up;
  res.characters[i] = character;
}

struct StartWalkLayout {
  Storage<Counts> counts;
  Storage<u32> character_of_body;
  Storage<Character> characters;
  MutStorage<GraphNode> graph_nodes;
  MutStorage<SplitSums> sums;
  MutStorage<Body> bodies;
};

/// Gives each body what `plan_walk` has worked out for it, as a character or as ground.
inline void start_walk(StartWalkLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || res.counts[0].is_running == 0) return;
  Body& body = res.bodies[i];
  const Velocity reaction = take_change(res.sums[i]);
  if (res.graph_nodes[i].refinement == 0) return;
  if (reaction != Velocity()) {
    body.force += inverse_or_zero(typical_inverse_mass(body)) * reaction.linear;
    body.torque += inverse_or_zero(typical_inverse_mass(body)) * reaction.angular;
  }
  if (i >= res.character_of_body.size() || res.character_of_body[i] == none) return;
  const Character& character = res.characters[res.character_of_body[i]];
  body.velocity = character.start_velocity;
  body.force += inverse_or_zero(body.inverse_mass) * (vec3f(character.effort) + vec3f(character.hold));
  // `World::set_mass` may have given it an inertia.
  body.inverse_inertia = {};
  body.angular_velocity = {};
}

struct EndWalkLayout {
  Uniform<StepParams> step;
  Storage<Counts> counts;
  MutStorage<Body> bodies;
  Storage<SolverBody> solver_bodies;
  Storage<SolverPose> poses;
  MutStorage<Character> characters;
  MutStorage<CharacterControl> controls;
  MutStorage<CharacterState> states;
};

/// Returns how far dynamic ground has gone beyond what its velocity foretold, as a vehicle does that speeds up. A rider
/// is carried along by that, or it would slide back by half a step's way. That holds for ground which is heavier than
/// the character, up to the acceleration that its strength allows.
inline vec3f unforeseen_carry(const EndWalkLayout& res, const Character& character, const Body& body, vec3f start) {
  if (!character.is_grounded()) return {};
  const SolverBody& ground = res.solver_bodies[character.ground];
  if (!ground.is_simulated() || ground.inverse_mass.linear >= body.inverse_mass) return {};
  const f32 seconds = res.step->seconds;
  const vec3f moved = ground.displacement.linear +
                      chord_of(ground.displacement.angular, start - vec3f(res.poses[character.ground].center));
  return limited(level_part(moved - seconds * vec3f(character.ground_velocity), up_of(body)),
                 seconds * seconds * character.strength * body.inverse_mass);
}

inline void end_walk(EndWalkLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.characters.size() || res.characters[i].body == none || res.counts[0].is_running == 0) return;
  Character& character = res.characters[i];
  Body& body = res.bodies[character.body];
  const vec3f up = up_of(body);
  if (body.motion == Motion::dynamic && !body.is_asleep) {
    // The speed that took it up or down a step must not throw it when the step ends.
    const f32 rise = dot(body.velocity, up);
    if (character.extra_rise * (rise - character.steady_rise) > 0) body.velocity += (character.steady_rise - rise) * up;
    const vec3f change = level_part(body.velocity - vec3f(character.start_velocity), up);
    character.resistance = change / res.step->seconds - vec3f(character.effort);
    const vec3f moved = res.solver_bodies[character.body].displacement.linear;
    body.position += unforeseen_carry(res, character, body, body.position - moved);
    character.support_point =
        vec3f(character.support_point) + res.step->seconds * vec3f(character.ground_velocity) - moved;
  }
  character.end_rise = dot(body.velocity, up);
  res.controls[i].jump = 0;
  const bool is_grounded = character.is_grounded();
  res.states[i] = {.position = body.position,
                   .is_grounded = is_grounded,
                   .velocity = body.velocity,
                   .is_sliding = character.is_sliding,
                   .ground_normal = is_grounded ? vec3f(character.support_normal) : vec3f(),
                   .ground_velocity = character.ground_velocity,
                   .body = {character.body, body.serial},
                   .ground = is_grounded ? BodyId{character.ground, res.bodies[character.ground].serial} : BodyId()};
}

inline constexpr Compute<predict_character, 64> predict_characters;
inline constexpr Compute<plan_walk, 64> plan_walks;
inline constexpr Compute<start_walk, 64> start_walks;
inline constexpr Compute<end_walk, 64> end_walks;

}  // namespace weft::rigid
