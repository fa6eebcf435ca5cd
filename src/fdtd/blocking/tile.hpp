// Temporal blocking by overlapped tiles. The kernels and the host both read this file.
//
// A *block* is a few steps that the fields take for one trip through memory, from one pair of buffers to another. A
// workgroup loads a *tile* of quads with a *halo* around it, and steps all of that in its registers. A step reads one
// cell further on each axis, so each step spoils one more cell of the halo, and at the end only the tile is stored.
// Nguyen and others describe the method in "3.5-D blocking optimization for stencil computations", SC 2010.
#pragma once

#include "fdtd/grid/packing.hpp"

namespace weft::fdtd {

/// A box of quads, which may wrap around the grid. A tile that is *interior* has no PML, wall or padding, even in its
/// halo. It has a faster kernel than the others, which make up the *border*.
struct Tile {
  vec3u origin;  ///< The first quad of its halo.
  vec3u size;    ///< It leaves out the halo.
};

/// What a workgroup can hold: each of its invocations takes some neighbouring rows of one column of quads.
struct TileCapacity {
  u32 threads;
  u32 rows_each;
};

// These were tuned on an H100, at 8192² and 512³. Their kernels take nearly all the registers that a workgroup can
// have.
inline constexpr u32 march_depth = 3;
inline constexpr u32 plane_depth = 8;

constexpr TileCapacity tile_capacity(Mode mode, bool is_interior) {
  if (mode == Mode::full || !is_interior) return {384, 1};
  return {256, mode == Mode::tmz ? 4U : 3U};
}

/// Marks a column or a row that no probe reads.
inline constexpr u32 no_tap = ~0U;

/// An entry in the list of a stepwise region is a quad's index, shifted by this, plus its distance.
inline constexpr u32 distance_bits = 5;

}  // namespace weft::fdtd
