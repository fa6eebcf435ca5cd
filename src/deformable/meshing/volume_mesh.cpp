#include "deformable/meshing/volume_mesh.hpp"

namespace weft::deformable::meshing {

double VolumeMesh::volume_of(const Tetrahedron& corners) const {
  const Point& first = vertices[corners[0]];
  return (vertices[corners[1]] - first).cross(vertices[corners[2]] - first).dot(vertices[corners[3]] - first) / 6;
}

double VolumeMesh::volume() const {
  double sum = 0;
  for (const Tetrahedron& corners : tetrahedra) sum += volume_of(corners);
  return sum;
}

double VolumeMesh::stiffness_of(const Tetrahedron& corners) const {
  const auto edge = [&](std::size_t i) -> Point { return vertices[corners[i]] - vertices[corners[0]]; };
  const std::array<Point, 3> faces{edge(2).cross(edge(3)), edge(3).cross(edge(1)), edge(1).cross(edge(2))};
  const double determinant = faces[0].dot(edge(1));
  if (determinant <= 0) return HUGE_VAL;
  return (faces[0].squaredNorm() + faces[1].squaredNorm() + faces[2].squaredNorm() +
          (faces[0] + faces[1] + faces[2]).squaredNorm()) /
         (determinant * determinant);
}

std::vector<std::vector<u32>> VolumeMesh::tetrahedra_at_vertices() const {
  std::vector<std::vector<u32>> lists(vertices.size());
  for (u32 t = 0; t < tetrahedra.size(); ++t)
    for (const u32 vertex : tetrahedra[t]) lists[vertex].push_back(t);
  return lists;
}

}  // namespace weft::deformable::meshing
