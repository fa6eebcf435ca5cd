// The B-scan of a scene, which moves its sources by `src_steps` and its probes by `rx_steps` from trace to trace.
#pragma once

#include "scenes/fdtd/fdtd_file.hpp"
#include "scenes/fdtd/fdtd_session.hpp"

namespace weft::formats {

/// Refuses the scene if any of its traces cannot run.
void check_scan(const FdtdFile& file, const JobOptions& options, FdtdSession& session);

/// Checks the traces, and runs them into the folder `out`. `owner` is as for a single run, with the scan's fingerprint.
Outcome run_scan(const FdtdFile& file, const JobOptions& options, FdtdSession& session, const Path& out,
                 ResultOwner owner);

}  // namespace weft::formats
