#include "rigid/decomposition/facet_tree.hpp"

#include <algorithm>

namespace weft::rigid::decomposition {
namespace {

/// The direction of the ray that counts crossings. No axis, diagonal or usual angle of a model lies along it.
Point ray_direction() { return {0.8713254097, 0.4135897631, 0.2640912753}; }

/// Returns 1 if the ray leaves through the triangle, -1 if it enters, and 0 if it misses.
int crossing_of(const Corners& triangle, const Point& origin) {
  const Point a = triangle[0] - origin;
  const Point b = triangle[1] - origin;
  const Point c = triangle[2] - origin;
  const Point across = a.cross(b);
  const Eigen::Array4d sides(across.dot(ray_direction()), b.cross(c).dot(ray_direction()),
                             c.cross(a).dot(ray_direction()), across.dot(c));
  if ((sides > 0).all()) return 1;
  return (sides < 0).all() ? -1 : 0;
}

}  // namespace

double distance_to(const Corners& triangle, const Point& point) {
  const Point normal = vector_area(triangle);
  double squared = HUGE_VAL;
  for (size_t i = 0; i < 3; ++i) {
    const Point edge = triangle[(i + 1) % 3] - triangle[i];
    const Point offset = point - triangle[i];
    if (edge.cross(offset).dot(normal) > 0) continue;
    const double along = std::clamp(offset.dot(edge) / edge.squaredNorm(), 0.0, 1.0);
    squared = std::min(squared, (offset - along * edge).squaredNorm());
  }
  // A point that is beyond no edge lies over the face.
  return squared < HUGE_VAL ? std::sqrt(squared) : std::abs(normal.dot(point - triangle[0])) / normal.norm();
}

FacetTree::FacetTree(std::span<const Facet> facets) {
  for (const Facet& facet : facets) triangles_.push_back(facet.corners);
  build(0, triangles_.size());
}

void FacetTree::build(size_t first, size_t last) {
  constexpr size_t leaf_size = 4;
  const std::span<Corners> own = std::span(triangles_).subspan(first, last - first);
  Bounds bounds;
  Bounds centers;
  for (const Corners& triangle : own) {
    for (const Point& corner : triangle) bounds.extend(corner);
    centers.extend(centroid(triangle));
  }
  const size_t index = nodes_.size();
  nodes_.push_back({bounds, first, last});
  if (own.size() <= leaf_size) return;
  Eigen::Index axis = 0;
  centers.sizes().maxCoeff(&axis);
  std::ranges::nth_element(own, own.begin() + std::ssize(own) / 2, {}, [axis](const Corners& triangle) {
    return triangle[0][axis] + triangle[1][axis] + triangle[2][axis];
  });
  build(first, first + own.size() / 2);
  nodes_[index].second_child = nodes_.size();
  build(first + own.size() / 2, last);
}

FacetTree::Nearest FacetTree::nearest(const Point& point, double enough, double limit) const {
  Nearest best{limit};
  search(0, point, enough, best);
  return best;
}

void FacetTree::search(size_t index, const Point& point, double enough, Nearest& best) const {
  const Node& node = nodes_[index];
  if (node.second_child == 0) {
    tests_ += node.last - node.first;
    for (size_t i = node.first; i < node.last; ++i) {
      if (const double distance = distance_to(triangles_[i], point); distance < best.distance)
        best = {distance, &triangles_[i]};
    }
    return;
  }
  const std::pair one(nodes_[index + 1].bounds.squaredExteriorDistance(point), index + 1);
  const std::pair other(nodes_[node.second_child].bounds.squaredExteriorDistance(point), node.second_child);
  for (const auto& [squared, child] : {std::min(one, other), std::max(one, other)}) {
    if (best.distance > enough && squared < best.distance * best.distance) search(child, point, enough, best);
  }
}

bool FacetTree::contains(const Point& point) const {
  return nodes_[0].bounds.contains(point) && crossings(0, point) > 0;
}

int FacetTree::crossings(size_t index, const Point& origin) const {
  const Node& node = nodes_[index];
  const Point inverse = ray_direction().cwiseInverse();
  const double enters = (node.bounds.min() - origin).cwiseProduct(inverse).maxCoeff();
  const double leaves = (node.bounds.max() - origin).cwiseProduct(inverse).minCoeff();
  // The margin is for rounding, where a box has no thickness.
  if (std::max(enters, 0.0) > leaves + 1e-12) return 0;
  if (node.second_child != 0) return crossings(index + 1, origin) + crossings(node.second_child, origin);
  tests_ += node.last - node.first;
  int sum = 0;
  for (size_t i = node.first; i < node.last; ++i) sum += crossing_of(triangles_[i], origin);
  return sum;
}

}  // namespace weft::rigid::decomposition
