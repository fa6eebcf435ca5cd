#pragma once

#include <weft/rigid/ray.hpp>

namespace weft::deformable {

enum class Kind : u32 { cloth, soft_body, fluid };

/// The handle of a cloth, a soft body or a fluid.
using Id = rigid::DeformableId;

}  // namespace weft::deformable
