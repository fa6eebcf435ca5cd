#pragma once

#include <weft/fdtd.hpp>

#include "formats/origins.hpp"
#include "formats/run_log.hpp"

namespace weft::formats {

/// `checkpoint` is where the job's would lie.
fdtd::RunOptions run_options(const JobOptions& options, const Path& checkpoint);

/// Checks and runs the scenes of one job, tells the user about them in the file's terms, and sums them up.
class FdtdSession {
 public:
  FdtdSession(const Device& device, const Reporter& reporter, const Origins& origins, fdtd::RunOptions options = {},
              size_t runs = 1)
      : device_(device), log_(device, reporter), origins_(origins), options_(std::move(options)), runs_(runs) {}

  /// Whether this rank writes the results.
  bool writes() const { return options_.team == nullptr || options_.team->rank() == 0; }

  /// Says what the scene needs, the first time.
  void check(const fdtd::Scene& scene);
  fdtd::Results run(const fdtd::Scene& scene);
  void warn(const std::string& place, const std::string& text) { log_.warn(place, text); }

  /// Adds summary.json and commits the folder, which a rank that does not write lacks. Then checkpoints may go.
  Outcome finish(std::optional<OutputFolder>& folder);

 private:
  template <class Work>
  auto located(const Work& work);
  void tell(const fdtd::Plan& plan);
  void warn(const std::vector<fdtd::Note>& notes);
  bool observe(const fdtd::Progress& progress);
  Outcome commit(OutputFolder& folder);

  const Device& device_;
  RunLog log_;
  const Origins& origins_;
  fdtd::RunOptions options_;
  size_t runs_;
  size_t runs_done_ = 0;
  bool has_observed_ = false;
  bool ends_by_decay_ = false;
  std::optional<fdtd::Plan> plan_;
  fdtd::Results total_;  ///< Its series have no values.
};

}  // namespace weft::formats
