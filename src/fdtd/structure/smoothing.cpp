// Subpixel smoothing (Farjadpour and others, Opt. Lett. 31(20), 2006), with the tensor's diagonal only. Where an
// interface has the normal n, a component c sees
//
//   1 / ε = n_c² <1/ε> + (1 - n_c²) / <ε>
//
// with means over a cell around its node. A material's conductivity and poles count by ∂ε/∂ε_material, which is exact
// along the interface and right to first order across it.
//
// The means come from rays along each axis, on which each solid gives its exact spans, so shapes that abut leave no
// gap. The jumps that an axis's rays meet give the normal's part on that axis.
#include "fdtd/structure/smoothing.hpp"

namespace weft::fdtd {
namespace {

struct Sample {
  double place;
  double weight;
};

/// The integrals along the rays of one axis.
struct Sums {
  double length = 0;
  double inverse = 0;
  double jumps = 0;
  Mixture along;   ///< Weighted by length,
  Mixture across;  ///< and by length / ε².

  void clear() {
    length = inverse = jumps = 0;
    for (Mixture* mixture : {&along, &across}) {
      mixture->base = mixture->conductivity = 0;
      mixture->shares.clear();
    }
  }
};

/// One for each thread, for the sake of its vectors' room.
class CellIntegrator {
 public:
  std::optional<Mixture> integrate(const Structure& structure, const Parts& parts, const Node& node) {
    structure_ = &structure;
    component_ = node.component;
    const YeeGrid& grid = structure.grid;
    const Point center = grid.position(node);
    Box cell;
    for (u32 a = 0; a < grid.dimensions(); ++a) {
      const GridAxis& axis = grid.axes[a];
      pieces_[a] = axis.fold_cell(center[a]);
      const Interval span =
          axis.fold_bounds({center[a] - axis.step * (0.5 - hair), center[a] + axis.step * (0.5 - hair)});
      cell.min[a] = span.from;
      cell.max[a] = span.to;
    }
    if (Structure::narrow(parts, cell, parts_)) return {};
    std::erase_if(parts_, [](const Part* part) { return part->thin.has_value(); });
    for (u32 a = 0; a < 3; ++a) place_rays(a);
    for (u32 a = 0; a < 3; ++a) sums_[a].clear();
    for (u32 a = 0; a < grid.dimensions(); ++a) cast_rays(a);
    return combine();
  }

 private:
  /// Between planes, one ray is exact.
  void place_rays(u32 axis) {
    std::vector<Sample>& samples = samples_[axis];
    const GridAxis& along = structure_->grid.axes[axis];
    if (along.is_flat()) return samples.assign(1, {0, 1});
    samples.clear();
    const size_t rays = structure_->grid.dimensions() == 2 ? 8 : 4;
    for (const Interval& piece : pieces_[axis]) {
      if (piece.to <= piece.from) continue;
      cuts_.clear();
      const auto is_planar = [&](const Part* part) { return part->solid->add_planes(axis, piece, cuts_); };
      if (!std::ranges::all_of(parts_, is_planar) || cuts_.size() > 4 * rays) {
        cuts_.clear();
        for (size_t i = 1; i < rays; ++i) cuts_.push_back(std::lerp(piece.from, piece.to, real(i) / real(rays)));
      }
      for_each_stretch(piece, along.step, [&](double middle, double width) { samples.push_back({middle, width}); });
    }
  }

  /// Visits the parts into which `cuts_` divide a range, slivers aside, with their widths in cells.
  template <class Visit>
  void for_each_stretch(Interval range, double cell, const Visit& visit) {
    cuts_.push_back(range.to);
    std::ranges::sort(cuts_);
    double from = range.from;
    for (const double cut : cuts_) {
      const double to = std::min(cut, range.to);
      if (to - from < hair * cell) continue;
      visit(std::midpoint(from, to), (to - from) / cell);
      from = to;
    }
  }

  void cast_rays(u32 axis) {
    const u32 u = (axis + 1) % 3;
    const u32 v = (axis + 2) % 3;
    for (const Sample& first : samples_[u]) {
      for (const Sample& second : samples_[v]) {
        Point through{};
        through[u] = first.place;
        through[v] = second.place;
        std::optional<Substance> before;
        for (const Interval& piece : pieces_[axis]) {
          if (piece.to > piece.from) cast({through, axis, piece}, first.weight * second.weight, before);
        }
      }
    }
  }

  void cast(const Segment& ray, double weight, std::optional<Substance>& before) {
    spans_.clear();
    span_parts_.clear();
    for (const Part* part : parts_) {
      if (touch(part->solid->bounds, ray.box())) part->solid->add_spans(ray, spans_);
      span_parts_.resize(spans_.size(), part);
    }
    cuts_.clear();
    for (const Span& span : spans_) cuts_.insert(cuts_.end(), {span.range.from, span.range.to});

    Sums& sums = sums_[ray.axis];
    const double cell = structure_->grid.axes[ray.axis].step;
    for_each_stretch(ray.range, cell, [&](double middle, double width) {
      const auto holds = [&](const Span& span) { return span.range.from <= middle && middle <= span.range.to; };
      const auto found = static_cast<size_t>(std::ranges::find_if(spans_, holds) - spans_.begin());
      const Owner owner = found == spans_.size() ? Owner{} : Owner{span_parts_[found], spans_[found].voxel};
      if (is_exclusive(*structure_, owner, component_)) return;
      const Substance here = structure_->substance(owner, component_);
      const double length = weight * width;
      sums.length += length;
      sums.inverse += length / here.base;
      sums.along.add(here, length);
      sums.across.add(here, length / squared(here.base));
      // Materials may differ in their poles or their loss alone.
      constexpr double least_jump = 1e-3;
      if (before)
        sums.jumps +=
            weight / cell * (std::abs(here.base - before->base) + (here.material == before->material ? 0 : least_jump));
      before = here;
    });
  }

  /// The rays that cross the interface most steeply measure it best, so each axis counts by its part of n².
  std::optional<Mixture> combine() const {
    Point normal{sums_[0].jumps, sums_[1].jumps, sums_[2].jumps};
    const double size = inner(normal, normal);
    Point trust{};
    for (u32 a = 0; a < 3; ++a) trust[a] = sums_[a].length == 0 ? 0 : size == 0 ? 1 : squared(normal[a]);
    const double all_trust = trust[0] + trust[1] + trust[2];
    if (all_trust == 0) return {};
    double mean = 0;
    double inverse = 0;
    for (u32 a = 0; a < 3; ++a) {
      if (trust[a] != 0) trust[a] /= all_trust * sums_[a].length;
      mean += trust[a] * sums_[a].along.base;
      inverse += trust[a] * sums_[a].inverse;
    }

    const double facing = size == 0 ? 0 : squared(normal[axis_of(component_)]) / size;
    Mixture mixture{.base = 1 / (facing * inverse + (1 - facing) / mean)};
    const auto add = [&](const Mixture& part, double weight) {
      mixture.conductivity += weight * part.conductivity;
      for (const Share& share : part.shares) mixture.add_share(share.material, weight * share.weight);
    };
    for (u32 a = 0; a < 3; ++a) {
      add(sums_[a].along, trust[a] * (1 - facing) * squared(mixture.base / mean));
      add(sums_[a].across, trust[a] * facing * squared(mixture.base));
    }
    // Across an interface, a diluted metal has a resonance that the real one lacks.
    if (facing > 0.01 && is_electric(component_) && has_drude_pole(mixture)) return {};
    return mixture;
  }

  bool has_drude_pole(const Mixture& mixture) const {
    return std::ranges::any_of(mixture.shares, [&](const Share& share) {
      return std::ranges::any_of(structure_->materials[share.material].poles,
                                 [](const Pole& pole) { return std::holds_alternative<Drude>(pole); });
    });
  }

  const Structure* structure_ = nullptr;
  Component component_ = Component::ex;
  Parts parts_;
  std::array<std::array<Interval, 2>, 3> pieces_{};
  std::array<std::vector<Sample>, 3> samples_;
  std::array<Sums, 3> sums_;
  std::vector<Span> spans_;
  Parts span_parts_;
  std::vector<double> cuts_;
};

}  // namespace

std::optional<Mixture> smoothed_mixture(const Structure& structure, const Parts& parts, const Node& node) {
  thread_local CellIntegrator integrator;
  return integrator.integrate(structure, parts, node);
}

}  // namespace weft::fdtd
