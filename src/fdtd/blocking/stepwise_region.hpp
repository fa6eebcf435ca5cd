// The part of a grid that needs every step to be taken in memory.
//
// A tile cannot hold the states of poles, and nothing else can read or change its fields within a block. So these
// quads are *seeds*: those with poles, those of the sparse passes, the ports and Bloch faces, those that probes read,
// and ghost layers that are exchanged in each step. After a block of n steps, the tiles' results are wrong at less than
// n cells from a seed.
//
// So once the tiles have read the old buffers, the quads near the seeds take the same steps there one by one, in place,
// with all the sparse passes between. Those at less than n cells are the region's *core*, which the last step also
// writes into the new buffers. Around it lies a halo of n cells, of which each step spoils one.
#pragma once

#include "fdtd/model.hpp"

namespace weft::fdtd {

/// Returns how many quads on x are sure to span so many cells. A periodic row's first quad has fewer than four.
u32 quads_spanning(const YeeGrid& grid, u32 cells);

/// A set of a grid's quads, with a bit for each.
class QuadSet {
 public:
  explicit QuadSet(vec3u size);

  void insert(u32 quad);
  size_t count() const;

  /// Adds the neighbours of its quads on one axis, which wraps around.
  void dilate(u32 axis);

  /// Returns an entry (tile.hpp) for each quad of the last of some sets, in order. Each set holds the one before, and a
  /// quad's distance is the number of the first set that has it.
  static std::vector<u32> entries(const std::vector<QuadSet>& sets);

 private:
  void dilate_rows();

  vec3u size_;
  size_t row_words_;
  std::vector<u64> words_;
};

/// Returns the seeds of a slab, apart from those of its probes.
QuadSet find_seeds(const Model& model, const SlabModel& slab);

/// Returns the seeds, and then that set grown by one cell after another on every axis. The first `depth` sets lead up
/// to the core, and as many more add its halo.
std::vector<QuadSet> surroundings(QuadSet seeds, const YeeGrid& grid, u32 depth);

}  // namespace weft::fdtd
