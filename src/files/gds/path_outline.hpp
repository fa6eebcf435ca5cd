#pragma once

#include "files/gds/library.hpp"

namespace weft::formats::gds {

/// Returns a loop that winds around all that a path covers, in the units of the cell that holds it. It may cross
/// itself, and is empty if the path covers nothing. `magnification` is that of the cell.
Outline::Loop path_outline(const PathElement& path, double magnification);

/// Returns a bound on the size of that loop.
size_t most_vertices(const PathElement& path);

}  // namespace weft::formats::gds
