// The device chooses the speed of sound c and the substeps of each round from what the last round met. Under a pressure
// p a fluid is compressed by p / ρc², and in a flow that stops from the speed v by v² / 2c². The plan holds both near
// 1% or under. Speeds count relative to neighbours and walls, so water that falls for ever asks for nothing.
//
// The host records more rounds than a step is likely to need, and the rest are idle. If they are too few, the fluid is
// softer through that step.
#pragma once

#include <algorithm>

#include "deformable/fluid/collider_distance.hpp"
#include "deformable/fluid/sound_speed.hpp"

namespace weft::deformable {

struct PlanRoundLayout {
  Uniform<FluidParams> params;
  Uniform<u32> rounds_left;  ///< With this one. A last plan with none ends the step.
  Uniform<bool32> is_first;
  Storage<FluidSurvey> survey;
  Storage<f32> birth_times;
  Storage<vec4f> velocities;
  Storage<ParticleState> states;
  MutStorage<FluidPeaks> peaks;
  MutStorage<FluidReport> report;
  MutStorage<FluidRound> round;
  MutStorage<u32> sorted;  ///< The number of particles, or 0 in an idle round.
};

inline f32 next_sound_speed(const FluidParams& params, const FluidSurvey& survey, const FluidReport& report,
                            f32 seconds) {
  const f32 speed = report.sound_speed;
  // In a tank, the mean of the pressure that is weighted by itself is two thirds of that at the bottom.
  const f32 load = survey.pressure > 0 ? survey.squared_pressure / survey.pressure : 0;
  // A closed vessel that is too full has a pressure that rises with the speed of sound. So the plan follows no more
  // than that of twenty times the depth of all the fluid as a cube, on Earth or under more gravity.
  const f32 depth = 20 * params.spacing * fast::pow(static_cast<f32>(report.particles + 1), 1.0F / 3);
  const f32 most = params.density * max(length(params.gravity), 10.0F) * depth;
  const f32 wanted = sound_speed_for_pressure(min(1.5F * load, most), params.density);
  // It rises while sound crosses 400 spacings, so that the brief pressure of an impact does not run away with it. It
  // falls within about a second.
  const f32 rate = wanted > speed ? speed / (400 * params.spacing) : 1.0F;
  const f32 followed = speed + min(rate * seconds, 1.0F) * (min(wanted, 2 * speed) - speed);
  return max(followed, max(bulk_mach_inverse * survey.bulk_speed, spray_mach_inverse * survey.spray_speed));
}

inline void plan_fluid_round(PlanRoundLayout res, Invocation /*ctx*/) {
  const FluidParams params = *res.params;
  FluidReport report = res.report[0];
  FluidPeaks& peaks = res.peaks[0];
  const FluidRound last = *res.is_first ? FluidRound() : res.round[0];
  if (*res.is_first) report.rate = 0;
  if (last.substep > 0) {
    report.sound_speed = next_sound_speed(params, res.survey[0], report, last.seconds());
    report.lightness = std::bit_cast<f32>(peaks.lightness.exchange(0));
  }
  const u32 bad_place = ~peaks.bad_place.exchange(0);
  if (bad_place != rigid::none && report.bad_material == rigid::none) {
    report.bad_material = material_of(res.velocities[bad_place]);
    report.bad_number = res.states[bad_place].number;
    report.bad_step = params.step;
  }
  report.sound_speed = min(max(report.sound_speed, params.least_sound_speed), params.most_sound_speed);
  // A light body cuts the substep to two fifths at most. Beyond that, it is given more inertia.
  const f32 refinement = sqrt(clamp(report.lightness, 1.0F, 6.6F));
  const f32 rate = refinement * params.substep_rate(report.sound_speed);
  report.rate = max(report.rate, rate);

  FluidRound round{
      .start = last.end, .end = last.end, .first_birth = last.end_birth, .first_newborn = report.particles};
  const f32 left = params.seconds - round.start;
  if (left > 0 && *res.rounds_left > 0) {
    const f32 rounds = clamp(ceil(left * rate / fluid_substeps - 0.01F), 1.0F, static_cast<f32>(*res.rounds_left));
    round.end = rounds == 1 ? params.seconds : round.start + left / rounds;
    round.substep = round.seconds() / fluid_substeps;
    const f32 stable = (1.01F / round.substep - params.viscous_rate) / params.acoustic_rate;
    round.sound_speed = min(report.sound_speed, stable / refinement);
    round.courant = round.substep * params.substep_rate(round.sound_speed);
    round.stiffness = params.density * round.sound_speed * round.sound_speed;
    report.stiffness = round.stiffness;
  }
  round.end_birth = static_cast<u32>(std::upper_bound(res.birth_times.begin(), res.birth_times.end(), round.start) -
                                     res.birth_times.begin());
  report.particles += round.end_birth - round.first_birth;
  res.sorted[0] = round.substep > 0 ? report.particles : 0;
  res.report[0] = report;
  res.round[0] = round;
}

struct CountFluidLayout {
  Storage<FluidRound> round;
  Storage<u32> kept;  ///< The number of particles that are in the grid.
  MutStorage<FluidReport> report;
  MutStorage<u32> active;
  MutStorage<u32> walled;
};

inline void count_fluid_particles(CountFluidLayout res, Invocation /*ctx*/) {
  res.active[0] = res.kept[0];
  res.walled[0] = 0;
  if (res.round[0].substep > 0) res.report[0].particles = res.kept[0];
}

/// Where the particles are, and the greatest speed of those that are bound for a collider.
struct alignas(16) FluidOutlook {
  packed_vec3f low{1e18F, 1e18F, 1e18F};
  f32 speed = 0;
  packed_vec3f high{-1e18F, -1e18F, -1e18F};
};

inline FluidOutlook merge_outlooks(FluidOutlook a, FluidOutlook b) {
  return {min(vec3f(a.low), vec3f(b.low)), max(a.speed, b.speed), max(vec3f(a.high), vec3f(b.high))};
}

struct FluidOutlookLayout {
  Uniform<FluidParams> params;
  Storage<FluidReport> report;
  Storage<FluidMaterial> materials;
  rigid::CollisionQuery world;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  MutStorage<FluidOutlook> outlooks;
};

/// The host's plan lags by `report_lag` steps, and this is how far a step looks ahead for it.
inline f32 outlook_seconds(const FluidParams& params) { return static_cast<f32>(report_lag + 2) * params.seconds; }

inline void look_ahead_of_particle(FluidOutlookLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  FluidOutlook outlook;
  if (!is_gone(res.positions[i])) {
    const vec3f point = res.positions[i].xyz();
    const vec3f velocity = res.velocities[i].xyz() + outlook_seconds(*res.params) * res.params->gravity;
    const rigid::Filter filter = res.materials[material_of(res.velocities[i])].filter;
    outlook = {point, 0, point};
    // The ray is long enough to find the floor under a deep pool.
    const vec3f path = max(outlook_seconds(*res.params), 2.0F) * velocity;
    const auto stops = [&](const rigid::ColliderInfo& collider) {
      return !collider.is_sensor && collider.filter.meets(filter);
    };
    if (bulk_mach_inverse * length(velocity) > spare_rounds * res.report[0].sound_speed &&
        res.world.any_hit(point, path, stops))
      outlook.speed = length(velocity);
  }
  res.outlooks[i] = outlook;
}

struct ComingBodiesLayout {
  Uniform<FluidParams> params;
  Storage<FluidOutlook> outlook;
  Storage<rigid::Body> bodies;
  MutStorage<FluidPeaks> peaks;
};

inline void look_ahead_of_body(ComingBodiesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  const FluidOutlook outlook = res.outlook[0];
  if (i >= res.bodies.size() || res.bodies[i].motion < rigid::Motion::kinematic || outlook.low.x > outlook.high.x)
    return;
  const rigid::Body& body = res.bodies[i];
  const rigid::detail::BroadPhase::SlabTest slabs(body.center_of_mass(), outlook_seconds(*res.params) * body.velocity,
                                                  vec3f(body.reach));
  if (slabs.entry({outlook.low, outlook.high}) <= 1)
    raise_peak(res.peaks[0].coming_speed, length(body.velocity) + body.reach * length(body.angular_velocity));
}

struct EndFluidStepLayout {
  Uniform<FluidParams> params;
  Storage<FluidOutlook> outlook;
  MutStorage<FluidPeaks> peaks;
  MutStorage<FluidReport> report;
};

inline void end_fluid_step(EndFluidStepLayout res, Invocation /*ctx*/) {
  FluidReport& report = res.report[0];
  const f32 speed = max(res.outlook[0].speed, std::bit_cast<f32>(res.peaks[0].coming_speed.load()));
  const f32 sound_speed = min(bulk_mach_inverse * speed, res.params->most_sound_speed);
  report.rate = max(report.rate, res.params->substep_rate(sound_speed) / spare_rounds);
  ++report.steps;
}

inline constexpr Operator<merge_surveys> fluid_survey_merge;
inline constexpr Operator<merge_outlooks> fluid_outlook_merge;
inline constexpr Compute<plan_fluid_round, 1> plan_fluid_rounds;
inline constexpr Compute<count_fluid_particles, 1> count_fluid;
inline constexpr Compute<look_ahead_of_particle, 128> look_ahead_of_particles;
inline constexpr Compute<look_ahead_of_body, 64> look_ahead_of_bodies;
inline constexpr Compute<end_fluid_step, 1> end_fluid_steps;

}  // namespace weft::deformable
