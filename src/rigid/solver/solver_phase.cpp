#include "ir/grid_record.hpp"
#include "rigid/step_phases.hpp"
#include "solver/body_kernels.weft.hpp"
#include "solver/guard_kernels.weft.hpp"
#include "solver/joint_kernels.weft.hpp"
#include "solver/upkeep_kernels.weft.hpp"

namespace weft::rigid {
namespace {

class SolverRecorder {
 public:
  SolverRecorder(Commands& commands, const StepInputs& in)
      : commands_(commands),
        in_(in),
        work_(in.work),
        bodies_(in.contents.bodies),
        movers_(work_.movers.first(bodies_.size())),
        body_pass_{in.params, bodies_, movers_, work_.stances},
        events_{work_.tally, work_.events} {}

  void record() {
    prepare();
    pass_contacts(ContactPass::warm);
    for (u32 substep = 0; substep < in_.substeps; ++substep) {
      commands_.dispatch_over(accelerate_bodies, {body_pass_, bool32(substep == 0)}, bodies_);
      pass_joints(substep == 0 ? JointPass::first_warm : JointPass::warm);
      pass_joints(JointPass::solve);
      pass_contacts(ContactPass::solve);
      commands_.dispatch_over(move_bodies, body_pass_, bodies_);
      pass_joints(JointPass::relax);
      pass_contacts(ContactPass::solve, true);
    }
    if (in_.needs.bounces) pass_contacts(ContactPass::bounce);
    finish();
  }

 private:
  void prepare() {
    const View<Contact> old = in_.contacts(&Counts::old_contacts);
    const View<Contact> contacts = in_.contacts(&Counts::new_contacts);
    const detail::Arguments<Found> found{work_.order, work_.links, work_.manifolds, work_.ranges, movers_};
    commands_.dispatch_over(tell_lost_contacts, {in_.params, old, work_.is_kept, events_}, old);
    commands_.dispatch_over(load_bodies, {body_pass_, work_.marks}, bodies_);
    if (work_.room().batches > split_batch)
      commands_.dispatch_groups(share_out_bodies, {in_.params, found, work_.sums}, groups_for(split_batch));
    commands_.dispatch_over(prepare_contacts,
                            {in_.params, found, in_.contents.parts, work_.sums, contacts, work_.points}, contacts);
  }

  void finish() {
    const SpaceViews space = in_.trees.space(in_.contents);
    const View<Joint>& joints = in_.joints.joints;
    const View<Contact> contacts = in_.contacts(&Counts::new_contacts);
    if (space.roots.fixed != none) {
      commands_.dispatch_over(
          guard_bodies,
          {space.bound(), {in_.joints.exclusions, joints}, bodies_, in_.contents.parts, movers_, work_.stances},
          bodies_);
    }
    commands_.dispatch_over(close_contacts, {in_.params, movers_, contacts, work_.points, events_}, contacts);
    if (in_.joints.breakable != 0)
      commands_.dispatch_over(finish_breaks, {in_.params, joints, work_.marks, events_}, joints);
    commands_.dispatch_over(store_bodies, {in_.params, work_.counts, movers_, work_.stances, work_.marks, bodies_},
                            bodies_);
  }

  /// A little over the batch's last size, and enough that no invocation loops more than 64 times.
  u32 groups_for(u32 batch) const {
    const u32 likely = in_.last_report.batch_sizes[batch];
    return ir::divide_rounding_up(max(likely + likely / 8, work_.room().contacts / 64) + 1, contact_group);
  }

  /// The lowest colours hold the contacts with the ground, and so come last.
  void pass_contacts(ContactPass pass, bool relaxes = false) {
    Bindings<decltype(solve_contacts)> bindings{pass,         false,          ContactTurn(), in_.params,
                                                work_.ranges, work_.contacts, bodies_,       work_.stances,
                                                work_.points, movers_,        work_.sums};
    const auto solve = [&](u32 batch) {
      bindings.is_split = batch >= split_batch;
      bindings.turn = ContactTurn{batch, relaxes};
      commands_.dispatch_groups(solve_contacts, bindings, groups_for(min(batch, split_batch)));
      if (batch >= split_batch) gather(false);
    };
    for (u32 round = 0; work_.room().for_hubs && pass == ContactPass::solve && round < hub_rounds; ++round)
      solve(hub_batch);
    for (u32 batch = work_.room().batches; batch-- > 0;) solve(batch);
  }

  void pass_joints(JointPass pass) {
    const auto solve = [&](const View<JointTurn>& turns, bool32 is_split) {
      commands_.dispatch_over(
          solve_joints,
          {pass, is_split, in_.params, work_.counts, turns, work_.stances, in_.joints.joints, movers_, work_.sums},
          turns);
    };
    if (!in_.joints.split.empty()) {
      solve(in_.joints.split, true);
      gather(true);
    }
    for (const View<JointTurn>& turns : in_.joints.colors) solve(turns, false);
  }

  void gather(bool32 is_of_joints) {
    commands_.dispatch_over(gather_split_changes, {is_of_joints, work_.sums, movers_}, bodies_);
  }

  Commands& commands_;
  const StepInputs& in_;
  const Workspace& work_;
  const View<Body>& bodies_;
  View<Mover> movers_;
  detail::Arguments<BodyPass> body_pass_;
  detail::Arguments<EventLog> events_;
};

}  // namespace

void record_solver(Commands& commands, const StepInputs& in) { SolverRecorder(commands, in).record(); }

}  // namespace weft::rigid
