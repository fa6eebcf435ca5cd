// Stuffing bevels a solid's creases and corners, and leaves small tetrahedra at its surface. Here vertices are pulled
// onto the corners and creases, and the others near the surface descend the sum of their tetrahedra's stiffness², while
// those on the surface stay on it. No move makes a tetrahedron worse than `most_stiffness`, unless it was so before.
#include <map>
#include <optional>

#include "deformable/meshing/volume_mesh.hpp"

namespace weft::deformable::meshing {
namespace {

/// Faces meet at a crease if their normals differ by more than 30°.
constexpr double crease_cosine = 0.866;

/// Flat triangles between points of a curved surface miss some of its volume. What exceeds this share is made up.
constexpr double volume_tolerance = 0.015;

class Fitter {
 public:
  Fitter(VolumeMesh& mesh, const SolidShape& solid, double cell)
      : mesh_(mesh),
        solid_(solid),
        cell_(cell),
        around_(mesh.tetrahedra_at_vertices()),
        surface_(boundary_of(mesh.tetrahedra)),
        ties_(mesh.vertices.size()) {
    for (const Triangle& face : surface_)
      for (const u32 vertex : face) ties_[vertex].to = Feature::surface;
    const auto is_on_surface = [&](u32 vertex) { return ties_[vertex].to == Feature::surface; };
    for (u32 vertex = 0; vertex < ties_.size(); ++vertex) {
      if (is_on_surface(vertex)) on_surface_.push_back(vertex);
      if (std::ranges::any_of(around_[vertex],
                              [&](u32 t) { return std::ranges::any_of(mesh.tetrahedra[t], is_on_surface); }))
        near_surface_.push_back(vertex);
    }
  }

  void fit() {
    for (int round = 0; round < 4; ++round) {
      for (const Point& corner : solid_.corners) pull_to_corner(corner);
      pull_to_creases();
      // A vertex that was bared when a pinch was removed is not on the surface yet.
      for (const u32 vertex : on_surface_) {
        const std::optional<Point> target = constrained(vertex, mesh_.vertices[vertex]);
        if (target && (*target - mesh_.vertices[vertex]).norm() > 1e-3 * cell_) pull(vertex, *target);
      }
      for (int sweep = 0; sweep < 3; ++sweep)
        for (const u32 vertex : near_surface_) relax(vertex);
    }
    restore_volume();
  }

 private:
  enum class Feature { none, surface, crease, corner };

  struct Tie {
    Feature to = Feature::none;
    /// From a crease into the wedge of space whose nearest points are on it, and along the crease.
    Point wedge = Point::Zero();
    Point along = Point::Zero();
  };

  struct CreaseMove {
    double distance = 0;
    std::array<u32, 2> edge{};  ///< Its first vertex moves.
    Point target;
    Tie tie;
  };

  double worst_at(u32 vertex) const {
    double worst = 0;
    for (const u32 t : around_[vertex]) worst = std::max(worst, mesh_.stiffness_of(mesh_.tetrahedra[t]));
    return worst * cell_ * cell_;
  }

  double energy_at(u32 vertex) const {
    double sum = 0;
    for (const u32 t : around_[vertex]) sum += std::pow(mesh_.stiffness_of(mesh_.tetrahedra[t]), 2);
    return sum;
  }

  /// Returns the nearest place that a vertex may have, unless that is on a face which another part hides.
  std::optional<Point> constrained(u32 vertex, const Point& point) const {
    if (ties_[vertex].to == Feature::none) return point;
    if (ties_[vertex].to == Feature::corner) return {};
    const auto [position, normal] = solid_.nearest(point + ties_[vertex].wedge);
    if (solid_.parts > 1 && solid_.contains(position + 1e-4 * cell_ * normal)) return {};
    return position;
  }

  void relax(u32 vertex) {
    const Tie& tie = ties_[vertex];
    if (tie.to == Feature::corner) return;
    Point& position = mesh_.vertices[vertex];
    const Point start = position;
    const double energy = energy_at(vertex);
    Point descent;
    for (int axis = 0; axis < 3; ++axis) {
      position[axis] += 1e-6 * cell_;
      descent[axis] = (energy - energy_at(vertex)) / (1e-6 * energy);
      position = start;
    }
    if (tie.to == Feature::crease) descent = tie.along * tie.along.dot(descent);
    if (tie.to == Feature::surface) {
      const Point normal = solid_.nearest(start).normal;
      descent -= normal * normal.dot(descent);
    }
    if (descent.norm() < 0.1) return;
    for (const double step : {0.12, 0.04, 0.012}) {
      position = constrained(vertex, start + step * cell_ * descent.normalized()).value_or(start);
      if (energy_at(vertex) < energy) return;
    }
    position = start;
  }

  /// Moves a vertex by stages, while its neighbours make way. If it cannot get there, nothing changes.
  bool pull(u32 vertex, const Point& target) {
    const double limit = std::max(most_stiffness, worst_at(vertex));
    const Point start = std::exchange(mesh_.vertices[vertex], target);
    if (worst_at(vertex) <= limit) return true;
    std::map<u32, Point> neighbours;
    for (const u32 t : around_[vertex])
      for (const u32 other : mesh_.tetrahedra[t])
        if (other != vertex) neighbours.emplace(other, mesh_.vertices[other]);
    constexpr int stages = 8;
    for (int stage = 1; stage <= stages; ++stage) {
      mesh_.vertices[vertex] = start + (target - start) * stage / stages;
      if (std::isinf(worst_at(vertex))) break;
      for (const auto& [other, position] : neighbours) relax(other);
    }
    if (worst_at(vertex) <= limit) return true;
    mesh_.vertices[vertex] = start;
    for (const auto& [other, position] : neighbours) mesh_.vertices[other] = position;
    return false;
  }

  void pull_to_corner(const Point& corner) {
    const auto distance_of = [&](u32 vertex) { return (mesh_.vertices[vertex] - corner).squaredNorm(); };
    const u32 vertex = std::ranges::min(on_surface_, {}, distance_of);
    if (ties_[vertex].to == Feature::corner || distance_of(vertex) > 16 * cell_ * cell_) return;
    if (solid_.parts > 1 && is_buried(corner)) return;
    if (pull(vertex, corner)) ties_[vertex].to = Feature::corner;
  }

  bool is_buried(const Point& point) const {
    for (int i = 0; i < 6; ++i)
      if (!solid_.contains(point + (i < 3 ? 1e-3 : -1e-3) * cell_ * Point::Unit(i % 3))) return false;
    return true;
  }

  /// Looks for a crease that an edge of the mesh cuts across, by halving the edge toward where the normal turns. Either
  /// end may move onto it.
  std::vector<CreaseMove> moves_to_crease(std::array<u32, 2> edge) const {
    std::array<Point, 2> ends{mesh_.vertices[edge[0]], mesh_.vertices[edge[1]]};
    std::array<SurfacePoint, 2> sides{solid_.nearest(ends[0]), solid_.nearest(ends[1])};
    for (int i = 0; i < 4; ++i) {
      if (sides[0].normal.dot(sides[1].normal) > crease_cosine) return {};
      const Point middle = (ends[0] + ends[1]) / 2;
      const SurfacePoint found = solid_.nearest(middle);
      const std::size_t side = found.normal.dot(sides[0].normal) > found.normal.dot(sides[1].normal) ? 0 : 1;
      ends[side] = middle;
      sides[side] = found;
    }
    const auto& [first, second] = sides;
    const double cosine = first.normal.dot(second.normal);
    if (cosine > crease_cosine || cosine < -0.98) return {};

    // The two tangent planes meet in the crease. It is convex if the space beside it is empty.
    const Point along = first.normal.cross(second.normal).normalized();
    const Point across = along.cross(first.normal);
    const Point meeting =
        first.position + across * second.normal.dot(second.position - first.position) / second.normal.dot(across);
    const Point outward = (first.normal + second.normal).normalized();
    const bool is_convex = !solid_.contains(meeting + 0.05 * cell_ * (first.normal - second.normal).normalized());
    const Point wedge = (is_convex ? 0.3 : -0.3) * cell_ * outward;

    std::vector<CreaseMove> moves;
    for (int i = 0; i < 2; ++i, std::swap(edge[0], edge[1])) {
      const Point& from = mesh_.vertices[edge[0]];
      const Point on_line = meeting + along * along.dot(from - meeting);
      const Point target = solid_.nearest(on_line + wedge).position;
      const double distance = (target - from).norm();
      if ((target - on_line).norm() < 0.2 * cell_ && distance < cell_)
        moves.push_back({distance, edge, target, {Feature::crease, wedge, along}});
    }
    return moves;
  }

  void pull_to_creases() {
    const auto is_loose = [&](const std::array<u32, 2>& edge) {
      return ties_[edge[0]].to == Feature::surface && ties_[edge[1]].to == Feature::surface;
    };
    std::vector<CreaseMove> moves;
    for (const Triangle& face : surface_) {
      for (std::size_t i = 0; i < 3; ++i) {
        const std::array<u32, 2> edge{face[i], face[(i + 1) % 3]};
        if (edge[0] > edge[1] || !is_loose(edge)) continue;
        std::ranges::copy(moves_to_crease(edge), std::back_inserter(moves));
      }
    }
    std::ranges::stable_sort(moves, {}, &CreaseMove::distance);
    for (const CreaseMove& move : moves)
      if (is_loose(move.edge) && pull(move.edge[0], move.target)) ties_[move.edge[0]] = move.tie;
  }

  /// Moves the surface along its normals by a sixth of a cell at most, and never past the solid's bounds.
  void restore_volume() {
    std::vector<Point> gradients(mesh_.vertices.size(), Point::Zero());
    for (const auto& [a, b, c] : surface_) {
      const Point across = (mesh_.vertices[b] - mesh_.vertices[a]).cross(mesh_.vertices[c] - mesh_.vertices[a]);
      for (const u32 vertex : {a, b, c}) gradients[vertex] += across / 6;
    }
    for (int round = 0; round < 4; ++round) {
      const double missing = solid_.volume - mesh_.volume();
      const double excess = std::abs(missing) - volume_tolerance * solid_.volume;
      if (excess <= 0) return;
      const double offset = std::copysign(std::min(excess / solid_.area, cell_ / 24), missing);
      for (const u32 vertex : on_surface_) {
        const Point moved = mesh_.vertices[vertex] + offset * gradients[vertex].normalized();
        pull(vertex, moved.cwiseMax(solid_.bounds.min()).cwiseMin(solid_.bounds.max()));
      }
    }
  }

  VolumeMesh& mesh_;
  const SolidShape& solid_;
  double cell_;
  std::vector<std::vector<u32>> around_;
  std::vector<Triangle> surface_;
  std::vector<Tie> ties_;
  std::vector<u32> on_surface_;
  std::vector<u32> near_surface_;
};

}  // namespace

void fit_to_surface(VolumeMesh& mesh, const SolidShape& solid, double cell) {
  if (!mesh.tetrahedra.empty()) Fitter(mesh, solid, cell).fit();
}

}  // namespace weft::deformable::meshing
