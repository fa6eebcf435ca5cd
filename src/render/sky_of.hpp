#pragma once

#include <weft/render.hpp>

#include "render/sky.hpp"

namespace weft::render {

inline Sky sky_of(const Light& light) { return {normalize(light.toward_sun), light.sun, light.zenith, light.horizon}; }

}  // namespace weft::render
