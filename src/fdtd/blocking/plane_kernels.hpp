// A block of 2D steps, in which a workgroup holds its whole tile. tile.hpp describes the method.
#pragma once

#include "fdtd/blocking/tile_step.hpp"
#include "fdtd/solver/sampling.hpp"

namespace weft::fdtd {

/// Where the quads that probes read are kept before each step. probe_taps.hpp describes it.
struct TapLayout {
  Storage<u32> places;  ///< The place of each column of the grid, and then of each row. It may be empty.
  Uniform<vec2u> step;  ///< The quads in one component, and the block's first row of the history.
  MutStorage<vec4f> history;
};

struct PlaneLayout {
  BlockLayout shared;
  TapLayout taps;
};

template <Mode M>
void record_tap(const TapLayout& taps, u32 level, u32 place, const Quad& quad) {
  const u32 quads = taps.step->x;
  const u32 e = 3 * quads * (taps.step->y + level) + place;
  const u32 h = e + quads * component_count(M, Field::electric);
  for_components<M, Field::electric>([&]<u32 C>() { taps.history[e + quads * slot_of(M, C)] = quad.e[C]; });
  for_components<M, Field::magnetic>([&]<u32 C>() { taps.history[h + quads * slot_of(M, C)] = quad.h[C]; });
}

template <Mode M, bool IsInterior>
void step_plane(PlaneLayout layout, Invocation ctx,
                Workgroup<TileMemory<M, IsInterior>, Memory::uninitialized> memory) {
  constexpr Field electric = Field::electric;
  constexpr Field magnetic = Field::magnetic;
  constexpr u32 rows = TileWorker<M, IsInterior>::rows;
  const BlockLayout& res = layout.shared;
  const TileWorker<M, IsInterior> worker(res, res.tiles[ctx.workgroup_id.x], ctx.local_index, *memory);
  std::array<Quad, rows> quads{};
  std::array<std::array<vec4f, 2 * psi_slots<M>>, rows> psi{};
  const auto at = [&](u32 row) { return vec3u(worker.x(), worker.y(row), 0); };
  const auto psi_of = [&](u32 row) { return [&psi, row](u32 slot) -> vec4f& { return psi[row][slot]; }; };
  const auto for_rows = [](const auto& body) { WEFT_UNROLL for (u32 row = 0; row < rows; ++row) body(row); };

  for_rows([&](u32 row) { quads[row] = worker.load_quad(at(row), worker.load_e(at(row))); });
  for_rows([&](u32 row) { worker.load_psi(at(row), psi_of(row)); });
  const TapLayout& taps = layout.taps;
  const u32 column_tap = taps.places.empty() ? no_tap : taps.places[worker.x()];

  WEFT_NO_UNROLL for (u32 level = 0; level < res.block->steps; ++level) {
    const auto where = [&](u32 row) { return QuadStep{at(row), level, worker.owns(row)}; };
    if (column_tap != no_tap) {
      for_rows([&](u32 row) {
        const u32 row_tap = taps.places[res.inputs.step->packing.size.x + worker.y(row)];
        if (row_tap != no_tap && worker.owns(row)) record_tap<M>(taps, level, row_tap + column_tap, quads[row]);
      });
    }
    for_rows([&](u32 row) { worker.template publish<electric>(row, quads[row].e); });
    workgroup_memory_barrier();
    for_rows([&](u32 row) {
      const QuadVector above = row + 1 == rows ? worker.template next_row<electric>() : quads[(row + 1) % rows].e;
      worker.template step<magnetic>(quads[row], row, where(row), above, {}, psi_of(row));
    });
    for_rows([&](u32 row) { worker.template publish<magnetic>(row, quads[row].h); });
    workgroup_memory_barrier();
    for_rows([&](u32 row) {
      const QuadVector below = row == 0 ? worker.template next_row<magnetic>() : quads[(row + rows - 1) % rows].h;
      worker.template step<electric>(quads[row], row, where(row), below, {}, psi_of(row));
    });
  }

  for_rows([&](u32 row) {
    if (worker.owns(row)) worker.store_quad(at(row), quads[row], psi_of(row));
  });
}

inline constexpr Compute<step_plane<Mode::tmz, true>, tile_capacity(Mode::tmz, true).threads> tmz_interior;
inline constexpr Compute<step_plane<Mode::tmz, false>, tile_capacity(Mode::tmz, false).threads> tmz_border;
inline constexpr Compute<step_plane<Mode::tez, true>, tile_capacity(Mode::tez, true).threads> tez_interior;
inline constexpr Compute<step_plane<Mode::tez, false>, tile_capacity(Mode::tez, false).threads> tez_border;

struct TapSampleLayout {
  SampleGrids probes;
  Uniform<vec2u> row;  ///< The floats in a row of the history, and the samples in a row of the traces.
  Storage<vec4f> history;
  MutStorage<f32> traces;
};

/// Makes the probes' samples for all steps of a batch.
inline void tap_sample_kernel(TapSampleLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.traces.size()) return;
  res.traces[i] = sample(res.probes, res.history, res.history, i % res.row->y, i / res.row->y * res.row->x);
}

inline constexpr Compute<tap_sample_kernel, 64> sample_taps;

}  // namespace weft::fdtd
