#pragma once

#include <array>
#include <vector>

namespace weft {

/// A flat polygon, less its holes. Each loop of points (x, y) closes by itself, may run either way, and holds all that
/// it winds around.
struct Outline {
  using Loop = std::vector<std::array<double, 2>>;

  Loop vertices;
  std::vector<Loop> holes{};
};

}  // namespace weft
