// The part of a step in which particles fly among a world's bodies, and push them.
#pragma once

#include <weft/effects/effect.hpp>

#include "effects/library/flight.hpp"
#include "effects/world_access.hpp"

namespace weft::effects {

/// Without `may_push`, no body feels anything.
void record_flights(Commands& commands, const Effect& effect, const View<Flight>& flights,
                    const View<Obstacle>& obstacles, bool may_push, WorldAccess& world_access);

}  // namespace weft::effects
