#include <weft/deformable/meshing.hpp>

#include "base/input_checker.hpp"

namespace weft::deformable {

Mesh cloth_grid(vec2f size, vec2u resolution) {
  const InputChecker checker("cloth_grid");
  for (u32 a = 0; a < 2; ++a) {
    checker.within("its size", size[a], 1e-6F, 1e9F);
    if (resolution[a] < 2) checker.refuse("its resolution is {}, and a side needs at least 2 vertices", resolution[a]);
  }
  if (u64{resolution.x} * resolution.y > max_grid_vertices)
    checker.refuse("it has {} × {} vertices, and the most is {}", resolution.x, resolution.y, max_grid_vertices);

  Mesh mesh;
  const auto along = [&](u32 axis, u32 i) {
    const double last = resolution[axis] - 1;
    return size[axis] * (2.0 * i - last) / (2 * last);
  };
  for (u32 j = 0; j < resolution.y; ++j)
    for (u32 i = 0; i < resolution.x; ++i) mesh.vertices.push_back({along(0, i), 0, along(1, j)});
  for (u32 j = 0; j + 1 < resolution.y; ++j) {
    for (u32 i = 0; i + 1 < resolution.x; ++i) {
      // The diagonals alternate like a chessboard's squares, so that the cloth folds no more easily along either.
      const u32 first = i + j * resolution.x;
      const std::array<u32, 4> ring{first, first + resolution.x, first + resolution.x + 1, first + 1};
      const u32 turn = (i + j) % 2;
      mesh.triangles.push_back({ring[turn], ring[turn + 1], ring[turn + 2]});
      mesh.triangles.push_back({ring[turn], ring[turn + 2], ring[(turn + 3) % 4]});
    }
  }
  return mesh;
}

}  // namespace weft::deformable
