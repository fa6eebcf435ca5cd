// Scenes that are not one run: those that only ask for modes, band diagrams, and waves with an angle in a periodic
// cell.
#pragma once

#include "fdtd/model.hpp"

namespace weft::fdtd {

bool has_only_modes(const Scene& scene);
bool is_compound(const Scene& scene);

/// The discretization must refer to `working`, whose sources, monitors, Bloch vector and end are changed for each run.
Results run_compound(const Device& device, Scene& working, Discretization& discretization, const RunOptions& options,
                     const ModelHooks& hooks = {});
Plan check_compound(const Device& device, Scene& working, Discretization& discretization, const RunOptions& options);
bool can_resume_compound(const Device& device, Scene& working, Discretization& discretization,
                         const RunOptions& options);

/// Runs a scene that is not compound.
Results run_once(const Device& device, Discretization& discretization, const RunOptions& options,
                 const ModelHooks& hooks = {});
Plan check_once(const Device& device, Discretization& discretization, const RunOptions& options);
bool can_resume_once(const Device& device, Discretization& discretization, const RunOptions& options);

/// The runs of a compound scene.
class RunSequence {
 public:
  virtual ~RunSequence() = default;

  virtual size_t count() const = 0;

  /// Changes the scene into that of one run.
  virtual void prepare(size_t run, Scene& working) const = 0;

  /// Gives `all` the results of the monitors, from those of the runs that have ended.
  virtual void join(std::vector<Results> runs, Results& all) const = 0;
};

}  // namespace weft::fdtd
