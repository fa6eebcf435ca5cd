#include "fdtd/structure/pml_media.hpp"

#include "base/overloaded.hpp"
#include "fdtd/math/index_range.hpp"

namespace weft::fdtd {
namespace {

bool is_resonant(const Pole& pole) {
  return std::visit(Overloaded{[](const Debye&) { return false; }, [](const Drude&) { return true; },
                               [](const Lorentz&) { return true; }},
                    pole);
}

}  // namespace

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
        if (axis.pml[side] != 0 && std::ranges::any_of(material.poles, is_resonant))
          pml.resonant_material = "'" + material.name + "'";
      });
      pml.index[a][side] = std::sqrt(sums[0] * sums[1]) / real(face.count());
    }
  }
  return pml;
}

}  // namespace weft::fdtd
