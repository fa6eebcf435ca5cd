#pragma once

#include <weft/deformable.hpp>

#include "support/devices.hpp"

namespace weft::deformable {

/// Steps a world until so many more seconds have passed.
inline void run_for(rigid::World& world, double seconds) {
  const auto steps = std::lround(seconds / world.settings().time_step);
  for (long step = 0; step < steps; ++step) world.step();
}

}  // namespace weft::deformable
