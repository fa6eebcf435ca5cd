#include "fdtd/structure/pml_media.hpp"

#include <numeric>
#include <weft/fdtd/materials.hpp>

#include "base/overloaded.hpp"
#include "fdtd/crystals.hpp"
#include "fdtd/math/index_range.hpp"
#include "fdtd/periodic/bloch.hpp"
#include "fdtd/shape_outline.hpp"

namespace weft::fdtd {
namespace {

bool is_resonant(const Pole& pole) {
  return std::visit(Overloaded{[](const Debye&) { return false; }, [](const Drude&) { return true; },
                               [](const Lorentz&) { return true; }},
                    pole);
}

/// A PML that is tuned to a frequency serves up to this many times that.
constexpr double band_reach = 1.4;

/// Between walls that are fewer cells apart, a trapped wave's tail dies away long before it crosses a PML.
constexpr size_t min_trapping_cells = 8;

/// Returns whether a plane across an axis meets a resonant material and something else. The samples below could miss a
/// thin film, so this looks at the shapes.
bool has_resonant_surface(const Structure& structure, u32 axis, double coordinate) {
  Box plane;
  for (u32 a = 0; a < 3; ++a) {
    const Interval span = structure.grid.axes[a].fold_bounds({0, infinity});
    std::tie(plane.min[a], plane.max[a]) =
        a == axis ? std::pair(coordinate, coordinate) : std::pair(span.from, span.to);
  }
  ObjectList objects;
  if (Structure::narrow(structure.objects_near(plane), plane, objects)) return false;
  const auto resonates = [](const Material& material) { return std::ranges::any_of(material.poles, is_resonant); };
  return resonates(structure.materials[0]) || std::ranges::any_of(objects, [&](const GeometricObject* object) {
           return std::ranges::any_of(materials_of(*object->shape), resonates);
         });
}

bool traps_waves(const YeeGrid& grid, u32 pml_axis) {
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    if (a != pml_axis && axis.pml == std::array<size_t, 2>{} && axis.cells >= min_trapping_cells) return true;
  }
  return false;
}

/// Returns `PmlFace::tail_decay` for a face across an axis.
double tail_decay(const Scene& scene, u32 axis, const std::map<u32, Material>& materials, Band band) {
  double along_face = 0;
  for (u32 a = 0; a < scene.dimensions(); ++a) {
    if (a != axis) along_face += squared(two_pi * std::remainder(scene.bloch[a], 1.0) / scene.size[a]);
  }
  // A narrow pulse is for its middle alone.
  const double frequency = band.low > 0.98 * band.high ? std::midpoint(band.low, band.high) : band.high;
  if (along_face == 0 || frequency == 0) return 0;
  double index = 0;
  for (const auto& [number, material] : materials) {
    if (material.conductivity != infinity)
      index = std::max(index, std::sqrt(permittivity_at(material, frequency) * material.permeability).real());
  }
  return std::sqrt(std::max(along_face - squared(two_pi * frequency * index / speed_of_light), 0.0));
}

}  // namespace

PmlSettings pml_settings(const Scene& scene, const YeeGrid& grid, const PmlMedia& media, Band band) {
  // The CPML absorbs little below its shift α / 2πε₀, so by default that lies a decade under the sources' band.
  PmlSettings settings{scene.pml_shift.value_or(band.low / 10), media.faces, scene.pml_terms, scene.pml_formulation,
                       band.high};
  // Profiles that the scene gives, and those of gprMax's method, are used as they are.
  const bool is_guarded =
      grid.rules == Rules::current && scene.pml_terms.empty() && scene.smoothing != Smoothing::cells;
  const bool may_reflect = !scene.shapes.empty() || has_couplings(scene.background, grid.dimensions());
  for (u32 a = 0; a < 3; ++a) {
    for (size_t side = 0; side < 2; ++side) {
      PmlFace& face = settings.faces[a][side];
      face.has_resonant_surface = face.has_resonant_surface && is_guarded;
      if (!is_guarded || grid.axes[a].pml[side] == 0) continue;
      face.tail_decay = tail_decay(scene, a, media.materials[a][side], band);
      if (face.tail_decay == 0 && may_reflect && (has_bloch_phase(scene) || traps_waves(grid, a)))
        face.trapped_frequency = band.high / band_reach;
    }
  }
  return settings;
}

PmlMedia sample_pml_media(const Structure& structure) {
  // A face has this number squared of samples. The PML's echo depends only weakly on the index, so a rough mean will
  // do.
  constexpr size_t samples = 48;
  const YeeGrid& grid = structure.grid;
  PmlMedia pml;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    for (size_t side = 0; side < 2 && grid.axes[a].pml != std::array<size_t, 2>{}; ++side) {
      Lattice face;
      for (u32 b = 0; b < 3; ++b) {
        face.size[b] = b == a || grid.axes[b].is_flat() ? 1 : grid.dimensions() == 2 ? samples * samples : samples;
        face.step[b] = grid.axes[b].length / real(face.size[b]);
        face.origin[b] = face.step[b] / 2;
      }
      const GridAxis& axis = grid.axes[a];
      face.origin[a] =
          axis.fold(side == 0 ? axis.shifted(axis.interior().from, -0.5) : axis.shifted(axis.interior().to, 0.5));
      std::array<double, 2> sums{};
      for_each_index({}, face.size, [&](const Index& i) {
        const Point point = face.point(i);
        const Owner owner = Structure::owner_at(structure.objects_near({point, point}), point);
        const MaterialSample electric = structure.material_sample(owner, Component::ez);
        sums = {sums[0] + electric.eps_or_mu, sums[1] + structure.material_sample(owner, Component::hz).eps_or_mu};
        const Material& material = structure.materials[electric.material];
        const auto [entry, is_new] = pml.materials[a][side].try_emplace(electric.material, material);
        if (is_new) entry->second.permittivity = greatest_permittivity(material);
        entry->second.permittivity = std::max(entry->second.permittivity, electric.eps_or_mu);
        entry->second.permittivity_tensor.reset();
        if (axis.pml[side] != 0 && std::ranges::any_of(material.poles, is_resonant))
          pml.resonant_material = "'" + material.name + "'";
      });
      pml.faces[a][side].index = std::sqrt(sums[0] * sums[1]) / real(face.count());
      if (axis.pml[side] != 0)
        pml.faces[a][side].has_resonant_surface = has_resonant_surface(structure, a, face.origin[a]);
    }
  }
  return pml;
}

}  // namespace weft::fdtd
