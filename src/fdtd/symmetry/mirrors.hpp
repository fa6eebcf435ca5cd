// What a scene's mirrors need of its domain. grid/grid_axis.hpp says how they cut the grid.
#pragma once

#include <string>
#include <weft/fdtd/results.hpp>

#include "fdtd/grid/yee_grid.hpp"

namespace weft::fdtd {

/// Refuses a mirror between two faces that differ, and one across the z of a 2D scene.
void check_mirrors(const Scene& scene);

/// Returns the count of equal cells for an axis that would have `cells` with no mirror. An odd count has no plane on
/// the mirror, so it grows by one if something that snaps to a plane lies there.
size_t cells_for_mirror(const Scene& scene, u32 axis, size_t cells);

/// Returns a note for each port and element that a mirror makes snap to another plane.
std::vector<Note> note_uneven_parts(const Scene& scene, const YeeGrid& grid);

std::string_view to_string(Mirror mirror);

/// Names a mirror in a message, as in "the mirror at y = 0.02 m".
std::string mirror_words(u32 axis, double length);

}  // namespace weft::fdtd
