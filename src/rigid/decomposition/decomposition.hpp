#pragma once

#include <optional>

#include "rigid/decomposition/shells.hpp"

namespace weft::rigid::decomposition {

/// No piece stands out of the mesh by more than about this part of the mesh's size.
inline constexpr double max_error = 0.01;

/// A mesh that needs more pieces to keep within `max_error` is refused.
inline constexpr size_t max_pieces = 4096;

struct Piece {
  std::vector<Point> points;  ///< It is their convex hull, which has a volume.
  std::vector<Facet> facets;  ///< The facets that run through it.
  bool is_sheet = false;
};

/// Returns pieces that together hold the shells, or nothing if that takes more than `max_pieces`, or work out of
/// all proportion to their facets.
std::optional<std::vector<Piece>> convex_pieces(std::vector<Shell> shells);

}  // namespace weft::rigid::decomposition
