// Finds what a mesh encloses. Exporters split vertices, repeat and flip triangles, and leave small holes, so the
// indices are not trusted, and the winding only where nothing else can tell:
//
//   1. Vertices at one place are welded, and each connected surface is wound one way.
//   2. A surface whose holes are all small is closed, and turned to face outward. Any other is a sheet.
//   3. A closed surface that lies within a solid is a cavity. But if both were wound the same way throughout, it is an
//      embedded part, which adds nothing.
#include "rigid/decomposition/shells.hpp"

#include <algorithm>
#include <optional>

#include "rigid/decomposition/decomposition.hpp"
#include "rigid/decomposition/facet_tree.hpp"
#include "rigid/decomposition/flat_faces.hpp"

namespace weft::rigid::decomposition {
namespace {

void turn_inside_out(Shell& shell) {
  for (Facet& facet : shell.facets) {
    std::swap(facet.corners[1], facet.corners[2]);
    facet.normal = -facet.normal;
  }
}

/// Returns the greatest part of a surface's area that a hole with so many sides may have, and still be a flaw. One
/// with few sides is a face that was lost, such as half of a cube's side. A round one may be meant: the neck of a
/// bottle has about 1%.
double largest_flaw(size_t sides) {
  if (sides == 3) return 0.1;
  return sides <= 6 ? 0.02 : 0.005;
}

struct FoundShell : Shell {
  /// For a solid, it is 1 if the mesh had all its triangles facing outward, -1 if inward, and otherwise 0.
  int winding = 0;
};

class ShellFinder {
 public:
  ShellFinder(std::span<const Point> vertices, double tolerance) : vertices_(vertices), tolerance_(tolerance) {}

  /// Returns the shells of one connected set of triangles.
  std::vector<FoundShell> shells_in(const std::vector<IndexedTriangle>& triangles) const {
    const std::vector<IndexedTriangle> distinct = distinct_triangles(triangles);
    std::vector<FoundShell> found;
    for (const ConnectedSet& surface : connected_sets(distinct, edges_of(distinct), true)) {
      FoundShell& shell = found.emplace_back(shell_of(surface.triangles, true));
      if (surface.was_mixed || distinct.size() != triangles.size()) shell.winding = 0;
    }
    // Blocks that share faces fall apart into open surfaces, but as they were wound they still enclose a volume.
    if (found.size() > 1 && !std::ranges::all_of(found, &Shell::is_solid)) {
      if (FoundShell whole = shell_of(triangles, false); whole.is_solid) found = {std::move(whole)};
    }
    return found;
  }

  Edges edges_of(std::span<const IndexedTriangle> triangles) const { return {vertices_, triangles, tolerance_}; }

 private:
  FoundShell shell_of(std::span<const IndexedTriangle> triangles, bool mends_holes) const {
    const Edges edges = edges_of(triangles);
    FoundShell sheet{{facets_of(vertices_, triangles, edges)}};
    const double area = sheet.area();
    FoundShell solid{{sheet.facets, true}};
    for (const std::vector<Index>& loop : boundary_loops(edges)) {
      const Shell patch = patch_over(loop);
      if (!mends_holes || patch.area() > largest_flaw(loop.size()) * area) return sheet;
      solid.facets.insert(solid.facets.end(), patch.facets.begin(), patch.facets.end());
    }
    const double volume = solid.volume();
    if (std::abs(volume) <= tolerance_ * area) return sheet;
    solid.winding = volume < 0 ? -1 : 1;
    if (volume < 0) turn_inside_out(solid);
    return solid;
  }

  /// Returns a fan of triangles about the middle of a hole.
  Shell patch_over(std::span<const Index> loop) const {
    Point middle = Point::Zero();
    for (const Index vertex : loop) middle += vertices_[vertex] / static_cast<double>(loop.size());
    Shell patch;
    for (size_t i = 0; i < loop.size(); ++i) {
      const Corners corners{vertices_[loop[(i + 1) % loop.size()]], vertices_[loop[i]], middle};
      if (vector_area(corners).norm() > tolerance_ * tolerance_)
        patch.facets.push_back({corners, vector_area(corners).normalized()});
    }
    return patch;
  }

  std::span<const Point> vertices_;
  double tolerance_;
};

/// A surface that touches the other, as a block that stands in the corner of a larger one does, is not within it.
bool lies_within(const Shell& inner, const FacetTree& outer, double tolerance) {
  const auto is_inside = [&](const Point& point) {
    return outer.contains(point) && outer.nearest(point, 0, tolerance).triangle == nullptr;
  };
  return std::ranges::all_of(inner.facets, [&](const Facet& facet) {
    return is_inside(centroid(facet.corners)) && std::ranges::all_of(facet.corners, is_inside);
  });
}

/// Returns the solids that closed surfaces bound, each with the facets of its cavities.
std::vector<Shell> nest(std::vector<FoundShell> surfaces, double tolerance) {
  struct Enclosure {
    FoundShell surface;
    double volume = 0;
    Bounds bounds;
    std::optional<FacetTree> tree;
    int winding_number = 0;  ///< That of the space just within it, which is empty if this is 0.
    size_t solid = 0;        ///< The index of the solid that fills that space.
  };
  std::vector<Enclosure> all;
  for (FoundShell& surface : surfaces) {
    const double volume = surface.volume();
    const Bounds bounds = surface.bounds();
    all.push_back({std::move(surface), volume, bounds, {}});
  }
  std::ranges::stable_sort(all, std::greater(), &Enclosure::volume);

  std::vector<Shell> solids;
  for (size_t i = 0; i < all.size(); ++i) {
    Enclosure& inner = all[i];
    const Enclosure* around = nullptr;
    // Only the largest are tried, which bounds the time for a mesh that will be refused anyway.
    for (size_t k = std::min(i, max_pieces); k-- > 0 && around == nullptr;) {
      Enclosure& outer = all[k];
      if (!outer.bounds.contains(inner.bounds)) continue;
      if (!outer.tree) outer.tree.emplace(outer.surface.facets);
      if (lies_within(inner.surface, *outer.tree, tolerance)) around = &outer;
    }
    if (around == nullptr || around->winding_number == 0) {
      inner.winding_number = inner.surface.winding != 0 ? inner.surface.winding : 1;
      inner.solid = solids.size();
      solids.push_back({inner.surface.facets, true});
      continue;
    }
    inner.solid = around->solid;
    if (inner.surface.winding != 0 && around->surface.winding != 0)
      inner.winding_number = around->winding_number + inner.surface.winding;
    if (inner.winding_number != 0) continue;
    Shell cavity{inner.surface.facets};
    turn_inside_out(cavity);
    std::ranges::copy(cavity.facets, std::back_inserter(solids[inner.solid].facets));
  }
  return solids;
}

}  // namespace

Shells shells_of(const Mesh& mesh) {
  Bounds bounds;
  for (const std::array<Index, 3>& triangle : mesh.triangles) {
    for (const Index corner : triangle) bounds.extend(Point(mesh.vertices[corner].data()));
  }
  Shells result{{}, bounds.center(), bounds.sizes().maxCoeff()};
  if (!(result.size > 0)) return result;
  std::vector<Point> vertices;
  for (const std::array<double, 3>& vertex : mesh.vertices)
    vertices.emplace_back((Point(vertex.data()) - result.center) / result.size);

  // Copies of a vertex differ by the rounding of six digits, or by that of a float if the mesh is far from its origin.
  const double tolerance = std::clamp(2e-7 * result.center.norm() / result.size, 2e-6, 1e-4);
  const std::vector<IndexedTriangle> triangles = weld_triangles(vertices, mesh.triangles, tolerance);
  const ShellFinder finder(vertices, tolerance);
  std::vector<FoundShell> closed;
  // The sheets make one shell, so that patches with cracks between them can share a piece.
  Shell sheets;
  for (const ConnectedSet& set : connected_sets(triangles, finder.edges_of(triangles), false)) {
    for (FoundShell& shell : finder.shells_in(set.triangles)) {
      if (shell.is_solid) {
        closed.push_back(std::move(shell));
      } else {
        std::ranges::copy(shell.facets, std::back_inserter(sheets.facets));
      }
    }
  }
  result.shells = nest(std::move(closed), tolerance);
  if (!sheets.facets.empty()) result.shells.push_back(std::move(sheets));
  return result;
}

}  // namespace weft::rigid::decomposition
