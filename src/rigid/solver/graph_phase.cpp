#include <bit>
#include <weft/primitives/sort.hpp>

#include "rigid/direct/direct_phase.hpp"
#include "rigid/step_phases.hpp"
#include "rigid/vehicles/vehicles.hpp"
#include "solver/color_kernels.weft.hpp"
#include "solver/island_kernels.weft.hpp"
#include "solver/overflow_kernels.weft.hpp"
#include "solver/plan_kernels.weft.hpp"
#include "solver/survey_kernels.weft.hpp"
#include "solver/wake_kernels.weft.hpp"

namespace weft::rigid {
namespace {

void record_plans(Commands& commands, const StepInputs& in) {
  const Workspace& work = in.work;
  const View<Body>& bodies = in.views.bodies;
  const View<GraphEdge> edges = in.per_edge(work.edges);
  const weft::detail::Arguments<IslandSurveys> surveys{{work.graph_nodes}, work.surveys};
  const auto body_count = static_cast<u32>(bodies.size());
  commands.dispatch_over(survey_bodies, {in.params, bodies, surveys}, bodies);
  commands.dispatch_over(survey_contacts,
                         {in.params, edges, work.manifolds, in.trees.broad_phase(in.views).proxies, bodies, surveys},
                         edges);
  commands.dispatch_over(survey_joints, {in.joints.joints, bodies, surveys}, in.joints.joints);
  commands.dispatch_over(plan_islands,
                         {in.params, work.capacity().direct, body_count, surveys, work.counters, work.direct_islands},
                         bodies);
  record_direct_analysis(commands, in);
  commands.dispatch_over(assign_refinements, {body_count, surveys}, bodies);
}

}  // namespace

void record_graph(Commands& commands, const StepInputs& in) {
  const Workspace& work = in.work;
  const View<Body>& bodies = in.views.bodies;
  const View<Contact> old = in.contacts(&Counts::contacts);
  const View<GraphEdge> edges = in.per_edge(work.edges);
  const View<u32> slots =
      work.used_slots.first(min(work.capacity().pairs, work.capacity().contacts)).first(work.count(&Counts::edges));

  commands.dispatch_over(
      reset_graph_nodes,
      {in.params, bodies, work.graph_nodes.as<u32>(), work.surveys.as<u32>(), work.sums, work.counters}, bodies);
  commands.dispatch_over(make_edges,
                         {in.params,
                          slots,
                          work.manifolds,
                          in.trees.broad_phase(in.views).proxies,
                          bodies,
                          {work.graph_nodes},
                          work.edges,
                          work.counters},
                         edges);
  commands.dispatch_over(note_lost_contacts, {old, work.is_kept, bodies, {work.graph_nodes}, work.counters}, old);
  commands.dispatch_over(merge_joint_islands, {in.joints.joints, bodies, {work.graph_nodes}}, in.joints.joints);
  in.vehicles.record_casts(commands, in);
  for (const bool wakes_members : {false, true})
    commands.dispatch_over(wake_bodies, {wakes_members, in.params, bodies, {work.graph_nodes}}, bodies);
  record_plans(commands, in);

  for (u32 round = 0; round <= coloring_rounds; ++round)
    commands.dispatch_over(color_edges, {round, edges, work.graph_nodes}, edges);
  commands.dispatch_over(choose_batches, {edges, work.graph_nodes, work.batches, work.order, work.counters}, edges);
  // `bucket_sort` asserts, and after a kernel that asserts, reading a report would wait for all queued steps.
  sort_by_key(commands, in.per_edge(work.batches), in.per_edge(work.order),
              SortOptions{.end_bit = static_cast<u32>(std::bit_width(work.buckets.size() - 1))});
  commands.dispatch_over(find_batch_ranges, {in.per_edge(work.batches), work.buckets}, work.buckets);
  commands.dispatch_groups(check_overflow,
                           {work.capacity(), work.direct_limits(), in.joints.breakable, work.buckets, work.counters,
                            work.counts, work.ranges, work.report},
                           1);
}

}  // namespace weft::rigid
