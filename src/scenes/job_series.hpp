// Several jobs on one device. Those that are small FDTD runs step together.
#pragma once

#include "scenes/jobs.hpp"

namespace weft::formats {

struct LabelledJob {
  std::shared_ptr<KeepableJob> job;
  std::string label;  ///< Its errors start with this.
  Reporter reporter;
};

/// Checks all the jobs, and then runs them in turn until one is stopped. A check is followed by a call of its job's
/// `progress`, so that it can be stopped too.
void run_jobs(const Device& device, std::span<LabelledJob> jobs, Destination destination,
              const std::function<void(size_t job, JobEnd end)>& take);

/// Runs `work`, and puts `label` before any error from it.
void with_label(const std::string& label, const std::function<void()>& work);

}  // namespace weft::formats
