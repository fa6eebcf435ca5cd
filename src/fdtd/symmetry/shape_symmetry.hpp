#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// Refuses a shape that breaks the symmetry of the grid's mirrors. `structure` is made of `shapes`, which the scene
/// calls `list`. If no note is returned, each node has the medium of its images, so the mirrors change no result.
std::vector<Note> check_shape_symmetry(const Structure& structure, const Scene& scene, const std::vector<Shape>& shapes,
                                       std::string_view list, u32 threads);

}  // namespace weft::fdtd
