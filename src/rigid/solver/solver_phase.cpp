// Records the soft step of Catto, "Solver2D" (2024). Each substep finds the points of fast contacts again, integrates
// the velocities, takes the impacts, solves the constraints once with their bias, integrates the positions, and solves
// them again with no bias to relax. An island is solved either in the batches or by the direct solver.
#include "base/contract.hpp"
#include "ir/grid_record.hpp"
#include "rigid/characters/characters.hpp"
#include "rigid/direct/direct_phase.hpp"
#include "rigid/step_phases.hpp"
#include "rigid/vehicles/vehicles.hpp"
#include "solver/body_kernels.weft.hpp"
#include "solver/contact_kernels.weft.hpp"
#include "solver/continuous_kernels.weft.hpp"
#include "solver/coupling_kernels.weft.hpp"
#include "solver/event_kernels.weft.hpp"
#include "solver/fast_contact_kernels.weft.hpp"
#include "solver/impact_kernels.weft.hpp"
#include "solver/joint_kernels.weft.hpp"
#include "solver/overload_kernels.weft.hpp"
#include "solver/prepare_kernels.weft.hpp"
#include "solver/store_kernels.weft.hpp"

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
        broad_phase_(in.trees.broad_phase(in.views)),
        events_{work_.counters, work_.events},
        fast_contacts_{work_.counters, work_.fast_contacts} {}

  void record() {
    in_.characters.record_start(commands_, in_);
    prepare();
    pass_contacts(ContactPass::warm_start);
    const Capacity& capacity = work_.capacity();
    for (; substep_ < in_.params.substeps * max(capacity.batch_refinement, capacity.direct_refinement); ++substep_)
      record_substep();
    finish();
    in_.characters.record_end(commands_, in_);
    in_.vehicles.record_end(commands_, in_);
  }

 private:
  bool has_batches() const { return substep_ < in_.params.substeps * work_.capacity().batch_refinement; }
  bool has_direct_islands() const { return substep_ < in_.params.substeps * work_.capacity().direct_refinement; }
  u32 range_of(u32 batch) const { return substep_ < in_.params.substeps ? batch : refined_ranges + batch; }

  weft::detail::Arguments<BodyPass> body_pass() const {
    return {in_.params, substep_, bodies_, solver_bodies_, work_.poses, work_.substep_memories};
  }

  void record_substep() {
    if (!in_.vehicles.empty()) {
      in_.vehicles.record_substep(commands_, in_, substep_);
      apply_split_batch();
    }
    track_contacts();
    commands_.dispatch_over(integrate_velocities, {body_pass(), work_.sums}, bodies_);
    if (has_batches()) {
      if (in_.kernels.restitution) pass_impacts();
      pass_joints(JointPass::warm_start);
      pass_joints(JointPass::solve);
      pass_contacts(ContactPass::solve);
    }
    if (has_direct_islands()) record_direct_pass(commands_, in_, substep_, false);
    commands_.dispatch_over(integrate_positions, body_pass(), bodies_);
    if (has_batches()) {
      pass_joints(JointPass::relax);
      pass_contacts(ContactPass::solve, true);
    }
    if (has_direct_islands()) record_direct_pass(commands_, in_, substep_, true);
  }

  void prepare() {
    const View<Contact> old = in_.contacts(&Counts::old_contacts);
    const View<Contact> contacts = in_.contacts(&Counts::new_contacts);
    const weft::detail::Arguments<SortedManifolds> sorted{work_.order, work_.edges, work_.manifolds, work_.ranges,
                                                          solver_bodies_};
    commands_.dispatch_over(report_lost_contacts, {old, work_.is_kept, events_}, old);
    commands_.dispatch_over(load_bodies, {body_pass(), in_.views.colliders, {{work_.graph_nodes}, work_.surveys}},
                            bodies_);
    if (work_.capacity().batches > split_batch)
      commands_.dispatch_groups(sum_split_loads, {in_.params, sorted, work_.sums}, groups_for(split_batch));
    commands_.dispatch_over(prepare_contacts,
                            {in_.params,
                             sorted,
                             in_.views.colliders,
                             {in_.views.pool},
                             work_.poses,
                             work_.graph_nodes,
                             work_.sums,
                             contacts,
                             work_.points,
                             fast_contacts_},
                            contacts);
  }

  void finish() {
    const View<Joint>& joints = in_.joints.joints;
    const View<Contact> contacts = in_.contacts(&Counts::new_contacts);
    commands_.dispatch_over(
        finish_contacts, {bodies_, in_.views.colliders, solver_bodies_, work_.poses, contacts, work_.points, events_},
        contacts);
    commands_.dispatch_over(clamp_motions,
                            {broad_phase_,
                             {in_.joints.exclusions, joints},
                             bodies_,
                             in_.views.colliders,
                             solver_bodies_,
                             work_.poses,
                             work_.graph_nodes,
                             work_.clamps,
                             work_.counters},
                            bodies_);
    commands_.dispatch_over(hold_back_pushers,
                            {contacts, solver_bodies_, work_.poses, work_.clamps, work_.graph_nodes, work_.counters},
                            contacts);
    const Bindings<decltype(check_joints)> overloads{work_.counts,   solver_bodies_, work_.poses,    joints,
                                                     work_.contacts, work_.points,   work_.counters, work_.report};
    commands_.dispatch_over(check_joints, overloads, joints);
    if (in_.joints.has_couplings())
      commands_.dispatch_over(finish_couplings, {work_.counts, solver_bodies_, work_.poses, joints, work_.counters},
                              joints);
    commands_.dispatch_groups(report_overloads, overloads, 1);
    if (in_.joints.breakable != 0) commands_.dispatch_over(report_breaks, {joints, work_.graph_nodes, events_}, joints);
    commands_.dispatch_over(
        store_bodies, {in_.params, work_.counts, solver_bodies_, work_.poses, work_.clamps, work_.graph_nodes, bodies_},
        bodies_);
  }

  void track_contacts() {
    const Bindings<decltype(track_boxes)> bindings{
        substep_,         in_.params,     work_.ranges, bodies_,        in_.views.colliders, broad_phase_.proxies,
        {in_.views.pool}, solver_bodies_, work_.poses,  work_.contacts, work_.points,        work_.sums,
        fast_contacts_};
    // Finding points takes long, so each invocation gets few, however many contacts have become fast.
    const u32 groups = groups_for_size(max(in_.likely.fast_contacts, work_.capacity().contacts / 8));
    if (in_.kernels.box_pairs) commands_.dispatch_groups(track_boxes, bindings, groups);
    if (in_.kernels.other_pairs) commands_.dispatch_groups(track_others, bindings, groups);
  }

  void pass_impacts() {
    for (u32 batch = work_.capacity().batches; batch-- > 0;) {
      commands_.dispatch_groups(take_impacts,
                                {ImpactPass{range_of(batch), substep_, batch == split_batch}, in_.params, work_.ranges,
                                 bodies_, work_.contacts, work_.points, solver_bodies_, work_.poses, work_.sums},
                                groups_for(batch));
      if (batch == split_batch) apply_split_batch();
    }
  }

  /// Returns enough workgroups for an eighth more contacts than are likely. Even if they have grown to the whole
  /// capacity, no invocation then loops more than 64 times.
  u32 groups_for_size(u32 likely) const {
    return ir::divide_rounding_up(max(likely + likely / 8, work_.capacity().contacts / 64) + contact_group / 2,
                                  contact_group);
  }

  u32 groups_for(u32 batch) const { return groups_for_size(in_.likely.batches.at(batch)); }

  /// The lowest colours hold the contacts with static bodies. They come last, so that nothing is left pressed into the
  /// ground.
  void pass_contacts(ContactPass pass, bool relaxes = false) {
    Bindings<decltype(solve_contacts)> bindings{pass,
                                                in_.kernels.rolling_friction,
                                                ContactBatches(),
                                                in_.params,
                                                work_.ranges,
                                                work_.contacts,
                                                work_.points,
                                                solver_bodies_,
                                                work_.sums,
                                                fast_contacts_};
    const auto solve = [&](u32 first, u32 end) {
      const bool is_split = end > split_batch;
      bindings.batch = ContactBatches{range_of(first), range_of(end), is_split ? range_of(end - 1) : none,
                                      substep_,        relaxes,       relaxes && first != hub_batch};
      const u32 batch = min(first, split_batch);
      const u32 groups = is_small(batch) ? 1 : groups_for(batch);
      if (has_barriers_) commands_.dispatch_groups(solve_contacts, bindings, groups);
      if (!has_barriers_) commands_.dispatch_groups(solve_contacts_of_one_batch, bindings, groups);
      if (is_split && (groups > 1 || !has_barriers_)) commands_.dispatch_groups(finish_split_batch, bindings, groups);
    };
    for (u32 iteration = 0; work_.capacity().has_hub_batch && pass == ContactPass::solve && iteration < hub_iterations;
         ++iteration)
      solve(hub_batch, hub_batch + 1);
    for (u32 end = work_.capacity().batches; end > 0;) {
      u32 first = end - 1;
      while (first > 0 && is_small(first) && is_small(first - 1)) --first;
      solve(first, std::exchange(end, first));
    }
  }

  /// Returns whether one workgroup is likely to solve a batch sooner than a dispatch of its own would.
  bool is_small(u32 batch) const {
    // In a larger world, a batch that suddenly grew would hold one workgroup for too long.
    constexpr u32 most_contacts = 1 << 19;
    return has_barriers_ && work_.capacity().contacts <= most_contacts &&
           in_.likely.batches.at(batch) <= 2 * contact_group;
  }

  void pass_joints(JointPass pass) {
    pass_joint_batches(pass, solve_joints, in_.joints.plain);
    pass_joint_batches(pass, solve_couplings, in_.joints.couplings);
  }

  template <class Kernel, class Batched>
  void pass_joint_batches(JointPass pass, Kernel kernel, const JointBatches<Batched>& batches) {
    const auto solve = [&](const View<Batched>& batch, bool32 is_split) {
      commands_.dispatch_over(kernel,
                              {{pass, substep_, is_split, in_.params, work_.counts, work_.poses, in_.joints.joints,
                                solver_bodies_, work_.sums},
                               batch},
                              batch);
    };
    if (!batches.split.empty()) {
      solve(batches.split, true);
      apply_split_batch();
    }
    for (const View<Batched>& batch : batches.colors) solve(batch, false);
  }

  void apply_split_batch() { commands_.dispatch_over(apply_split_changes, {work_.sums, solver_bodies_}, bodies_); }

  Commands& commands_;
  const StepInputs& in_;
  const Workspace& work_;
  const View<Body>& bodies_;
  View<SolverBody> solver_bodies_;
  BroadPhaseViews broad_phase_;
  weft::detail::Arguments<EventLog> events_;
  weft::detail::Arguments<FastContacts> fast_contacts_;
  /// A barrier is slow where invocations run in turn, and slow to compile on lavapipe.
  bool has_barriers_ =
      !commands_.device().info().traits.has_serial_workgroups && !commands_.device().info().traits.compiles_slowly;
  u32 substep_ = 0;
};

}  // namespace

void LikelySizes::follow(const StepReport& report) {
  // A dispatch has an eighth to spare, and a few workgroups too many cost nothing.
  const auto is_near = [](u32 likely, u32 size) {
    return size <= likely + likely / 8 + contact_group / 2 && likely <= 2 * size + 4 * contact_group;
  };
  // Contacts that sleep may all wake at once, so a part of them counts for each batch.
  decltype(batches) sizes{};
  for (u32 i = 0; i < sizes.size(); ++i) sizes[i] = report.batch_sizes[i] + report.batch_sizes[idle_batch] / 16;
  if (!std::ranges::equal(batches, sizes, is_near)) batches = sizes;
  if (!is_near(fast_contacts, report.fast_contacts)) fast_contacts = std::bit_ceil(report.fast_contacts);
}

void record_solver(Commands& commands, const StepInputs& in) {
  WEFT_EXPECTS(in.params.substeps > 0 && in.views.bodies.size() <= in.work.solver_bodies.size());
  SolverRecorder(commands, in).record();
}

}  // namespace weft::rigid
