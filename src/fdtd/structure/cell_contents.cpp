// Measures a cell with rays along each axis. By the divergence theorem, the rays that enter a material less those that
// leave it give the gradient of its fill, which is normal to its surface. Unlike the normal of smoothing.cpp, that
// needs no contrast in any one number, which two crystals may lack.
#include "fdtd/structure/cell_contents.hpp"

#include "fdtd/math/index_range.hpp"
#include "fdtd/structure/effective_medium.hpp"
#include "fdtd/structure/ray.hpp"

namespace weft::fdtd {
namespace {

/// What the rays along each axis have found of one material.
struct MaterialTally {
  MaterialSample sample;
  Point length{};
  Point gradient{};
  Point crossings{};  ///< The same sum as the gradient's, with no signs.
};

class CellSurvey {
 public:
  CellSurvey(const Structure& structure, const ObjectList& objects, const Point& center)
      : structure_(structure), objects_(objects), center_(center) {
    const u32 dimensions = structure.grid.dimensions();
    const size_t across = dimensions == 2 ? 16 : 6;
    for (u32 a = 0; a < dimensions; ++a) {
      Index rays{across, across, dimensions == 2 ? 1 : across};
      rays[a] = 1;
      for_each_index({}, rays, [&](const Index& i) {
        Point through{};
        for (u32 b = 0; b < dimensions; ++b) {
          const GridAxis& axis = structure.grid.axes[b];
          through[b] = axis.fold(std::lerp(axis.shifted(center[b], -0.5), axis.shifted(center[b], 0.5),
                                           (real(i[b]) + 0.5) / real(rays[b])));
        }
        cast(through, a);
      });
    }
  }

  /// The rays that cross the interface most steeply measure it best, so each axis counts by its part of n².
  CellContents contents() const {
    CellContents found{.has_exclusive_owner = has_exclusive_owner_};
    if (tallies_.empty()) return found;
    const MaterialTally& main =
        *std::ranges::max_element(tallies_, {}, [](const MaterialTally& each) { return norm(each.crossings); });
    const double crossings = norm(main.crossings);
    if (norm(main.gradient) > crossings / 2) {
      found.normal = (1 / norm(main.gradient)) * main.gradient;
    } else {
      // The two faces of a thin layer cancel, so only the nearest axis is known.
      found.normal =
          isotropic(1)[static_cast<size_t>(std::ranges::max_element(main.crossings) - main.crossings.begin())];
    }
    Point weights{1, 1, 1};
    for (u32 a = 0; crossings != 0 && a < 3; ++a) weights[a] = squared(main.crossings[a] / crossings);
    double total = 0;
    for (const MaterialTally& each : tallies_) total += dot(weights, each.length);
    for (const MaterialTally& each : tallies_) found.parts.push_back({each.sample, dot(weights, each.length) / total});
    return found;
  }

 private:
  size_t tally_of(const MaterialSample& sample) {
    const auto found =
        static_cast<size_t>(std::ranges::find(tallies_, sample, &MaterialTally::sample) - tallies_.begin());
    if (found == tallies_.size()) tallies_.push_back({sample});
    return found;
  }

  void cast(const Point& through, u32 a) {
    const GridAxis& axis = structure_.grid.axes[a];
    const double width = axis.width_around(center_[a]);
    std::optional<size_t> before;
    const auto visit = [&](Interval interval, const Owner& owner) {
      if (is_exclusive(structure_, owner, Component::ex)) {
        has_exclusive_owner_ = true;
        return;
      }
      const size_t here = tally_of(structure_.material_sample(owner, Component::ex));
      tallies_[here].length[a] += (interval.to - interval.from) / width;
      if (before && *before != here) {
        tallies_[here].gradient[a] += 1 / width;
        tallies_[*before].gradient[a] -= 1 / width;
        for (const size_t each : {here, *before}) tallies_[each].crossings[a] += 1 / width;
      }
      before = here;
    };
    for (const Interval& piece : axis.fold_cell(center_[a])) {
      if (piece.to > piece.from) caster_.cast(objects_, {through, a, piece}, width, visit);
    }
  }

  const Structure& structure_;
  const ObjectList& objects_;
  Point center_;
  RayCaster caster_;
  std::vector<MaterialTally> tallies_;
  bool has_exclusive_owner_ = false;
};

}  // namespace

CellContents cell_contents(const Structure& structure, const ObjectList& objects, const Point& center) {
  return CellSurvey(structure, objects, center).contents();
}

}  // namespace weft::fdtd
