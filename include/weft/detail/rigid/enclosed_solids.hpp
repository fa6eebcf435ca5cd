#pragma once

#include <weft/mesh.hpp>

namespace weft::rigid::detail {

/// Returns the solids that a mesh encloses on a body that moves, each as closed surfaces that face outward, with its
/// cavities. They may overlap. There are none if a part of the mesh is open. A bad mesh throws an `InputError`.
std::vector<Mesh> enclosed_solids(const Mesh& mesh);

}  // namespace weft::rigid::detail
