// A block of 3D steps. tile.hpp describes the method. A tile is too large for a workgroup's registers, so the workgroup
// marches through its layers on z. It keeps one layer for each *level*, or step of the block. In each round a new
// layer comes in at level 0, and each level steps its layer and passes it on. So level k is k layers behind.
#pragma once

#include "fdtd/blocking/tile_step.hpp"

namespace weft::fdtd {

/// An invocation's quad in one layer.
struct Layer {
  Quad quad;
  u32 z;
};

template <bool IsInterior, u32 PmlTerms>
void march(BlockLayout res, Invocation ctx,
           Workgroup<TileMemory<Mode::full, IsInterior>, Memory::uninitialized> memory) {
  constexpr Field electric = Field::electric;
  constexpr Field magnetic = Field::magnetic;
  constexpr u32 depth = march_depth;
  const Tile tile = res.tiles[ctx.workgroup_id.x];
  const TileWorker<Mode::full, IsInterior> worker(res, tile, ctx.local_index, *memory);
  const u32 y = worker.y(0);
  const bool owns_row = worker.owns(0);
  const auto at = [&](u32 z) { return vec3u(worker.x(), y, z); };
  const auto after = [&](u32 z) { return z + 1 == res.inputs.step->packing.size.z ? 0 : z + 1; };

  // The registers have no room for ψ. An index that changes from round to round keeps it in the invocation's memory.
  std::array<vec4f, IsInterior ? 1 : PmlTerms * psi_slots<Mode::full> * depth> ring{};
  const auto psi_of = [&](u32 layer) {
    return [&, first = layer % depth](u32 slot) -> vec4f& { return ring[slot * depth + first]; };
  };

  // Each level's layer from the round before is in the next level, where it serves as the neighbour below.
  std::array<Layer, depth + 1> levels{};
  levels[0] = {worker.load_quad(at(tile.origin.z), worker.load_e(at(tile.origin.z))), tile.origin.z};
  QuadVector next_e = worker.load_e(at(after(tile.origin.z)));
  const auto load_next_layer = [&] {
    const u32 z = after(levels[0].z);
    levels[0] = {worker.load_quad(at(z), next_e), z};
    next_e = worker.load_e(at(after(z)));
  };
  WEFT_NO_UNROLL for (u32 round = 0; round < tile.size.z + 2 * depth - 1; ++round) {
    const auto is_owned = [&](u32 level) { return owns_row && round - level - depth < tile.size.z; };
    worker.load_psi(at(levels[0].z), psi_of(round));
    Layer above{{next_e}};
    WEFT_UNROLL for (u32 level = 0; level < depth; ++level) {
      Layer layer = levels[level];
      if (level == 0 || (level < res.block->steps && round >= 2 * level)) {
        const QuadStep where{at(layer.z), level, is_owned(level)};
        const auto psi = psi_of(round - level);
        worker.template publish<electric>(0, layer.quad.e);
        workgroup_memory_barrier();
        worker.template step<magnetic>(layer.quad, 0, where, worker.template next_row<electric>(), above.quad.e, psi);
        worker.template publish<magnetic>(0, layer.quad.h);
        workgroup_memory_barrier();
        worker.template step<electric>(layer.quad, 0, where, worker.template next_row<magnetic>(),
                                       levels[level + 1].quad.h, psi);
      }
      // These loads arrive while the other levels step. The border has too few registers for that.
      if (IsInterior && level == 0) load_next_layer();
      if (level != 0) levels[level] = above;
      above = layer;
    }
    levels[depth] = above;
    if (is_owned(depth - 1)) worker.store_quad(at(above.z), above.quad, psi_of(round + 1));
    if (!IsInterior) load_next_layer();
  }
}

struct SumCurrentsLayout {
  StepInputs inputs;
  FieldTables tables;
  Uniform<vec2u> media;  ///< This and `sums` are those of `SummedCurrents`.
  Uniform<u32> signals_in_row;
  MutStorage<QuadVector> sums;
};

inline void sum_currents_kernel(SumCurrentsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.sums.size()) return;
  const u32 first_signal = res.inputs.step->first_signal + i / res.media->y * *res.signals_in_row;
  for_axes<3>([&]<u32 C>() {
    res.sums[i][C] = source_currents<C>(res.inputs, res.tables, res.media->x + i % res.media->y, first_signal);
  });
}

inline constexpr Compute<sum_currents_kernel, 64> sum_currents;

inline constexpr u32 march_threads = tile_capacity(Mode::full, true).threads;
inline constexpr Compute<march<true, 0>, march_threads> march_interior;
inline constexpr Compute<march<false, 1>, march_threads> march_border;
inline constexpr Compute<march<false, 2>, march_threads> march_second_order_border;

}  // namespace weft::fdtd
