// The geometry that the steps of a convex decomposition share. It is in doubles, and in units of the mesh's size.
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <cstdint>
#include <vector>

namespace weft::rigid::decomposition {

using std::size_t;
using Index = std::uint32_t;
using Point = Eigen::Vector3d;
using Bounds = Eigen::AlignedBox3d;
using Corners = std::array<Point, 3>;

struct CuttingPlane {
  Point normal;  ///< It has length 1, and points to the front.
  double offset = 0;

  static CuttingPlane through(const Point& point, const Point& normal) { return {normal, normal.dot(point)}; }

  double height_of(const Point& point) const { return normal.dot(point) - offset; }
};

/// Returns the triangle's normal times its area.
inline Point vector_area(const Corners& corners) {
  return (corners[1] - corners[0]).cross(corners[2] - corners[0]) / 2;
}
inline Point centroid(const Corners& corners) { return (corners[0] + corners[1] + corners[2]) / 3; }

/// A triangle of a mesh.
struct Facet {
  Corners corners;
  Point normal;                                      ///< On a flat face it is the normal of the whole face.
  Index number = ~Index{0};                          ///< Its index in the user's mesh. A patch over a hole has none.
  bool is_flat = false;                              ///< It is part of a large flat face, which no piece may cover.
  bool is_buried = false;                            ///< The solid lies on both sides of it, as where two blocks meet.
  std::array<Eigen::Vector3f, 3> shading_normals{};  ///< `set_shading_normals` gives each corner one.
};

/// A solid with its cavities, whose facets face outward, or else a sheet, whose facets may face either way.
struct Shell {
  std::vector<Facet> facets;
  bool is_solid = false;

  double area() const {
    double sum = 0;
    for (const Facet& facet : facets) sum += vector_area(facet.corners).norm();
    return sum;
  }

  /// It is negative if the facets face inward.
  double volume() const {
    double sum = 0;
    for (const Facet& facet : facets)
      sum += vector_area(facet.corners).dot(facet.corners[0] - facets[0].corners[0]) / 3;
    return sum;
  }

  Bounds bounds() const {
    Bounds box;
    for (const Facet& facet : facets) {
      for (const Point& corner : facet.corners) box.extend(corner);
    }
    return box;
  }
};

}  // namespace weft::rigid::decomposition
