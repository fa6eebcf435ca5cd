// Subpixel smoothing (Farjadpour and others, Opt. Lett. 31(20), 2006). Where an interface has the normal n, component c
// sees the permittivity ε given by
//
//   1 / ε = n_c² <1/ε> + (1 - n_c²) / <ε>
//
// where <> is the mean over a cell around its node. couplings.cpp adds the off-diagonal part of the tensor. A
// material's conductivity and poles count with the weight ∂ε/∂ε_material, which is exact along the interface and right
// to first order across it. Where they are strong, interfaces.cpp treats the field across it instead.
//
// The means are integrals along rays on each axis. The jumps in ε that an axis's rays meet give the normal's component
// on that axis.
#include "fdtd/structure/smoothing.hpp"

#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "fdtd/structure/design_region.hpp"
#include "fdtd/structure/ray.hpp"

namespace weft::fdtd {
namespace {

/// A mean across an interface is trusted only while a material's loss and poles stay below a tenth of its permittivity.
/// The loss is measured as σ η₀ length / ε, and at this value σ / ωε reaches that tenth at a wavelength of 126 lengths.
constexpr double max_pole_fraction = 0.1;
constexpr double max_loss_per_length = 0.005;

/// That length is a cell, or this share of the domain if that is more. So a finer grid does not make a loss seem weak,
/// for any wave up to ten times as long as the domain.
constexpr double domain_share = 0.08;

/// A component with n_c² below this lies within 6 degrees of the interface. Its mean is then nearly the arithmetic one,
/// which is right for any loss and any poles.
constexpr double max_tangential_normal_squared = 0.01;

/// At a single interface all the jumps along an axis have one sign, so that their sum is as large as the sum of their
/// sizes. This fraction leaves room for the small jumps that mark a change of material.
constexpr double min_net_jump = 0.9;

struct Sample {
  double place;
  double weight;
};

/// The integrals along the rays of one axis.
struct Sums {
  double length = 0;
  double inverse = 0;
  double jumps = 0;        ///< The sum of the sizes of the jumps in ε.
  double net_jump = 0;     ///< The sum of those jumps with their signs.
  EffectiveMedium along;   ///< The materials, weighted by length.
  EffectiveMedium across;  ///< The materials, weighted by length / ε².

  void clear() {
    length = inverse = jumps = net_jump = 0;
    for (EffectiveMedium* effective : {&along, &across}) {
      effective->eps_or_mu = effective->conductivity = 0;
      effective->weights.clear();
    }
  }
};

/// Integrates over one cell at a time. Each thread keeps one, so that its vectors are not allocated for each cell.
class CellIntegrator {
 public:
  std::optional<EffectiveMedium> medium(const Structure& structure, const ObjectList& objects, const Node& node) {
    if (!integrate(structure, objects, structure.grid.position(node), node.component)) return {};
    const std::optional<Means> means = combine();
    return means ? effective_medium_of(*means) : std::nullopt;
  }

  std::optional<Point> off_diagonal(const Structure& structure, const ObjectList& objects, const Index& vertex) {
    const YeeGrid& grid = structure.grid;
    const Point center{grid.axes[0].position(vertex[0]), grid.axes[1].position(vertex[1]),
                       grid.axes[2].position(vertex[2])};
    if (!integrate(structure, objects, center, Component::ex) || is_axis_aligned_ || has_special_object_) return {};
    const std::optional<Means> means = combine();
    if (!means || means->inverse * means->permittivity < 1 + tolerance || std::ranges::count(means->normal, 0.0) > 1)
      return {};
    Point normal;
    for (u32 a = 0; a < 3; ++a) {
      // Jumps that cancel belong to a thin layer, for which the signs of the normal's components are not known.
      if (std::abs(sums_[a].net_jump) < min_net_jump * sums_[a].jumps) return {};
      normal[a] = std::copysign(means->normal[a], sums_[a].net_jump);
    }
    return std::sqrt(means->inverse - 1 / means->permittivity) * normal;
  }

 private:
  struct Means {
    double permittivity = 0;
    double inverse = 0;
    Point normal{};       ///< It has no signs, and is zero if the rays met no jump.
    Point axis_weight{};  ///< The weight of each axis's sums in a mean.
  };

  /// Returns false if the cell has one owner.
  bool integrate(const Structure& structure, const ObjectList& objects, const Point& center, Component component) {
    structure_ = &structure;
    component_ = component;
    is_axis_aligned_ = true;
    has_strong_loss_or_poles_ = false;
    seen_.clear();
    const YeeGrid& grid = structure.grid;
    Box cell;
    Box folded;
    bool is_across_face = false;
    for (u32 a = 0; a < grid.dimensions(); ++a) {
      const GridAxis& axis = grid.axes[a];
      pieces_[a] = axis.fold_cell(center[a]);
      cell.min[a] = axis.shifted(center[a], tolerance - 0.5);
      cell.max[a] = axis.shifted(center[a], 0.5 - tolerance);
      widths_[a] = axis.width_around(center[a]);
      const Interval span = axis.fold_bounds({cell.min[a], cell.max[a]});
      folded.min[a] = span.from;
      folded.max[a] = span.to;
      is_across_face = is_across_face || is_split(a);
    }
    if (Structure::narrow(objects, folded, objects_)) return false;
    if (is_across_face) structure.narrow_across_faces(objects, cell, objects_);
    has_special_object_ = std::ranges::any_of(
        objects_, [](const GeometricObject* object) { return object->thin || object->shape->by_axis; });
    std::erase_if(objects_, [](const GeometricObject* object) { return object->thin.has_value(); });
    for (u32 a = 0; a < 3; ++a) place_rays(a);
    for (u32 a = 0; a < 3; ++a) sums_[a].clear();
    for (u32 a = 0; a < grid.dimensions(); ++a) cast_rays(a);
    return true;
  }

  /// Returns whether the cell lies across a periodic face on an axis.
  bool is_split(u32 axis) const {
    return structure_->grid.axes[axis].wraps && pieces_[axis][1].to > pieces_[axis][1].from;
  }

  /// Chooses the rays' coordinates on an axis. Between axis-aligned planes one ray is exact. Curved surfaces get 16
  /// rays along each axis, as a row in 2D and as 4 by 4 in 3D. The two halves of a split cell share the rays that a
  /// whole cell would have.
  void place_rays(u32 axis) {
    std::vector<Sample>& samples = samples_[axis];
    const GridAxis& along = structure_->grid.axes[axis];
    if (along.is_flat()) return samples.assign(1, {0, 1});
    samples.clear();
    const size_t rays = (structure_->grid.dimensions() == 2 ? 16U : 4U) / (is_split(axis) ? 2U : 1U);
    for (const Interval& piece : pieces_[axis]) {
      if (piece.to <= piece.from) continue;
      cuts_.clear();
      const auto is_planar = [&](const GeometricObject* object) {
        return object->solid->add_planes(axis, piece, cuts_);
      };
      const bool are_planar = std::ranges::all_of(objects_, is_planar);
      // A split cell meets up to eight images of a shape, each with planes that repeat or lie beyond this half.
      if (is_split(axis)) keep_distinct_cuts(piece);
      if (!are_planar || cuts_.size() > 4 * rays) {
        cuts_.clear();
        for (size_t i = 1; i < rays; ++i) cuts_.push_back(std::lerp(piece.from, piece.to, real(i) / real(rays)));
      }
      for_each_interval(piece, cuts_, widths_[axis], [&](Interval interval) {
        samples.push_back({std::midpoint(interval.from, interval.to), (interval.to - interval.from) / widths_[axis]});
      });
    }
    is_axis_aligned_ = is_axis_aligned_ && samples.size() <= 3;
  }

  void keep_distinct_cuts(Interval within) {
    std::erase_if(cuts_, [&](double cut) { return cut <= within.from || cut >= within.to; });
    std::ranges::sort(cuts_);
    cuts_.erase(std::ranges::unique(cuts_).begin(), cuts_.end());
  }

  void cast_rays(u32 axis) {
    const u32 u = (axis + 1) % 3;
    const u32 v = (axis + 2) % 3;
    for (const Sample& first : samples_[u]) {
      for (const Sample& second : samples_[v]) {
        Point through{};
        through[u] = first.place;
        through[v] = second.place;
        std::optional<MaterialSample> before;
        for (const Interval& piece : pieces_[axis]) {
          if (piece.to > piece.from) cast({through, axis, piece}, first.weight * second.weight, before);
        }
      }
    }
  }

  void cast(const Segment& ray, double weight, std::optional<MaterialSample>& before) {
    Sums& sums = sums_[ray.axis];
    const double cell = widths_[ray.axis];
    caster_.cast(objects_, ray, cell, [&](Interval interval, const Owner& owner) {
      const std::optional<MaterialSample>& seen = sample_of(owner);
      if (!seen) return;
      const MaterialSample here = *seen;
      const double length = weight * (interval.to - interval.from) / cell;
      sums.length += length;
      sums.inverse += length / here.eps_or_mu;
      sums.along.add(here, length);
      sums.across.add(here, length / squared(here.eps_or_mu));
      // Materials may differ in their poles or their loss alone, and this small jump still gives their interface a
      // normal.
      constexpr double min_jump = 1e-3;
      if (before) {
        sums.net_jump += weight / cell * (here.eps_or_mu - before->eps_or_mu);
        sums.jumps +=
            weight / cell *
            (std::abs(here.eps_or_mu - before->eps_or_mu) + (here.material == before->material ? 0 : min_jump));
      }
      before = here;
    });
  }

  /// Returns an owner's material, or nothing for an exclusive owner. It caches them, because most cells have two owners
  /// that all their rays meet.
  const std::optional<MaterialSample>& sample_of(const Owner& owner) {
    for (const auto& [known, material_sample] : seen_) {
      if (known.object == owner.object && known.voxel == owner.voxel) return material_sample;
    }
    if (seen_.size() == 8) seen_.clear();
    if (is_exclusive(*structure_, owner, component_)) {
      has_special_object_ = true;
      return seen_.emplace_back(owner, std::nullopt).second;
    }
    const MaterialSample material_sample = structure_->material_sample(owner, component_);
    has_strong_loss_or_poles_ = has_strong_loss_or_poles_ ||
                                has_strong_loss(*structure_, material_sample, field_of(component_)) ||
                                (is_electric(component_) && has_strong_poles(*structure_, material_sample));
    return seen_.emplace_back(owner, material_sample).second;
  }

  /// The rays that cross the interface most steeply measure it best, so each axis counts by its part of n².
  std::optional<Means> combine() const {
    Means means{.normal = {sums_[0].jumps, sums_[1].jumps, sums_[2].jumps}};
    const double size = norm(means.normal);
    if (size != 0) means.normal = (1 / size) * means.normal;
    Point& axis_weight = means.axis_weight;
    for (u32 a = 0; a < 3; ++a) axis_weight[a] = sums_[a].length == 0 ? 0 : size == 0 ? 1 : squared(means.normal[a]);
    const double total_weight = axis_weight[0] + axis_weight[1] + axis_weight[2];
    if (total_weight == 0) return {};
    for (u32 a = 0; a < 3; ++a) {
      if (axis_weight[a] != 0) axis_weight[a] /= total_weight * sums_[a].length;
      means.permittivity += axis_weight[a] * sums_[a].along.eps_or_mu;
      means.inverse += axis_weight[a] * sums_[a].inverse;
    }
    return means;
  }

  std::optional<EffectiveMedium> effective_medium_of(const Means& means) const {
    const auto& [mean, inverse, normal, axis_weight] = means;
    const double normal_squared = squared(normal[axis_of(component_)]);
    EffectiveMedium effective{.eps_or_mu = 1 / (normal_squared * inverse + (1 - normal_squared) / mean)};
    const auto add = [&](const EffectiveMedium& sum, double weight) {
      effective.conductivity += weight * sum.conductivity;
      for (const MaterialWeight& share : sum.weights) effective.add_weight(share.material, weight * share.weight);
    };
    for (u32 a = 0; a < 3; ++a) {
      add(sums_[a].along, axis_weight[a] * (1 - normal_squared) * squared(effective.eps_or_mu / mean));
      add(sums_[a].across, axis_weight[a] * normal_squared * squared(effective.eps_or_mu));
    }
    if (normal_squared > max_tangential_normal_squared && has_strong_loss_or_poles_) return {};
    return effective;
  }

  const Structure* structure_ = nullptr;
  Component component_ = Component::ex;
  bool is_axis_aligned_ = true;            ///< Whether the cell is cut only by a few planes normal to the axes.
  bool has_special_object_ = false;        ///< Whether it has a sheet, a wire, or an anisotropic or exclusive owner.
  bool has_strong_loss_or_poles_ = false;  ///< Whether any material in it has strong loss or poles.
  ObjectList objects_;
  Point widths_{};
  std::array<std::array<Interval, 2>, 3> pieces_{};
  std::array<std::vector<Sample>, 3> samples_;
  std::array<Sums, 3> sums_;
  RayCaster caster_;
  std::vector<std::pair<Owner, std::optional<MaterialSample>>> seen_;
  std::vector<double> cuts_;
};

/// It is behind a pointer, as each use of a member would otherwise look the thread's storage up.
CellIntegrator& own_integrator() {
  thread_local const auto integrator = std::make_unique<CellIntegrator>();
  return *integrator;
}

}  // namespace

bool has_strong_loss(const Structure& structure, const MaterialSample& here, Field field) {
  const double impedance = field == Field::electric ? vacuum_impedance : 1 / vacuum_impedance;
  const YeeGrid& grid = structure.grid;
  double length = grid.smallest_cell();
  if (field == Field::electric && grid.rules == Rules::current)
    length = std::max(length, domain_share * std::ranges::max(grid.domain().max));
  return here.conductivity * impedance * length > max_loss_per_length * here.eps_or_mu;
}

bool has_strong_poles(const Structure& structure, const MaterialSample& here) {
  const auto is_strong =
      Overloaded{[](const Drude&) { return true; },
                 [&](const Debye& pole) { return pole.strength > max_pole_fraction * here.eps_or_mu; },
                 [&](const Lorentz& pole) { return pole.strength > max_pole_fraction * here.eps_or_mu; }};
  return std::ranges::any_of(structure.materials[here.material].poles,
                             [&](const Pole& pole) { return std::visit(is_strong, pole); });
}

std::optional<EffectiveMedium> smoothed_medium(const Structure& structure, const ObjectList& objects,
                                               const Node& node) {
  return own_integrator().medium(structure, objects, node);
}

std::optional<Point> smoothed_off_diagonal(const Structure& structure, const ObjectList& objects, const Index& vertex) {
  if (is_beside_design(structure, objects, vertex)) return {};
  return own_integrator().off_diagonal(structure, objects, vertex);
}

}  // namespace weft::fdtd
