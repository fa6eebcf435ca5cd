#include "rigid/direct/direct_phase.hpp"

#include "direct/analysis_kernels.weft.hpp"
#include "direct/bounce_kernels.weft.hpp"
#include "direct/direct_kernels.weft.hpp"
#include "direct/gather_kernels.weft.hpp"

namespace weft::rigid {
namespace {

weft::detail::Arguments<DirectBuffers> direct_buffers(const Workspace& work) {
  return {work.direct_nodes, work.direct_links, work.direct_blocks, work.direct_groups};
}

/// The host runs a workgroup's invocations in turn, so there a team would only add its barriers.
template <class TeamKernel, class SerialKernel>
void dispatch_islands(Commands& commands, const Workspace& work, TeamKernel for_teams, SerialKernel serial,
                      const Bindings<TeamKernel>& bindings) {
  if (work.counts.device().info().traits.has_serial_workgroups) {
    commands.dispatch_groups(serial, bindings, work.capacity().direct.islands);
  } else {
    commands.dispatch_groups(for_teams, bindings, work.capacity().direct.islands);
  }
}

}  // namespace

void record_direct_analysis(Commands& commands, const StepInputs& in) {
  const Workspace& work = in.work;
  const DirectSizes room = work.capacity().direct;
  if (room.islands == 0) return;
  const View<GraphEdge> edges = in.per_edge(work.edges);
  const weft::detail::Arguments<IslandSurveys> surveys{{work.graph_nodes}, work.surveys};
  const auto gather = [&](Gathered kind, const auto& members) {
    commands.dispatch_over(gather_members,
                           {kind, in.params, room, in.views.bodies, edges, in.joints.joints, work.direct_islands,
                            surveys, work.counters, work.direct_nodes, work.direct_links},
                           members);
  };
  gather(Gathered::bodies, in.views.bodies);
  gather(Gathered::contacts, edges);
  gather(Gathered::joints, in.joints.joints);
  dispatch_islands(commands, work, analyse_islands, analyse_islands_serially,
                   {room, in.views.bodies, work.edges, in.joints.joints, surveys, work.counters, work.direct_islands,
                    work.direct_words, direct_buffers(work)});
}

void record_direct_pass(Commands& commands, const StepInputs& in, u32 substep, bool relaxes) {
  const Workspace& work = in.work;
  const Bindings<decltype(solve_islands)> bindings{in.joints.has_couplings(),
                                                   DirectPass{substep, relaxes},
                                                   in.params,
                                                   work.counts,
                                                   work.ranges,
                                                   work.order,
                                                   in.views.bodies,
                                                   work.direct_islands,
                                                   direct_buffers(work),
                                                   work.solver_bodies,
                                                   work.poses,
                                                   work.contacts,
                                                   work.points,
                                                   in.joints.joints,
                                                   {work.counters, work.fast_contacts}};
  if (in.kernels.restitution && !relaxes)
    dispatch_islands(commands, work, bounce_islands, bounce_islands_serially, bindings);
  dispatch_islands(commands, work, solve_islands, solve_islands_serially, bindings);
}

}  // namespace weft::rigid
