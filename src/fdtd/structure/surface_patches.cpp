#include "fdtd/structure/surface_patches.hpp"

namespace weft::fdtd {
namespace {

/// A cell's crossings lie on one surface if none is further from their plane than this share of their spread.
constexpr double max_warp = 0.5;

/// An edge, or one of its images in the scene's mirrors. An image takes part in a patch with the edge's own field, so
/// its sign turns the normal instead.
struct EdgeImage {
  Node node;
  Interval crossings;
  double sign = 1;
  bool is_image = false;
};

/// Returns an edge, and those of its images that can share a cell with an edge that is stepped.
std::vector<EdgeImage> with_near_images(const YeeGrid& grid, const InterfaceEdge& edge) {
  std::vector<EdgeImage> all{{edge.node, edge.crossings}};
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = grid.axes[a];
    if (!axis.is_mirrored()) continue;
    const bool half = a == axis_of(edge.node.component);
    const size_t image = axis.image_of(edge.node.index[a], half);
    const bool is_near = image <= axis.cells / 2 + 1 || (axis.is_periodic() && image + 1 == axis.cells);
    if (image == edge.node.index[a] || !is_near) continue;
    for (EdgeImage each : std::vector(all)) {
      each.node.index[a] = image;
      if (half) each.crossings = {1 - each.crossings.to, 1 - each.crossings.from};
      all.push_back({each.node, each.crossings, each.sign * axis.parity(half), true});
    }
  }
  return all;
}

/// An edge as one of its cells sees it.
struct CellEdge {
  Index cell;  ///< Its axes are reversed, so that cells sort as they lie in memory.
  MaterialPair materials;
  u32 edge;
  Point start;    ///< Where the edge starts, from the cell's lowest corner.
  double weight;  ///< The cell's share of the edge's cross-section. It is 0 for an image.
  Interval crossings;
  double sign;

  auto patch() const { return std::pair(cell, materials); }
};

/// Returns the normal of the plane through some points, or nothing if they lie on no one plane.
std::optional<Point> normal_through(std::vector<Point> points, u32 dimensions) {
  Point center{};
  for (const Point& point : points) center = center + (1 / real(points.size())) * point;
  double spread = 0;
  for (Point& point : points) spread = std::max(spread, norm(point = point - center));
  if (dimensions == 2) points.push_back({0, 0, spread});
  std::vector<Point> normals;
  for (size_t i = dimensions == 2 ? points.size() - 1 : 0; i < points.size(); ++i) {
    for (size_t j = 0; j < i; ++j) normals.push_back(cross(points[i], points[j]));
  }
  if (normals.empty()) return {};
  const Point surest = std::ranges::max(normals, {}, [](const Point& each) { return norm(each); });
  if (norm(surest) <= 1e-3 * squared(spread)) return {};
  Point sum{};
  for (const Point& each : normals) sum = sum + std::copysign(1.0, dot(each, surest)) * each;
  const Point normal = (1 / norm(sum)) * sum;
  const auto is_far = [&](const Point& point) { return std::abs(dot(point, normal)) > max_warp * spread; };
  return std::ranges::any_of(points, is_far) ? std::nullopt : std::optional(normal);
}

/// On a magnetic wall an edge has cells on one side only, which then stand for their mirror images too.
void add_cell_edges(const YeeGrid& grid, u32 i, const MaterialPair& materials, const EdgeImage& image,
                    std::vector<CellEdge>& all) {
  const Node& node = image.node;
  for (u32 quadrant = 0; quadrant < 4; ++quadrant) {
    CellEdge seen{node.index, materials, i, {}, 1, image.crossings, image.sign};
    for (u32 turn = 1; turn < 3; ++turn) {
      const u32 a = (axis_of(node.component) + turn) % 3;
      const GridAxis& axis = grid.axes[a];
      const bool is_before = (quadrant & turn) != 0;
      const bool is_wall = axis.is_flat() || axis.is_on_magnetic_wall(node.index[a], false);
      if (is_before) seen.cell[a] = (node.index[a] + axis.cells - 1) % axis.cells;
      if (is_before) seen.start[a] = axis.width(seen.cell[a], true);
      seen.weight *= is_wall ? real(is_before == (node.index[a] != 0))
                             : axis.width(seen.cell[a], true) / (2 * axis.width(node.index[a], false));
    }
    std::ranges::reverse(seen.cell);
    if (seen.weight == 0) continue;
    if (image.is_image) seen.weight = 0;
    all.push_back(seen);
  }
}

void add_cell(const YeeGrid& grid, const std::vector<InterfaceEdge>& edges, std::span<const CellEdge> cut,
              SurfacePatches& patches) {
  std::vector<Point> crossings;
  for (const CellEdge& each : cut) {
    const InterfaceEdge& edge = edges[each.edge];
    const u32 along = axis_of(edge.node.component);
    for (const double share : {each.crossings.from, each.crossings.to})
      crossings.emplace_back(each.start)[along] = share * grid.cell_around(edge.node)[along];
  }
  const std::optional<Point> normal = normal_through(std::move(crossings), grid.dimensions());
  const auto along_edge = [&](const CellEdge& each) { return (*normal)[axis_of(edges[each.edge].node.component)]; };
  const auto is_across = [&](const CellEdge& each) { return std::abs(along_edge(each)) > 1 - tolerance; };
  const auto is_along = [&](const CellEdge& each) { return std::abs(along_edge(each)) < 1e-3; };
  if (!normal || std::ranges::all_of(cut, is_across) || std::ranges::all_of(cut, is_along)) {
    for (const CellEdge& each : cut) patches.series_weights[each.edge] += each.weight;
    return;
  }
  SurfacePatch& patch = patches.slanted.emplace_back(SurfacePatch{cut.front().cell, cut.front().materials, {}});
  std::ranges::reverse(patch.cell);
  for (const CellEdge& each : cut) patch.lanes.push_back({each.edge, each.sign * along_edge(each), each.weight});
}

}  // namespace

SurfacePatches find_surface_patches(const YeeGrid& grid, const std::vector<InterfaceEdge>& edges, bool adds_images) {
  std::vector<CellEdge> all;
  for (u32 i = 0; i < edges.size(); ++i) {
    for (const EdgeImage& image : with_near_images(grid, edges[i])) {
      if (adds_images || !image.is_image) add_cell_edges(grid, i, edges[i].materials, image, all);
    }
  }
  std::ranges::sort(all, {}, [](const CellEdge& each) { return std::tuple(each.patch(), each.edge, each.start); });
  SurfacePatches patches{{}, std::vector<double>(edges.size())};
  for (auto first = all.begin(); first != all.end();) {
    const auto end =
        std::find_if(first, all.end(), [&](const CellEdge& each) { return each.patch() != first->patch(); });
    add_cell(grid, edges, {first, end}, patches);
    first = end;
  }
  return patches;
}

}  // namespace weft::fdtd
