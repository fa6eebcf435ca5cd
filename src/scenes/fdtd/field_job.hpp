#pragma once

#include <mutex>

#include "scenes/fdtd/fdtd_session.hpp"
#include "scenes/jobs.hpp"

namespace weft::formats {

/// What the jobs of FDTD scenes and of gprMax's models share. A run into memory leaves a record, and saving goes
/// through the same steps as a run into a folder, with that record in place of the solver.
class FieldJob : public KeepableJob {
 public:
  bool has_checkpoints() const final { return true; }
  Outcome run(const Device& device, const Reporter& reporter) final { return perform(device, reporter, std::nullopt); }
  KeptResults keep(const Device& device, const Reporter& reporter) final;

 protected:
  KeptResults kept(const std::shared_ptr<FdtdRecord>& record);

 private:
  /// `out` replaces the job's own folder.
  virtual Outcome perform(const FdtdTask& task, const Reporter& reporter, const std::optional<Path>& out) = 0;
  virtual NamedResults named(size_t trace, const std::shared_ptr<const fdtd::Results>& results) const = 0;

  std::mutex saving_;
};

}  // namespace weft::formats
