#include "deformable/meshing/solid_shape.hpp"

#include <weft/detail/rigid/enclosed_solids.hpp>

#include "base/input_checker.hpp"
#include "base/overloaded.hpp"

namespace weft::deformable::meshing {
namespace {

/// A convex solid about the y axis: the hull of two discs with the radii `bottom` and `top`, or that of two spheres.
class RoundSolid : public SolidShape {
 public:
  RoundSolid(double bottom, double top, double height, bool has_round_ends)
      : low_(bottom, -height / 2), high_(top, height / 2), has_round_ends_(has_round_ends) {
    const double radius = std::max(bottom, top);
    const double below = has_round_ends ? std::min(low_.y() - bottom, high_.y() - top) : low_.y();
    const double above = has_round_ends ? std::max(low_.y() + bottom, high_.y() + top) : high_.y();
    bounds = {Point(-radius, below, -radius), Point(radius, above, radius)};
    if (bottom == 0 && below == low_.y()) corners.emplace_back(0, below, 0);
    if (top == 0 && above == high_.y()) corners.emplace_back(0, above, 0);
  }

  bool contains(const Point& point) const override {
    const Planar flat = flattened(point);
    const auto [position, normal] = nearest_in_profile(flat);
    if (has_round_ends_) return (flat - position).dot(normal) < 0;
    return std::abs(flat.y()) < high_.y() && (flat - low_).dot(side_normal()) < 0;
  }

  SurfacePoint nearest(const Point& point) const override {
    const Planar flat = flattened(point);
    const Point outward = flat.x() > 0 ? Point(point.x() / flat.x(), 0, point.z() / flat.x()) : Point(1, 0, 0);
    const auto [position, normal] = nearest_in_profile(flat);
    return {position.x() * outward + Point(0, position.y(), 0), normal.x() * outward + Point(0, normal.y(), 0)};
  }

 private:
  /// The distance from the axis, and y.
  using Planar = Eigen::Vector2d;

  static Planar flattened(const Point& point) { return {std::hypot(point.x(), point.z()), point.y()}; }
  Planar side_normal() const { return Planar(high_.y() - low_.y(), low_.x() - high_.x()).normalized(); }

  /// Returns a position and a normal.
  std::pair<Planar, Planar> nearest_in_profile(const Planar& point) const {
    const Planar side = high_ - low_;
    if (has_round_ends_) {
      // Of the spheres between the two ends, the nearest is that whose line to the point is normal to the side.
      double share = side.x() > 0 ? 1 : 0;
      if (std::abs(side.x()) < side.y()) {
        const double slope = side.x() / std::sqrt(side.y() * side.y() - side.x() * side.x());
        share = std::clamp((point.y() + slope * point.x() - low_.y()) / side.y(), 0.0, 1.0);
      }
      const Planar sphere = low_ + share * side;
      const Planar offset(point.x(), point.y() - sphere.y());
      const Planar normal = offset.squaredNorm() > 0 ? offset.normalized() : Planar(1, 0);
      return {Planar(0, sphere.y()) + sphere.x() * normal, normal};
    }
    std::pair<Planar, Planar> best{low_ + std::clamp((point - low_).dot(side) / side.squaredNorm(), 0.0, 1.0) * side,
                                   side_normal()};
    for (const Planar& rim : {low_, high_}) {
      const Planar on_end(std::min(point.x(), rim.x()), rim.y());
      if ((on_end - point).squaredNorm() < (best.first - point).squaredNorm())
        best = {on_end, Planar(0, std::copysign(1.0, rim.y()))};
    }
    return best;
  }

  Planar low_;
  Planar high_;
  bool has_round_ends_;
};

std::unique_ptr<SolidShape> make_round_solid(const rigid::Shape& shape, f32 bottom, f32 top, f32 height,
                                             bool has_round_ends) {
  const double volume = shape.mass_properties().mass;
  const std::unique_ptr<SolidShape> faceted = make_triangle_solid({shape.surface()});
  auto solid = std::make_unique<RoundSolid>(bottom, top, height, has_round_ends);
  solid->volume = volume;
  solid->area = faceted->area;
  solid->samples = faceted->samples;
  return solid;
}

class InnerPointSearch {
 public:
  using Indices = Eigen::Vector3i;

  InnerPointSearch(const SolidShape& solid, const Lattice& lattice, const std::function<void(const Indices&)>& visit)
      : solid_(solid), lattice_(lattice), visit_(visit) {}

  /// The block's indices run from `first` to `last`.
  void search(const Indices& first, const Indices& last) const {
    const Point middle = lattice_.at((first + last).cast<double>() / 2);
    const Point extent = lattice_.step.cwiseProduct((last - first).cast<double>());
    if (first != last && (solid_.nearest(middle).position - middle).norm() <= extent.norm() / 2) {
      Eigen::Index axis = 0;
      extent.maxCoeff(&axis);
      Indices lower_last = last;
      Indices upper_first = first;
      lower_last[axis] = (first[axis] + last[axis]) / 2;
      upper_first[axis] = lower_last[axis] + 1;
      search(first, lower_last);
      return search(upper_first, last);
    }
    if (!solid_.contains(middle)) return;
    for (int k = first.z(); k <= last.z(); ++k)
      for (int j = first.y(); j <= last.y(); ++j)
        for (int i = first.x(); i <= last.x(); ++i) visit_({i, j, k});
  }

 private:
  const SolidShape& solid_;
  const Lattice& lattice_;
  const std::function<void(const Indices&)>& visit_;
};

}  // namespace

std::unique_ptr<SolidShape> make_solid_shape(const rigid::Shape& shape) {
  using Made = std::unique_ptr<SolidShape>;
  const InputChecker checker("shape");
  const auto rod = [&](const auto& given, bool has_round_ends) {
    return make_round_solid(shape, given.radius, given.top_radius.value_or(given.radius), given.height, has_round_ends);
  };
  return std::visit(
      Overloaded{[&](const rigid::Sphere& ball) { return make_round_solid(shape, ball.radius, ball.radius, 0, true); },
                 [&](const rigid::Capsule& capsule) { return rod(capsule, true); },
                 [&](const rigid::Cylinder& cylinder) { return rod(cylinder, false); },
                 [&](const rigid::Cone& cone) { return make_round_solid(shape, cone.radius, 0, cone.height, false); },
                 [&](const rigid::Box&) { return make_triangle_solid({shape.surface()}); },
                 [&](const rigid::Hull&) { return make_triangle_solid({shape.surface()}); },
                 [&](const Mesh& mesh) {
                   const std::vector<Mesh> parts = rigid::detail::enclosed_solids(mesh);
                   if (parts.empty()) checker.refuse("its mesh is open or flat, and only a closed one can be filled");
                   return make_triangle_solid(parts);
                 },
                 [&](const rigid::Plane&) -> Made { checker.refuse("a plane has no end, and cannot be filled"); },
                 [&](const rigid::HeightField&) -> Made {
                   checker.refuse("a height field has no bottom, and cannot be filled");
                 }},
      shape.form());
}

void visit_inner_points(const SolidShape& solid, const Lattice& lattice,
                        const std::function<void(const Eigen::Vector3i&)>& visit) {
  if (lattice.counts.minCoeff() > 0)
    InnerPointSearch(solid, lattice, visit).search({0, 0, 0}, lattice.counts - Eigen::Vector3i::Ones());
}

}  // namespace weft::deformable::meshing
