#pragma once

#include "scenes/motion/stage.hpp"
#include "scenes/results/run_log.hpp"

namespace weft::formats {

/// Warns of the first vehicle that has come to rest the right way up, with no wheel on the ground.
void warn_of_stranded_vehicles(Stage& stage, RunLog& log);

}  // namespace weft::formats
