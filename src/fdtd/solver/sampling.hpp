// Reads fields at points by trilinear interpolation. Every monitor is a list of grids of points, whose samples are
// numbered one after the other.
#pragma once

#include "fdtd/grid/packing.hpp"

namespace weft::fdtd {

/// The two nodes that a coordinate lies between, and their weights. The offsets count floats, and add up over the axes.
struct AxisStencil {
  vec2u offset;
  vec2f weight;
};

/// A lattice of points at which one component is read.
struct SampleGrid {
  vec3u size;
  vec3u first_stencil;  ///< Each axis has a stencil for each of its coordinates.
  u32 first_sample;
  bool32 is_electric;
};

struct SampleGrids {
  Storage<SampleGrid> grids;
  Storage<AxisStencil> stencils;
};

inline f32 node_value(Storage<vec4f> field, u32 offset) { return field[offset / lanes][offset % lanes]; }

/// The `fma` gives every kernel that samples the same bits.
template <class ValueAt>
f32 interpolate(const AxisStencil& stencil, u32 offset, const ValueAt& value_at) {
  return fast::fma(stencil.weight.y, value_at(offset + stencil.offset.y),
                   stencil.weight.x * value_at(offset + stencil.offset.x));
}

/// Returns one sample of the fields that start `first_offset` floats into `e` and `h`.
inline f32 sample(const SampleGrids& from, Storage<vec4f> e, Storage<vec4f> h, u32 number, u32 first_offset = 0) {
  u32 low = 0;
  for (u32 high = from.grids.size(); high - low > 1;) {
    const u32 middle = (low + high) / 2;
    (from.grids[middle].first_sample <= number ? low : high) = middle;
  }
  const SampleGrid sample_grid = from.grids[low];
  const u32 i = number - sample_grid.first_sample;
  const AxisStencil x = from.stencils[sample_grid.first_stencil.x + i % sample_grid.size.x];
  const AxisStencil y = from.stencils[sample_grid.first_stencil.y + i / sample_grid.size.x % sample_grid.size.y];
  const AxisStencil z = from.stencils[sample_grid.first_stencil.z + i / sample_grid.size.x / sample_grid.size.y];
  const auto interpolated = [&](Storage<vec4f> field) {
    const auto node = [&](u32 offset) { return node_value(field, offset); };
    const auto on_x = [&](u32 row) { return interpolate(x, row, node); };
    const auto on_y = [&](u32 layer) { return interpolate(y, layer, on_x); };
    return interpolate(z, first_offset, on_y);
  };
  return sample_grid.is_electric ? interpolated(e) : interpolated(h);
}

}  // namespace weft::fdtd
