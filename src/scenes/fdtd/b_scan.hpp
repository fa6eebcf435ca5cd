// What the B-scans of gprMax's models and of scenes share: the order of their traces, resuming, and the picture.
#pragma once

#include "files/pictures/image.hpp"
#include "files/pictures/scale.hpp"
#include "scenes/fdtd/fdtd_session.hpp"

namespace weft::formats {

/// Runs a scene once for each trace, and gives each trace's files their names as soon as it ends. A trace counts from
/// 0.
class BScan {
 public:
  BScan(const BScan&) = delete;
  BScan& operator=(const BScan&) = delete;
  virtual ~BScan() = default;

  /// `checkpointed` is what `FdtdSession::open` returned. Returns false if the run was stopped. By then the files of
  /// the finished traces have their names, and the other files wait for the commit. A scan of one trace is a plain run.
  bool run(const std::set<size_t>& checkpointed);

 protected:
  /// `views` is a second folder for the traces' files, or null.
  BScan(const JobOptions& options, FdtdSession& session, OutputFolder* views);

  size_t traces() const { return options_.traces; }
  FdtdSession& session() const { return session_; }
  OutputFolder& folder() const { return *folder_; }
  OutputFolder& views() const { return *views_; }

 private:
  /// Returns the scene with the sources and the monitors of a trace, which is then the one that `write_trace` sees.
  virtual const fdtd::PreparedScene& scene_of(size_t trace) = 0;

  /// The rest are called only on the rank that writes. This one also keeps what `write_merged` needs.
  virtual void write_trace(size_t trace, const fdtd::Results& results) = 0;

  /// Takes over a trace that an earlier run finished, and returns its steps. It returns nothing if a file is missing.
  virtual std::optional<std::uint64_t> read_trace(size_t trace, const std::vector<std::string>& files,
                                                  size_t views) = 0;

  /// Writes the first `count` traces side by side.
  virtual void write_merged(size_t count) = 0;

  std::vector<size_t> traces_to_run(const std::set<size_t>& checkpointed);
  std::uint64_t keep_finished_traces(const std::set<size_t>& checkpointed);
  bool take_trace(size_t trace, const fdtd::Results& results);

  const JobOptions& options_;
  FdtdSession& session_;
  OutputFolder* folder_;  ///< Both are null on a rank that does not write.
  OutputFolder* views_;
  std::set<size_t> finished_;
};

/// The memory in which a job may keep its grid's coefficients from one run to the next.
double cache_bytes_for(const JobOptions& options);

/// Returns a hash of all that decides a scan's traces: a text that stands for its own file, and the files that it
/// names.
std::uint64_t scan_fingerprint(std::string_view text, std::span<const Path> named_files);

/// One quantity of a B-scan. It has a row for each time step, with a value for each trace.
struct Radargram {
  PlotAxis quantity;
  std::vector<float> rows;
};

/// Draws the strongest of the quantities that have the unit of the first.
Image scan_picture(const std::vector<Radargram>& radargrams, size_t traces, double time_step, std::string_view title);

}  // namespace weft::formats
