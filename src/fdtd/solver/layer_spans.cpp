#include "fdtd/solver/layer_spans.hpp"

namespace weft::fdtd {
namespace {

LayerSpan::Buffer buffer_of(Field field) { return field == Field::electric ? LayerSpan::e : LayerSpan::h; }

void add_components(const YeeGrid& grid, Field field, size_t first_layer, size_t layers,
                    std::vector<LayerSpan>& spans) {
  for (size_t slot = 0; slot < component_count(grid.mode, field); ++slot) {
    spans.push_back({buffer_of(field), slot * grid.packing().quads + first_layer * grid.layer_quads(),
                     layers * grid.layer_quads()});
  }
}

/// yee.hpp's `psi_index` lays these out. On the last axis a slab may have ψ for layers outside the PML, which stay
/// zero.
void add_psi(const YeeGrid& grid, Field field, size_t first_layer, size_t layers, std::vector<LayerSpan>& spans) {
  const Packing packing = grid.packing();
  const Subdomain& subdomain = grid.subdomain();
  const u32 last = grid.last_axis();
  const Packing whole = grid.restricted_to({subdomain.total, 0, subdomain.total}).packing();
  const auto add_pml_layers = [&](size_t start) {
    for (size_t layer = first_layer; layer < first_layer + layers; ++layer) {
      if (subdomain.global(layer) >= whole.pml_low[last] && subdomain.global(layer) < whole.pml_high[last]) continue;
      const size_t gap = layer < packing.pml_high[last] ? 0 : packing.pml_high[last] - packing.pml_low[last];
      spans.push_back({buffer_of(field), start + (layer - gap) * grid.layer_quads(), grid.layer_quads()});
    }
  };
  size_t start = size_t{component_count(grid.mode, field)} * packing.quads;
  for (u32 term = 0; term < grid.pml_order(); ++term) {
    for (u32 a = 0; a <= last; ++a) {
      const size_t in_layer = packing.pml_quads[a] / packing.size[last];
      for (u32 across = 0; across < last; ++across, start += packing.pml_quads[a]) {
        if (a == last) add_pml_layers(start);
        if (a != last && in_layer != 0)
          spans.push_back({buffer_of(field), start + first_layer * in_layer, layers * in_layer});
      }
    }
  }
}

}  // namespace

std::vector<LayerSpan> layer_spans(const SlabModel& slab, size_t first_layer, size_t layers) {
  std::vector<LayerSpan> spans;
  for (const Field field : {Field::electric, Field::magnetic}) {
    add_components(slab.grid, field, first_layer, layers, spans);
    add_psi(slab.grid, field, first_layer, layers, spans);
  }
  const Media& media = slab.media[static_cast<size_t>(Field::electric)];
  const auto first_state = [&](size_t layer) -> size_t {
    const size_t quad = layer * slab.grid.layer_quads();
    return quad < media.first_state.size() ? media.first_state[quad] : media.states;
  };
  if (const size_t states = first_state(first_layer + layers) - first_state(first_layer); states != 0)
    spans.push_back({LayerSpan::pole_states, first_state(first_layer), states});
  return spans;
}

std::vector<LayerSpan> halo_spans(const SlabModel& slab, size_t first_layer, u32 halo_steps) {
  const size_t ghosts = slab.grid.subdomain().ghosts;
  if (halo_steps > 1) return layer_spans(slab, first_layer, ghosts);
  // Given the right E in each step, a subdomain computes all else in all but its last layer. Monitors read h there only
  // if that is the one ghost layer.
  std::vector<LayerSpan> spans;
  add_components(slab.grid, Field::electric, first_layer, ghosts, spans);
  if (ghosts == 1) add_components(slab.grid, Field::magnetic, first_layer, ghosts, spans);
  return spans;
}

}  // namespace weft::fdtd
