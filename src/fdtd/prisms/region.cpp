// Clipper sweeps a line over the plane, and at each vertex it visits all the edges that the line meets. That is slow
// for a large layout, so the outlines are halved by their places again and again, and the halves are united in pairs.
// Only the loops that reach the other half's bounds take part in such a union.
#include "fdtd/prisms/region.hpp"

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "fdtd/structure/box_tree.hpp"

namespace weft::fdtd {
namespace {

namespace clipper = ClipperLib;

/// Each crossing may become a vertex, so a mesh of a few thousand lines could otherwise exhaust the memory.
constexpr size_t max_crossings = 1'000'000;

Point point_of(const clipper::IntPoint& point) { return {real(point.X), real(point.Y), 0}; }

Box bounds_of(std::span<const clipper::Path> paths) {
  Box bounds = empty_box;
  for (const clipper::Path& path : paths) {
    for (const clipper::IntPoint& point : path) expand(bounds, point_of(point));
  }
  return bounds;
}

size_t count_vertices(const clipper::Paths& paths) {
  size_t count = 0;
  for (const clipper::Path& path : paths) count += path.size();
  return count;
}

void limit_crossings(const clipper::Paths& first, const clipper::Paths& second) {
  if (squared(real(count_vertices(first) + count_vertices(second))) / 2 <= real(max_crossings)) return;
  std::vector<std::array<Point, 2>> edges;
  std::vector<Box> boxes;
  for (const clipper::Paths* paths : {&first, &second}) {
    for (const clipper::Path& path : *paths) {
      for (size_t i = 0; i < path.size(); ++i) {
        edges.push_back({point_of(path[i]), point_of(path[(i + 1) % path.size()])});
        boxes.push_back({edges.back()[0], edges.back()[0]});
        expand(boxes.back(), edges.back()[1]);
      }
    }
  }
  const auto separates = [&](size_t line, size_t edge) {
    const auto& [from, to] = edges[line];
    return cross(to - from, edges[edge][0] - from)[2] * cross(to - from, edges[edge][1] - from)[2] < 0;
  };
  const BoxTree tree(boxes);
  size_t crossings = 0;
  for (size_t i = 0; i < edges.size(); ++i) {
    tree.each(boxes[i], [&](u32 j) { crossings += j > i && separates(i, j) && separates(j, i) ? 1U : 0U; });
    if (crossings > max_crossings) fail("has outlines whose edges cross each other over {} times", max_crossings);
  }
}

clipper::Paths clip(clipper::ClipType operation, const clipper::Paths& first, const clipper::Paths& second) {
  limit_crossings(first, second);
  clipper::Clipper sweep;
  clipper::Paths result;
  // Clipper takes no loop that lies along one line.
  const bool has_first = sweep.AddPaths(first, clipper::ptSubject, true);
  const bool has_second = sweep.AddPaths(second, clipper::ptClip, true);
  if ((has_first || has_second) && !sweep.Execute(operation, result, clipper::pftNonZero, clipper::pftNonZero))
    fail("has outlines that could not be united");
  return result;
}

/// Loops that do not cross, with bounds that hold them.
struct RegionPart {
  clipper::Paths paths;
  Box bounds = bounds_of(paths);
};

RegionPart united_pair(RegionPart first, RegionPart second) {
  RegionPart both{{}, first.bounds};
  expand(both.bounds, second.bounds.min);
  expand(both.bounds, second.bounds.max);
  const auto take_near = [&](clipper::Paths& paths, const Box& other) {
    clipper::Paths near;
    for (clipper::Path& path : paths)
      (intersects(bounds_of({&path, 1}), other) ? near : both.paths).push_back(std::move(path));
    return near;
  };
  const clipper::Paths of_first = take_near(first.paths, second.bounds);
  const clipper::Paths of_second = take_near(second.paths, first.bounds);
  if (of_first.empty() || of_second.empty()) {
    std::ranges::copy(of_first.empty() ? of_second : of_first, std::back_inserter(both.paths));
  } else {
    std::ranges::move(clip(clipper::ctUnion, of_first, of_second), std::back_inserter(both.paths));
  }
  return both;
}

RegionPart united_parts(std::span<RegionPart> parts) {
  WEFT_EXPECTS(!parts.empty());
  if (parts.size() == 1) return std::move(parts[0]);
  Box centers = empty_box;
  for (const RegionPart& part : parts) expand(centers, center_of(part.bounds));
  const Point spread = centers.max - centers.min;
  const u32 axis = spread[0] >= spread[1] ? 0 : 1;
  const size_t half = parts.size() / 2;
  std::ranges::nth_element(parts, parts.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](const RegionPart& part) { return center_of(part.bounds)[axis]; });
  return united_pair(united_parts(parts.first(half)), united_parts(parts.subspan(half)));
}

clipper::Paths union_of(std::vector<RegionPart> parts) {
  std::erase_if(parts, [](const RegionPart& part) { return part.paths.empty(); });
  return parts.empty() ? clipper::Paths() : united_parts(parts).paths;
}

}  // namespace

// With a power of ten as the scale, a coordinate that is written in decimals never lies near a tie of the rounding.
PlaneRegion::PlaneRegion(const std::vector<const Outline*>& outlines, double extent)
    : scale_(std::pow(10.0, 12 - std::floor(std::log10(extent)))) {
  WEFT_EXPECTS(extent > 0);
  const auto rounded = [&](const Outline::Loop& loop) {
    clipper::Path path;
    for (const auto& [x, y] : loop) path.emplace_back(std::llround(x * scale_), std::llround(y * scale_));
    return clipper::Paths{std::move(path)};
  };
  std::vector<RegionPart> parts;
  for (const Outline* outline : outlines) {
    std::vector<RegionPart> holes;
    for (const Outline::Loop& hole : outline->holes) holes.push_back({clip(clipper::ctUnion, rounded(hole), {})});
    parts.push_back({clip(clipper::ctDifference, rounded(outline->vertices), union_of(std::move(holes)))});
  }
  paths_ = union_of(std::move(parts));
}

std::vector<Outline::Loop> PlaneRegion::loops() const {
  std::vector<Outline::Loop> all;
  for (const clipper::Path& path : paths_) {
    Outline::Loop& loop = all.emplace_back();
    for (const clipper::IntPoint& point : path) loop.push_back({real(point.X) / scale_, real(point.Y) / scale_});
  }
  return all;
}

size_t PlaneRegion::vertex_count() const { return count_vertices(paths_); }

void PlaneRegion::repeat(u32 axis, double period, size_t count) {
  WEFT_EXPECTS(axis < 2);
  std::vector<RegionPart> images;
  for (size_t i = 0; i <= 2 * count; ++i) {
    const clipper::cInt shift = std::llround((real(i) - real(count)) * period * scale_);
    clipper::Paths image = paths_;
    for (clipper::Path& path : image) {
      for (clipper::IntPoint& point : path) (axis == 0 ? point.X : point.Y) += shift;
    }
    images.push_back({std::move(image)});
  }
  paths_ = union_of(std::move(images));
}

void PlaneRegion::close_gaps(double width) {
  // A corner that is sharper than 11 degrees is cut off as the region grows, at this many times the distance.
  constexpr double miter_limit = 10;
  const double distance = std::ceil(width * scale_ / 2);
  for (const double change : {distance, -distance}) {
    clipper::ClipperOffset offset(miter_limit);
    offset.AddPaths(paths_, clipper::jtMiter, clipper::etClosedPolygon);
    offset.Execute(paths_, change);
  }
}

}  // namespace weft::fdtd
