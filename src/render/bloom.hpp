#pragma once

#include <weft/render.hpp>

namespace weft::render {

void record_bloom(Commands& commands, const Settings& settings, const View<vec4f>& radiance);

}  // namespace weft::render
