#include "fdtd/blocking/probe_taps.hpp"

#include "base/contract.hpp"
#include "fdtd/blocking/tile.hpp"

namespace weft::fdtd {

ProbeTaps::ProbeTaps(const YeeGrid& grid, const Sampler& probes) : stencils(probes.host_stencils()) {
  WEFT_EXPECTS(grid.dimensions() == 2);
  if (probes.count() == 0) return;
  const Packing packing = grid.packing();
  places.assign(size_t{packing.size.x} + packing.size.y, no_tap);
  const auto for_offsets = [&](u32 axis, const auto& visit) {
    for (const SampleGrid& each : probes.host_grids()) {
      for (AxisStencil& stencil : std::span(stencils).subspan(each.first_stencil[axis], each.size[axis])) {
        for (u32 side = 0; side < 2; ++side) visit(stencil.offset[side], bool(each.is_electric));
      }
    }
  };

  quads = 1;
  for (u32 a = 0; a < 2; ++a) {
    const u32 stride = a == 0 ? lanes : lanes * packing.size.x;
    u64 count = 0;
    for_offsets(a, [&](u32& offset, bool /*is_electric*/) {
      u32& place = places[a * packing.size.x + offset / stride];
      if (place == no_tap) place = static_cast<u32>(quads * count++);
      offset = lanes * place + offset % stride;
    });
    quads *= count;
  }
  // A stencil on z is where its component starts.
  for_offsets(2, [&](u32& offset, bool is_electric) {
    const u32 slot = offset / lanes / packing.quads + (is_electric ? 0 : component_count(grid.mode, Field::electric));
    offset = static_cast<u32>(lanes * quads * slot);
  });
}

}  // namespace weft::fdtd
