// The colours of cloths, soft bodies and fluids that were given none.
#pragma once

#include <weft/deformable/id.hpp>

namespace weft::render {

/// Returns the sRGB colour in which one is drawn. `place` counts those of its kind that were added before it.
inline vec3f default_color(deformable::Kind kind, u32 place) {
  constexpr std::array<u32, 5> cloths{0x3a38d0, 0x38b4f0, 0xb8742c, 0xdce8ee, 0x78a030};
  constexpr std::array<u32, 5> soft_bodies{0x48c868, 0x7848ec, 0x309cf8, 0xe068a0, 0xe8b848};
  constexpr std::array<u32, 3> fluids{0xe8cc80, 0x58b8f0, 0x90d880};
  return unpack4x8unorm(kind == deformable::Kind::cloth       ? cloths[place % cloths.size()]
                        : kind == deformable::Kind::soft_body ? soft_bodies[place % soft_bodies.size()]
                                                              : fluids[place % fluids.size()])
      .xyz();
}

}  // namespace weft::render
