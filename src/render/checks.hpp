#pragma once

#include <weft/render.hpp>

#include "render/lens.hpp"

namespace weft::render {

/// Both throw an `InputError` for bad values.
void check_settings(const Device& device, const Settings& settings);
Lens lens_of(const Camera& camera, const Settings& settings);

}  // namespace weft::render
