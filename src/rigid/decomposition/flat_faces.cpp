#include "rigid/decomposition/flat_faces.hpp"

#include <algorithm>

namespace weft::rigid::decomposition {
namespace {

/// A set of neighbouring triangles in one plane.
struct PlanarRegion {
  Point area = Point::Zero();  ///< The sum of their vector areas.
  double perimeter = 0;
  double creases = 0;  ///< The part of the perimeter at which the surface ends, or bends by more than 35°.

  /// A face is large from 1% of the square of the size. It is either bounded mostly by creases, or wider than the side
  /// of a prism with 24 sides.
  bool is_flat_face(double size) const {
    return area.norm() > 0.01 * size * size && (creases > perimeter / 2 || 2 * area.norm() > 0.13 * size * perimeter);
  }
};

/// Grows each region from its largest triangle, whose plane is the least blurred by rounding. Returns, for each
/// triangle, the index of that one.
std::vector<Index> planar_regions(std::span<const Facet> facets, const Edges& edges, double size) {
  // Text files round to about six digits, and a seed's plane is extended over up to fifty times its width.
  const double tolerance = 5e-5 * size;
  const auto unassigned = static_cast<Index>(facets.size());
  std::vector<std::vector<Index>> neighbours(facets.size());
  edges.for_each([&](std::span<const HalfEdge> edge) {
    if (edge.size() != 2) return;
    neighbours[edge[0].triangle].push_back(edge[1].triangle);
    neighbours[edge[1].triangle].push_back(edge[0].triangle);
  });
  std::vector<std::pair<double, Index>> seeds;
  for (Index t = 0; t < facets.size(); ++t) seeds.emplace_back(-vector_area(facets[t].corners).norm(), t);
  std::ranges::sort(seeds);

  std::vector<Index> regions(facets.size(), unassigned);
  for (const auto& [rank, seed] : seeds) {
    if (regions[seed] != unassigned) continue;
    regions[seed] = seed;
    const CuttingPlane plane = CuttingPlane::through(facets[seed].corners[0], facets[seed].normal);
    const auto is_in_plane = [&](const Point& corner) { return std::abs(plane.height_of(corner)) <= tolerance; };
    for (std::vector<Index> pending{seed}; !pending.empty();) {
      const Index here = pending.back();
      pending.pop_back();
      for (const Index next : neighbours[here]) {
        if (regions[next] != unassigned || facets[next].normal.dot(plane.normal) < 0.9999 ||
            !std::ranges::all_of(facets[next].corners, is_in_plane))
          continue;
        regions[next] = seed;
        pending.push_back(next);
      }
    }
  }
  return regions;
}

}  // namespace

std::vector<Facet> facets_of(std::span<const Point> vertices, std::span<const IndexedTriangle> triangles,
                             const Edges& edges) {
  Shell all;
  for (const IndexedTriangle& triangle : triangles) {
    const Corners corners = corners_at(vertices, triangle);
    all.facets.push_back({corners, vector_area(corners).normalized(), triangle.number});
  }
  std::vector<Facet>& facets = all.facets;
  const double size = all.bounds().sizes().maxCoeff();
  const std::vector<Index> seeds = planar_regions(facets, edges, size);
  std::vector<PlanarRegion> regions(facets.size());
  for (size_t t = 0; t < facets.size(); ++t) regions[seeds[t]].area += vector_area(facets[t].corners);
  edges.for_each([&](std::span<const HalfEdge> edge) {
    const Index one = edge.front().triangle;
    const Index other = edge.back().triangle;
    if (edge.size() == 2 && seeds[one] == seeds[other]) return;
    const double length = (vertices[edge[0].to] - vertices[edge[0].from]).norm();
    const bool is_crease = edge.size() != 2 || facets[one].normal.dot(facets[other].normal) < 0.82;
    for (const HalfEdge& half : edge) {
      regions[seeds[half.triangle]].perimeter += length;
      regions[seeds[half.triangle]].creases += is_crease ? length : 0;
    }
  });
  for (size_t t = 0; t < facets.size(); ++t) {
    facets[t].is_flat = regions[seeds[t]].is_flat_face(size);
    if (facets[t].is_flat) facets[t].normal = regions[seeds[t]].area.normalized();
  }
  // The normal of a triangle that is a billion times as long as it is wide is mostly rounding.
  std::erase_if(facets, [](const Facet& facet) {
    return vector_area(facet.corners).norm() <= 1e-9 * (facet.corners[1] - facet.corners[0]).squaredNorm();
  });
  return std::move(facets);
}

}  // namespace weft::rigid::decomposition
