#include "fdtd/compound_runs.hpp"
#include "fdtd/periodic/bloch.hpp"
#include "fdtd/runner.hpp"

namespace weft::fdtd {
namespace {

/// Such a scene never steps together with others.
bool runs_apart(const Scene& scene) { return is_compound(scene) || has_bloch_phase(scene); }

/// Returns whether the run is to resume, and any rank has a checkpoint.
bool has_checkpoint(const RunOptions& options) {
  if (!options.checkpoints || !options.checkpoints->resume) return false;
  const Communicator communicator(options.team);
  std::error_code missing;
  return !communicator.holds_on_all_ranks(
      !std::filesystem::exists(CheckpointStore(*options.checkpoints, communicator).file(), missing));
}

/// Returns a runner that has loaded the checkpoint, with the halos and the rules that its run began with. It returns
/// null if the checkpoint is of another scene. The ranks vote, because the rules may change the slabs of some ranks
/// only.
std::unique_ptr<Runner> resumed_runner(const Device& device, Discretization& discretization,
                                       const RunOptions& options) {
  const Communicator communicator(options.team);
  for (const auto& [halo, rules] : {std::pair(Halo::deep, Rules::current), std::pair(Halo::shallow, Rules::current),
                                    std::pair(Halo::shallow, Rules::first_release)}) {
    std::unique_ptr<Runner> runner;
    try {
      runner = std::make_unique<Runner>(device, discretization, options, halo, rules);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the other rules may accept the scene.
    }
    if (communicator.holds_on_all_ranks(runner != nullptr) && communicator.holds_on_all_ranks(runner->try_resuming()))
      return runner;
  }
  return nullptr;
}

/// Returns a runner that has started, unless it `may_wait` for others with which it can step together.
std::unique_ptr<Runner> make_runner(const Device& device, Discretization& discretization, const RunOptions& options,
                                    bool may_wait = false, const ModelHooks& hooks = {}) {
  if (!has_checkpoint(options)) {
    const auto started = [&](Halo halo) {
      auto runner = std::make_unique<Runner>(device, discretization, options, halo, Rules::current, hooks);
      if (!may_wait || runner->most_together() == 1) runner->start();
      return runner;
    };
    return with_deepest_halo(started, Communicator(options.team));
  }
  if (std::unique_ptr<Runner> runner = resumed_runner(device, discretization, options)) return runner;
  auto runner = std::make_unique<Runner>(device, discretization, options, Halo::deep);
  runner->resume();
  return runner;
}

/// Starts the run of a series that has this number, with those after it that can step together with it. It adds their
/// options to `options`.
std::vector<std::unique_ptr<Runner>> start_from(size_t first, const Device& device, const Series& series,
                                                std::deque<RunOptions>& options) {
  const auto add_options = [&](size_t i) -> const RunOptions& {
    return options.emplace_back(series.options_of ? series.options_of(i) : RunOptions());
  };
  std::vector<std::unique_ptr<Runner>> runners;
  runners.push_back(make_runner(device, Discretization::of(series.scene_of(first)), add_options(first), true));
  size_t most = runners[0]->most_together();
  if (most == 1) return runners;
  for (size_t i = first + 1; i < series.count && runners.size() < most; ++i) {
    if (const RunOptions& own = add_options(i); Communicator(own.team).size() > 1 || has_checkpoint(own)) break;
    try {
      if (runs_apart(series.scene_of(i).scene())) break;
      auto next = std::make_unique<Runner>(device, Discretization::of(series.scene_of(i)), options.back(), Halo::deep);
      most = std::min(most, next->most_together());
      if (runners.size() >= most || !next->can_join(*runners[0])) break;
      runners.push_back(std::move(next));
    } catch (const InputError&) {
      break;  // It is thrown again in that run's turn.
    }
  }
  Runner::start_together(runners);
  return runners;
}

}  // namespace

Results run_once(const Device& device, Discretization& discretization, const RunOptions& options,
                 const ModelHooks& hooks) {
  return make_runner(device, discretization, options, false, hooks)->run();
}

bool can_resume_once(const Device& device, Discretization& discretization, const RunOptions& options) {
  return has_checkpoint(options) && resumed_runner(device, discretization, options) != nullptr;
}

Plan check_once(const Device& device, Discretization& discretization, const RunOptions& options) {
  return *with_deepest_halo([&](Halo halo) {
    Model model = make_model(device, discretization, options, Pass::main, halo);
    if (needs_normalising(model)) make_model(device, discretization, options, Pass::normalising, halo);
    return std::make_unique<Plan>(device.info().traits.has_own_memory
                                      ? Stepper::make(device, std::move(model))->member().model.plan
                                      : model.plan);
  });
}

Plan check(const Device& device, const PreparedScene& scene, const RunOptions& options) {
  if (!is_compound(scene.scene())) return check_once(device, Discretization::of(scene), options);
  Scene working = scene.scene();
  return check_compound(device, working, Discretization::of(prepare_for_one_use(working)), options);
}

Plan check(const Device& device, const Scene& scene, const RunOptions& options) {
  return check(device, prepare_for_one_use(scene), options);
}

Results run(const Device& device, const PreparedScene& scene, const RunOptions& options) {
  if (!is_compound(scene.scene())) return run_once(device, Discretization::of(scene), options);
  Scene working = scene.scene();
  return run_compound(device, working, Discretization::of(PreparedScene(std::cref(working))), options);
}

Results run(const Device& device, const Scene& scene, const RunOptions& options) {
  if (scene.s_parameters || runs_apart(scene)) return run(device, PreparedScene(std::cref(scene)), options);
  // The discretization is freed before the run.
  const std::unique_ptr<Runner> runner = make_runner(device, Discretization::of(prepare_for_one_use(scene)), options);
  return runner->run();
}

void run(const Device& device, const Series& series) {
  if (!series.scene_of || !series.take) fail("a Series needs both `scene_of` and `take`");
  for (size_t i = 0; i < series.count;) {
    const auto goes_on_after = [&](Results results) {
      const bool is_stopped = results.ending == Ending::unfinished;
      series.take(i++, std::move(results));
      return !is_stopped;
    };
    if (runs_apart(series.scene_of(i).scene())) {
      const RunOptions own = series.options_of ? series.options_of(i) : RunOptions();
      if (!goes_on_after(run(device, series.scene_of(i), own))) return;
      continue;
    }
    std::deque<RunOptions> options;
    for (std::unique_ptr<Runner>& runner : start_from(i, device, series, options)) {
      if (!goes_on_after(std::exchange(runner, nullptr)->run())) return;
    }
  }
}

std::vector<Results> run_all(const Device& device, std::span<const Scene> scenes, const Observer& observer) {
  std::vector<PreparedScene> prepared;
  std::vector<Results> all;
  const auto place_of = [](size_t i) { return fmt::format("scenes[{}]", i); };
  for (const Scene& scene : scenes) {
    prepared.emplace_back(std::cref(scene), PreparedScene::default_cache_bytes / real(scenes.size()));
    try {
      if (is_compound(scene)) check(device, prepared.back());
      if (!is_compound(scene)) make_model(device, Discretization::of(prepared.back()), {}, Pass::main, Halo::shallow);
    } catch (const InputError& error) {
      throw InputError(place_of(prepared.size() - 1) + '.' + error.place(), error.problem());
    }
  }
  try {
    run(device, Series{scenes.size(), [&](size_t i) -> const PreparedScene& { return prepared[i]; },
                       [&](size_t, Results results) { all.push_back(std::move(results)); },
                       [&](size_t) { return RunOptions{observer}; }});
  } catch (const InputError& error) {
    throw InputError(place_of(all.size()) + '.' + error.place(), error.problem());
  } catch (const Error& error) {
    fail("{}: {}", place_of(all.size()), error.what());
  }
  return all;
}

bool can_resume(const Device& device, const PreparedScene& scene, const RunOptions& options) {
  if (!is_compound(scene.scene())) return can_resume_once(device, Discretization::of(scene), options);
  Scene working = scene.scene();
  return can_resume_compound(device, working, Discretization::of(prepare_for_one_use(working)), options);
}

bool can_resume(const Device& device, const Scene& scene, const RunOptions& options) {
  return can_resume(device, prepare_for_one_use(scene), options);
}

void remove_checkpoints(const std::filesystem::path& file, Team* team) {
  const Communicator communicator(team);
  CheckpointStore store({file}, communicator);
  if (communicator.rank() == 0) store.remove();
  communicator.all_gather(std::vector<u32>());
  store.remove();
}

}  // namespace weft::fdtd
