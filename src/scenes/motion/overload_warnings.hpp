#pragma once

#include "scenes/motion/stage.hpp"
#include "scenes/results/run_log.hpp"

namespace weft::formats {

/// Warns of the contact and the joint that gave way most, each at its place in the file.
void warn_of_overloads(const MotionFile& file, const rigid::Statistics& statistics, RunLog& log);

}  // namespace weft::formats
