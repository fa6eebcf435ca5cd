// Gears, racks and pulleys in the batches, where each is one rigid limit of joint_kernels.hpp on the row that
// coupling_row.hpp defines. After either solver, each counts its whole turns and notes its error.
#pragma once

#include "rigid/solver/coupling_error.hpp"
#include "rigid/solver/joint_pass.hpp"
#include "rigid/solver/overload.hpp"

namespace weft::rigid {

struct CouplingLayout {
  JointPassLayout common;
  Storage<BatchedCoupling> batch;
};

/// Returns the refinement of a coupling's island, or 0 if that sleeps or has the direct solver.
template <class SolverBodies>
u32 batch_refinement_of(vec4u bodies, SolverBodies solver_bodies, Storage<SolverPose> poses) {
  u32 refinement = 0;
  WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
    if (bodies[k] != none && !poses[bodies[k]].has(SolverPose::direct))
      refinement = max(refinement, solver_bodies[bodies[k]].inverse_mass.refinement());
  }
  return refinement;
}

inline void solve_coupling(CouplingLayout layout, Invocation ctx) {
  const JointPassLayout& res = layout.common;
  if (ctx.global_id.x >= layout.batch.size() || res.counts[0].is_running == 0) return;
  const BatchedCoupling batched = layout.batch[ctx.global_id.x];
  Joint& joint = res.joints[batched.joint];
  const vec4u bodies = joint.bodies();
  const u32 refinement = batch_refinement_of(bodies, res.solver_bodies, res.poses);
  const Substep substep = substep_of(*res.step, refinement, *res.substep);
  if (joint.condition != Joint::intact || !substep.exists) return;

  const bool relaxes = *res.pass == JointPass::relax;
  const SmoothedRow smoothed =
      smoothed_row_at(joint, res.solver_bodies, res.poses, relaxes ? substep.end : substep.begin, refinement);
  const CouplingRow& row = smoothed.row;
  std::array<Velocity, 4> responses{};
  f32 scale = 0;
  f32 rate = 0;
  f32 inverse_effective_mass = 0;
  WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
    if (bodies[k] == none) continue;
    const SolverBody& body = res.solver_bodies[bodies[k]];
    const Velocity part = row.parts[k];
    responses[k] = batched.splits[k] * Velocity{body.inverse_mass.linear * part.linear,
                                                body.inverse_mass.times_inverse_inertia(part.angular)};
    scale = max(scale, res.poses[bodies[k]].warm_start_scale);
    rate += inner(part, body.velocity);
    inverse_effective_mass += inner(part, responses[k]);
  }

  f32& impulse = joint.coupling.impulse;
  const bool warm_starts = *res.pass == JointPass::warm_start;
  const f32 applied = warm_starts ? 0 : impulse;
  f32& creep = joint.mean_motions[1].x;
  if (warm_starts) {
    if (*res.substep == 0) impulse *= scale;
    if (*res.substep == 0) creep *= softening_of(joint, refinement);
    creep = crept(joint, creep, smoothed.error(), substep.seconds);
  } else if (inverse_effective_mass > 1e-30F) {
    impulse = solve_limit_or_drive(limit_of(joint), smoothed.error() - creep, rate, inverse_effective_mass, relaxes,
                                   res.step->joint.refined(refinement), substep.seconds)
                  .impulse;
  }
  if (relaxes) record_coupling_load(joint, row, substep.seconds);
  WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
    if (bodies[k] == none) continue;
    const SolverBody before = res.solver_bodies[bodies[k]];
    store_end(res, bodies[k], before, before.velocity + (impulse - applied) * responses[k], batched.splits[k]);
  }
}

struct CouplingFinishLayout {
  Storage<Counts> counts;
  Storage<SolverBody> solver_bodies;
  Storage<SolverPose> poses;
  MutStorage<Joint> joints;
  MutStorage<Counters> counters;
};

inline void finish_coupling(CouplingFinishLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size() || res.counts[0].is_running == 0) return;
  Joint& joint = res.joints[i];
  if (!joint.is_coupling() || joint.condition != Joint::intact) return;
  const u32 refinement = batch_refinement_of(joint.bodies(), res.solver_bodies, res.poses);
  const auto [row, memory] = smoothed_row_at(joint, res.solver_bodies, res.poses, 1, refinement);
  joint.twists = vec3f(row.values, 0);
  joint.turns += vec3f(row.turns, 0);
  joint.mean_motions[0] = memory;
  joint.coupling.phase = row.phase;
  if (row.size == large_float) return;
  const f32 error = (joint.kind == Joint::pulley ? max(row.error, 0.0F) : abs(row.error)) / error_scale(joint);
  note_joint_error(joint.error, i, joint.kind == Joint::gear ? vec2f(0, error) : vec2f(error, 0), row.size,
                   res.counters[0]);
}

inline constexpr Compute<solve_coupling, 64> solve_couplings;
inline constexpr Compute<finish_coupling, 64> finish_couplings;

}  // namespace weft::rigid
