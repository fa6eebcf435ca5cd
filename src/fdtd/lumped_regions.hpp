#pragma once

#include <weft/fdtd/scene.hpp>

namespace weft::fdtd {

/// Returns the box between the ends of each lumped port, and then of each element.
std::vector<Box> lumped_regions(const Scene& scene);

}  // namespace weft::fdtd
