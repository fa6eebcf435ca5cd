#pragma once

#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {

/// The layers of a grid that one pair of buffers holds. Layers lie across the last axis, and wrap around.
///
/// A subdomain steps as if it were a whole grid. Each step spoils a layer or two at each end, so there it has a *halo*
/// of ghost layers: copies of its neighbours' layers, which are made again when all are spoilt. The layers that it owns
/// have the bits of a grid in one piece.
struct Subdomain {
  size_t total = 1;  ///< The number of layers in the whole grid.
  size_t first = 0;
  size_t owned = 1;
  size_t ghosts = 0;  ///< The ghost layers at each end. With them, it has no more layers than the grid.

  size_t layers() const { return owned + 2 * ghosts; }
  size_t global(size_t local) const { return (first + total - ghosts + local) % total; }
  size_t local(size_t layer) const { return (layer + total + ghosts - first) % total; }
  bool holds(size_t layer) const { return local(layer) < layers(); }
  bool owns(size_t layer) const { return layer >= first && layer < first + owned; }
};

}  // namespace weft::fdtd
