// The checks of a scene that need no grid.
#pragma once

#include <weft/fdtd/scene.hpp>

namespace weft::fdtd {

/// Its domain, materials and shapes.
void check_scene_shapes(const Scene& scene);

/// Those, and its sources, monitors and end.
void check_scene(const Scene& scene);

}  // namespace weft::fdtd
