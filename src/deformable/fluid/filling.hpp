#pragma once

#include "deformable/fluid/fluid_image.hpp"

namespace weft::deformable {

/// Adds a fluid to the image, with the particles of its shape that lie in no body and in no other fluid. It throws an
/// `InputError` for a definition that is refused.
void add_fluid_to(FluidImage& image, Id id, const FluidDef& definition, rigid::World& world);

void remove_fluid_from(FluidImage& image, Id id);

}  // namespace weft::deformable
