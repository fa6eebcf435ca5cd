// The primitives beyond scans and radix sorts. family_bench.cuh has CUB's under the same names.
#include "family_workloads.hpp"
#include "kernels.weft.hpp"
#include "timing.hpp"

namespace bench {
namespace {

void partition_words(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const Buffer<u32> words(device(), in);
  const Buffer<u32> out(device(), count);
  const Buffer<u32> selected(device(), 1);
  const auto is_right = [&] {
    const Words both = out.read();
    const auto middle = both.begin() + selected.read()[0];
    return is_split_by_parity(in, both.begin(), middle, middle, both.end());
  };
  measure_on_device(state, {}, [&](Commands& commands) { partition(commands, words, odd, out, selected); }, is_right);
}

void partition_words_apart(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const Buffer<u32> words(device(), in);
  const Buffer<u32> selected(device(), count);
  const Buffer<u32> rejected(device(), count);
  const Buffer<u32> counts(device(), 2);
  const auto is_right = [&] {
    const Words odd_ones = selected.first(counts.first(1)).read();
    const Words even_ones = rejected.first(counts.subspan(1)).read();
    return is_split_by_parity(in, odd_ones.begin(), odd_ones.end(), even_ones.begin(), even_ones.end());
  };
  measure_on_device(
      state, {}, [&](Commands& commands) { partition_copy(commands, words, odd, selected, rejected, counts); },
      is_right);
}

void unique_keys(benchmark::State& state, std::size_t count) {
  const Words in = make_runs(count);
  const Buffer<u32> keys(device(), in);
  const Buffer<u32> out(device(), count);
  const Buffer<u32> kept(device(), 1);
  measure_on_device(
      state, {}, [&](Commands& commands) { unique(commands, keys, out, kept); },
      [&] { return is_unique_of(in, out.first(kept).read()); });
}

void unique_pairs(benchmark::State& state, std::size_t count) {
  const Words in = make_runs(count);
  const Buffer<u32> keys(device(), in);
  const Buffer<u32> values(device(), make_indices(count));
  const Buffer<u32> out_keys(device(), count);
  const Buffer<u32> out_values(device(), count);
  const Buffer<u32> kept(device(), 1);
  measure_on_device(
      state, {}, [&](Commands& commands) { unique_by_key(commands, keys, values, out_keys, out_values, kept); },
      [&] { return are_run_starts(in, out_keys.first(kept).read(), out_values.first(kept).read()); });
}

void count_in_uneven_bins(benchmark::State& state, std::size_t count) {
  const UnevenBins job(count);
  const Buffer<f32> values(device(), job.values);
  const Buffer<f32> edges(device(), job.edges);
  const Buffer<u32> bins(device(), UnevenBins::bins);
  measure_on_device(
      state, {}, [&](Commands& commands) { histogram(commands, values, edges, bins); },
      [&] { return job.is_right(bins.read()); });
}

void merge_keys(benchmark::State& state, std::size_t count) {
  const Words in = make_sorted_halves(count);
  const Buffer<u32> keys(device(), in);
  const Buffer<u32> out(device(), count);
  measure_on_device(
      state, {}, [&](Commands& commands) { merge(commands, keys.first(count / 2), keys.subspan(count / 2), out); },
      [&] { return is_sort_of(in, out.read()); });
}

void merge_pairs(benchmark::State& state, std::size_t count) {
  const Words in = make_sorted_halves(count);
  const Buffer<u32> keys(device(), in);
  const Buffer<u32> values(device(), make_indices(count));
  const Buffer<u32> out_keys(device(), count);
  const Buffer<u32> out_values(device(), count);
  const auto work = [&, half = count / 2](Commands& commands) {
    merge_by_key(commands, keys.first(half), values.first(half), keys.subspan(half), values.subspan(half), out_keys,
                 out_values);
  };
  measure_on_device(state, {}, work, [&] { return is_stable_range(in, out_keys.read(), out_values.read(), 0, count); });
}

/// An array that is sorted in place, and so is filled again before each repeat.
struct Refilled {
  explicit Refilled(const Words& in) : unsorted(device(), in), words(device(), in.size()) {}

  void reset(Commands& commands) const { copy(commands, unsorted, words); }

  Buffer<u32> unsorted;
  Buffer<u32> words;
};

void merge_sort_keys(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const Refilled keys(in);
  measure_on_device(
      state, [&](Commands& commands) { keys.reset(commands); },
      [&](Commands& commands) { sort(commands, keys.words, ascending); },
      [&] { return is_sort_of(in, keys.words.read()); });
}

void merge_sort_pairs(benchmark::State& state, std::size_t count) {
  const Refilled keys(make_keys(count));
  const Refilled values(make_indices(count));
  measure_on_device(
      state, [&](Commands& commands) { keys.reset(commands), values.reset(commands); },
      [&](Commands& commands) { sort_by_key(commands, keys.words, values.words, ascending); },
      [&] { return is_stable_sort(keys.words.read(), values.words.read()); });
}

void smallest_pairs(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const Buffer<u32> keys(device(), in);
  const Buffer<u32> values(device(), make_indices(count));
  const Buffer<u32> top_keys(device(), top_count);
  const Buffer<u32> top_values(device(), top_count);
  measure_on_device(
      state, {},
      [&](Commands& commands) { top_k_by_key(commands, keys, values, top_keys, top_values, {.smallest = true}); },
      [&] { return are_smallest(in, top_keys.read(), top_values.read()); });
}

void sort_segments(benchmark::State& state, const SegmentedKeys& job) {
  const Offsets offsets(Buffer<u32>(device(), job.offsets));
  const Refilled keys(job.keys);
  measure_on_device(
      state, [&](Commands& commands) { keys.reset(commands); },
      [&](Commands& commands) { segmented_sort(commands, offsets, keys.words); },
      [&] { return job.is_sorted(keys.words.read()); });
}

void sort_segments_of_pairs(benchmark::State& state, const SegmentedKeys& job) {
  const Offsets offsets(Buffer<u32>(device(), job.offsets));
  const Refilled keys(job.keys);
  const Refilled values(make_indices(job.keys.size()));
  measure_on_device(
      state, [&](Commands& commands) { keys.reset(commands), values.reset(commands); },
      [&](Commands& commands) { segmented_sort_by_key(commands, offsets, keys.words, values.words); },
      [&] { return job.is_sorted(keys.words.read(), values.words.read()); });
}

void reduce_segments(benchmark::State& state, const SegmentedKeys& job) {
  const Offsets offsets(Buffer<u32>(device(), job.offsets));
  const Buffer<u32> in(device(), job.keys);
  const Buffer<u32> totals(device(), job.segments());
  measure_on_device(
      state, {}, [&](Commands& commands) { segmented_reduce(commands, offsets, in, totals); },
      [&] { return job.are_sums(totals.read()); });
}

void scan_segments(benchmark::State& state, const SegmentedKeys& job) {
  const Offsets offsets(Buffer<u32>(device(), job.offsets));
  const Buffer<u32> in(device(), job.keys);
  const Buffer<u32> out(device(), in.size());
  measure_on_device(
      state, {}, [&](Commands& commands) { inclusive_segmented_scan(commands, offsets, in, out); },
      [&] { return job.is_inclusive_scan(out.read()); });
}

template <class T, class Total>
void reduce_wide(benchmark::State& state, std::size_t count) {
  const std::vector<T> in = make_summands<T>(count);
  const Buffer<T> items(device(), in);
  const Buffer<Total> total(device(), 1);
  measure_on_device(
      state, {}, [&](Commands& commands) { reduce(commands, items, total); },
      [&] { return total.read()[0] == std::accumulate(in.begin(), in.end(), Total{0}); });
}

template <class T, class Total>
void scan_wide(benchmark::State& state, std::size_t count) {
  const std::vector<T> in = make_summands<T>(count);
  const Buffer<T> items(device(), in);
  const Buffer<Total> out(device(), count);
  measure_on_device(
      state, {}, [&](Commands& commands) { exclusive_scan(commands, items, out); },
      [&] { return is_exclusive_sum(in, out.read()); });
}

}  // namespace

void add_family_benchmarks() {
  const std::vector<int> powers{20, 24, 28};
  add("partition", powers, partition_words);
  add("partition_copy", powers, partition_words_apart);
  add("unique_keys", powers, unique_keys);
  add("unique_pairs", powers, unique_pairs);
  add("histogram_uneven", powers, count_in_uneven_bins);
  add("merge_keys", powers, merge_keys);
  add("merge_pairs", powers, merge_pairs);
  add("merge_sort_keys", powers, merge_sort_keys);
  add("merge_sort_pairs", powers, merge_sort_pairs);
  add("top_k", powers, smallest_pairs);
  add_segmented("segmented_sort_keys", sort_segments);
  add_segmented("segmented_sort_pairs", sort_segments_of_pairs);
  add_segmented("segmented_reduce", reduce_segments);
  add_segmented("segmented_scan", scan_segments);
  add("reduce_u32_to_u64", wide_powers, reduce_wide<u32, u64>);
  add("reduce_f64", wide_powers, reduce_wide<double, double>);
  add("scan_u32_to_u64", wide_powers, scan_wide<u32, u64>);
  add("scan_u64", wide_powers, scan_wide<u64, u64>);
}

}  // namespace bench
