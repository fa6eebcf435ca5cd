// A system's state in the form that a world's queries take.
#pragma once

#include <weft/deformable/views.hpp>
#include <weft/detail/rigid/deformable_geometry.hpp>

namespace weft::deformable::detail {

rigid::detail::DeformableMesh mesh_of(const Surfaces& surfaces);
rigid::detail::DeformableBalls balls_of(const Particles& fluid);

}  // namespace weft::deformable::detail
