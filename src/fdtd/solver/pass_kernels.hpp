// A 3D step on a GPU is two passes in place, one for h and one for E. yee.hpp has the equations. The passes move 72
// bytes for each cell.
#pragma once

#include "fdtd/solver/pass.hpp"

namespace weft::fdtd {

/// The workgroup's shape was tuned on an H200 at 512³.
inline constexpr vec3u pass_group(32, 2, 2);

/// The layer before must still be in the cache when a layer is updated. So large layers are cut into bands of rows, and
/// each band is taken through all layers. The size of a band was tuned on an H200 at 1024³.
inline vec3u threads_in_bands(vec3u size) {
  constexpr u32 band_quads = 1 << 16;
  const u32 bands = min((size.x * size.y - 1) / band_quads + 1, size.y);
  return {size.x, (size.y - 1) / bands + 1, bands * (size.z + size.z % pass_group.z)};
}

template <Field F>
void pass_by_quads(PassLayout res, Invocation ctx) {
  const Packing& packing = res.inputs.step->packing;
  const u32 layers = packing.size.z + packing.size.z % pass_group.z;
  const u32 band = ctx.workgroup_id.z * pass_group.z / layers;
  const vec3u at(ctx.global_id.x, ctx.global_id.y + band * ctx.workgroup_count.y * pass_group.y,
                 ctx.global_id.z - band * layers);
  if (!all(less_than(at, packing.size))) return;
  update_in_place<Mode::full, F>(res, {at, packing.index(at)}, [](u32, vec4f) {});
}

inline constexpr Compute<pass_by_quads<Field::magnetic>, pass_group.x, pass_group.y, pass_group.z> magnetic_quads;
inline constexpr Compute<pass_by_quads<Field::electric>, pass_group.x, pass_group.y, pass_group.z> electric_quads;

}  // namespace weft::fdtd
