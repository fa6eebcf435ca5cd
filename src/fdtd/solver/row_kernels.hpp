// A step as `host` takes it: one sweep in place, in which each row's h is updated and then its E, while both are in the
// cache. Each workgroup sweeps a block of rows. A block's *seams* are the rows whose h needs an E that the sweep would
// already have changed, in this block or in another, so a dispatch before the sweep updates those.
#pragma once

#include "fdtd/solver/yee.hpp"

namespace weft::fdtd {

struct Sweep {
  Mode mode;
  u32 vector_bits;
  vec2u layers;  ///< The first layer whose h is updated, and the layer after the last. In 2D a layer is a row.
  u32 first_electric_layer;  ///< E is updated from this layer on.
  bool32 is_x_graded;        ///< If it is not, one scale serves all the quads between the PMLs.
  bool32 does_seams;         ///< Whether this is the dispatch before the sweep.
};

struct SweepLayout {
  Uniform<Sweep> sweep;
  StepInputs inputs;
  FieldTables electric;
  FieldTables magnetic;
  MutStorage<vec4f> e;
  MutStorage<vec4f> h;
};

void sweep_block(const SweepLayout& res, u32 block, u32 blocks);

/// Only `host` can run this kernel, because its rows are written for the CPU's vectors. weftc makes its bindings.
inline void sweep_kernel([[maybe_unused]] SweepLayout res, [[maybe_unused]] Invocation ctx) {
#ifndef WEFT_COMPILER
  sweep_block(res, ctx.workgroup_id.x, ctx.workgroup_count.x);
#endif
}

inline constexpr Compute<sweep_kernel, 1> sweep_rows;

}  // namespace weft::fdtd
