// Functions for kernels that make pictures. They need no library, and work on the host too. docs/graphics.md lists
// them.
#pragma once

#include <weft/graphics/color.hpp>
#include <weft/graphics/noise.hpp>
#include <weft/graphics/sdf.hpp>
#include <weft/graphics/transform.hpp>
