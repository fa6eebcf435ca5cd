// A cut leaves a solid open, and no cap is made for it. The hull of a cell's part of the solid needs none: its vertices
// are corners of the clipped facets, or corners of the cell that lie within the solid.
#include "rigid/decomposition/cell.hpp"

#include <algorithm>
#include <tuple>

#include "rigid/decomposition/decomposition.hpp"

namespace weft::rigid::decomposition {
namespace {

double fan_area(std::span<const Point> corners, size_t i) {
  return vector_area({corners[0], corners[i - 1], corners[i]}).norm();
}

/// Maps a point of the unit square evenly to a convex polygon of this area.
Point point_in(std::span<const Point> corners, double area, double u, double v) {
  double rest = u * area;
  size_t i = 2;
  for (; i + 1 < corners.size() && rest > fan_area(corners, i); ++i) rest -= fan_area(corners, i);
  const double outward = rest < fan_area(corners, i) ? std::sqrt(rest / fan_area(corners, i)) : 1;
  return corners[0] + outward * ((1 - v) * corners[i - 1] + v * corners[i] - corners[0]);
}

}  // namespace

Source::Source(Shell given) : shell(std::move(given)), tree(shell.facets) {
  // Half of a sheet's thickness is added to whatever its pieces stand out by.
  limit = shell.is_solid ? max_error : max_error - sheet_thickness / 2;
  goal = limit;
  const double size = shell.bounds().sizes().maxCoeff();
  if (shell.is_solid) {
    // Twice the volume over the area is the thickness of a wall, or the radius of a rod.
    const double thickness = 2 * std::abs(shell.volume()) / shell.area();
    goal = std::max(std::min(limit * size, thickness / 4), limit / 1000);
  }
  // This is twice what `facets_of` lets a flat face stray from its plane.
  snap = std::min(1e-4 * size, goal / 8);
  for (Facet& facet : shell.facets)
    facet.is_buried = shell.is_solid && tree.contains(centroid(facet.corners) + snap * facet.normal);
}

Cell Cell::whole(const Source& source) {
  Cell cell(source);
  for (const Facet& facet : source.shell.facets) {
    cell.fragments_.push_back({&facet, cell.points_.size(), 3});
    cell.points_.insert(cell.points_.end(), facet.corners.begin(), facet.corners.end());
  }
  return cell;
}

std::array<Cell, 2> Cell::split(const CuttingPlane& plane) const {
  std::array parts{Cell(*source_), Cell(*source_)};
  std::vector<double> heights;
  for (const Fragment& fragment : fragments_) {
    const std::span<const Point> corners = corners_of(fragment);
    heights.clear();
    for (const Point& corner : corners) {
      const double height = plane.height_of(corner);
      heights.push_back(std::abs(height) > source_->snap ? height : 0);
    }
    const auto [low, high] = std::ranges::minmax(heights);
    const bool is_in_plane = low == 0 && high == 0;
    const bool has_front = is_in_plane ? source_->goes_to_front(plane, 0, fragment.facet->normal) : high > 0;
    if (low < 0 || !has_front) parts[0].add_clipped(fragment.facet, corners, heights, -1);
    if (has_front) parts[1].add_clipped(fragment.facet, corners, heights, 1);
  }
  if (source_->shell.is_solid) {
    parts[0].add_wall(*this, plane);
    parts[1].add_wall(*this, {-plane.normal, -plane.offset});
  }
  return parts;
}

void Cell::add_clipped(const Facet* facet, std::span<const Point> corners, std::span<const double> heights,
                       double side) {
  const size_t first = points_.size();
  for (size_t i = 0; i < corners.size(); ++i) {
    const size_t next = (i + 1) % corners.size();
    if (side * heights[i] >= 0) points_.push_back(corners[i]);
    if (heights[i] * heights[next] >= 0) continue;
    // Going from the lower end gives the same point for both facets at an edge.
    const auto [low, high] = heights[i] < 0 ? std::pair(i, next) : std::pair(next, i);
    points_.emplace_back(corners[low] + heights[low] / (heights[low] - heights[high]) * (corners[high] - corners[low]));
  }
  fragments_.push_back({facet, first, points_.size() - first});
}

void Cell::add_wall(const Cell& parent, CuttingPlane wall) {
  // A wall often lies in a face of the solid. It is moved inward, so that its corners are clearly inside or outside.
  wall.offset -= 2 * source_->snap;
  walls_ = parent.walls_;
  for (const Point& corner : parent.inner_corners_) {
    if (wall.height_of(corner) <= 0) inner_corners_.push_back(corner);
  }
  for (size_t i = 0; i < walls_.size(); ++i) {
    for (size_t k = 0; k < i; ++k) {
      const CuttingPlane& a = walls_[i];
      const CuttingPlane& b = walls_[k];
      const double determinant = wall.normal.dot(a.normal.cross(b.normal));
      if (std::abs(determinant) < 1e-6) continue;
      const Point corner = (wall.offset * a.normal.cross(b.normal) + a.offset * b.normal.cross(wall.normal) +
                            b.offset * wall.normal.cross(a.normal)) /
                           determinant;
      const auto is_behind = [&](const CuttingPlane& other) { return other.height_of(corner) < 1e-9; };
      if (std::ranges::all_of(walls_, is_behind) && source_->tree.contains(corner)) inner_corners_.push_back(corner);
    }
  }
  walls_.push_back(wall);
}

double Cell::area_of(const Fragment& fragment) const {
  double area = 0;
  for (size_t i = 2; i < fragment.count; ++i) area += fan_area(corners_of(fragment), i);
  return area;
}

std::vector<Point> Cell::outline() const {
  std::vector<Point> points = points_;
  points.insert(points.end(), inner_corners_.begin(), inner_corners_.end());
  std::ranges::sort(points, {}, [](const Point& point) { return std::tuple(point.x(), point.y(), point.z()); });
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

std::vector<WeightedFragment> exposed_fragments(const Cell& cell) {
  std::vector<WeightedFragment> exposed;
  for (const Fragment& fragment : cell.fragments()) {
    if (!fragment.facet->is_buried) exposed.push_back({&fragment, fragment.facet->normal, cell.area_of(fragment)});
  }
  return exposed;
}

std::vector<SurfaceSample> draw_samples(const Cell& cell, std::span<const WeightedFragment> fragments, size_t count) {
  double total = 0;
  for (const WeightedFragment& each : fragments) total += each.weight;
  std::vector<SurfaceSample> samples;
  double passed = 0;
  for (const auto& [fragment, normal, weight] : fragments) {
    passed += weight;
    while (samples.size() < count) {
      // Each sample has an equal share of the weight. Multiples of irrational numbers place it in its share and in its
      // fragment, so that the samples fall into no step with the rows of a regular mesh.
      const auto index = static_cast<double>(samples.size());
      const auto spread = [&](double step) { return std::fmod(0.5 + index * step, 1.0); };
      if ((index + spread(0.8191725134)) * total > passed * static_cast<double>(count)) break;
      samples.push_back(
          {point_in(cell.corners_of(*fragment), cell.area_of(*fragment), spread(0.6710436067), spread(0.5497004779)),
           fragment, normal});
    }
  }
  return samples;
}

}  // namespace weft::rigid::decomposition
