#include "rigid/decomposition/cell_hull.hpp"

#include "base/contract.hpp"
#include "rigid/shapes/qhull_run.hpp"

namespace weft::rigid::decomposition {

CellHull::CellHull(std::span<const Point> points) {
  if (points.size() < 4) {
    if (points.size() == 3) triangles_.push_back({points[0], points[1], points[2]});
    return;
  }
  std::vector<double> coordinates;
  for (const Point& point : points) coordinates.insert(coordinates.end(), {point.x(), point.y(), point.z()});
  // QJ joggles the points, by the same tiny amounts on every run, until no four are coplanar. Q9 adds the farthest
  // point first, and TA stops at about as many vertices as a collider's hull may have.
  QhullRun run(coordinates, "QJ1e-9 Q9 TA508");
  if (!run.succeeded) internal_error("Qhull failed on {} joggled points", points.size());
  for (const facetT* facet = run.state.facet_list; facet->next != nullptr; facet = facet->next) {
    planes_.push_back({Point(facet->normal), -facet->offset});
    Corners& triangle = triangles_.emplace_back();
    const setelemT* item = facet->vertices->e;
    for (Point& corner : triangle) corner = Point(static_cast<const vertexT*>((item++)->p)->point);
  }
}

double CellHull::exit_distance(const Point& origin, const Point& direction, double least) {
  if (planes_.empty()) return 0;
  double distance = HUGE_VAL;
  const auto clip = [&](size_t face) {
    const double rate = planes_[face].normal.dot(direction);
    const double depth = -planes_[face].height_of(origin);
    if (rate < 1e-6 || depth >= distance * rate) return;
    distance = depth / rate;
    last_exit_ = face;
  };
  clip(last_exit_);
  for (size_t face = 0; face < planes_.size() && distance >= least; ++face) clip(face);
  return distance < HUGE_VAL ? distance : 0;
}

}  // namespace weft::rigid::decomposition
