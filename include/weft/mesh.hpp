#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace weft {

/// Triangles, each of which is three indices into `vertices`. Vertices at one point count as one.
struct Mesh {
  std::vector<std::array<double, 3>> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

}  // namespace weft
