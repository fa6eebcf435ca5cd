// Cloth, soft bodies and water in a world of rigid bodies. Link `weft::deformable`; docs/deformable.md is the manual.
#pragma once

#include <weft/deformable/fluid_surface.hpp>
#include <weft/deformable/meshing.hpp>
#include <weft/deformable/system.hpp>
#include <weft/rigid.hpp>
