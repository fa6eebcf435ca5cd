#pragma once

#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

/// These return the medium of an edge and of a face, in a structure that conforms.
EffectiveMedium conforming_edge(const Structure& structure, const ObjectList& objects, const Node& edge);
EffectiveMedium conforming_face(const Structure& structure, const ObjectList& objects, const Node& face);

}  // namespace weft::fdtd
