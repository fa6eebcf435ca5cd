#pragma once

#include "fdtd/blocking/tile.hpp"

namespace weft::fdtd {

/// It may wrap around the grid.
struct QuadBox {
  vec3u first;
  vec3u size;
};

/// Tiles that hold each quad of a grid once.
struct Tiling {
  std::vector<Tile> interior;
  std::vector<Tile> border;
};

/// Cuts a grid into tiles that have a given halo.
class Tiler {
 public:
  Tiler(Mode mode, vec3u grid_size, vec3u halo);

  /// Returns whether a workgroup can hold any tile within the halo.
  bool has_room() const;

  /// Interior tiles lie within `inner` with their halos. If that is empty, all tiles are of the border.
  Tiling cut(const QuadBox& inner) const;

 private:
  u32 most_rows(bool is_interior, u32 width) const;
  vec2u count_tiles(vec2u size, bool is_interior) const;
  void cover(const QuadBox& box, bool is_interior, std::vector<Tile>& tiles) const;

  Mode mode_;
  vec3u size_;
  vec3u halo_;
  u32 most_layers_;
};

}  // namespace weft::fdtd
