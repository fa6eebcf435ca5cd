#include "fdtd/structure/periodic_images.hpp"

#include "fdtd/math/index_range.hpp"

namespace weft::fdtd {
namespace {

/// An image that lies this many cells outside the domain can still affect a node, as `thin_wall` in conductors.cpp
/// looks that far.
constexpr double image_reach = 1.5;

/// Beyond this many cells from the origin, a double cannot place an image to within `tolerance`.
constexpr double max_image_distance = 1e9;

class TranslatedSolid : public Solid {
 public:
  TranslatedSolid(std::shared_ptr<const Solid> solid, const Point& offset) : solid_(std::move(solid)), offset_(offset) {
    bounds = {solid_->bounds.min + offset, solid_->bounds.max + offset};
  }

  Overlap overlap(const Box& box) const override { return solid_->overlap({box.min - offset_, box.max - offset_}); }

  void add_spans(const Segment& segment, std::vector<Span>& spans) const override {
    const double offset = offset_[segment.axis];
    const Interval range{segment.range.from - offset, segment.range.to - offset};
    const size_t first = spans.size();
    solid_->add_spans({segment.through - offset_, segment.axis, range}, spans);
    // Rounding must not move a span off a segment that it touched.
    for (Span& span : std::span(spans).subspan(first)) {
      const auto [from, to] = span.range;
      span.range = {from <= range.to ? std::min(from + offset, segment.range.to) : from + offset,
                    to >= range.from ? std::max(to + offset, segment.range.from) : to + offset};
    }
  }

  bool add_planes(u32 axis, Interval range, std::vector<double>& planes) const override {
    const size_t first = planes.size();
    if (!solid_->add_planes(axis, {range.from - offset_[axis], range.to - offset_[axis]}, planes)) return false;
    for (double& plane : std::span(planes).subspan(first)) plane += offset_[axis];
    return true;
  }

 private:
  std::shared_ptr<const Solid> solid_;
  Point offset_;
};

/// Returns whether all the cross-sections of a solid along an axis are the same.
bool is_prism_along(const Solid& solid, u32 axis) {
  std::vector<double> planes;
  return solid.extrusion_axis == axis ||
         (solid.add_planes(axis, {solid.bounds.min[axis], solid.bounds.max[axis]}, planes) && planes.size() <= 2);
}

/// Returns the least and the greatest number of periods by which an object must be moved along an axis.
Interval shifts_on(const GridAxis& axis, u32 a, const GeometricObject& object) {
  const Interval bounds{object.solid->bounds.min[a], object.solid->bounds.max[a]};
  if (!repeats(axis, *object.shape, bounds)) return {0, 0};
  const auto shifts_within = [&](double margin, Interval span) {
    return Interval{std::ceil((span.from - margin - bounds.to) / axis.length),
                    std::floor((span.to + margin - bounds.from) / axis.length)};
  };
  // If one image of a prism covers the whole period, the others add nothing.
  const Interval covering = shifts_within(axis.margin(), {axis.length, 0});
  if (covering.from > covering.to || !is_prism_along(*object.solid, a))
    return shifts_within(image_reach * axis.largest_width(), {0, axis.length});
  const double shift = std::clamp(0.0, covering.from, covering.to);
  return {shift, shift};
}

GeometricObject moved(const YeeGrid& grid, GeometricObject object, const Point& offset) {
  if (offset != Point{}) object.solid = std::make_shared<TranslatedSolid>(object.solid, offset);
  for (u32 a = 0; object.thin && object.shape->wrap && a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    if (!object.thin->plane[a] || !axis.wraps) continue;
    object.thin->middle[a] += offset[a];
    const auto cells = static_cast<std::ptrdiff_t>(axis.cells);
    object.thin->plane[a] = (axis.nearest_unbounded_plane(object.thin->middle[a]) % cells + cells) % cells;
  }
  return object;
}

}  // namespace

void refuse_images(const Subject& subject) {
  subject.refuse(
      "would wrap around the periodic faces over {:g} times, or lies too far from them: check its units, or set wrap "
      "to false to cut it at the faces",
      max_images);
}

std::vector<GeometricObject> periodic_images(const YeeGrid& grid, const GeometricObject& object) {
  Lattice shifts{.step = {1, 1, 1}};
  Box near = everywhere;
  double count = 1;
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = grid.axes[a];
    const auto [least, greatest] = shifts_on(axis, a, object);
    count *= greatest - least + 1;
    // Most images of a long, slanting shape may miss the domain, so more are looked at than can be kept.
    if (count > squared(max_images) || std::max(-least, greatest) * real(axis.cells) > max_image_distance)
      refuse_images(object.subject);
    shifts.origin[a] = least;
    shifts.size[a] = static_cast<size_t>(greatest - least + 1);
    near.min[a] = axis.is_flat() ? 0 : -image_reach * axis.largest_width();
    near.max[a] = axis.length - near.min[a];
  }

  std::vector<Point> offsets;
  for_each_index({}, shifts.size, [&](const Index& index) {
    Point offset = shifts.point(index);
    for (u32 a = 0; a < 3; ++a) offset[a] *= grid.axes[a].length;
    const bool misses = offset != Point{} && !object.thin &&
                        object.solid->overlap({near.min - offset, near.max - offset}) == Overlap::none;
    if (!misses) offsets.push_back(offset);
    if (real(offsets.size()) > max_images) refuse_images(object.subject);
  });
  std::ranges::sort(offsets, std::greater(), [](const Point& offset) { return std::pair(norm(offset), offset); });

  std::vector<GeometricObject> images;
  images.reserve(offsets.size());
  for (const Point& offset : offsets) images.push_back(moved(grid, object, offset));
  return images;
}

}  // namespace weft::fdtd
