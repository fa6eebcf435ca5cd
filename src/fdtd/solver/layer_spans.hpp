// Where the state of some layers of a slab lies in its buffers.
#pragma once

#include "fdtd/model.hpp"

namespace weft::fdtd {

struct LayerSpan {
  enum Buffer { e, h, pole_states };

  Buffer buffer;
  size_t first;  ///< This and the next count quads.
  size_t count;
};

/// Returns the fields, the ψ and the poles' states of some local layers, in the order in which a grid of just those
/// layers would hold them. Two slabs that hold the layers give spans of the same sizes.
std::vector<LayerSpan> layer_spans(const SlabModel& slab, size_t first_layer, size_t layers);

/// Returns what must be exchanged of as many layers as a slab has ghosts.
std::vector<LayerSpan> halo_spans(const SlabModel& slab, size_t first_layer, u32 halo_steps);

}  // namespace weft::fdtd
