#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// This bit of `Proxy::flags` marks a character's collider in a step. Its contacts keep their points for the whole
/// step, so a pair that has no points needs no contact.
inline constexpr u32 guided_proxy = Proxy::bouncy << 1;

}  // namespace weft::rigid
