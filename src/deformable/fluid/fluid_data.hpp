// What the kernels of fluids share. All fluids of a world are in one set of arrays, sorted by their place in space.
//
// A world's step is cut into rounds. A round sorts the particles, lists the neighbours and the walls of each, takes
// `fluid_substeps` substeps with those lists, and then checks that no particle has crossed a collider.
#pragma once

#include <bit>
#include <weft/rigid/body.hpp>

namespace weft::deformable {

/// At the speeds that the plan allows, a particle passes about one spacing in so many substeps.
inline constexpr u32 fluid_substeps = 6;

/// A particle that is gone has this for its coordinates, until the next sort drops it.
inline constexpr f32 gone_coordinate = 1e30F;

/// Beyond so many spacings from the origin, a float's steps are over 3% of a spacing. Particles there meet no others.
inline constexpr f32 farthest_spacings = 262144;

struct FluidMaterial {
  f32 spacing = 0;
  f32 density = 0;
  f32 viscosity = 0;
  f32 surface_tension = 0;
  rigid::Filter filter;
  u32 first_drain = 0;
  u32 drains = 0;

  constexpr f32 mass() const { return density * spacing * spacing * spacing; }
};

/// A particle's position has its spacing in w, which is negative until it has taken a substep. Its velocity has the
/// index of its `FluidMaterial` in w. This is the rest of it.
struct alignas(16) ParticleState {
  packed_vec3f carry;  ///< What rounding has left out of its position.
  f32 offset = 0;      ///< The e of pressure_kernels.hpp.
  f32 pressure = 0;
  f32 mean_pressure = 0;
  u32 number = 0;
  f32 true_pressure = 0;  ///< The mean stress that its forces add up to, which is what users get.
};

inline u32 material_of(vec4f velocity) { return static_cast<u32>(velocity.w); }
inline bool is_gone(vec4f position) { return position.x == gone_coordinate; }

/// A particle as it leaves a nozzle.
struct alignas(16) Birth {
  packed_vec3f position;
  u32 material = 0;
  packed_vec3f velocity;
  u32 number = 0;
};

inline f32 spacings_from_origin(vec4f position) {
  const vec4f sizes = abs(position);
  return max(sizes.x, max(sizes.y, sizes.z)) / sizes.w;
}

/// What the host knows of a step.
struct FluidParams {
  vec3f gravity;
  f32 seconds = 0;
  f32 spacing = 1;            ///< The least of any fluid.
  f32 density = 1;            ///< The greatest.
  f32 acoustic_rate = 1;      ///< The substeps that a second needs for each m/s of the speed of sound,
  f32 viscous_rate = 0;       ///< and those that it needs for viscosity.
  f32 least_sound_speed = 0;  ///< For gravity, surface tension and the emitters that run.
  f32 most_sound_speed = 0;
  u32 step = 0;  ///< The world's.

  constexpr f32 substep_rate(f32 sound_speed) const { return acoustic_rate * sound_speed + viscous_rate; }
  /// Whether one viscous impulse for a round could be too coarse.
  constexpr bool is_viscous() const { return viscous_rate > 0.03F * substep_rate(least_sound_speed); }
};

/// What lasts from one step to the next, and what the host learns some steps later.
struct FluidReport {
  f32 sound_speed = 0;
  f32 stiffness = 0;  ///< The bulk modulus K of the last round.
  f32 lightness = 0;  ///< The most that a body was too light for a whole substep in the last round.
  f32 rate = 0;       ///< The most substeps for each second that the last step wanted.
  u32 particles = 0;
  u32 steps = 0;
  u32 bad_material = rigid::none;  ///< These three are of the first particle that stopped being finite.
  u32 bad_number = 0;
  u32 bad_step = 0;
};

/// One round. It is idle if `substep` is 0.
struct FluidRound {
  f32 start = 0;  ///< These two are from the step's start.
  f32 end = 0;
  f32 substep = 0;
  f32 sound_speed = 0;
  f32 stiffness = 0;
  f32 courant = 0;  ///< The substep over the longest that would be stable.
  u32 first_birth = 0;
  u32 end_birth = 0;
  u32 first_newborn = 0;  ///< Where those go among the particles.

  constexpr f32 seconds() const { return end - start; }
};

/// What many invocations raise in a round. The floats are not negative, and so are ordered as their bits are.
struct FluidPeaks {
  Atomic<u32> lightness;
  Atomic<u32> coming_speed;  ///< Of the bodies that will soon reach the particles.
  Atomic<u32> bad_place;     ///< The complement of the first place whose particle is not finite.
};

inline void raise_peak(Atomic<u32>& peak, f32 value) {
  if (value > 0) peak.fetch_max(std::bit_cast<u32>(value));
}

/// A particle's part in choosing the speed of sound.
struct alignas(16) FluidSurvey {
  f32 pressure = 0;
  f32 squared_pressure = 0;
  f32 bulk_speed = 0;   ///< Relative to its neighbours and walls, if it has many neighbours.
  f32 spray_speed = 0;  ///< The same for any particle.
};

inline FluidSurvey merge_surveys(FluidSurvey a, FluidSurvey b) {
  return {a.pressure + b.pressure, a.squared_pressure + b.squared_pressure, max(a.bulk_speed, b.bulk_speed),
          max(a.spray_speed, b.spray_speed)};
}

}  // namespace weft::deformable
