// A substep of weakly compressible SPH (Monaghan, "Simulating Free Surface Flows with SPH", 1994). Particles have fixed
// volumes V, so fluids of any densities meet with no error (Hu and Adams, "A multi-phase SPH method for macroscopic and
// mesoscopic flows", 2006). With the kernel W, the walls' share ψ of smoothing.hpp, and the bulk modulus K,
//
//   sᵢ = Σ Vⱼ Wᵢⱼ + ψᵢ − 1 + eᵢ              pᵢ = K max(sᵢ, 0)
//   ρᵢ aᵢ = − Σ Vⱼ (pᵢ + pⱼ) ∇Wᵢⱼ − pᵢ ∇ψᵢ + viscosity − ∇ · S + cohesion + ρᵢ g
//
// The offset e takes up what would be noise in the sum. It follows the diffusion of δ-SPH (Molteni and Colagrossi, "A
// simple procedure to improve the pressure evaluation in hydrodynamic context using the SPH", 2009), and it absorbs the
// overlap of new particles. It always decays, so the volume cannot drift as it does under the continuity equation.
//
// Sound is an artefact here, and is damped by a pressure that relaxes as that of Zener's standard solid does.
//
// Viscosity acts along the line between two particles, and so keeps angular momentum. Its weight is (1 − q)³, for which
// it is isotropic on the lattice too. stress.hpp has the further stress S, and cohesion_kernels.hpp surface tension.
#pragma once

#include "deformable/fluid/stress.hpp"
#include "deformable/fluid/wall_response.hpp"

namespace weft::deformable {

struct Neighbourhoods {
  Uniform<u32> most;
  Storage<Surroundings> counts;
  Storage<u32> slots;

  template <class Visit>
  void for_each(u32 particle, const Visit& visit) const {
    const u32 first = first_neighbour_slot(particle, *most);
    const u32 count = counts[particle].neighbours;
    for (u32 k = 0; k < count; ++k) visit(slots[first + k * neighbour_stride]);
  }
};

struct FluidPressureLayout {
  Constant<bool> is_mixed;  ///< Whether there is more than one fluid.
  Uniform<u32> substep;
  Storage<FluidRound> round;
  Neighbourhoods neighbours;
  Walls walls;
  Storage<vec4f> round_forces;
  Storage<vec4f> positions;
  MutStorage<ParticleState> states;
  MutStorage<vec4f> pressed;  ///< The positions, with the pressure in w.
};

inline void find_fluid_pressure(FluidPressureLayout res, Invocation ctx) {
  // A harder impact is taken up by the offset, so that no particle is thrown out faster than the plan allows.
  constexpr f32 most_compression = 0.08F;
  // These two damp the sound in a tank that is 10 to 200 particles deep within a few periods.
  constexpr f32 relaxing_share = 0.25F;
  constexpr f32 relaxing_spacings = 25;
  // This bulk viscosity damps the shortest waves.
  constexpr f32 rate_share = 0.1F;
  // The offset decays while sound crosses 200 spacings, and sooner where an emitter is under water.
  constexpr f32 decay = 0.005F;
  constexpr f32 overlap_decay = 0.1F;
  // The forces of the pressure p make a stress of p Σ V r |W′| / 3. That factor is lower beside a wall, whose images
  // give no stress along it. Both were tuned on tanks at rest.
  constexpr f32 virial = 0.965F;
  constexpr f32 wall_loss = 0.7F;
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const FluidRound round = res.round[0];
  const vec3f point = res.positions[i].xyz();
  const f32 spacing = abs(res.positions[i].w);

  f32 sum = SmoothedPair(vec3f(), spacing, spacing * spacing * spacing).weight();
  res.neighbours.for_each(i, [&](u32 j) {
    const vec4f other = res.positions[j];
    const f32 edge = res.is_mixed ? abs(other.w) : spacing;
    sum += SmoothedPair(point - other.xyz(), 0.5F * (spacing + edge), edge * edge * edge).weight();
  });
  const u32 walls = res.neighbours.counts[i].walls;
  ParticleState state = res.states[i];
  const f32 time = static_cast<f32>(*res.substep) * round.substep;
  const f32 wall_share = walls == 0 ? 0 : WallSet(res.walls, i, walls, point, spacing, time).filled();
  sum += wall_share;
  const f32 crossed = round.substep * round.sound_speed / spacing;
  state.offset /= 1 + crossed * (decay + overlap_decay * state.offset * state.offset);
  const bool is_settling = *res.substep == 0 && res.neighbours.counts[i].is_settling;
  const f32 most = is_settling ? state.pressure / round.stiffness : most_compression;
  state.offset = min(state.offset, most + 1 - sum);
  const f32 pressure = round.stiffness * max(sum - 1 + state.offset, 0.0F);
  const f32 damping = relaxing_share * (pressure - state.mean_pressure) + rate_share * (pressure - state.pressure);
  state.mean_pressure += crossed / relaxing_spacings * (pressure - state.mean_pressure);
  state.pressure = pressure;
  if (*res.substep + 1 == fluid_substeps)
    state.true_pressure = (virial - wall_loss * wall_share) * state.mean_pressure - res.round_forces[i].w;
  res.states[i] = state;
  res.pressed[i] = {point, max(pressure + damping, 0.0F)};
}

struct FluidStressLayout {
  Neighbourhoods neighbours;
  Storage<vec4f> positions;
  Storage<SymmetricStress> stresses;
  MutStorage<vec4f> forces;  ///< On a unit of volume.
};

inline void find_stress_force(FluidStressLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const vec4f own = res.positions[i];
  vec3f force;
  vec3f outward;
  res.neighbours.for_each(i, [&](u32 j) {
    const vec3f offset = own.xyz() - res.positions[j].xyz();
    const f32 edge = abs(res.positions[j].w);
    const vec3f part = SmoothedPair(offset, 0.5F * (abs(own.w) + edge), edge * edge * edge).slope() * offset;
    force += res.stresses[j].times(part);
    outward += part;
  });
  res.forces[i] = {force + res.stresses[i].times(outward), 0};
}

struct FluidForceLayout {
  Constant<bool> is_mixed;
  Uniform<FluidParams> params;
  Uniform<u32> substep;
  Storage<FluidRound> round;
  Storage<FluidMaterial> materials;
  Neighbourhoods neighbours;
  Walls walls;
  Storage<vec4f> round_forces;  ///< Those of the further stress and of surface tension.
  Storage<vec4f> pressed;
  Storage<vec4f> velocities;
  MutStorage<ParticleState> states;
  MutStorage<vec4f> new_positions;
  MutStorage<vec4f> new_velocities;
  MutStorage<BodySums> sums;
  MutStorage<SolidSums> triangle_sums;
};

inline f32 harmonic_mean(f32 a, f32 b) { return a + b > 0 ? 2 * a * (b / (a + b)) : 0.0F; }

inline void move_fluid_particle(FluidForceLayout res, Invocation ctx) {
  // This makes the sum over the neighbours μ ∇²v. The integral gives it but for 3%, which was tuned on Poiseuille flow.
  constexpr f32 viscous_scale = 1.03F * 6300 / (20 * std::numbers::pi_v<f32> * wendland_scale);
  // The least kinematic viscosity is this times c Δ. Sloshing lasts longest with it, as less leaves more noise.
  constexpr f32 least_viscosity = 0.002F;
  // Particles that close in have this times their speed and Δ on top of it, which makes impacts inelastic.
  constexpr f32 impact_viscosity = 0.1F;
  // It grows no further beyond this Mach number, and so stays stable in an impact that the plan has not foreseen.
  constexpr f32 most_impact_mach = 0.4F;
  // The δ of δ-SPH.
  constexpr f32 diffusion = 0.1F;
  const u32 i = ctx.global_id.x;
  if (i >= res.pressed.size()) return;
  const FluidRound round = res.round[0];
  const vec3f point = res.pressed[i].xyz();
  const f32 pressure = res.pressed[i].w;
  const vec4f velocity = res.velocities[i];
  const FluidMaterial own = res.materials[material_of(velocity)];

  const f32 sound_scale = round.sound_speed * res.params->spacing;
  vec3f force = res.round_forces[i].xyz();
  f32 inflow = 0;
  res.neighbours.for_each(i, [&](u32 j) {
    const vec4f other = res.pressed[j];
    const vec4f other_velocity = res.velocities[j];
    FluidMaterial mean = own;
    f32 edge = own.spacing;
    if (res.is_mixed) {
      const FluidMaterial& theirs = res.materials[material_of(other_velocity)];
      edge = theirs.spacing;
      mean = {0.5F * (own.spacing + edge), harmonic_mean(own.density, theirs.density),
              harmonic_mean(own.viscosity, theirs.viscosity)};
    }
    const vec3f offset = point - other.xyz();
    const SmoothedPair pair(offset, mean.spacing, edge * edge * edge);
    const f32 slope = pair.slope();
    const f32 parting = dot(velocity.xyz() - other_velocity.xyz(), offset);
    const f32 viscosity =
        max(mean.viscosity, mean.density * (least_viscosity * sound_scale +
                                            impact_viscosity * clamp(-parting, 0.0F, most_impact_mach * sound_scale)));
    const f32 push = slope * (pressure + other.w -
                              viscous_scale * pair.inverse_support * pair.inverse_support * viscosity * parting);
    force += push * offset;
    inflow += other.w > 0 ? slope * (other.w - pressure) : 0.0F;
  });

  ParticleState& state = res.states[i];
  if (pressure > 0) state.offset += 2 * diffusion * round.substep * sound_scale / round.stiffness * inflow;
  ParticleMove move{velocity.xyz() + round.substep * (res.params->gravity + force / own.density), {}};
  const u32 walls = res.neighbours.counts[i].walls;
  if (walls != 0) {
    const WallSet set(res.walls, i, walls, point, own.spacing, static_cast<f32>(*res.substep) * round.substep);
    move = respond_to_walls({res.params, res.walls.motions, res.sums, res.triangle_sums}, set, walls, own, round,
                            {point, velocity.xyz(), pressure}, move.velocity);
  }

  // A slow particle moves by less than a float's step in a substep, so this is Kahan's sum.
  const vec3f shift = round.substep * move.velocity + move.shift + vec3f(state.carry);
  const vec3f moved = point + shift;
  state.carry = shift - (moved - point);
  res.new_positions[i] = {moved, own.spacing};
  res.new_velocities[i] = {move.velocity, velocity.w};
}

inline constexpr Compute<find_fluid_pressure, 128> find_fluid_pressures;
inline constexpr Compute<find_stress_force, 128> find_stress_forces;
inline constexpr Compute<move_fluid_particle, 128> move_fluid_particles;

}  // namespace weft::deformable
