#pragma once

#include <weft/detail/primitives/key_kind.hpp>
#include <weft/kernel.hpp>

namespace weft::detail {

/// Counters of a workgroup's own, which fill WebGPU's default workgroup memory.
inline constexpr u32 private_bins = 4096;

/// The bits of two values of the type that is counted.
struct BinEdges {
  u32 lowest;
  u32 width;
};

struct HistogramLayout {
  Constant<KeyKind> kind;
  /// A power of two: how many times the bins fit in `private_bins`. Lanes use different copies, so that equal values
  /// do not queue at one word. With 0, all count straight into `bins`.
  Constant<u32> copies;
  Uniform<BinEdges> edges;
  Storage<u32> values;
  MutStorage<Atomic<u32>> bins;
};

/// A number past all bins for a value that is in none.
inline u32 bin_of(const HistogramLayout& res, u32 bits) {
  const BinEdges edges = *res.edges;
  if (res.kind != KeyKind::floating) {
    const u32 bias = res.kind == KeyKind::signed_integer ? 0x80000000 : 0;
    if ((bits ^ bias) < (edges.lowest ^ bias)) return ~0U;
    return edges.width == 1 ? bits - edges.lowest : (bits - edges.lowest) / edges.width;
  }
  const auto value = std::bit_cast<f32>(bits);
  const auto lowest = std::bit_cast<f32>(edges.lowest);
  const auto width = std::bit_cast<f32>(edges.width);
  if (!std::isfinite(value) || value < lowest) return ~0U;
  // A GPU's division is not exact, so the edges themselves have the last word.
  const f32 guess = floor(std::min((value - lowest) / width, 0x1p23F));
  if (value < lowest + guess * width) return static_cast<u32>(guess) - 1;
  return static_cast<u32>(guess) + (value >= lowest + (guess + 1) * width ? 1 : 0);
}

template <u32 Threads>
using PrivateBins = std::array<std::conditional_t<Threads == 1, u32, Atomic<u32>>, private_bins>;

inline constexpr u32 histogram_tile_items = 4096;

template <u32 Threads>
void count_values(HistogramLayout res, Invocation ctx, Workgroup<PrivateBins<Threads>> counts) {
  const Run run = own_run(ctx, res.values.size(), histogram_tile_items);
  if (run.first == run.end) return;
  const u32 end = std::min(run.end * histogram_tile_items, res.values.size());
  for (u32 first = run.first * histogram_tile_items + ctx.local_index; first < end; first += 4 * Threads) {
    std::array<u32, 4> loaded;
    for (u32 k = 0; k < 4; ++k) loaded[k] = res.values[std::min(first + k * Threads, end - 1)];
    for (u32 k = 0; k < 4; ++k) {
      const u32 bin = bin_of(res, loaded[k]);
      if (first + k * Threads >= end || bin >= res.bins.size()) continue;
      if (res.copies == 0) {
        res.bins[bin].fetch_add(1);
      } else if constexpr (Threads == 1) {
        ++(*counts)[bin * res.copies + (k & (res.copies - 1))];
      } else {
        (*counts)[bin * res.copies + (ctx.local_index & (res.copies - 1))].fetch_add(1);
      }
    }
  }
  if (res.copies == 0) return;
  Team<Threads>::barrier();
  for (u32 bin = ctx.local_index; bin < res.bins.size(); bin += Threads) {
    u32 total = 0;
    for (u32 copy = 0; copy < res.copies; ++copy) total += std::bit_cast<u32>((*counts)[bin * res.copies + copy]);
    if (total != 0) res.bins[bin].fetch_add(total);
  }
}

inline constexpr Compute<count_values<256>, 256> histogram_count;
inline constexpr Compute<count_values<1>, 1> host_histogram_count;

}  // namespace weft::detail
