// The order in which `host` updates the rows of a grid, and the choice of its vectors.
#include "fdtd/solver/row_update.hpp"

namespace weft::fdtd {
namespace {

/// A band of rows is swept through all of a block's layers before the next. Its part of one layer takes at most so many
/// bytes, so that it is still in the second-level cache for the next layer.
constexpr size_t band_bytes = 192 << 10;

using RowFunction = void (*)(const SweepLayout&, const Packing&, u32 y, u32 z);

template <Mode M, Field F>
void update_128_bits(const SweepLayout& res, const Packing& packing, u32 y, u32 z) {
  RowUpdate<M, F, 1>(res, packing, y, z).run();
}

#ifdef __x86_64__
template <Mode M, Field F>
[[gnu::target("avx2")]] void update_256_bits(const SweepLayout& res, const Packing& packing, u32 y, u32 z) {
  RowUpdate<M, F, 2>(res, packing, y, z).run();
}

// AVX-512 can fuse a product with a sum, which would change the bits. Clang does that only within one expression, and
// RowUpdate has none such.
template <Mode M, Field F>
#ifndef __clang__
[[gnu::optimize("fp-contract=off")]]
#endif
[[gnu::target("avx512f,avx512vl,avx512dq"), gnu::flatten]] void
update_512_bits(const SweepLayout& res, const Packing& packing, u32 y, u32 z) {
  RowUpdate<M, F, 4>(res, packing, y, z).run();
}
#endif

template <Mode M, Field F>
RowFunction row_function([[maybe_unused]] u32 vector_bits) {
#ifdef __x86_64__
  if (vector_bits == 512) return update_512_bits<M, F>;
  if (vector_bits == 256) return update_256_bits<M, F>;
#endif
  return update_128_bits<M, F>;
}

template <Field F>
RowFunction row_function(const Sweep& sweep) {
  if (sweep.mode == Mode::tmz) return row_function<Mode::tmz, F>(sweep.vector_bits);
  if (sweep.mode == Mode::tez) return row_function<Mode::tez, F>(sweep.vector_bits);
  return row_function<Mode::full, F>(sweep.vector_bits);
}

/// Returns the part of the numbers from `first` up to `end` that is the share of one block.
vec2u share_of(u32 first, u32 end, u32 block, u32 blocks) {
  const auto start = [&](u64 i) { return first + static_cast<u32>(i * (end - first) / blocks); };
  return {start(block), start(block + 1)};
}

}  // namespace

void sweep_block(const SweepLayout& res, u32 block, u32 blocks) {
  const Sweep sweep = *res.sweep;
  const Packing packing = res.inputs.step->packing;
  const RowFunction magnetic = row_function<Field::magnetic>(sweep);
  const RowFunction electric = row_function<Field::electric>(sweep);
  const bool is_3d = sweep.mode == Mode::full;
  const u32 layer_rows = is_3d ? packing.size.y : 1;
  const auto update_h = [&](u32 row, u32 layer) { magnetic(res, packing, is_3d ? row : layer, is_3d ? layer : 0); };
  const auto update_e = [&](u32 row, u32 layer) {
    if (layer >= sweep.first_electric_layer) electric(res, packing, is_3d ? row : layer, is_3d ? layer : 0);
  };

  // With too few layers to share out, every row is a seam.
  if (sweep.layers.y - sweep.layers.x < 2 * blocks) {
    const vec2u rows = share_of(sweep.layers.x * layer_rows, sweep.layers.y * layer_rows, block, blocks);
    for (u32 i = rows.x; i < rows.y; ++i) {
      if (sweep.does_seams) {
        update_h(i % layer_rows, i / layer_rows);
      } else {
        update_e(i % layer_rows, i / layer_rows);
      }
    }
    return;
  }

  // The seams are the block's last layer, and in 3D the last row of each layer, whose neighbour is the first.
  const vec2u layers = share_of(sweep.layers.x, sweep.layers.y, block, blocks);
  const u32 swept_rows = is_3d ? layer_rows - 1 : 1;
  if (sweep.does_seams) {
    for (u32 layer = layers.x; is_3d && layer + 1 < layers.y; ++layer) update_h(swept_rows, layer);
    for (u32 row = 0; row < layer_rows; ++row) update_h(row, layers.y - 1);
    return;
  }
  const auto band_rows = static_cast<u32>(std::max<size_t>(band_bytes / (6 * sizeof(vec4f) * packing.size.x), 1));
  for (u32 band = 0; band < layer_rows; band += band_rows) {
    for (u32 layer = layers.x; layer < layers.y; ++layer) {
      for (u32 row = band; row < std::min(band + band_rows, layer_rows); ++row) {
        if (row < swept_rows && layer + 1 < layers.y) update_h(row, layer);
        update_e(row, layer);
      }
    }
  }
}

}  // namespace weft::fdtd
