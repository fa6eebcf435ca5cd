// The histogram's kernel, which privatises the bins. Each workgroup counts a run of the values in workgroup memory, and
// at its end adds its counts to the output atomically. If there are too many bins for that, it counts in the output.
#pragma once

#include <weft/detail/primitives/key_kind.hpp>
#include <weft/kernel.hpp>

namespace weft::detail {

/// A workgroup has this many counters of its own, which fill WebGPU's default workgroup memory.
inline constexpr u32 private_bins = 4096;

/// An integer with a float's place in the order. It compares subnormal numbers rightly where a GPU takes them for 0.
/// Both zeros give 0, and NaNs lie beyond the infinities.
constexpr i32 float_rank(u32 bits) {
  const auto magnitude = static_cast<i32>(bits & 0x7fffffff);
  return bits >= 0x80000000 ? -magnitude : magnitude;
}

constexpr i32 value_rank(KeyKind kind, u32 bits) {
  if (kind == KeyKind::floating) return float_rank(bits);
  return static_cast<i32>(kind == KeyKind::signed_integer ? bits : bits ^ 0x80000000);
}

struct EdgeLayout {
  Constant<KeyKind> kind;
  Storage<u32> edges;
  MutStorage<i32> ranks;
  MutStorage<u32> bins;
};

/// Checks and ranks the edges of uneven bins, and empties the bins.
inline void rank_edges(EdgeLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.bins.size()) res.bins[i] = 0;
  if (i >= res.edges.size()) return;
  const i32 rank = value_rank(res.kind, res.edges[i]);
  res.ranks[i] = rank;
  const bool histogram_edge_is_not_nan = res.kind != KeyKind::floating || (res.edges[i] & 0x7fffffff) <= 0x7f800000;
  WEFT_ASSERT(histogram_edge_is_not_nan);
  const bool histogram_edge_is_not_below_the_one_before = i == 0 || value_rank(res.kind, res.edges[i - 1]) <= rank;
  WEFT_ASSERT(histogram_edge_is_not_below_the_one_before);
}

struct BinEdges {
  u32 lowest;  ///< These two are the bits of values of the type that is counted.
  u32 width;

  // The rest is for floats.
  i32 end_rank = 0;  ///< The `float_rank` of the last edge.
  /// `(value - lowest) * inverse_width` is within `tolerance` of a value's position among the edges. Where that product
  /// could overflow or underflow, `inverse_width` is 0.
  f32 inverse_width = 0;
  f32 tolerance = 0;
};

struct HistogramLayout {
  Constant<KeyKind> kind;
  /// A power of two: how many times the bins fit in `private_bins`. Lanes use different copies, so that equal values
  /// do not queue at one word. With 0, all count straight into `bins`.
  Constant<u32> copies;
  Constant<bool> is_uneven;
  Uniform<BinEdges> edges;  ///< Uneven bins do not use it.
  /// The `value_rank` of each bin's lower edge for even bins of floats, and of all edges for uneven bins.
  Storage<i32> edge_ranks;
  Storage<u32> values;
  MutStorage<Atomic<u32>> bins;
};

/// Float arithmetic differs among devices, so it only narrows the search, most often to one bin. The edges, which the
/// host has worked out, decide the rest.
inline u32 bin_of_float(const HistogramLayout& res, u32 bits) {
  const BinEdges edges = *res.edges;
  const i32 rank = float_rank(bits);
  if (rank < float_rank(edges.lowest) || rank >= edges.end_rank) return ~0U;
  u32 low = 0;
  u32 high = res.bins.size() - 1;
  if (edges.inverse_width != 0) {
    const f32 position = (std::bit_cast<f32>(bits) - std::bit_cast<f32>(edges.lowest)) * edges.inverse_width;
    low = static_cast<u32>(std::max(position - edges.tolerance, 0.0F));
    high = std::min(static_cast<u32>(position + edges.tolerance), high);
  }
  while (low < high) {
    const u32 middle = (low + high + 1) / 2;
    if (res.edge_ranks[middle] <= rank) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

/// A binary search whose steps depend only on the number of edges, so that the lanes of a subgroup stay together.
inline u32 uneven_bin_of(const HistogramLayout& res, u32 bits) {
  const u32 edges = res.edge_ranks.size();
  if (edges < 2) return ~0U;
  const i32 rank = value_rank(res.kind, bits);
  u32 bin = 0;
  for (u32 left = edges - 1; left > 1; left -= left / 2) bin += res.edge_ranks[bin + left / 2] <= rank ? left / 2 : 0;
  return res.edge_ranks[0] <= rank && rank < res.edge_ranks[edges - 1] ? bin : ~0U;
}

/// Returns the bin of a value, or a number past all bins if it is in none.
inline u32 bin_of(const HistogramLayout& res, u32 bits) {
  if (res.is_uneven) return uneven_bin_of(res, bits);
  if (res.kind == KeyKind::floating) return bin_of_float(res, bits);
  const BinEdges edges = *res.edges;
  const u32 bias = res.kind == KeyKind::signed_integer ? 0x80000000 : 0;
  if ((bits ^ bias) < (edges.lowest ^ bias)) return ~0U;
  return edges.width == 1 ? bits - edges.lowest : (bits - edges.lowest) / edges.width;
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
  ThreadGroup<Threads>::barrier();
  for (u32 bin = ctx.local_index; bin < res.bins.size(); bin += Threads) {
    u32 total = 0;
    for (u32 copy = 0; copy < res.copies; ++copy) total += std::bit_cast<u32>((*counts)[bin * res.copies + copy]);
    if (total != 0) res.bins[bin].fetch_add(total);
  }
}

inline constexpr Compute<rank_edges, 256> histogram_edges;
inline constexpr Compute<count_values<256>, 256> histogram_count;
inline constexpr Compute<count_values<1>, 1> host_histogram_count;

}  // namespace weft::detail
