// A convex body lies behind each of its tangent planes. So two points of a surface conflict if one lies in front of
// the other's tangent plane, and its height there says how much. The best cut separates the greatest sum of conflicts
// among a sample of points. Unlike the volume of the parts' hulls, that sum also rewards the first cut of a ring or a
// bowl.
#include "rigid/decomposition/cut_choice.hpp"

#include <algorithm>

namespace weft::rigid::decomposition {
namespace {

class Conflicts {
 public:
  Conflicts(const Cell& cell, const Concavity& concavity)
      : source_(cell.source()), samples_(draw_samples(cell, concavity.covered, rows)) {
    for (const SurfaceSample& other : draw_samples(cell, exposed_fragments(cell), columns - rows))
      samples_.push_back(other);
    for (size_t i = 0; i < rows; ++i) {
      for (size_t k = 0; k < samples_.size(); ++k)
        heights_[i][k] = std::max(samples_[i].normal.dot(samples_[k].point - samples_[i].point) - source_.snap, 0.0);
    }
  }

  /// Returns the samples of what the hull covers.
  std::span<const SurfaceSample> covered() const { return std::span(samples_).first(rows); }

  /// Returns the sample that conflicts most with a covered one.
  const SurfaceSample& opponent_of(size_t i) const {
    return samples_[static_cast<size_t>(std::ranges::max_element(heights_[i]) - heights_[i].begin())];
  }

  double separated_by(const CuttingPlane& plane) const {
    std::array<std::array<double, columns>, 2> is_on_side{};
    for (size_t k = 0; k < samples_.size(); ++k)
      is_on_side[source_.goes_to_front(plane, plane.height_of(samples_[k].point), samples_[k].normal) ? 1 : 0][k] = 1;
    using Row = Eigen::Map<const Eigen::Matrix<double, columns, 1>>;
    double sum = 0;
    for (size_t i = 0; i < rows; ++i)
      sum += Row(heights_[i].data()).dot(Row(is_on_side[is_on_side[0][i] == 0 ? 0 : 1].data()));
    return sum;
  }

 private:
  /// The first `rows` samples are of what is covered, and the rest of the whole surface.
  static constexpr size_t rows = 64;
  static constexpr size_t columns = 96;

  const Source& source_;
  std::vector<SurfaceSample> samples_;
  std::array<std::array<double, columns>, rows> heights_{};
};

std::vector<CuttingPlane> candidates_for(const Conflicts& conflicts) {
  const std::span<const SurfaceSample> covered = conflicts.covered();
  std::vector<CuttingPlane> planes;
  // A cut along a flat face comes before all others, since that leaves the face in one piece.
  for (const SurfaceSample& sample : covered) {
    if (sample.fragment->facet->is_flat) planes.push_back(CuttingPlane::through(sample.point, sample.normal));
  }
  if (!planes.empty()) return planes;

  Point middle = Point::Zero();
  for (const SurfaceSample& sample : covered) middle += sample.point / static_cast<double>(covered.size());
  for (int axis = 0; axis < 3; ++axis) planes.push_back(CuttingPlane::through(middle, Point::Unit(axis)));
  for (size_t i = 0; i < covered.size(); i += 2) {
    const SurfaceSample& one = covered[i];
    const SurfaceSample& other = conflicts.opponent_of(i);
    planes.push_back(CuttingPlane::through(one.point, one.normal));
    // The plane that bisects two tangent planes holds the crease between two faces, or the axis of a round wall.
    const Point turn = one.normal - other.normal;
    if (turn.norm() < 1e-3) continue;
    planes.push_back({turn.normalized(), (one.normal.dot(one.point) - other.normal.dot(other.point)) / turn.norm()});
    planes.push_back(CuttingPlane::through(middle, turn.normalized()));
  }
  return planes;
}

}  // namespace

CuttingPlane choose_cut(const Cell& cell, const Concavity& concavity) {
  if (concavity.covered.empty()) return concavity.across_gap.value();
  const Conflicts conflicts(cell, concavity);
  // What covers a sample lies in front of its tangent plane, so that cut serves if no sample has met a conflict.
  CuttingPlane best = CuttingPlane::through(conflicts.covered()[0].point, conflicts.covered()[0].normal);
  double most = 0;
  for (const CuttingPlane& plane : candidates_for(conflicts)) {
    const double separated = conflicts.separated_by(plane);
    if (separated <= most) continue;
    most = separated;
    best = plane;
  }
  return best;
}

}  // namespace weft::rigid::decomposition
