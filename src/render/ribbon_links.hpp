#pragma once

#include <weft/effects/system.hpp>
#include <weft/transfer.hpp>

#include "ribbon_links_kernels.weft.hpp"

namespace weft::render {

/// Writes each particle's neighbours in its ribbon, as `System::link_ribbons` does, and returns the filled part of
/// `next`.
inline View<u32> record_ribbon_links(Commands& commands, effects::System& system, std::string_view effect,
                                     const View<u32>& next, const View<u32>& previous) {
  View<u32> filled = system.link_ribbons(commands, effect, next);
  fill(commands, previous, rigid::none);
  commands.dispatch_over(link_points_back, {filled, previous}, filled);
  return filled;
}

}  // namespace weft::render
