// Records the soft step of Catto, "Solver2D" (2024). Each substep integrates the velocities, solves the constraints
// once with their bias, integrates the positions, and solves them again with no bias to relax. Restitution follows the
// last substep.
#include "base/contract.hpp"
#include "ir/grid_record.hpp"
#include "rigid/step_phases.hpp"
#include "solver/body_kernels.weft.hpp"
#include "solver/contact_kernels.weft.hpp"
#include "solver/continuous_kernels.weft.hpp"
#include "solver/event_kernels.weft.hpp"
#include "solver/joint_kernels.weft.hpp"
#include "solver/prepare_kernels.weft.hpp"

namespace weft::rigid {
namespace {

class SolverRecorder {
 public:
  SolverRecorder(Commands& commands, const StepInputs& in)
      : commands_(commands),
        in_(in),
        work_(in.work),
        bodies_(in.views.bodies),
        solver_bodies_(work_.solver_bodies.first(bodies_.size())),
        body_pass_{in.params, bodies_, solver_bodies_, work_.poses},
        events_{work_.counters, work_.events} {}

  void record() {
    prepare();
    pass_contacts(ContactPass::warm_start);
    for (u32 substep = 0; substep < in_.substeps; ++substep) {
      commands_.dispatch_over(integrate_velocities, {body_pass_, bool32(substep == 0)}, bodies_);
      pass_joints(substep == 0 ? JointPass::first_warm_start : JointPass::warm_start);
      pass_joints(JointPass::solve);
      pass_contacts(ContactPass::solve);
      commands_.dispatch_over(integrate_positions, body_pass_, bodies_);
      pass_joints(JointPass::relax);
      pass_contacts(ContactPass::solve, true);
    }
    if (in_.kernels.restitution) pass_contacts(ContactPass::restitution);
    finish();
  }

 private:
  void prepare() {
    const View<Contact> old = in_.contacts(&Counts::old_contacts);
    const View<Contact> contacts = in_.contacts(&Counts::new_contacts);
    const weft::detail::Arguments<SortedManifolds> sorted{work_.order, work_.edges, work_.manifolds, work_.ranges,
                                                          solver_bodies_};
    commands_.dispatch_over(report_lost_contacts, {in_.params, old, work_.is_kept, events_}, old);
    commands_.dispatch_over(load_bodies, {body_pass_, work_.graph_nodes}, bodies_);
    if (work_.capacity().batches > split_batch)
      commands_.dispatch_groups(sum_split_loads, {in_.params, sorted, work_.sums}, groups_for(split_batch));
    commands_.dispatch_over(
        prepare_contacts,
        {in_.params, sorted, in_.views.colliders, {in_.views.pool}, work_.sums, contacts, work_.points}, contacts);
  }

  void finish() {
    const BroadPhaseViews broad_phase = in_.trees.broad_phase(in_.views);
    const View<Joint>& joints = in_.joints.joints;
    const View<Contact> contacts = in_.contacts(&Counts::new_contacts);
    if (broad_phase.roots.fixed != none) {
      commands_.dispatch_over(
          clamp_motions,
          {broad_phase, {in_.joints.exclusions, joints}, bodies_, in_.views.colliders, solver_bodies_, work_.poses},
          bodies_);
    }
    commands_.dispatch_over(finish_contacts,
                            {in_.params, bodies_, in_.views.colliders, solver_bodies_, contacts, work_.points, events_},
                            contacts);
    if (in_.joints.breakable != 0)
      commands_.dispatch_over(report_breaks, {in_.params, joints, work_.graph_nodes, events_}, joints);
    commands_.dispatch_over(
        store_bodies, {in_.params, work_.counts, solver_bodies_, work_.poses, work_.graph_nodes, bodies_}, bodies_);
  }

  /// Returns enough workgroups for an eighth more than the batch's last size. Even if the batch has grown to the whole
  /// capacity, no invocation then loops more than 64 times.
  u32 groups_for(u32 batch) const {
    WEFT_EXPECTS(batch < batch_count);
    const u32 likely = in_.last_report.batch_sizes[batch];
    return ir::divide_rounding_up(max(likely + likely / 8, work_.capacity().contacts / 64) + 1, contact_group);
  }

  /// The lowest colours hold the contacts with static bodies. They come last, so that nothing is left pressed into the
  /// ground.
  void pass_contacts(ContactPass pass, bool relaxes = false) {
    Bindings<decltype(solve_contacts)> bindings{pass,         false,          ContactBatch(), in_.params,
                                                work_.ranges, work_.contacts, bodies_,        work_.poses,
                                                work_.points, solver_bodies_, work_.sums};
    const auto solve = [&](u32 batch) {
      bindings.is_split = batch >= split_batch;
      bindings.batch = ContactBatch{batch, relaxes};
      commands_.dispatch_groups(solve_contacts, bindings, groups_for(min(batch, split_batch)));
      if (batch >= split_batch) apply_split_batch(false);
    };
    for (u32 iteration = 0; work_.capacity().has_hub_batch && pass == ContactPass::solve && iteration < hub_iterations;
         ++iteration)
      solve(hub_batch);
    for (u32 batch = work_.capacity().batches; batch-- > 0;) solve(batch);
  }

  void pass_joints(JointPass pass) {
    const auto solve = [&](const View<BatchedJoint>& batch, bool32 is_split) {
      commands_.dispatch_over(
          solve_joints,
          {pass, is_split, in_.params, work_.counts, batch, work_.poses, in_.joints.joints, solver_bodies_, work_.sums},
          batch);
    };
    if (!in_.joints.split.empty()) {
      solve(in_.joints.split, true);
      apply_split_batch(true);
    }
    for (const View<BatchedJoint>& batch : in_.joints.colors) solve(batch, false);
  }

  void apply_split_batch(bool32 is_of_joints) {
    commands_.dispatch_over(apply_split_changes, {is_of_joints, work_.sums, solver_bodies_}, bodies_);
  }

  Commands& commands_;
  const StepInputs& in_;
  const Workspace& work_;
  const View<Body>& bodies_;
  View<SolverBody> solver_bodies_;
  weft::detail::Arguments<BodyPass> body_pass_;
  weft::detail::Arguments<EventLog> events_;
};

}  // namespace

void record_solver(Commands& commands, const StepInputs& in) {
  WEFT_EXPECTS(in.substeps > 0 && in.views.bodies.size() <= in.work.solver_bodies.size());
  SolverRecorder(commands, in).record();
}

}  // namespace weft::rigid
