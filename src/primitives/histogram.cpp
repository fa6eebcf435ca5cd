#include <weft/primitives/histogram.hpp>
#include <weft/primitives/sort.hpp>
#include <weft/transfer.hpp>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "histogram_kernels.weft.hpp"
#include "ir/grid_record.hpp"
#include "primitives/tuning.hpp"
#include "runtime/call_checks.hpp"

namespace weft {
namespace detail {
namespace {

constexpr u32 most_bin_copies = 16;
constexpr u64 most_float_bins = 1 << 22;

/// Each workgroup adds all its counters to the bins at its end, so it should have counted several times as many.
constexpr u32 least_values_per_group = 4 * private_bins;

/// Fills in the members of `edges` that are for floats, and gives the rank of each bin's lower edge.
View<i32> record_float_edges(Commands& commands, u32 bins, BinEdges& edges) {
  WEFT_EXPECTS(bins > 0 && bins <= most_float_bins);
  const auto lowest = std::bit_cast<f32>(edges.lowest);
  const auto width = std::bit_cast<f32>(edges.width);
  const auto edge = [&](u32 bin) { return std::fma(static_cast<f32>(bin), width, lowest); };
  std::vector<i32> ranks(bins);
  for (u32 bin = 0; bin < bins; ++bin) ranks[bin] = float_rank(std::bit_cast<u32>(edge(bin)));
  edges.end_rank = float_rank(std::bit_cast<u32>(edge(bins)));

  // The edge, the difference, the inverse, the product and the kernel's last sum are each rounded once, by at most
  // 2^-24 of the largest edge or of the whole range. The tolerance allows for eight such errors.
  const f32 largest = std::max(std::abs(lowest), std::abs(edge(bins)));
  if (width > 0x1p-80F && largest < 0x1p80F && largest < 0x1p40F * width) {
    edges.inverse_width = 1 / width;
    edges.tolerance = 0x1p-21F * (largest / width + static_cast<f32>(bins));
  }
  const View<i32> on_device = commands.scratch<i32>(bins);
  commands.write(on_device, ranks);
  return on_device;
}

u32 bin_copies(const View<u32>& bins) {
  return std::min(std::bit_floor(private_bins / static_cast<u32>(bins.size())), most_bin_copies);
}

void record_counting(Commands& commands, const Arguments<HistogramLayout>& arguments) {
  const auto values = static_cast<u32>(arguments.values.view.size);
  const u32 groups =
      std::min(ir::divide_rounding_up(values, least_values_per_group), tuning_for(commands.device()).most_runs);
  if (commands.device().info().traits.has_serial_workgroups)
    return commands.dispatch_groups(host_histogram_count, arguments, groups);
  commands.dispatch_groups(histogram_count, arguments, groups);
}

template <class T>
void record_histogram(Commands& commands, const View<T>& values, const View<u32>& bins, T lowest, T width) {
  const CallChecks check(commands, "histogram");
  check.access({{"values", raw(values)}}, {{"bins", raw(bins)}});
  check.has_known_size({"bins", raw(bins)});
  check.within_limits({{"values", raw(values)}}, most_items);
  check.within_limits({{"bins", raw(bins)}}, Float<T> ? most_float_bins : most_items);
  if (!(width > 0) || !std::isfinite(width) || !std::isfinite(lowest))
    fail("histogram: the bins start at {} and are {} wide; both must be finite, and the width above 0", lowest, width);
  if (bins.empty()) return;

  zero(commands, bins);
  BinEdges edges{std::bit_cast<u32>(lowest), std::bit_cast<u32>(width)};
  const View<i32> edge_ranks = Float<T> ? record_float_edges(commands, static_cast<u32>(bins.size()), edges)
                                        : typed<i32>(raw(unused(raw(bins))));
  record_counting(commands,
                  {key_kind<T>(), bin_copies(bins), false, edges, edge_ranks, values.template as<u32>(), bins});
}

void record_uneven_histogram(Commands& commands, KeyKind kind, const View<u32>& values, const View<u32>& edges,
                             const View<u32>& bins) {
  const CallChecks check(commands, "histogram");
  check.access({{"values", raw(values)}, {"edges", raw(edges)}}, {{"bins", raw(bins)}});
  check.has_known_size({"bins", raw(bins)});
  check.within_limits({{"values", raw(values)}, {"edges", raw(edges)}}, most_items);
  if (edges.size() != bins.size() + 1) {
    fail("histogram: {} bins need {} edges, and 'edges' has {} ({})", bins.size(), bins.size() + 1, edges.size(),
         describe(raw(edges)));
  }
  if (bins.empty()) return;

  const Buffer<i32> ranks = commands.scratch<i32>(edges.size());
  commands.dispatch_threads(histogram_edges, {kind, edges, ranks, bins}, edges.size());
  record_counting(commands, {kind, bin_copies(bins), true, BinEdges{0, 0},
                             typed<i32>(with_length_of(raw(ranks), raw(edges))), values, bins});
}

}  // namespace
}  // namespace detail

void histogram(Commands& commands, const View<u32>& values, const View<u32>& bins, u32 lowest, u32 width) {
  detail::record_histogram(commands, values, bins, lowest, width);
}
void histogram(Commands& commands, const View<i32>& values, const View<u32>& bins, i32 lowest, i32 width) {
  detail::record_histogram(commands, values, bins, lowest, width);
}
void histogram(Commands& commands, const View<f32>& values, const View<u32>& bins, f32 lowest, f32 width) {
  detail::record_histogram(commands, values, bins, lowest, width);
}

void histogram(Commands& commands, const View<u32>& values, const View<u32>& edges, const View<u32>& bins) {
  detail::record_uneven_histogram(commands, detail::key_kind<u32>(), values.as<u32>(), edges.as<u32>(), bins);
}
void histogram(Commands& commands, const View<i32>& values, const View<i32>& edges, const View<u32>& bins) {
  detail::record_uneven_histogram(commands, detail::key_kind<i32>(), values.as<u32>(), edges.as<u32>(), bins);
}
void histogram(Commands& commands, const View<f32>& values, const View<f32>& edges, const View<u32>& bins) {
  detail::record_uneven_histogram(commands, detail::key_kind<f32>(), values.as<u32>(), edges.as<u32>(), bins);
}

}  // namespace weft
