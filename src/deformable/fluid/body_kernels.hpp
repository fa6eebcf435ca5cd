// Couples bodies with fluids. The world's solver steps first, and takes the fluids' last load F̂ as a guess.
// The fluids then follow each body along that path, and in each substep move it off the path by what the guess missed:
//
//   m δa = F − F̂
//
// At the end the body takes that deviation. For a free body the guess cancels, so it is coupled at the rate of the
// substeps, with no lag to make a light one unstable, and momentum is kept exactly.
//
// The deviation knows nothing of contacts and joints. A light body that those hold against much water would give way by
// F h² / m in a step of length h. While it is held, it has about the inertia of the water that it bears.
// Its guess also follows the load only in part, as much of that is the water's answer to the last correction, and would
// make it ring.
#pragma once

#include <weft/rigid/field_load.hpp>

#include "deformable/fluid/seepage.hpp"
#include "deformable/fluid/wetting.hpp"

namespace weft::deformable {

struct WetLoadLayout {
  Storage<rigid::Body> bodies;
  Storage<Wetting> wettings;
  MutStorage<rigid::FieldLoad> loads;
};

inline void add_wet_load(WetLoadLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.loads.size() || res.wettings[i].serial != res.bodies[i].serial) return;
  const Wetting& wetting = res.wettings[i];
  rigid::FieldLoad& load = res.loads[i];
  load.force.value += wetting.force;
  load.torque.value += wetting.torque;
  load.added_mass += wetting.added_mass;
  load.added_inertia += wetting.added_inertia;
}

/// The linear or the angular part of a body's motion through a step, which ends where the world's solver left it.
struct CoupledPath {
  vec3f mean_velocity;
  vec3f acceleration;
  vec3f guess;    ///< F̂, or the torque.
  vec3f impulse;  ///< Of the fluids, so far.
  vec3f extra_velocity;
  vec3f deviation;

  vec3f bend(f32 time, f32 seconds) const { return deviation + 0.5F * time * (time - seconds) * acceleration; }
  vec3f offset(f32 time, f32 seconds) const { return (time - seconds) * mean_velocity + bend(time, seconds); }
  vec3f velocity(f32 time, f32 seconds) const {
    return mean_velocity + (time - 0.5F * seconds) * acceleration + extra_velocity;
  }
};

struct CoupledBody {
  CoupledPath linear;
  CoupledPath angular;
  vec4f added;     ///< The inertia about each principal axis, and the mass, that it had in the world's solver.
  vec4f held;      ///< The most of those that it has needed in this step for being held.
  vec4f sprung;    ///< Those that it needs in this round for the particles that touch it.
  vec3f wet_mass;  ///< These two are the `BodySums` of the earlier rounds.
  vec3f wet_inertia;
  f32 holding = 0;      ///< The force of its contacts and joints.
  f32 moved_water = 0;  ///< About the added mass of hydrodynamics.
};

struct CoupleBodiesLayout {
  Uniform<FluidParams> params;
  Storage<rigid::Body> starts;
  Storage<rigid::Body> bodies;
  Storage<Wetting> wettings;
  MutStorage<CoupledBody> coupled;
  MutStorage<BodyMotion> motions;
  MutStorage<rigid::Body> rewound;  ///< They have the velocities that lead back to the step's start.
  MutStorage<Atomic<u32>> stray;
};

inline void place_body(BodyMotion& motion, const rigid::Body& body, const CoupledBody& path, f32 time, f32 seconds) {
  motion.center = body.center_of_mass() + path.linear.offset(time, seconds);
  const rigid::Quat rotation = rigid::rotation_by(path.angular.offset(time, seconds)) * body.rotation;
  motion.pose = {motion.center - rotation * body.local_center, rotation};
  motion.principal_axes = rotation * body.principal_axes;
  motion.velocity = path.linear.velocity(time, seconds);
  motion.spin = path.angular.velocity(time, seconds);
}

inline void raise_stray(Atomic<u32>& stray, const rigid::Body& body, const CoupledBody& path, f32 time, f32 seconds) {
  // A body that is dry keeps to its box but for the bend of an impact, which no particle needs to know of.
  if (path.linear.guess == vec3f() && path.linear.impulse == vec3f()) return;
  const f32 turn = min(length(path.angular.bend(time, seconds)), 2.0F);
  raise_peak(stray, length(path.linear.bend(time, seconds)) + body.reach * turn);
}

/// Returns the steady spin that turns one body into the other.
inline vec3f spin_between(const rigid::Body& start, const rigid::Body& end, f32 seconds) {
  // Two rotations do not tell how often a body has turned between them, so they are trusted only well below π.
  const f32 most = seconds * max(length(start.angular_velocity), length(end.angular_velocity));
  const rigid::Quat turn = end.rotation * inverse(start.rotation);
  const f32 angle = 2 * atan2(length(turn.xyz()), abs(turn.w));
  if (most >= 2 || angle > seconds + 1.5F * most) return end.angular_velocity;
  return (turn.w < 0 ? -angle : angle) / seconds * rigid::normalize_or(turn.xyz(), {});
}

inline f32 box_density(const rigid::Body& body) {
  const vec3f inverses = body.inverse_inertia;
  if (body.inverse_mass == 0 || min(inverses.x, min(inverses.y, inverses.z)) == 0) return 0;
  const vec3f moments = body.inverse_mass / inverses;
  const vec3f edges = sqrt(max(6 * (moments.x + moments.y + moments.z - 2 * moments), 0.0F));
  return 1 / max(body.inverse_mass * edges.x * edges.y * edges.z, 1e-20F);
}

inline void couple_body(CoupleBodiesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size()) return;
  const f32 h = res.params->seconds;
  rigid::Body body = res.bodies[i];
  const rigid::Body& start = res.starts[i];
  CoupledBody path;
  if (body.motion >= rigid::Motion::kinematic) {
    // A body that has gone farther than its speeds allow was put there, and did not pass through the space between.
    const vec3f mean = (body.center_of_mass() - start.center_of_mass()) / h;
    const bool has_jumped = length(mean) > 1 + 1.5F * max(length(start.velocity), length(body.velocity));
    path.linear.mean_velocity = has_jumped ? body.velocity : mean;
    path.angular.mean_velocity = spin_between(start, body, h);
  }
  const bool is_dynamic = body.motion == rigid::Motion::dynamic;
  if (is_dynamic) {
    const Wetting wetting = res.wettings[i].serial == body.serial ? res.wettings[i] : Wetting();
    path.linear.acceleration = (body.velocity - start.velocity) / h;
    path.angular.acceleration = (body.angular_velocity - start.angular_velocity) / h;
    path.linear.guess = wetting.force;
    path.angular.guess = wetting.torque;
    path.added = {wetting.added_inertia, wetting.added_mass};
    // What it needed fades over some steps, so that a body that bounces still has it when it lands.
    const vec4f fading = 0.8F * path.added;
    path.held =
        select(vec4f(), fading, greater_than(fading * vec4f(body.inverse_inertia, body.inverse_mass), vec4f(0.1F)));
    const f32 mass = body.inverse_mass > 0 ? 1 / body.inverse_mass : 0;
    const vec3f weight = body.gravity_scale * mass * res.params->gravity;
    path.holding =
        length((mass + wetting.added_mass) * path.linear.acceleration - weight - start.force - wetting.force);
  }
  BodyMotion motion{.reach = body.reach, .is_dynamic = is_dynamic, .density = box_density(body)};
  place_body(motion, body, path, 0, h);
  res.motions[i] = motion;
  res.coupled[i] = path;
  raise_stray(res.stray[0], body, path, 0.5F * h, h);
  body.velocity = -path.linear.mean_velocity;
  body.angular_velocity = -path.angular.mean_velocity;
  body.force = body.torque = vec3f();
  body.gravity_scale = 0;
  res.rewound[i] = body;
}

struct MoveWetBodiesLayout {
  Uniform<FluidParams> params;
  Uniform<u32> substep;
  Storage<FluidRound> round;
  Storage<rigid::Body> bodies;
  MutStorage<BodySums> sums;
  MutStorage<CoupledBody> coupled;
  MutStorage<BodyMotion> motions;
  MutStorage<FluidPeaks> peaks;
  MutStorage<Atomic<u32>> stray;
};

/// Returns the inverses of the inertia and the mass that a body has with what it needs added.
inline vec4f laden_inverses(const rigid::Body& body, const CoupledBody& path) {
  const vec4f inverses(body.inverse_inertia, body.inverse_mass);
  return inverses / (1 + inverses * max(path.added, max(path.held, path.sprung)));
}

/// Returns what a body needs added so that its inertia and its mass are at least `least`.
inline vec4f lacking_inertia(const rigid::Body& body, vec4f least) {
  return max(least - 1 / max(vec4f(body.inverse_inertia, body.inverse_mass), 1e-30F), 0.0F);
}

/// It runs once the walls of a round are found. The particles that touch a body are springs on it, which are stable in
/// a whole substep if the body has `springs_mass` times their mass.
inline void weigh_wet_body(MoveWetBodiesLayout res, Invocation ctx) {
  constexpr f32 springs_mass = 1.65F;
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || res.round[0].substep == 0) return;
  BodyMotion& motion = res.motions[i];
  motion.round_start = motion.pose;
  if (!motion.is_dynamic) return;
  const rigid::Body& body = res.bodies[i];
  CoupledBody& path = res.coupled[i];
  const vec3f along = res.sums[i].wet_mass.value() - path.wet_mass;
  const vec3f about = res.sums[i].wet_inertia.value() - path.wet_inertia;
  const f32 spacing = res.params->spacing;
  vec4f wet(spacing * spacing * about, max(along.x, max(along.y, along.z)));
  // A small body turns within a round, so any particle near it may strike it anywhere.
  if (wet.w > 0) wet = unit_mass(*res.params) * max(wet, 2.0F * vec4f(vec3f(body.reach * body.reach), 1));
  path.wet_mass = res.sums[i].wet_mass.value();
  path.wet_inertia = res.sums[i].wet_inertia.value();
  const auto greatest = [](vec4f v) { return max(max(v.x, v.y), max(v.z, v.w)); };
  if (!all(isfinite(wet))) return;
  path.moved_water = 0.4F * wet.w * sqrt(wet.w / unit_mass(*res.params));
  // More particles may touch it by the next round.
  raise_peak(res.peaks[0].lightness,
             1.3F * springs_mass * greatest(wet * vec4f(body.inverse_inertia, body.inverse_mass)));
  path.sprung = lacking_inertia(body, res.round[0].courant * res.round[0].courant * springs_mass * wet);
  motion.share = 1 / (1 + greatest(wet * laden_inverses(body, path)));
}

/// Gives a body what the particles have summed since this last ran, less the guess for `seconds`.
inline void take_impulses(CoupledBody& path, const rigid::Body& body, const BodyMotion& motion, const BodySums& sums,
                          const FluidParams& params, f32 seconds) {
  const vec3f impulse = unit_mass(params) * sums.impulse.value();
  const vec3f angular_impulse = unit_mass(params) * params.spacing * sums.angular_impulse.value();
  // A particle that is not finite is reported by its fluid, and spoils no body.
  if (!all(isfinite(impulse) & isfinite(angular_impulse))) return;
  // It is the mass whose weight that force would be on Earth. A body with a third of it needs none.
  const f32 borne = min(max(length(path.linear.guess), length(impulse) / params.seconds), 4 * path.holding);
  const f32 held_mass = 0.1F * borne - 2 / max(body.inverse_mass, 1e-20F);
  path.held = max(
      path.held, lacking_inertia(body, held_mass * vec4f(body.inverse_mass / max(body.inverse_inertia, 1e-20F), 1.0F)));

  const vec4f inverses = laden_inverses(body, path);
  const vec3f twist = angular_impulse - path.angular.impulse - seconds * path.angular.guess;
  path.linear.extra_velocity += inverses.w * (impulse - path.linear.impulse - seconds * path.linear.guess);
  path.angular.extra_velocity += motion.principal_axes * (inverses.xyz() * (inverse(motion.principal_axes) * twist));
  path.linear.impulse = impulse;
  path.angular.impulse = angular_impulse;
}

inline void move_wet_body(MoveWetBodiesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  const FluidRound round = res.round[0];
  if (i >= res.bodies.size() || round.substep == 0 || res.bodies[i].motion < rigid::Motion::kinematic) return;
  const rigid::Body& body = res.bodies[i];
  CoupledBody path = res.coupled[i];
  BodyMotion motion = res.motions[i];
  if (motion.is_dynamic) {
    cancel_ambient_pressure(res.sums[i], *res.params, round);
    take_impulses(path, body, motion, res.sums[i], *res.params, round.substep);
  }
  path.linear.deviation += round.substep * path.linear.extra_velocity;
  path.angular.deviation += round.substep * path.angular.extra_velocity;
  const f32 h = res.params->seconds;
  const f32 time = round.start + static_cast<f32>(*res.substep + 1) * round.substep;
  place_body(motion, body, path, time, h);
  if (*res.substep + 1 == fluid_substeps) raise_stray(res.stray[0], body, path, time, h);
  res.coupled[i] = path;
  res.motions[i] = motion;
}

struct ReleaseBodiesLayout {
  Uniform<FluidParams> params;
  Storage<CoupledBody> coupled;
  Storage<BodyMotion> motions;
  MutStorage<BodySums> sums;
  MutStorage<Wetting> wettings;
  MutStorage<rigid::Body> bodies;
};

inline void release_wet_body(ReleaseBodiesLayout res, Invocation ctx) {
  // A body sleeps on while its load is within this part of its weight of what it was when it fell asleep.
  constexpr f32 waking_share = 0.01F;
  // It was tuned on light bodies that joints hold under water, and on light cups.
  constexpr f32 least_trust = 0.15F;
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size()) return;
  const BodyMotion motion = res.motions[i];
  if (!motion.is_dynamic) {
    res.wettings[i] = {};
    return;
  }
  rigid::Body& body = res.bodies[i];
  const f32 h = res.params->seconds;
  CoupledBody path = res.coupled[i];
  take_impulses(path, body, motion, res.sums[i], *res.params, 0);
  const f32 change = length(path.linear.extra_velocity) + body.reach * length(path.angular.extra_velocity);
  if (body.is_asleep && change <= waking_share * h * length(res.params->gravity)) return;
  const vec4f needed = path.linear.impulse == vec3f() ? vec4f() : max(path.held, path.sprung);
  const f32 mass = 1 / max(laden_inverses(body, path).w, 1e-20F);
  const f32 trust = path.linear.impulse == vec3f() ? 1 : max(mass / (mass + 2 * path.moved_water), least_trust);
  res.wettings[i] = {mix(path.linear.guess, path.linear.impulse / h, trust),
                     mix(path.angular.guess, path.angular.impulse / h, trust), needed.xyz(), needed.w, body.serial};
  if (change == 0) return;
  const vec3f center = body.center_of_mass() + path.linear.deviation;
  body.rotation = rigid::unit_quat((rigid::rotation_by(path.angular.deviation) * body.rotation).xyzw());
  body.position = center - body.rotation * body.local_center;
  body.velocity += path.linear.extra_velocity;
  body.angular_velocity += path.angular.extra_velocity;
  if (body.is_asleep) body.wake();
}

inline constexpr Compute<add_wet_load, 64> add_wet_loads;
inline constexpr Compute<couple_body, 64> couple_bodies;
inline constexpr Compute<weigh_wet_body, 64> weigh_wet_bodies;
inline constexpr Compute<move_wet_body, 64> move_wet_bodies;
inline constexpr Compute<release_wet_body, 64> release_wet_bodies;

}  // namespace weft::deformable
