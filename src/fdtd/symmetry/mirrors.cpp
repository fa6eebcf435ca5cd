#include "fdtd/symmetry/mirrors.hpp"

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "fdtd/grid/grid_axis.hpp"
#include "fdtd/lumped_regions.hpp"
#include "fdtd/shape_outline.hpp"
#include "fdtd/structure/conductivity.hpp"

namespace weft::fdtd {
namespace {

/// Returns whether a shape would snap to one of the two planes beside the middle of an axis.
bool snaps_at_middle(const Scene& scene, const Shape& shape, u32 axis, double cell) {
  const Box bounds = outline_of(shape.geometry, static_cast<u32>(scene.dimensions())).bounds;
  const Interval offsets{(bounds.min[axis] - scene.size[axis] / 2) / cell,
                         (bounds.max[axis] - scene.size[axis] / 2) / cell};
  if (std::holds_alternative<Wire>(shape.geometry))
    return std::min(std::abs(offsets.from), std::abs(offsets.to)) <= tolerance;
  const auto conducts = [&](const Material& material) { return material.conductivity >= good_conductivity(cell); };
  const bool is_point_sampled =
      !shape.smooth || scene.smoothing == Smoothing::none || std::ranges::any_of(materials_of(shape), conducts);
  return std::abs(offsets.from + offsets.to) <= 2 * tolerance &&
         offsets.to - offsets.from <= (is_point_sampled ? 1 - tolerance : tolerance);
}

}  // namespace

void check_mirrors(const Scene& scene) {
  for (u32 a = 0; a < 3; ++a) {
    if (scene.symmetry[a] == Mirror::none) continue;
    if (a >= scene.dimensions())
      refuse_input("symmetry", "a 2D scene has no mirror across z, as its polarization stands for one");
    const auto& [low, high] = scene.faces[a];
    if (low.type != high.type || (low.type == Boundary::pml && low.pml_cells != high.pml_cells)) {
      refuse_input("symmetry", "{} needs the faces {}_min and {}_max to be alike, but their {} differ",
                   mirror_words(a, scene.size[a]), "xyz"[a], "xyz"[a],
                   low.type != high.type ? "boundaries" : "counts of PML cells");
    }
  }
}

size_t cells_for_mirror(const Scene& scene, u32 axis, size_t cells) {
  if (scene.symmetry[axis] == Mirror::none || cells % 2 == 0) return cells;
  const auto snaps = [&](const Shape& shape) {
    return snaps_at_middle(scene, shape, axis, scene.size[axis] / real(cells));
  };
  const auto ends_on_mirror = [&](const Box& part) {
    const double middle = scene.size[axis] / 2;
    return std::min(std::abs(part.min[axis] - middle), std::abs(part.max[axis] - middle)) <=
           tolerance * scene.cell[axis];
  };
  return std::ranges::any_of(lumped_regions(scene), ends_on_mirror) || std::ranges::any_of(scene.shapes, snaps) ||
                 std::ranges::any_of(scene.reference_shapes, snaps)
             ? cells + 1
             : cells;
}

std::vector<Note> note_uneven_parts(const Scene& scene, const YeeGrid& grid) {
  std::vector<Note> notes;
  const std::vector<Box> regions = lumped_regions(scene);
  const std::vector<Subject> parts = lumped_subjects(scene);
  for (size_t i = 0; i < regions.size(); ++i) {
    for (u32 a = 0; a < grid.dimensions(); ++a) {
      const GridAxis& axis = grid.axes[a];
      const auto is_tied = [&](double end) { return axis.nearest_symmetric_plane(end) != axis.nearest_plane(end); };
      if (!is_tied(regions[i].min[a]) && !is_tied(regions[i].max[a])) continue;
      const Subject& part = parts[i];
      notes.push_back(
          {part.place, fmt::format("{} ends half-way between two planes, and takes the one further from {}. So "
                                   "results differ a little from those with no symmetry",
                                   part.words, mirror_words(a, axis.length))});
    }
  }
  return notes;
}

std::string_view to_string(Mirror mirror) {
  switch (mirror) {
    case Mirror::none: return "none";
    case Mirror::pec: return "pec";
    case Mirror::pmc: return "pmc";
  }
  internal_error("unknown mirror {}", static_cast<int>(mirror));
}

std::string mirror_words(u32 axis, double length) {
  return fmt::format("the mirror at {} = {:g} m", "xyz"[axis], length / 2);
}

}  // namespace weft::fdtd
