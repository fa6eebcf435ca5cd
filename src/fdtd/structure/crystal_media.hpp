#pragma once

#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

/// Returns the mean over the cell around an edge. It returns nothing if the cell has no crystal or only one material,
/// or if strong loss or poles would make a mean wrong.
std::optional<EffectiveMedium> crystal_medium(const Structure& structure, const ObjectList& objects, const Node& edge);

/// The inverse permittivity at a vertex of the grid, as the PML leaves it.
struct CrystalVertex {
  Tensor inverse;
  Point diagonal_share{1, 1, 1};  ///< The factor on the diagonal, for the halves of the edges that meet the vertex.
};

/// Returns nothing if no crystal comes within half a cell.
std::optional<CrystalVertex> crystal_vertex_at(const Structure& structure, const ObjectList& objects,
                                               const Index& vertex);

/// Refuses rotated crystals that the grid takes for sheets, and returns notes on crystals that the PML cannot match.
std::vector<Note> check_crystals_on_grid(const Structure& structure);

}  // namespace weft::fdtd
