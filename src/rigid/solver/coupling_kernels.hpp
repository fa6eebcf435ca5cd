// Gears, racks and pulleys in the batches, where each is one rigid limit of joint_kernels.hpp on the row that
// coupling_row.hpp defines. After either solver, each counts its whole turns and notes its error.
#pragma once

#include "rigid/solver/coupling_row.hpp"
#include "rigid/solver/joint_pass.hpp"
#include "rigid/solver/overload.hpp"

namespace weft::rigid {

struct CouplingLayout {
  JointPassLayout common;
  Storage<BatchedCoupling> batch;
};

inline void solve_coupling(CouplingLayout layout, Invocation ctx) {
  const JointPassLayout& res = layout.common;
  if (ctx.global_id.x >= layout.batch.size() || res.counts[0].is_running == 0) return;
  const BatchedCoupling batched = layout.batch[ctx.global_id.x];
  Joint& joint = res.joints[batched.joint];
  const vec4u bodies = joint.bodies();
  u32 refinement = 0;
  f32 scale = 0;
  WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
    if (bodies[k] == none) continue;
    if (res.poses[bodies[k]].has(SolverPose::direct)) return;
    refinement = max(refinement, res.solver_bodies[bodies[k]].inverse_mass.refinement());
    scale = max(scale, res.poses[bodies[k]].warm_start_scale);
  }
  const Substep substep = substep_of(*res.step, refinement, *res.substep);
  if (joint.condition != Joint::intact || !substep.exists) return;

  const bool relaxes = *res.pass == JointPass::relax;
  const CouplingRow row = coupling_row_at(joint, res.solver_bodies, res.poses, relaxes ? substep.end : substep.begin);
  std::array<Velocity, 4> responses{};
  f32 rate = 0;
  f32 inverse_effective_mass = 0;
  WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
    if (bodies[k] == none) continue;
    const SolverBody& body = res.solver_bodies[bodies[k]];
    const Velocity part = row.parts[k];
    responses[k] = batched.splits[k] * Velocity{body.inverse_mass.linear * part.linear,
                                                body.inverse_mass.times_inverse_inertia(part.angular)};
    rate += inner(part, body.velocity);
    inverse_effective_mass += inner(part, responses[k]);
  }

  f32& impulse = joint.coupling.impulse;
  const bool warm_starts = *res.pass == JointPass::warm_start;
  const f32 applied = warm_starts ? 0 : impulse;
  if (warm_starts) {
    if (*res.substep == 0) impulse *= scale;
  } else if (inverse_effective_mass > 1e-30F) {
    impulse = solve_limit_or_drive(limit_of(joint), row.error, rate, inverse_effective_mass, relaxes,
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
  const CouplingRow row = coupling_row_at(joint, res.solver_bodies, res.poses, 1);
  joint.twists = vec3f(row.values, 0);
  joint.turns += vec3f(row.turns, 0);
  joint.coupling.phase = row.phase;
  if (row.size == large_float) return;
  const f32 error = (joint.kind == Joint::pulley ? max(row.error, 0.0F) : abs(row.error)) / error_scale(joint);
  note_joint_error(joint.error, i, joint.kind == Joint::gear ? vec2f(0, error) : vec2f(error, 0), row.size,
                   res.counters[0]);
}

inline constexpr Compute<solve_coupling, 64> solve_couplings;
inline constexpr Compute<finish_coupling, 64> finish_couplings;

}  // namespace weft::rigid
