// The colours of cloths, soft bodies and fluids that were given none.
#pragma once

#include <weft/deformable/id.hpp>

namespace weft::render {

/// Returns the sRGB colour in which one is drawn. `place` counts those of its kind that were added before it. All
/// fluids have the colour of water.
inline vec3f default_color(deformable::Kind kind, u32 place) {
  constexpr std::array<u32, 5> cloths{0x3a38d0, 0x38b4f0, 0xb8742c, 0xdce8ee, 0x78a030};
  constexpr std::array<u32, 5> soft_bodies{0x48c868, 0x7848ec, 0x309cf8, 0xe068a0, 0xe8b848};
  constexpr u32 water = 0xe8cc80;
  if (kind == deformable::Kind::fluid) return unpack4x8unorm(water).xyz();
  return unpack4x8unorm((kind == deformable::Kind::cloth ? cloths : soft_bodies)[place % cloths.size()]).xyz();
}

}  // namespace weft::render
