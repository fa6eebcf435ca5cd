#pragma once

#include <weft/kernel.hpp>

namespace weft::render {

/// A texture at one size. If it has frames, they follow one another.
struct MipLevel {
  vec2u size;
  u32 first_texel = 0;
};

}  // namespace weft::render
