// Reads fields at points. Every monitor is a list of patches, whose samples are numbered one after the other.
#pragma once

#include "fdtd/grid/packing.hpp"

namespace weft::fdtd {

/// The two nodes that a coordinate lies between. Their offsets count floats, and add up over the axes.
struct Tap {
  vec2u offset;
  vec2f weight;
};

/// A lattice of points at which one component is read.
struct Patch {
  vec3u size;
  vec3u first_tap;  ///< Each axis has a tap for each of its coordinates.
  u32 first_sample;
  bool32 is_electric;
};

struct Patches {
  Storage<Patch> patches;
  Storage<Tap> taps;
};

inline f32 node_value(Storage<vec4f> field, u32 offset) { return field[offset / lanes][offset % lanes]; }

inline f32 sample(const Patches& from, Storage<vec4f> e, Storage<vec4f> h, u32 number) {
  u32 low = 0;
  for (u32 high = from.patches.size(); high - low > 1;) {
    const u32 middle = (low + high) / 2;
    (from.patches[middle].first_sample <= number ? low : high) = middle;
  }
  const Patch patch = from.patches[low];
  const u32 i = number - patch.first_sample;
  const Tap x = from.taps[patch.first_tap.x + i % patch.size.x];
  const Tap y = from.taps[patch.first_tap.y + i / patch.size.x % patch.size.y];
  const Tap z = from.taps[patch.first_tap.z + i / patch.size.x / patch.size.y];
  const auto interpolated = [&](Storage<vec4f> field) {
    const auto on_x = [&](u32 row) {
      return dot(x.weight, vec2f(node_value(field, row + x.offset.x), node_value(field, row + x.offset.y)));
    };
    const auto on_y = [&](u32 layer) {
      return dot(y.weight, vec2f(on_x(layer + y.offset.x), on_x(layer + y.offset.y)));
    };
    return dot(z.weight, vec2f(on_y(z.offset.x), on_y(z.offset.y)));
  };
  return patch.is_electric ? interpolated(e) : interpolated(h);
}

}  // namespace weft::fdtd
