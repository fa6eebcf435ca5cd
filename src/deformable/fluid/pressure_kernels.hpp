// Weakly compressible SPH (Monaghan, "Simulating Free Surface Flows with SPH", 1994). Particles have fixed volumes V,
// so fluids of any densities meet with no error (Hu and Adams, "A multi-phase SPH method for macroscopic and mesoscopic
// flows", 2006). With the kernel W̃ of mirror.hpp and the bulk modulus K,
//
//   pᵢ = K max(Σ Vⱼ W̃ᵢⱼ − 1 + eᵢ, 0)
//   ρᵢ aᵢ = − Σ Vⱼ (pᵢ + pⱼ) ∇W̃ᵢⱼ + viscosity + cohesion + ρᵢ g
//
// The offset e takes up what is no compression:
//
// - At a free surface, the sum lacks the air's share. The particles there would crowd into a skin to make it up, and a
//   skin damps waves. So e rises until the pressure is about to, as it would under the continuity equation, but only up
//   to the share that the sum's gradient accounts for.
// - New lists, new walls and new particles make the sum jump, and a round begins with the pressure that the last left.
// - It follows the diffusion of δ-SPH (Molteni and Colagrossi, "A simple procedure to improve the pressure evaluation
//   in hydrodynamic context using the SPH", 2009).
//
// All but the air's share decays, so the volume cannot drift.
//
// Sound is an artefact here, and is damped by a pressure that relaxes as that of Zener's standard solid does.
#pragma once

#include "deformable/fluid/neighbourhoods.hpp"
#include "deformable/fluid/wall_response.hpp"

namespace weft::deformable {

/// What all three passes over the neighbours have.
struct FluidPass {
  Constant<bool> is_mixed;    ///< Whether there is more than one fluid.
  Constant<bool> is_viscous;  ///< Whether its viscosity must act in each substep, and not once for a round.
  Uniform<FluidParams> params;
  Storage<FluidRound> round;
  Storage<FluidMaterial> materials;
  ParticlePart part;
  Neighbourhoods neighbours;

  /// Returns the spacing of the other particle, and the density and the viscosity that act between the two.
  FluidMaterial between(const FluidMaterial& own, vec4f other_velocity) const {
    if (!is_mixed) return own;
    const auto mean = [](f32 a, f32 b) { return a + b > 0 ? 2 * a * (b / (a + b)) : 0.0F; };
    const FluidMaterial& other = materials[material_of(other_velocity)];
    return {other.spacing, mean(own.density, other.density), mean(own.viscosity, other.viscosity)};
  }
};

/// Returns the pressure that acts, with the part that damps sound. `last` is that of the substep before.
inline f32 damped_pressure(const ParticleState& state, f32 last, f32 stiffness) {
  // This damps the sound in a tank that is 10 to 200 particles deep within a few periods.
  constexpr f32 relaxing_share = 0.25F;
  // This bulk viscosity damps the shortest waves.
  constexpr f32 rate_share = 0.1F;
  // A shock has more, as in von Neumann and Richtmyer's method, up to what is stable. That keeps spray from bouncing.
  constexpr f32 shock_share = 20;
  constexpr f32 most_shock_share = 0.5F;
  const f32 rise = state.pressure - last;
  const f32 viscous = (rate_share + clamp(shock_share * rise / stiffness, 0.0F, most_shock_share)) * rise;
  return max(state.pressure + relaxing_share * (state.pressure - state.mean_pressure) + viscous, 0.0F);
}

struct BeginRoundLayout {
  FluidPass pass;
  Walls walls;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  MutStorage<ParticleState> states;
  MutStorage<vec4f> pressed;  ///< The positions, with the pressure in w.
  MutStorage<vec4f> new_velocities;
  MutStorage<f32> air_shares;
  MutStorage<FluidSurvey> surveys;
};

/// Sets the offset for the round's lists, and gives the viscous impulse of the whole round.
inline void begin_particle_round(BeginRoundLayout res, Invocation ctx) {
  // The least kinematic viscosity is this times c Δ. It lets the particles of a tank come to rest.
  constexpr f32 least_viscosity = 0.0007F;
  // Particles that close in have this times their speed and Δ on top of it, which makes impacts inelastic.
  constexpr f32 impact_viscosity = 0.1F;
  // It grows no further beyond this Mach number, where one impulse for a round would overshoot.
  constexpr f32 most_impact_mach = 0.14F;
  // The air's share is at most this times Δ and the sum's gradient. The top layer of a lattice has 0.42.
  constexpr f32 air_by_gradient = 0.5F;
  // A particle in a flat surface has 23 or more on its list, and one in a sheet has about 15.
  constexpr u32 bulk_neighbours = 22;
  const FluidPass pass = res.pass;
  const u32 i = pass.part.particle(ctx);
  if (i == rigid::none) return;
  const FluidRound round = pass.round[0];
  const vec3f point = res.positions[i].xyz();
  const vec4f velocity = res.velocities[i];
  const FluidMaterial own = pass.materials[material_of(velocity)];
  const u32 walls = pass.part.walls(i);
  const Mirrors mirrors = pass.neighbours.mirrors(i, walls);

  const f32 sound_scale = round.sound_speed * pass.params->spacing;
  f32 sum = 0;
  f32 squared_speed = 0;
  vec3f outward;
  vec3f by_walls;
  vec3f force;
  pass.neighbours.for_each(i, res.positions, [&](u32 j, vec4f other) {
    const vec4f other_velocity = res.velocities[j];
    const FluidMaterial mean = pass.between(own, other_velocity);
    const Smoothing smoothing(own.spacing, mean.spacing);
    const vec3f offset = point - other.xyz();
    const PairWeight pair(smoothing, dot(offset, offset), mirrors, pass.neighbours.mirrors(j, walls));
    sum += pair.weight;
    outward += pair.slope * offset;
    by_walls += pair.by_walls;
    const vec3f relative = velocity.xyz() - other_velocity.xyz();
    squared_speed = max(squared_speed, dot(relative, relative));
    const f32 parting = dot(relative, offset);
    const f32 least = mean.density * (least_viscosity * sound_scale +
                                      impact_viscosity * clamp(-parting, 0.0F, most_impact_mach * sound_scale));
    const f32 viscosity = max(least, mean.viscosity) - (pass.is_viscous ? mean.viscosity : 0);
    force -= pair.slope * smoothing.viscous_scale() * viscosity * parting * offset;
  });
  if (walls != 0) {
    const WallSet set(res.walls, i, walls, point, own.spacing, 0);
    const std::array pushes = set.pushes(by_walls);
    WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) outward += pushes[k] * set.contacts[k].normal;
  }
  res.air_shares[i] = air_by_gradient * own.spacing * length(outward);
  res.new_velocities[i] = velocity + vec4f(round.seconds() / own.density * force, 0);

  ParticleState& state = res.states[i];
  state.offset = state.pressure > 0 ? state.pressure / round.stiffness + 1 - sum
                                    : min(max(state.offset, res.air_shares[i]), 1 - sum);
  res.pressed[i] = {point, damped_pressure(state, state.pressure, round.stiffness)};

  // Far from the origin, the rounding of positions gives a pressure that no speed of sound would lower.
  const f32 rounding = 2e-7F * spacings_from_origin(res.positions[i]) * round.stiffness;
  const f32 pressure = max(state.mean_pressure - rounding, 0.0F);
  const f32 speed = sqrt(squared_speed);
  FluidSurvey survey = merge_surveys(res.surveys[i], {pressure, pressure * pressure, speed, speed});
  if (pass.neighbours.counts[i] < bulk_neighbours) survey.bulk_speed = 0;
  res.surveys[i] = survey;
}

struct FluidPressureLayout {
  FluidPass pass;
  Storage<vec4f> positions;
  Storage<f32> air_shares;
  MutStorage<ParticleState> states;
  MutStorage<vec4f> pressed;
};

/// A particle that a body pinches has so many images of its own that it would be too stiff for the substep, and would
/// shoot out. This returns how many times more slowly its pressure changes.
inline f32 pinched_softness(Mirrors mirrors, f32 spacing) {
  // It has this gain at its clearance from one wall.
  constexpr f32 most_gain = 1.7F;
  if (mirrors.distances.y > mirror_spacings * spacing) return 1;
  const Smoothing smoothing(spacing, spacing);
  const f32 excess = max(PairWeight(smoothing, 0, mirrors, mirrors).weight / (most_gain * smoothing.at(0).x), 1.0F);
  // The eighth power was tuned on heaps of crates that are 0.3 to 3.5 spacings across.
  const f32 fourth = excess * excess * excess * excess;
  return fourth * fourth;
}

inline void find_fluid_pressure(FluidPressureLayout res, Invocation ctx) {
  // A harder impact is taken up by the offset, so that no particle is thrown out faster than the plan allows.
  constexpr f32 most_compression = 0.08F;
  // The mean pressure follows while sound crosses so many spacings.
  constexpr f32 relaxing_spacings = 25;
  // For each spacing that sound crosses, a negative offset loses this part, and more where an emitter is under water.
  constexpr f32 decay = 0.005F;
  constexpr f32 overlap_decay = 0.1F;
  // What is beyond the air's share loses this part, as when a particle leaves the surface.
  constexpr f32 excess_decay = 0.05F;
  const FluidPass pass = res.pass;
  const u32 i = pass.part.particle(ctx);
  if (i == rigid::none) return;
  const FluidRound round = pass.round[0];
  const vec4f own = res.positions[i];
  const u32 walls = pass.part.walls(i);
  const Mirrors mirrors = pass.neighbours.mirrors(i, walls);

  f32 sum = 0;
  pass.neighbours.for_each(i, res.positions, [&](u32 j, vec4f other) {
    const vec3f offset = own.xyz() - other.xyz();
    const Smoothing smoothing(own.w, pass.is_mixed ? other.w : own.w);
    sum += PairWeight(smoothing, dot(offset, offset), mirrors, pass.neighbours.mirrors(j, walls)).weight;
  });

  ParticleState state = res.states[i];
  const f32 air = res.air_shares[i];
  const f32 crossed = round.substep * round.sound_speed / own.w;
  if (state.offset < 0) state.offset /= 1 + crossed * (decay + overlap_decay * state.offset * state.offset);
  state.offset -= crossed * excess_decay * max(state.offset - air, 0.0F);
  const f32 last = state.pressure;
  const f32 softness = walls == 0 ? 1 : pinched_softness(mirrors, own.w);
  if (walls != 0) state.offset -= (1 - 1 / softness) * (max(state.offset - (1 - sum), 0.0F) - last / round.stiffness);
  state.offset = min(max(state.offset, min(air, 1 - sum)), most_compression / softness + 1 - sum);
  state.pressure = round.stiffness * max(state.offset - (1 - sum), 0.0F);
  res.pressed[i] = {own.xyz(), damped_pressure(state, last, round.stiffness)};
  state.mean_pressure += crossed / relaxing_spacings * (state.pressure - state.mean_pressure);
  res.states[i] = state;
}

struct FluidForceLayout {
  FluidPass pass;
  Constant<bool> has_tension;
  Uniform<u32> substep;
  Walls walls;
  Storage<vec4f> cohesions;  ///< As cohesion_kernels.hpp gives them.
  Storage<vec4f> pressed;
  Storage<vec4f> velocities;
  MutStorage<ParticleState> states;
  MutStorage<vec4f> new_positions;
  MutStorage<vec4f> new_velocities;
  PushedBodies bodies;
};

inline void move_fluid_particle(FluidForceLayout res, Invocation ctx) {
  // The δ of δ-SPH.
  constexpr f32 diffusion = 0.1F;
  const FluidPass pass = res.pass;
  const u32 i = pass.part.particle(ctx);
  if (i == rigid::none) return;
  const FluidRound round = pass.round[0];
  const vec3f point = res.pressed[i].xyz();
  const f32 pressure = res.pressed[i].w;
  const vec4f velocity = res.velocities[i];
  const FluidMaterial own = pass.materials[material_of(velocity)];
  const u32 walls = pass.part.walls(i);
  const Mirrors mirrors = pass.neighbours.mirrors(i, walls);

  const vec4f cohesion = res.has_tension ? res.cohesions[i] : vec4f();
  vec3f force = cohesion.xyz();
  vec3f by_walls;
  vec3f unit_by_walls;
  f32 inflow = 0;
  pass.neighbours.for_each(i, res.pressed, [&](u32 j, vec4f other) {
    const vec4f other_velocity = pass.is_mixed || pass.is_viscous ? res.velocities[j] : velocity;
    const FluidMaterial mean = pass.between(own, other_velocity);
    const Smoothing smoothing(own.spacing, mean.spacing);
    const vec3f offset = point - other.xyz();
    const PairWeight pair(smoothing, dot(offset, offset), mirrors, pass.neighbours.mirrors(j, walls));
    const f32 parting = dot(velocity.xyz() - other_velocity.xyz(), offset);
    const f32 friction = smoothing.viscous_scale() * mean.viscosity * parting;
    force += pair.slope * (pass.is_viscous ? pressure + other.w - friction : pressure + other.w) * offset;
    if (walls != 0) {
      by_walls += (pressure + other.w) * pair.by_walls;
      unit_by_walls += 2 * pair.by_walls;
    }
    if (other.w > 0) inflow += pair.slope * (other.w - pressure);
  });

  ParticleState state = res.states[i];
  const f32 sound_scale = round.sound_speed * pass.params->spacing;
  if (pressure > 0) state.offset += 2 * diffusion * round.substep * sound_scale / round.stiffness * inflow;
  state.true_pressure = state.mean_pressure - cohesion.w;
  ParticleMove move{velocity.xyz() + round.substep * (pass.params->gravity + force / own.density), {}};
  if (walls != 0) {
    const WallSet set(res.walls, i, walls, point, own.spacing, static_cast<f32>(*res.substep) * round.substep);
    move =
        respond_to_walls(res.bodies, set, walls, own, round,
                         wall_particle(set, walls, own, *pass.params,
                                       {point, velocity.xyz(), pressure, state.mean_pressure}, by_walls, unit_by_walls),
                         move.velocity);
  }

  // A slow particle moves by less than a float's step in a substep, so this is Kahan's sum.
  const vec3f shift = round.substep * move.velocity + move.shift + vec3f(state.carry);
  const vec3f moved = point + shift;
  state.carry = shift - (moved - point);
  res.states[i] = state;
  res.new_positions[i] = {moved, own.spacing};
  res.new_velocities[i] = {move.velocity, velocity.w};
}

inline constexpr Compute<begin_particle_round, 128> begin_fluid_rounds;
inline constexpr Compute<find_fluid_pressure, 128> find_fluid_pressures;
inline constexpr Compute<move_fluid_particle, 128> move_fluid_particles;

}  // namespace weft::deformable
