#include "deformable/meshing/tetrahedra.hpp"

#include <algorithm>

#include "base/contract.hpp"

namespace weft::deformable::meshing {

std::vector<Triangle> boundary_of(const std::vector<Tetrahedron>& tetrahedra) {
  // Each face is turned to start at its least vertex. Its twin then has the other two swapped.
  std::vector<Triangle> faces;
  faces.reserve(4 * tetrahedra.size());
  for (const Tetrahedron& corners : tetrahedra) {
    for (const Triangle& face : outward_faces) {
      Triangle& added = faces.emplace_back(Triangle{corners[face[0]], corners[face[1]], corners[face[2]]});
      std::ranges::rotate(added, std::ranges::min_element(added));
    }
  }
  const auto key = [](const Triangle& face) {
    return std::pair(u64{face[0]} << 32 | std::min(face[1], face[2]), std::max(face[1], face[2]));
  };
  std::ranges::sort(faces, {}, key);
  std::vector<Triangle> boundary;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if (i + 1 < faces.size() && key(faces[i]) == key(faces[i + 1]))
      ++i;
    else
      boundary.push_back(faces[i]);
  }
  return boundary;
}

TetrahedralMesh box_lattice(vec3f size, vec3u cells) {
  WEFT_EXPECTS(cells.x > 0 && cells.y > 0 && cells.z > 0);
  TetrahedralMesh mesh;
  const vec3u points = cells + 1U;
  for (u32 k = 0; k < points.z; ++k)
    for (u32 j = 0; j < points.y; ++j)
      for (u32 i = 0; i < points.x; ++i)
        mesh.vertices.push_back(size / 2 * ((2 * vec3f(i, j, k) - vec3f(cells)) / vec3f(cells)));

  // A cell has a regular tetrahedron in its middle, and one at each of four corners. A corner's bits are its x, y and
  // z. Each cell is the mirror image of its neighbours, so their faces' diagonals agree and no direction is favoured.
  constexpr std::array<Tetrahedron, 5> split{{{0, 3, 6, 5}, {1, 3, 0, 5}, {2, 0, 3, 6}, {4, 6, 5, 0}, {7, 5, 6, 3}}};
  for (u32 k = 0; k < cells.z; ++k) {
    for (u32 j = 0; j < cells.y; ++j) {
      for (u32 i = 0; i < cells.x; ++i) {
        const u32 mirrored = (i + j + k) % 2;
        for (Tetrahedron corners : split) {
          for (u32& c : corners)
            c = i + ((c & 1) ^ mirrored) + points.x * (j + (c >> 1 & 1) + points.y * (k + (c >> 2)));
          if (mirrored != 0) std::swap(corners[0], corners[1]);
          mesh.tetrahedra.push_back(corners);
        }
      }
    }
  }
  mesh.surface = boundary_of(mesh.tetrahedra);
  return mesh;
}

}  // namespace weft::deformable::meshing
