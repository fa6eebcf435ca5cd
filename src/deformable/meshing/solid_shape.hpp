#pragma once

#include <Eigen/Geometry>
#include <functional>
#include <memory>
#include <weft/rigid/shapes.hpp>

namespace weft::deformable::meshing {

using Point = Eigen::Vector3d;
using Bounds = Eigen::AlignedBox3d;

inline vec3f rounded(const Point& point) { return {point.x(), point.y(), point.z()}; }

struct SurfacePoint {
  Point position;
  Point normal;  ///< It points outward. On a crease it is that of one of the two faces.
};

/// The space that a shape fills.
class SolidShape {
 public:
  virtual ~SolidShape() = default;

  virtual bool contains(const Point& point) const = 0;
  /// Where parts overlap, the nearest point may be on a face that lies within another part.
  virtual SurfacePoint nearest(const Point& point) const = 0;

  Bounds bounds;
  double volume = 0;
  double area = 0;
  std::size_t parts = 1;
  std::size_t pieces = 1;      ///< The groups of parts that touch one another.
  std::vector<Point> corners;  ///< The sharpest come first.
  std::vector<Point> samples;  ///< Points that are spread over its surface.
};

/// It refuses a plane, a height field and an open mesh.
std::unique_ptr<SolidShape> make_solid_shape(const rigid::Shape& shape);

/// From closed surfaces that face outward, one for each part.
std::unique_ptr<SolidShape> make_triangle_solid(const std::vector<Mesh>& parts);

/// The points `origin` + `step` × index, for indices below `counts`.
struct Lattice {
  Point origin;
  Point step;
  Eigen::Vector3i counts;

  Point at(const Point& index) const { return origin + step.cwiseProduct(index); }
};

/// Visits the indices of the points that lie in a solid. It passes over empty space in large blocks.
void visit_inner_points(const SolidShape& solid, const Lattice& lattice,
                        const std::function<void(const Eigen::Vector3i&)>& visit);

}  // namespace weft::deformable::meshing
