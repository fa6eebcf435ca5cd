// A solid that triangles bound. A point lies in it where the surface winds about it, which a ray's crossings tell.
#include <map>
#include <numbers>

#include "deformable/meshing/disjoint_sets.hpp"
#include "deformable/meshing/solid_shape.hpp"

namespace weft::deformable::meshing {
namespace {

struct BoundingFacet {
  std::array<Point, 3> corners;
  Point normal;

  Point centroid() const { return (corners[0] + corners[1] + corners[2]) / 3; }

  /// Whether a point of its plane lies on it, or a point elsewhere over it.
  bool covers(const Point& point) const {
    for (std::size_t i = 0; i < 3; ++i)
      if ((corners[(i + 1) % 3] - corners[i]).cross(point - corners[i]).dot(normal) < 0) return false;
    return true;
  }

  Point nearest(const Point& point) const {
    if (covers(point)) return point - normal * normal.dot(point - corners[0]);
    Point best = corners[0];
    for (std::size_t i = 0; i < 3; ++i) {
      const Point edge = corners[(i + 1) % 3] - corners[i];
      const Point on_edge = corners[i] + std::clamp(edge.dot(point - corners[i]) / edge.squaredNorm(), 0.0, 1.0) * edge;
      if ((on_edge - point).squaredNorm() < (best - point).squaredNorm()) best = on_edge;
    }
    return best;
  }
};

/// The most corners and samples that a solid lists.
constexpr std::size_t most_landmarks = 1000;

class TriangleSolid : public SolidShape {
 public:
  explicit TriangleSolid(const std::vector<Mesh>& meshes) {
    for (const Mesh& mesh : meshes) {
      for (const std::array<u32, 3>& triangle : mesh.triangles) {
        BoundingFacet facet;
        for (std::size_t i = 0; i < 3; ++i) facet.corners[i] = Point(mesh.vertices[triangle[i]].data());
        const Point across = (facet.corners[1] - facet.corners[0]).cross(facet.corners[2] - facet.corners[0]);
        if (across.squaredNorm() == 0) continue;
        facet.normal = across.normalized();
        facets_.push_back(facet);
        area += across.norm() / 2;
        volume += across.dot(facet.corners[0] - facets_[0].corners[0]) / 6;
      }
    }
    parts = meshes.size();
    build(0, facets_.size());
    bounds = nodes_[0].bounds;
    if (parts > 1) volume *= share_of_union();
    find_corners();
    for (std::size_t i = 0; i < facets_.size(); i += 1 + 2 * facets_.size() / most_landmarks)
      samples.insert(samples.end(), {facets_[i].corners[0], facets_[i].centroid()});
  }

  bool contains(const Point& point) const override { return winding_number(0, point) > 0; }

  SurfacePoint nearest(const Point& point) const override {
    SurfacePoint best{facets_[0].corners[0], facets_[0].normal};
    find_nearest(0, point, best);
    return best;
  }

 private:
  /// A node of a bounding volume hierarchy. Its first child follows it, and a leaf has no second.
  struct Node {
    Bounds bounds;
    std::size_t first = 0;
    std::size_t end = 0;
    std::size_t second_child = 0;
  };

  std::size_t build(std::size_t first, std::size_t end) {
    const std::size_t index = nodes_.size();
    nodes_.push_back({{}, first, end});
    const std::span<BoundingFacet> own = std::span(facets_).subspan(first, end - first);
    Bounds centroids;
    for (const BoundingFacet& facet : own) {
      for (const Point& corner : facet.corners) nodes_[index].bounds.extend(corner);
      centroids.extend(facet.centroid());
    }
    if (own.size() <= 4) return index;
    Eigen::Index axis = 0;
    centroids.sizes().maxCoeff(&axis);
    std::ranges::nth_element(own, own.begin() + std::ssize(own) / 2, {},
                             [axis](const BoundingFacet& facet) { return facet.centroid()[axis]; });
    build(first, first + own.size() / 2);
    const std::size_t second = build(first + own.size() / 2, end);
    nodes_[index].second_child = second;
    return index;
  }

  int winding_number(std::size_t index, const Point& from) const {
    // No lattice and no model has an edge in line with this direction.
    const Point direction(0.4372139, 0.7105863, 0.5512903);
    const Node& node = nodes_[index];
    const double enters = (node.bounds.min() - from).cwiseQuotient(direction).maxCoeff();
    if (std::max(enters, 0.0) * (1 - 1e-12) > (node.bounds.max() - from).cwiseQuotient(direction).minCoeff()) return 0;
    if (node.second_child != 0) return winding_number(index + 1, from) + winding_number(node.second_child, from);
    int crossings = 0;
    for (std::size_t i = node.first; i < node.end; ++i) {
      const BoundingFacet& facet = facets_[i];
      const double leaves = facet.normal.dot(direction);
      const double height = facet.normal.dot(facet.corners[0] - from);
      if (height * leaves > 0 && facet.covers(from + height / leaves * direction)) crossings += leaves > 0 ? 1 : -1;
    }
    return crossings;
  }

  void find_nearest(std::size_t index, const Point& point, SurfacePoint& best) const {
    const Node& node = nodes_[index];
    if (node.second_child == 0) {
      for (std::size_t i = node.first; i < node.end; ++i) {
        const Point found = facets_[i].nearest(point);
        if ((found - point).squaredNorm() < (best.position - point).squaredNorm()) best = {found, facets_[i].normal};
      }
      return;
    }
    const auto child = [&](std::size_t i) { return std::pair(nodes_[i].bounds.squaredExteriorDistance(point), i); };
    const auto [nearer, further] = std::minmax({child(index + 1), child(node.second_child)});
    for (const auto& [squared_distance, next] : {nearer, further})
      if (squared_distance < (best.position - point).squaredNorm()) find_nearest(next, point, best);
  }

  /// Returns the volume of the parts' union over the sum of their volumes, from points that are spread evenly.
  double share_of_union() const {
    // Multiples of the powers of this root of x⁴ = x + 1 fill a cube evenly.
    constexpr double root = 1 / 1.2207440846057595;
    double within = 1;
    double windings = 1;
    for (int i = 1; i <= 50'000; ++i) {
      const Point multiple = i * Point(root, root * root, root * root * root);
      const int winding =
          winding_number(0, bounds.min() + bounds.sizes().cwiseProduct(multiple - multiple.array().floor().matrix()));
      within += winding > 0 ? 1 : 0;
      windings += std::max(winding, 0);
    }
    return within / windings;
  }

  /// A corner is where the angles of the triangles add up to more than 30° less or more than a whole turn.
  void find_corners() {
    std::map<std::array<double, 3>, double> angles;
    for (const auto& [points, normal] : facets_) {
      for (std::size_t i = 0; i < 3; ++i) {
        const Point first = points[(i + 1) % 3] - points[i];
        const Point second = points[(i + 2) % 3] - points[i];
        angles[{points[i].x(), points[i].y(), points[i].z()}] +=
            std::atan2(first.cross(second).norm(), first.dot(second));
      }
    }
    std::multimap<double, Point, std::greater<>> by_sharpness;
    for (const auto& [point, angle] : angles) {
      const double defect = std::abs(angle - 2 * std::numbers::pi);
      if (defect > std::numbers::pi / 6) by_sharpness.emplace(defect, Point(point.data()));
    }
    for (const auto& [defect, point] : by_sharpness)
      if (corners.size() < most_landmarks) corners.push_back(point);
  }

  std::vector<BoundingFacet> facets_;
  std::vector<Node> nodes_;
};

/// Parts touch if a sample of one lies in or on another. Too many parts are taken to be all apart.
std::size_t count_pieces(const std::vector<Mesh>& meshes) {
  if (meshes.size() == 1 || meshes.size() > most_landmarks) return meshes.size();
  std::vector<TriangleSolid> parts;
  for (const Mesh& mesh : meshes) parts.emplace_back(std::vector{mesh});
  DisjointSets groups(parts.size());
  std::size_t pieces = parts.size();
  for (u32 i = 0; i < parts.size(); ++i) {
    const double tolerance = 1e-6 * parts[i].bounds.diagonal().norm();
    const auto is_held = [&](const Point& point) {
      return parts[i].bounds.exteriorDistance(point) < tolerance &&
             (parts[i].contains(point) || (parts[i].nearest(point).position - point).norm() < tolerance);
    };
    for (u32 k = 0; k < parts.size(); ++k) {
      if (groups.find(i) == groups.find(k) || parts[i].bounds.exteriorDistance(parts[k].bounds) > tolerance) continue;
      if (std::ranges::none_of(parts[k].samples, is_held)) continue;
      groups.unite(i, k);
      --pieces;
    }
  }
  return pieces;
}

}  // namespace

std::unique_ptr<SolidShape> make_triangle_solid(const std::vector<Mesh>& parts) {
  auto solid = std::make_unique<TriangleSolid>(parts);
  solid->pieces = count_pieces(parts);
  return solid;
}

}  // namespace weft::deformable::meshing
