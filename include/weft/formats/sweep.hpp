// One file, run for each combination of some values. docs/parameters.md is the manual.
#pragma once

#include <weft/formats/job.hpp>

namespace weft::formats {

/// Opens a job with a run for each combination of the values in `sweeps`. Each of those is `NAME=A,B,C`, where NAME is
/// a parameter or a key as in `JobOptions::overrides`, and the last varies fastest.
///
/// Each run has a folder within that of the job, which also gets their CSV tables, merged. The ranks of a team each
/// take whole runs. A job that resumes keeps the runs that have finished.
std::unique_ptr<Job> open_sweep(const std::filesystem::path& file, const std::vector<std::string>& sweeps,
                                const JobOptions& options = {});

}  // namespace weft::formats
