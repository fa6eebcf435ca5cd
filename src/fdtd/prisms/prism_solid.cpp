// A prism's outlines are united into one region R of the plane. With the sidewall angle θ, its cross-section at the
// height h above `from` is
//
//   θ > 0:  the points of R that are at least h tan θ from R's edges
//   θ < 0:  the points that are at most h tan |θ| from R
//
// as an etch or a growth would leave it. So each wall is a plane, and two walls that move apart at a corner are joined
// by a cone. A narrow part ends in a ridge, and walls may meet in any way with no special case. The spans are exact.
#include "fdtd/prisms/prism_solid.hpp"

#include "base/fail.hpp"
#include "fdtd/prisms/region.hpp"
#include "fdtd/prisms/sidewalls.hpp"
#include "fdtd/structure/periodic_images.hpp"

namespace weft::fdtd {
namespace {

/// A layout's coordinates are rounded, so turned cells that should abut leave cracks of up to a nanometre or so. Walls
/// that slant would open each into a groove. So a gap is closed if it is narrower than all these shares, of the prism's
/// height, of its walls' inset and of a cell. For a film of 220 nm at 10 degrees, that is 2.2 nm on any usual grid.
constexpr double crack_share_of_height = 0.01;
constexpr double crack_share_of_inset = 0.1;
constexpr double crack_share_of_cell = 0.25;

constexpr double max_repeated_vertices = 2e7;

class PrismSolid : public Solid {
 public:
  PrismSolid(const Prism& prism, const std::vector<Outline::Loop>& loops, std::vector<Sidewalls::Edge> walls)
      : base_(prism.from), top_(prism.to), inset_(top_inset(prism)), loops_(loops), walls_(std::move(walls)) {
    std::vector<Box> faces;
    double perimeter = 0;
    double twice_area = 0;
    for (const Outline::Loop& loop : loops) {
      const auto corner = [&](size_t i) { return Point{loop[i % loop.size()][0], loop[i % loop.size()][1], 0}; };
      for (size_t i = 0; i < loop.size(); ++i) {
        expand(bounds, corner(i));
        expand(faces.emplace_back(Box{corner(i), corner(i)}), corner(i + 1));
        faces.back().max[2] = infinity;
        perimeter += norm(corner(i + 1) - corner(i));
        twice_area += cross(corner(i) - corner(0), corner(i + 1) - corner(0))[2];
      }
    }
    const double growth = std::max(-inset_, 0.0);
    bounds = {{bounds.min[0] - growth, bounds.min[1] - growth, std::min(base_, top_)},
              {bounds.max[0] + growth, bounds.max[1] + growth, std::max(base_, top_)}};
    thickness = twice_area / perimeter;
    is_wall = true;
    if (inset_ != 0) return;
    extrusion_axis = 2;
    find_planes(faces);
  }

  Overlap overlap(const Box& box) const override {
    Box shadow;
    for (u32 a = 0; a < 2; ++a) {
      shadow.min[a] = std::max(box.min[a], bounds.min[a]);
      shadow.max[a] = std::min(box.max[a], bounds.max[a]);
    }
    if (loops_.cuts(shadow) || walls_.are_near(shadow, reach_in({box.min[2], box.max[2]}))) return Overlap::some;
    if (!is_over_region(center_of(shadow))) return Overlap::none;
    return encloses(bounds, box) ? Overlap::all : Overlap::some;
  }

  void add_spans(const Segment& segment, std::vector<Span>& spans) const override {
    const Point foot{segment.through[0], segment.through[1], 0};
    if (segment.axis == 2) return add_upright_span(foot, reach_in(segment.range), spans);
    add_level_spans({foot, segment.axis, segment.range}, reach_at(segment.through[2]), spans);
  }

 private:
  /// Returns how far the walls have moved at a height.
  double reach_at(double z) const {
    return inset_ == 0 ? 0 : std::abs(inset_) * std::clamp((z - base_) / (top_ - base_), 0.0, 1.0);
  }

  double reach_in(Interval heights) const { return std::max(reach_at(heights.from), reach_at(heights.to)); }

  bool is_over_region(const Point& foot) const {
    thread_local std::vector<LineCrossing> crossings;
    crossings.clear();
    return loops_.add_crossings({foot, 0, {foot[0], foot[0]}}, crossings) > 0 || !crossings.empty();
  }

  /// The span is exact up to the height at which the walls have moved by `reach`.
  void add_upright_span(const Point& foot, double reach, std::vector<Span>& spans) const {
    const auto add = [&](double one, double other) { spans.push_back({{std::min(one, other), std::max(one, other)}}); };
    const bool is_over = is_over_region(foot);
    if (is_over && inset_ <= 0) return add(base_, top_);
    if (!is_over && inset_ >= 0) return;
    // The wall passes over the foot at this share of the height.
    const double share = walls_.distance(foot, reach) / std::abs(inset_);
    if (is_over) return add(base_, std::lerp(base_, top_, std::min(share, 1.0)));
    if (share <= 1) add(std::lerp(base_, top_, share), top_);
  }

  /// The line is inside where a count is above zero. It is the winding number, and each edge within `reach` takes one
  /// from it, or adds one if the walls lean outward.
  void add_level_spans(const Segment& line, double reach, std::vector<Span>& spans) const {
    thread_local std::vector<LineCrossing> crossings;
    crossings.clear();
    int count = loops_.add_crossings(line, crossings);
    if (reach > 0) walls_.add_crossings(line, reach, inset_ > 0 ? -1 : 1, crossings);
    std::ranges::sort(crossings, {}, [](const LineCrossing& each) { return std::pair(each.place, -each.change); });
    // Nothing is known beyond the segment, so a span that passes one of its ends is given the end of the bounds.
    double from = bounds.min[line.axis];
    for (const auto& [place, change] : crossings) {
      if (place > line.range.to) break;
      count += change;
      if (place < line.range.from) continue;
      if (count == 1 && change > 0) from = place;
      if (count == 0 && change < 0) spans.push_back({{from, place}});
    }
    if (count > 0) spans.push_back({{from, bounds.max[line.axis]}});
  }

  double base_;
  double top_;
  double inset_;
  LoopTree loops_;
  Sidewalls walls_;
};

Box bounds_of(const Outline::Loop& loop) {
  Box bounds = empty_box;
  for (const auto& [x, y] : loop) expand(bounds, {x, y, 0});
  return bounds;
}

/// Returns the edges of some loops, less those that lie on or beyond one face of a box.
std::vector<Sidewalls::Edge> edges_within(const std::vector<Outline::Loop>& loops, const Box& box) {
  std::vector<Sidewalls::Edge> edges;
  for (const Outline::Loop& loop : loops) {
    for (size_t i = 0; i < loop.size(); ++i) {
      const auto& [a, b] = std::tie(loop[i], loop[(i + 1) % loop.size()]);
      const auto is_within = [&](u32 axis) {
        return std::max(a[axis], b[axis]) > box.min[axis] && std::min(a[axis], b[axis]) < box.max[axis];
      };
      if (a != b && is_within(0) && is_within(1)) edges.push_back({{{a[0], a[1], 0}, {b[0], b[1], 0}}});
    }
  }
  return edges;
}

/// Returns the edges from which walls lean inward. A prism has none where a face of the domain cuts it off, so a guide
/// keeps its cross-section into the PML. Nor has it any where it meets its own periodic images.
std::vector<Sidewalls::Edge> receding_edges(PlaneRegion region, const Box& bounds, const YeeGrid& grid, bool wrap,
                                            double inset, double crack) {
  Box open = everywhere;
  bool is_repeated = false;
  for (u32 a = 0; a < 2; ++a) {
    const GridAxis& axis = grid.axes[a];
    const bool repeats = axis.wraps && wrap;
    open.min[a] = repeats ? bounds.min[a] - inset : axis.margin();
    open.max[a] = repeats ? bounds.max[a] + inset : axis.length - axis.margin();
    const double span = bounds.max[a] - bounds.min[a];
    if (!repeats || span + crack < axis.length) continue;
    const double count = std::ceil((span + inset + crack) / axis.length);
    if (count > max_images || (2 * count + 1) * real(region.vertex_count()) > max_repeated_vertices)
      fail("would wrap around the periodic faces too often: check its units, or set wrap to false to cut it there");
    region.repeat(a, axis.length, static_cast<size_t>(count));
    is_repeated = true;
  }
  if (is_repeated) region.close_gaps(crack);
  return edges_within(region.loops(), open);
}

}  // namespace

std::unique_ptr<Solid> make_solid(const Prism& prism, const YeeGrid& grid, bool wrap) {
  const double inset = top_inset(prism);
  Box near = everywhere;
  for (u32 a = 0; a < 2; ++a) {
    if (grid.axes[a].wraps && wrap) continue;
    near.min[a] = -std::abs(inset) - 2 * grid.axes[a].largest_width();
    near.max[a] = grid.axes[a].length - near.min[a];
  }
  std::vector<const Outline*> outlines;
  Box bounds = empty_box;
  double extent = std::max({grid.axes[0].length, grid.axes[1].length, std::abs(inset)});
  const auto measure = [&](const Outline::Loop& loop) {
    for (const auto& [x, y] : loop) extent = std::max({extent, std::abs(x), std::abs(y)});
  };
  for (const Outline& outline : prism.outlines) {
    const Box own = bounds_of(outline.vertices);
    if (!intersects(own, near)) continue;
    outlines.push_back(&outline);
    expand(bounds, own.min);
    expand(bounds, own.max);
    measure(outline.vertices);
    std::ranges::for_each(outline.holes, measure);
  }
  if (outlines.empty()) return nullptr;
  if (extent > 1e9 * grid.smallest_cell())
    fail("reaches {:g} m from the origin, which is over a billion cells: check its units", extent);

  PlaneRegion region(outlines, extent);
  const double crack =
      std::min({crack_share_of_height * std::abs(prism.to - prism.from), crack_share_of_inset * inset,
                crack_share_of_cell * std::min(grid.axes[0].smallest_width(), grid.axes[1].smallest_width())});
  if (inset > 0) region.close_gaps(crack);
  const std::vector<Outline::Loop> loops = region.loops();
  if (loops.empty()) fail("has outlines with no area");
  std::vector<Sidewalls::Edge> walls;
  if (inset > 0) walls = receding_edges(std::move(region), bounds, grid, wrap, inset, crack);
  if (inset < 0) walls = edges_within(loops, everywhere);
  return std::make_unique<PrismSolid>(prism, loops, std::move(walls));
}

}  // namespace weft::fdtd
