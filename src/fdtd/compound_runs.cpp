#include "fdtd/compound_runs.hpp"

#include "fdtd/check_scene.hpp"
#include "fdtd/circuits/port_sweep.hpp"
#include "fdtd/monitors/mode_monitors.hpp"
#include "fdtd/periodic/angle_sweep.hpp"
#include "fdtd/periodic/band_sweep.hpp"
#include "fdtd/solver/communicator.hpp"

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

Results run_sequence(const Device& device, Scene& working, Discretization& discretization, const RunOptions& options,
                     const ModelHooks& hooks) {
  const std::unique_ptr<RunSequence> sequence = sequence_of(discretization);
  std::vector<Results> runs;
  RunOptions own = options;
  if (options.observer) {
    own.observer = [&](const Progress& progress) {
      Plan plan = progress.plan;
      plan.runs = sequence->count();
      return options.observer({progress.steps_done, plan, progress.level, progress.is_normalizing, runs.size()});
    };
  }
  while (runs.size() < sequence->count() && (runs.empty() || runs.back().ending != Ending::unfinished)) {
    sequence->prepare(runs.size(), working);
    runs.push_back(run_once(device, discretization, own, hooks));
  }
  Results all = summed_up(runs);
  if (all.ending == Ending::unfinished) runs.pop_back();
  sequence->join(std::move(runs), all);
  return all;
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

Results on_first_rank(const RunOptions& options, const std::function<Results(const RunOptions&)>& job) {
  const Communicator ranks(options.team);
  RunOptions alone = options;
  alone.team = nullptr;
  alone.checkpoints.reset();
  Results results;
  std::exception_ptr failure;
  try {
    if (ranks.rank() == 0) results = job(alone);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  const bool is_done = ranks.holds_on_all_ranks(!failure);
  if (failure) std::rethrow_exception(failure);
  if (!is_done) fail("the run has failed on rank 0");
  results.ending = ranks.all_gather(std::vector{results.ending})[0];
  return results;
}

Results run_compound(const Device& device, Scene& working, Discretization& discretization, const RunOptions& options,
                     const ModelHooks& hooks) {
  return on_first_rank(options, [&](const RunOptions& alone) {
    return has_only_modes(working) ? solve_mode_monitors(device, discretization, alone)
                                   : run_sequence(device, working, discretization, alone, hooks);
  });
}

Plan check_compound(const Device& device, Scene& working, Discretization& discretization, const RunOptions& options) {
  RunOptions alone = options;
  alone.team = nullptr;
  alone.observer = nullptr;
  if (has_only_modes(working)) {
    solve_mode_monitors(device, discretization, alone);
    return plan_of_modes(discretization);
  }
  const std::unique_ptr<RunSequence> sequence = sequence_of(discretization);
  sequence->prepare(sequence->count() - 1, working);
  Plan plan = check_once(device, discretization, alone);
  plan.runs = sequence->count();
  return plan;
}

}  // namespace weft::fdtd
