#pragma once

#include <limits>

namespace weft {

/// For a size, a time or a force that has no bound. As a `float`, it suits a `double` too.
inline constexpr float infinity = std::numeric_limits<float>::infinity();

}  // namespace weft
