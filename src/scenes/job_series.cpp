#include "scenes/job_series.hpp"

namespace weft::formats {
namespace {

/// It carries an error that has its place and its label past the handlers of the solver's errors.
struct LabelledError {
  std::exception_ptr error;
};

class JobSeries {
 public:
  JobSeries(const Device& device, std::span<LabelledJob> jobs, Destination destination,
            const std::function<void(size_t job, JobEnd end)>& take)
      : device_(device), jobs_(jobs), destination_(destination), take_(take) {}

  void run() {
    for (const LabelledJob& each : jobs_) {
      with_label(each.label, [&] { check(each); });
      if (each.reporter.progress && !each.reporter.progress({.stage = "checking"})) return;
    }
    while (next_ < jobs_.size() && !is_stopped_) stackable_[next_] ? run_stackable() : run_alone();
  }

 private:
  void check(const LabelledJob& each) {
    const double cache_bytes = fdtd::PreparedScene::default_cache_bytes / static_cast<double>(jobs_.size());
    if (stackable_.emplace_back(each.job->stackable(device_, each.reporter, destination_, cache_bytes))) return;
    if (destination_ == Destination::folder) return each.job->check(device_, each.reporter);
    each.job->check_run(device_, each.reporter);
  }

  void hand_over(JobEnd end) {
    is_stopped_ = !end.outcome.is_finished;
    stackable_[next_].reset();
    jobs_[next_].job.reset();
    take_(next_++, std::move(end));
  }

  void run_alone() {
    const LabelledJob& each = jobs_[next_];
    JobEnd end;
    with_label(each.label, [&] {
      if (destination_ == Destination::folder) end.outcome = each.job->run(device_, each.reporter);
      if (destination_ == Destination::memory)
        end.outcome.is_finished = end.kept.emplace(each.job->keep(device_, each.reporter)).is_finished;
    });
    hand_over(std::move(end));
  }

  void carrying(size_t job, const std::function<void()>& work) const {
    try {
      with_label(jobs_[job].label, work);
    } catch (const Error&) {
      throw LabelledError{std::current_exception()};
    }
  }

  /// Runs all that follow one another.
  void run_stackable() {
    const size_t first = next_;
    size_t count = 0;
    while (first + count < jobs_.size() && stackable_[first + count]) ++count;
    const auto take = [&](size_t i, fdtd::Results results) {
      carrying(first + i, [&] { hand_over(stackable_[first + i]->finish(std::move(results))); });
    };
    const auto options_of = [&](size_t i) {
      fdtd::RunOptions options;
      carrying(first + i, [&] { options = stackable_[first + i]->options(); });
      return options;
    };
    const auto scene_of = [&](size_t i) -> const fdtd::PreparedScene& { return stackable_[first + i]->scene(); };
    try {
      fdtd::run(device_, fdtd::Series{count, scene_of, take, options_of});
    } catch (const LabelledError& carried) {
      std::rethrow_exception(carried.error);
    } catch (const InputError& error) {
      throw InputError(jobs_[next_].label, stackable_[next_]->located(error).what());
    } catch (const Error&) {
      with_label(jobs_[next_].label, [] { throw; });
    }
  }

  const Device& device_;
  std::span<LabelledJob> jobs_;
  Destination destination_;
  const std::function<void(size_t job, JobEnd end)>& take_;
  std::vector<std::unique_ptr<StackableRun>> stackable_;
  size_t next_ = 0;
  bool is_stopped_ = false;
};

}  // namespace

void with_label(const std::string& label, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError(label, error.what());
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(fmt::format("{}: {}", label, error.what()));
  } catch (const Error& error) {
    fail("{}: {}", label, error.what());
  }
}

void run_jobs(const Device& device, std::span<LabelledJob> jobs, Destination destination,
              const std::function<void(size_t job, JobEnd end)>& take) {
  JobSeries(device, jobs, destination, take).run();
}

void run_in_memory(const Device& device, std::span<const SceneSource> scenes, const Reporter& reporter,
                   const std::function<void(KeptResults)>& take) {
  if (scenes.size() == 1) return take(std::shared_ptr(open_job(scenes[0]))->keep(device, reporter));
  std::vector<LabelledJob> jobs;
  for (const SceneSource& scene : scenes) {
    LabelledJob& added = jobs.emplace_back(LabelledJob{nullptr, fmt::format("scenes[{}]", jobs.size()), reporter});
    with_label(added.label, [&] { added.job = open_job(scene); });
    if (reporter.progress && !reporter.progress({.stage = "reading"})) return;
  }
  run_jobs(device, jobs, Destination::memory, [&](size_t /*job*/, JobEnd end) { take(std::move(end.kept.value())); });
}

void check_in_memory(const Device& device, const SceneSource& scene, const Reporter& reporter) {
  open_job(scene)->check_run(device, reporter);
}

}  // namespace weft::formats
