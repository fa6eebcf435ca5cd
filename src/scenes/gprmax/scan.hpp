#pragma once

#include "scenes/fdtd/b_scan.hpp"
#include "scenes/gprmax/outputs.hpp"

namespace weft::formats::gprmax {

/// Returns a hash of all that decides a model's traces: its commands, and the files that they name.
std::uint64_t fingerprint_of(const Commands& commands);

/// `trace` counts from 0.
std::string snapshot_folder(const std::string& stem, size_t trace, size_t traces);

/// Runs the traces of a model, and writes their files: one trace for an A-scan, and more for a B-scan.
class Scan : public BScan {
 public:
  /// `views` takes the snapshots and the geometry views, if they do not go to the session's folder.
  Scan(Model& model, std::string stem, const JobOptions& options, FdtdSession& session, OutputFolder* views)
      : BScan(options, session, views), model_(model), stem_(std::move(stem)) {}

 private:
  const fdtd::PreparedScene& scene_of(size_t trace) override;
  void write_trace(size_t trace, const fdtd::Results& results) override;
  std::optional<std::uint64_t> read_trace(size_t trace, const std::vector<std::string>& files, size_t views) override;
  void write_merged(size_t count) override;

  Model& model_;
  std::string stem_;
  std::map<size_t, Traces> received_;
};

}  // namespace weft::formats::gprmax
