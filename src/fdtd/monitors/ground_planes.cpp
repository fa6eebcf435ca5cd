#include "fdtd/monitors/ground_planes.hpp"

#include "fdtd/math/index_range.hpp"
#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {
namespace {

/// A ground that reflects less than this share of a field at normal incidence gets a note, as images take it for
/// perfect.
constexpr double min_reflection = 0.98;

class GroundFinder {
 public:
  GroundFinder(const MonitorContext& context, const Box& box) : context_(context), grid_(context.grid) {
    for (u32 a = 0; a < grid_.dimensions(); ++a)
      faces_[a] = {grid_.axes[a].nearest_plane(box.min[a]), grid_.axes[a].nearest_plane(box.max[a])};
  }

  std::vector<GroundPlane> find() {
    std::array<std::vector<std::optional<GroundPlane>>, 3> options;
    for (u32 a = 0; a < 3; ++a) options[a] = options_on(a);
    // Two grounds that form a corner need each fill only the part of its plane that the other leaves open.
    std::vector<GroundPlane> best;
    double conductivity = infinity;
    for_each_index({}, {options[0].size(), options[1].size(), options[2].size()}, [&](const Index& choice) {
      std::vector<GroundPlane> grounds;
      for (u32 a = 0; a < 3; ++a) {
        if (options[a][choice[a]]) grounds.push_back(*options[a][choice[a]]);
      }
      least_conductivity_ = infinity;
      const auto is_there = [&](const GroundPlane& ground) { return !ground.is_shape || fills(ground, grounds); };
      if (!std::ranges::all_of(grounds, is_there)) return;
      require_open(best, grounds);
      if (shapes_among(grounds) >= shapes_among(best))
        std::tie(best, conductivity) = std::pair(grounds, least_conductivity_);
    });
    if (conductivity != infinity) least_conductivity = conductivity;
    return best;
  }

  std::optional<double> least_conductivity;  ///< That of the grounds that were found, unless they are perfect.

 private:
  static std::ptrdiff_t shapes_among(const std::vector<GroundPlane>& grounds) {
    return std::ranges::count(grounds, true, &GroundPlane::is_shape);
  }

  /// The first option is the axis's wall, or nothing. The others are the faces of the box that lie on no wall.
  std::vector<std::optional<GroundPlane>> options_on(u32 a) const {
    const GridAxis& axis = grid_.axes[a];
    std::vector<std::optional<GroundPlane>> options(1);
    if (axis.is_flat()) return options;
    if (axis.is_periodic())
      context_.subject.refuse(
          "needs open space, but the scene is periodic on {}, and an endless array has no far field", "xyz"[a]);
    for (size_t side = 0; side < 2; ++side) {
      const size_t end = side * axis.cells;
      if (axis.pml[side] == 0) {
        if (options[0]) refuse_guide(a);
        options[0] = GroundPlane{a, side, end, axis.position(end), axis.ends[side] == Boundary::pmc};
      }
      const size_t face = faces_[a][side];
      if (face != end) options.emplace_back(GroundPlane{a, side, face, axis.position(face), false, true});
    }
    return options;
  }

  [[noreturn]] void refuse_guide(u32 axis) const {
    context_.subject.refuse(
        "needs open space, but has a wall or a ground on both sides on {}. Waves between two planes are "
        "guided, and have no far field: make one of those faces a PML",
        "xyz"[axis]);
  }

  void require_open(const std::vector<GroundPlane>& known, const std::vector<GroundPlane>& found) const {
    for (const GroundPlane& first : known) {
      for (const GroundPlane& second : found) {
        if (first.axis == second.axis && first.side != second.side) refuse_guide(first.axis);
      }
    }
  }

  /// Returns whether good conductors take all the edges in a plane that lie outside the box and in the open space.
  bool fills(const GroundPlane& ground, const std::vector<GroundPlane>& all) {
    size_t edges = 0;
    for (const u32 c : {(ground.axis + 1) % 3, (ground.axis + 2) % 3}) {
      const Component component = component_of(Field::electric, c);
      if (!grid_.has(component)) continue;
      Index first{};
      Index end = grid_.nodes();
      for (const GroundPlane& other : all) {
        if (other.side == 0) first[other.axis] = other.plane;
        if (other.side == 1) end[other.axis] = std::min(end[other.axis], other.plane + (other.axis == c ? 0 : 1));
      }
      first[ground.axis] = ground.plane;
      end[ground.axis] = ground.plane + 1;
      const Lattice part{.size = {end[0] - first[0], end[1] - first[1], end[2] - first[2]}};
      for (size_t i = 0; i < part.count(); ++i) {
        const Index at = part.index(i);
        const Node edge{component, {first[0] + at[0], first[1] + at[1], first[2] + at[2]}};
        if (!grid_.is_updated(edge) || is_under_box(edge, ground.axis)) continue;
        const double conductivity = effective_medium_at(context_.structure, edge).conductivity;
        if (!context_.structure.is_good_conductor(conductivity)) return false;
        least_conductivity_ = std::min(least_conductivity_, conductivity);
        ++edges;
      }
    }
    return edges != 0;
  }

  /// Under the box a ground may have slots and holes, as their fields lie inside it.
  bool is_under_box(const Node& edge, u32 normal) const {
    for (u32 a = 0; a < grid_.dimensions(); ++a) {
      if (a == normal) continue;
      const size_t node = edge.index[a];
      const bool half = is_staggered(edge.component, a);
      const bool is_at_wall = grid_.axes[a].is_on_magnetic_wall(node, half);
      if (node < faces_[a][0] + (half || is_at_wall ? 0 : 1) || node >= faces_[a][1] + (is_at_wall ? 1 : 0))
        return false;
    }
    return true;
  }

  const MonitorContext& context_;
  const YeeGrid& grid_;
  std::array<std::array<size_t, 2>, 3> faces_{};
  double least_conductivity_ = infinity;
};

}  // namespace

std::vector<GroundPlane> find_ground_planes(const MonitorContext& context, const Box& box) {
  GroundFinder finder(context, box);
  std::vector<GroundPlane> grounds = finder.find();
  if (!finder.least_conductivity) return grounds;
  // A conductor reflects all but √(2 ω ε₀ / σ) of a field. The highest frequency that matters has about 10 cells.
  const double frequency = speed_of_light / (10 * context.grid.largest_cell());
  if (1 - std::sqrt(2 * two_pi * frequency * vacuum_permittivity / *finder.least_conductivity) < min_reflection) {
    context.notes.push_back(
        {context.subject.place,
         fmt::format("{} takes its ground for a perfect conductor, but that has only {:.3g} S/m. The "
                     "pattern is rough, above all near the horizon",
                     context.subject.words, *finder.least_conductivity)});
  }
  return grounds;
}

bool lights_open_space(const IncidentWave& wave, const std::vector<GroundPlane>& grounds, const Subject& monitor) {
  bool is_lit = true;
  for (const GroundPlane& ground : grounds) {
    const std::string where = fmt::format("the ground at {} = {:g} m", "xyz"[ground.axis], ground.coordinate);
    if (ground.axis != wave.axis) {
      if ((ground.axis == wave.polarization) == ground.is_magnetic)
        monitor.refuse("is lit by a plane wave that runs along {}, which would cancel it: turn its polarisation",
                       where);
    } else if (ground.height_of(wave.entry - ground.coordinate) < 0) {
      is_lit = false;
    } else if (ground.height_of(wave.direction) > 0) {
      monitor.refuse("is lit by a plane wave that comes out of {}: send it towards that, or along it", where);
    }
  }
  return is_lit;
}

bool has_layers_in_open_space(const Structure& structure, const LayerStack& layers, const IncidentWave& wave,
                              const std::vector<GroundPlane>& grounds) {
  const auto ground = std::ranges::find(grounds, wave.axis, &GroundPlane::axis);
  if (layers.is_background() || ground == grounds.end()) return !layers.is_background();
  const LayerStack background(structure, wave.axis);
  for (std::ptrdiff_t i = 0; std::cmp_less(i, structure.grid.axes[wave.axis].cells); ++i) {
    for (const Component c : {wave.e(), wave.h()}) {
      const double height = ground->height_of(real(i) + (is_electric(c) ? 0 : 0.5) - real(ground->plane));
      if (height > 0 && !is_same_medium(structure, c, layers.at(c, i), background.at(c, i))) return true;
    }
  }
  return false;
}

}  // namespace weft::fdtd
