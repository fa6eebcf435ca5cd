#pragma once

#include "fdtd/structure/mixture.hpp"

namespace weft::fdtd {

/// The mean over the cell around a node, leaving out exclusive owners. There is none if the cell has one owner, or if a
/// mean would mislead.
std::optional<Mixture> smoothed_mixture(const Structure& structure, const Parts& parts, const Node& node);

}  // namespace weft::fdtd
