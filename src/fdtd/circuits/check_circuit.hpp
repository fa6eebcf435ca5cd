// The checks of ports, elements and S-parameters that need no grid.
#pragma once

#include <weft/fdtd/scene.hpp>

namespace weft::fdtd {

/// Checks the numbers of the ports and the elements, and the ports' names.
void check_circuit(const Scene& scene);

/// Checks that the scene's ports, sources and monitors suit a sweep of S-parameters.
void check_s_parameters(const Scene& scene, const SParameters& wanted);

}  // namespace weft::fdtd
