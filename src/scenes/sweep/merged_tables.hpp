#pragma once

#include "scenes/results/run_log.hpp"
#include "scenes/sweep/sweep_points.hpp"

namespace weft::formats {

/// Writes sweep.csv, which lists the runs, and one file for each CSV file that they have. That has the rows of all
/// runs, each after its run's values. `files` has the names of the results of each run that has finished, by its index.
void write_merged_tables(OutputFolder& folder, const SweepPoints& sweep,
                         const std::map<size_t, std::vector<std::string>>& files, RunLog& log);

}  // namespace weft::formats
