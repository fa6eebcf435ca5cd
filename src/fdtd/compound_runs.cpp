#include "fdtd/compound_runs.hpp"

#include "fdtd/check_scene.hpp"
#include "fdtd/monitors/mode_monitors.hpp"
#include "fdtd/periodic/angle_sweep.hpp"
#include "fdtd/periodic/band_sweep.hpp"
#include "fdtd/sequence_runner.hpp"

namespace weft::fdtd {
namespace {

std::unique_ptr<RunSequence> sequence_of(Discretization& discretization) {
  discretization.check_geometry();
  check_scene_run(discretization.scene());
  return discretization.scene().bands ? make_band_sweep(discretization) : make_angle_sweep(discretization);
}

Plan plan_of_modes(Discretization& discretization) {
  discretization.check_geometry();
  check_scene_run(discretization.scene());
  Plan plan = first_plan(discretization.scene(), discretization.grid(), discretization.clock(Rules::current));
  plan.steps = 0;
  std::ranges::copy(discretization.structure().notes, std::back_inserter(plan.notes));
  return plan;
}

Results solve_mode_monitors(const Device& device, Discretization& discretization, const RunOptions& options) {
  const Plan plan = plan_of_modes(discretization);
  Results results{.notes = plan.notes};
  const std::vector<Monitor>& monitors = discretization.scene().monitors;
  for (size_t i = 0; i < monitors.size(); ++i) {
    if (options.observer && !options.observer({0, plan})) return results;
    const auto solve = [&](const auto* monitor) {
      if (monitor == nullptr) return;
      results.monitors[monitor->name] = solve_monitor(discretization.structure(), discretization.clock(Rules::current),
                                                      *monitor, subject_of(monitors[i], i), threads_for(device.info()));
    };
    solve(std::get_if<Modes>(&monitors[i]));
    solve(std::get_if<ModeFields>(&monitors[i]));
  }
  results.ending = Ending::duration;
  return results;
}

/// Only rank 0 has results, so it solves alone while the others wait for its ending.
Results solve_on_first_rank(const Device& device, Discretization& discretization, const RunOptions& options) {
  const Communicator ranks(options.team);
  Results results;
  ranks.share_failures([&] {
    if (ranks.rank() == 0) results = solve_mode_monitors(device, discretization, options);
  });
  results.ending = ranks.all_gather(std::vector{results.ending})[0];
  return results;
}

}  // namespace

bool has_only_modes(const Scene& scene) {
  const auto needs_no_steps = [](const Monitor& monitor) {
    return std::holds_alternative<Modes>(monitor) || std::holds_alternative<ModeFields>(monitor);
  };
  return !scene.monitors.empty() && std::ranges::all_of(scene.monitors, needs_no_steps) && scene.sources.empty() &&
         scene.ports.empty() && !scene.bands;
}

bool is_compound(const Scene& scene) { return has_only_modes(scene) || scene.bands || needs_angle_sweep(scene); }

Results run_compound(const Device& device, Scene& working, Discretization& discretization, const RunOptions& options,
                     const ModelHooks& hooks) {
  if (has_only_modes(working)) return solve_on_first_rank(device, discretization, options);
  return SequenceRunner(device, sequence_of(discretization), working, discretization, options, hooks).run();
}

Plan check_compound(const Device& device, Scene& working, Discretization& discretization, const RunOptions& options) {
  if (!has_only_modes(working))
    return SequenceRunner(device, sequence_of(discretization), working, discretization, options).check();
  solve_mode_monitors(device, discretization, {});
  return plan_of_modes(discretization);
}

bool can_resume_compound(const Device& device, Scene& working, Discretization& discretization,
                         const RunOptions& options) {
  return !has_only_modes(working) &&
         SequenceRunner(device, sequence_of(discretization), working, discretization, options).can_resume();
}

}  // namespace weft::fdtd
