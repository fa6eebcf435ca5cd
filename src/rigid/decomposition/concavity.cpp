// A hull is wrong where it holds empty space. That space is searched from both of its sides:
//
//   From the shell   A ray from each fragment runs along its normal until it leaves the hull. This finds cavities and
//                    slots, and tells which fragments are covered.
//   From the hull    Its faces are divided until each part is seen to be near the shell or within it. This finds a hole
//                    in a sheet or in a thin slice, at which no normal points.
#include "rigid/decomposition/concavity.hpp"

#include <algorithm>

#include "rigid/decomposition/cell_hull.hpp"

namespace weft::rigid::decomposition {
namespace {

class ConcavityGauge {
 public:
  explicit ConcavityGauge(const Cell& cell) : cell_(cell), source_(cell.source()), hull_(cell.outline()) {}

  Concavity measure() {
    // A large cell that is far from convex shows that in a few fragments, which are enough to choose its cut.
    constexpr size_t few = 128;
    const std::vector<WeightedFragment> exposed = exposed_fragments(cell_);
    if (exposed.size() > 2 * few) {
      for (const SurfaceSample& sample : draw_samples(cell_, exposed, few)) probe({sample.fragment, sample.normal, 1});
      if (found_.error > source_.limit && found_.covered.size() >= few / 4) return std::move(found_);
      found_.covered.clear();
    }
    for (const WeightedFragment& each : exposed) probe(each);
    for (const Corners& face : hull_.triangles()) {
      // The corners of a face lie on the shell or in it, so a small face is near it all over.
      if ((face[1] - face[0]).norm() + (face[2] - face[0]).norm() > 2 * threshold()) search(face, face);
    }
    return std::move(found_);
  }

 private:
  void probe(const WeightedFragment& front) {
    probe_side(front);
    if (!source_.shell.is_solid) probe_side({front.fragment, -front.normal, front.weight});
  }

  void probe_side(const WeightedFragment& side) {
    const bool is_flat = side.fragment->facet->is_flat;
    const double allowed = is_flat ? 3 * source_.snap : source_.goal;
    const std::span<const Point> corners = cell_.corners_of(*side.fragment);
    Point middle = Point::Zero();
    for (const Point& corner : corners) middle += corner / static_cast<double>(corners.size());
    Point deepest = middle;
    double depth = hull_.exit_distance(middle, side.normal, allowed);
    for (const Point& corner : corners) {
      if ((corner - middle).norm() < source_.goal) continue;
      // A ray from the corner itself could run along a face of the hull.
      const Point origin = corner + 0.05 * (middle - corner);
      const double distance = hull_.exit_distance(origin, side.normal, std::max(depth, allowed));
      if (distance > depth) deepest = origin;
      depth = std::max(depth, distance);
    }
    if (depth <= allowed) return;
    found_.covered.push_back(side);
    // A long ray may only skim the surface, as one from the side of a shallow step does. So it counts for less than a
    // true distance.
    found_.excess = std::max(found_.excess, depth / (is_flat ? allowed : 4 * allowed));
    for (const double part : {1.0, 0.5, 0.25}) {
      if (part * depth <= threshold() || found_.error > source_.limit) break;
      const Point point = deepest + part * depth * side.normal;
      const double distance = source_.tree.nearest(point, threshold(), part * depth).distance;
      if (distance > threshold() && !is_in_solid(point)) note(distance);
    }
  }

  /// Searches one part of a face of the hull.
  void search(const Corners& face, Corners part) {
    if (found_.error > source_.limit) return;
    std::ranges::rotate(part, part.begin() + longest_side(part));
    const Point middle = centroid(part);
    const double radius = std::max((part[0] - middle).norm(), (part[1] - middle).norm());
    const auto [distance, nearest] = source_.tree.nearest(middle, threshold() / 2, HUGE_VAL);
    // The distance from one triangle is a convex function, so over the part it is greatest at a corner.
    const auto is_near = [&, triangle = nearest](const Point& corner) {
      return distance_to(*triangle, corner) <= threshold();
    };
    if (distance + radius <= threshold() || std::ranges::all_of(part, is_near)) return;
    if (distance > threshold()) {
      if (!is_in_solid(middle)) {
        note(distance);
        const auto side = static_cast<size_t>(longest_side(face));
        found_.across_gap = CuttingPlane::through(middle, (face[(side + 1) % 3] - face[side]).normalized());
      } else if (radius <= distance + threshold()) {
        return;
      }
    }
    // A hole that is missed among parts of this size is too narrow to matter.
    if (radius < 2 * source_.limit) return;
    const Point half = (part[0] + part[1]) / 2;
    search(face, {part[0], half, part[2]});
    search(face, {half, part[1], part[2]});
  }

  /// Returns the index of the corner at which the longest side starts.
  static std::ptrdiff_t longest_side(const Corners& triangle) {
    const std::array lengths{(triangle[1] - triangle[0]).squaredNorm(), (triangle[2] - triangle[1]).squaredNorm(),
                             (triangle[0] - triangle[2]).squaredNorm()};
    return std::ranges::max_element(lengths) - lengths.begin();
  }

  /// A distance below this would change nothing.
  double threshold() const { return std::max(found_.error, source_.goal); }

  bool is_in_solid(const Point& point) const { return source_.shell.is_solid && source_.tree.contains(point); }

  void note(double distance) {
    found_.error = distance;
    found_.excess = std::max(found_.excess, distance / source_.goal);
  }

  const Cell& cell_;
  const Source& source_;
  CellHull hull_;
  Concavity found_;
};

}  // namespace

Concavity concavity_of(const Cell& cell) { return ConcavityGauge(cell).measure(); }

}  // namespace weft::rigid::decomposition
