// The points within a distance r of an edge form a convex capsule: a disc around each end, and a rectangle between
// them. So a line meets it in one interval, whose ends lie on the discs or on the rectangle's two long sides.
#include "fdtd/prisms/sidewalls.hpp"

namespace weft::fdtd {
namespace {

Box widened_in_plane(const Box& box, double by) { return {box.min - Point{by, by, 0}, box.max + Point{by, by, 0}}; }

/// The interval is reversed if the line misses the capsule.
Interval capsule_span(const Sidewalls::Edge& edge, double radius, const Segment& line) {
  const u32 along = line.axis;
  const u32 across = 1 - along;
  Interval span{infinity, -infinity};
  const auto include = [&](double place) { span = {std::min(span.from, place), std::max(span.to, place)}; };
  for (const Point& end : edge) {
    const double square = squared(radius) - squared(line.through[across] - end[across]);
    if (square <= 0) continue;
    include(end[along] - std::sqrt(square));
    include(end[along] + std::sqrt(square));
  }
  const Point run = edge[1] - edge[0];
  if (run[across] == 0) return span;
  const Point offset = (radius / norm(run)) * Point{-run[1], run[0], 0};
  for (const Point& start : {edge[0] + offset, edge[0] - offset}) {
    const double share = (line.through[across] - start[across]) / run[across];
    if (share >= 0 && share <= 1) include(start[along] + share * run[along]);
  }
  return span;
}

}  // namespace

Sidewalls::Sidewalls(std::vector<Edge> edges) : edges_(std::move(edges)) {
  std::vector<Box> boxes;
  for (const auto& [from, to] : edges_) expand(boxes.emplace_back(Box{from, from}), to);
  tree_ = BoxTree(boxes);
}

double Sidewalls::distance(const Point& point, double reach) const {
  double least = infinity;
  tree_.each(widened_in_plane({point, point}, reach), [&](u32 i) {
    const Point run = edges_[i][1] - edges_[i][0];
    const Point offset = point - edges_[i][0];
    const Point away = offset - std::clamp(dot(offset, run) / dot(run, run), 0.0, 1.0) * run;
    least = std::min(least, dot(away, away));
  });
  return std::sqrt(least);
}

bool Sidewalls::are_near(const Box& box, double reach) const {
  const Box around = widened_in_plane(box, reach);
  return tree_.any(around, [&](u32 i) { return line_meets(edges_[i][0], edges_[i][1], around); });
}

void Sidewalls::add_crossings(const Segment& segment, double reach, int change,
                              std::vector<LineCrossing>& crossings) const {
  tree_.each(widened_in_plane(segment.box(), reach), [&](u32 i) {
    const Interval span = capsule_span(edges_[i], reach, segment);
    if (span.from < span.to) crossings.insert(crossings.end(), {{span.from, change}, {span.to, -change}});
  });
}

}  // namespace weft::fdtd
