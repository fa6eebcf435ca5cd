#include "rigid/decomposition/topology.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace weft::rigid::decomposition {
namespace {

/// Points are sorted along a skew direction, where those of a grid or a flat face do not tie.
double sweep_key(const Point& point) { return point.dot(Point(0.6172133998, 0.5345224838, 0.5773502691)); }

using SweepOrder = std::vector<std::pair<double, Index>>;

/// Appends the parts into which the vertices of `order` divide a half-edge.
void divide(const HalfEdge& half, std::span<const Point> vertices, const SweepOrder& order, double tolerance,
            std::vector<HalfEdge>& parts) {
  const Point& start = vertices[half.from];
  const Point run = vertices[half.to] - start;
  const auto [low, high] = std::minmax({sweep_key(start), sweep_key(vertices[half.to])});
  SweepOrder stops;
  for (auto each = std::ranges::lower_bound(order, std::pair(low - tolerance, Index{0}));
       each != order.end() && each->first <= high + tolerance; ++each) {
    const Point offset = vertices[each->second] - start;
    const double along = offset.dot(run) / run.squaredNorm();
    if (along > 0 && along < 1 && each->second != half.to &&
        (offset - along * run).squaredNorm() <= tolerance * tolerance)
      stops.emplace_back(along, each->second);
  }
  std::ranges::sort(stops);
  Index from = half.from;
  for (const auto& [along, stop] : stops) parts.push_back({std::exchange(from, stop), stop, half.triangle});
  parts.push_back({from, half.to, half.triangle});
}

}  // namespace

std::vector<IndexedTriangle> weld_triangles(std::span<const Point> vertices,
                                            std::span<const std::array<Index, 3>> triangles, double tolerance) {
  SweepOrder order;
  for (Index i = 0; i < vertices.size(); ++i) order.emplace_back(sweep_key(vertices[i]), i);
  std::ranges::sort(order);
  std::vector<Index> welded(vertices.size());
  SweepOrder kept;
  for (const auto& [key, i] : order) {
    welded[i] = i;
    for (auto each = kept.rbegin(); each != kept.rend() && each->first >= key - tolerance && welded[i] == i; ++each) {
      if ((vertices[each->second] - vertices[i]).squaredNorm() <= tolerance * tolerance) welded[i] = each->second;
    }
    if (welded[i] == i) kept.emplace_back(key, i);
  }
  std::vector<IndexedTriangle> result;
  for (Index t = 0; t < triangles.size(); ++t) {
    const auto [a, b, c] = triangles[t];
    if (welded[a] != welded[b] && welded[b] != welded[c] && welded[c] != welded[a])
      result.push_back({{welded[a], welded[b], welded[c]}, t});
  }
  return result;
}

std::vector<IndexedTriangle> distinct_triangles(std::vector<IndexedTriangle> triangles) {
  const auto sorted = [](const IndexedTriangle& triangle) {
    const auto [a, b, c] = triangle.corners;
    const auto [least, most] = std::ranges::minmax(triangle.corners);
    return std::array{least, a ^ b ^ c ^ least ^ most, most};
  };
  std::ranges::stable_sort(triangles, {}, sorted);
  triangles.erase(std::ranges::unique(triangles, {}, sorted).begin(), triangles.end());
  return triangles;
}

Edges::Edges(std::span<const Point> vertices, std::span<const IndexedTriangle> triangles, double tolerance) {
  for (Index t = 0; t < triangles.size(); ++t) {
    for (size_t i = 0; i < 3; ++i) halves_.push_back({triangles[t].corners[i], triangles[t].corners[(i + 1) % 3], t});
  }
  sort();
  SweepOrder loose_ends;
  for_each([&](std::span<const HalfEdge> edge) {
    if (edge.size() != 1) return;
    for (const Index end : {edge[0].from, edge[0].to}) loose_ends.emplace_back(sweep_key(vertices[end]), end);
  });
  if (loose_ends.empty()) return;
  std::ranges::sort(loose_ends);
  loose_ends.erase(std::ranges::unique(loose_ends).begin(), loose_ends.end());
  std::vector<HalfEdge> parts;
  for_each([&](std::span<const HalfEdge> edge) {
    if (edge.size() == 1) {
      divide(edge[0], vertices, loose_ends, tolerance, parts);
    } else {
      parts.insert(parts.end(), edge.begin(), edge.end());
    }
  });
  halves_ = std::move(parts);
  sort();
}

void Edges::sort() { std::ranges::stable_sort(halves_, {}, &HalfEdge::ends); }

std::vector<ConnectedSet> connected_sets(std::span<const IndexedTriangle> triangles, const Edges& edges,
                                         bool manifold_only) {
  struct Link {
    Index triangle;
    bool is_opposed;
  };
  std::vector<std::vector<Link>> links(triangles.size());
  edges.for_each([&](std::span<const HalfEdge> edge) {
    if (manifold_only && edge.size() != 2) return;
    for (const HalfEdge& other : edge.subspan(1)) {
      // Two triangles that are wound the same way pass their common edge in opposite directions.
      const bool is_opposed = manifold_only && other.from == edge[0].from;
      links[edge[0].triangle].push_back({other.triangle, is_opposed});
      links[other.triangle].push_back({edge[0].triangle, is_opposed});
    }
  });

  std::vector<ConnectedSet> sets;
  std::vector<bool> is_taken(triangles.size());
  for (Index seed = 0; seed < triangles.size(); ++seed) {
    if (is_taken[seed]) continue;
    is_taken[seed] = true;
    ConnectedSet& set = sets.emplace_back();
    for (std::vector<Link> pending{{seed, false}}; !pending.empty();) {
      const Link here = pending.back();
      pending.pop_back();
      IndexedTriangle& added = set.triangles.emplace_back(triangles[here.triangle]);
      if (here.is_opposed) std::swap(added.corners[1], added.corners[2]);
      set.was_mixed = set.was_mixed || here.is_opposed;
      for (const Link& link : links[here.triangle]) {
        if (!is_taken[link.triangle]) pending.push_back({link.triangle, link.is_opposed != here.is_opposed});
        is_taken[link.triangle] = true;
      }
    }
  }
  return sets;
}

std::vector<std::vector<Index>> boundary_loops(const Edges& edges) {
  std::multimap<Index, Index> onward;
  edges.for_each([&](std::span<const HalfEdge> edge) {
    const auto [low, high] = edge[0].ends();
    std::ptrdiff_t surplus = 2 * std::ranges::count(edge, low, &HalfEdge::from) - std::ssize(edge);
    for (; surplus > 0; --surplus) onward.emplace(low, high);
    for (; surplus < 0; ++surplus) onward.emplace(high, low);
  });

  // As many of these edges leave each vertex as reach it, so a walk can always go on until it meets itself.
  std::vector<std::vector<Index>> loops;
  std::vector<Index> path;
  std::map<Index, std::ptrdiff_t> places;
  for (Index here = 0; !onward.empty();) {
    if (path.empty()) here = onward.begin()->first;
    places.emplace(here, std::ssize(path));
    path.push_back(here);
    here = onward.extract(onward.lower_bound(here)).mapped();
    if (!places.contains(here)) continue;
    const auto start = path.begin() + places[here];
    for (const Index vertex : loops.emplace_back(start, path.end())) places.erase(vertex);
    path.erase(start, path.end());
  }
  return loops;
}

}  // namespace weft::rigid::decomposition
