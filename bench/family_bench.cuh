// CUB's counterparts of family_bench.cpp.
#pragma once

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>

#include "cuda_timing.cuh"
#include "family_workloads.hpp"

namespace bench {

struct IsOdd {
  __host__ __device__ bool operator()(std::uint32_t x) const { return x % 2 != 0; }
};

struct IsLess {
  __host__ __device__ bool operator()(std::uint32_t a, std::uint32_t b) const { return a < b; }
};

/// An array and as much room beside it, which CUB's sort may use as Weft's does.
struct SortedArray {
  explicit SortedArray(const Words& in)
      : unsorted(in), first(in.size()), second(in.size()), buffers(first.data, second.data) {}

  void reset() {
    first.copy_from(unsorted);
    buffers.selector = 0;
  }

  DeviceWords unsorted, first, second;
  cub::DoubleBuffer<std::uint32_t> buffers;
};

/// CUB puts the rejected items in reverse order, which lets it fill one array in one pass.
inline void partition_words(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const DeviceWords words(in), out(count), selected(1);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DevicePartition::If(scratch, bytes, words.data, out.data, selected.data, static_cast<int>(count),
                                    IsOdd{});
  };
  measure_cub(state, {}, work, [&] {
    const Words both = out.read();
    const auto middle = both.begin() + selected.read()[0];
    return is_split_by_parity(in, both.begin(), middle, both.rbegin(), std::make_reverse_iterator(middle));
  });
}

inline void unique_keys(benchmark::State& state, std::size_t count) {
  const Words in = make_runs(count);
  const DeviceWords keys(in), out(count), kept(1);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::Unique(scratch, bytes, keys.data, out.data, kept.data, static_cast<int>(count));
  };
  measure_cub(state, {}, work, [&] { return is_unique_of(in, read(out.data, kept.read()[0])); });
}

inline void unique_pairs(benchmark::State& state, std::size_t count) {
  const Words in = make_runs(count);
  const DeviceWords keys(in), values(make_indices(count)), out_keys(count), out_values(count), kept(1);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::UniqueByKey(scratch, bytes, keys.data, values.data, out_keys.data, out_values.data,
                                          kept.data, static_cast<int>(count));
  };
  measure_cub(state, {}, work, [&] {
    return are_run_starts(in, read(out_keys.data, kept.read()[0]), read(out_values.data, kept.read()[0]));
  });
}

inline void count_in_uneven_bins(benchmark::State& state, std::size_t count) {
  const UnevenBins job(count);
  const DeviceArray<float> values(job.values), edges(job.edges);
  const DeviceWords bins(UnevenBins::bins);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramRange(scratch, bytes, values.data, bins.data,
                                                static_cast<int>(job.edges.size()), edges.data,
                                                static_cast<int>(count));
  };
  measure_cub(state, {}, work, [&] { return job.is_right(bins.read()); });
}

inline void merge_keys(benchmark::State& state, std::size_t count) {
  const Words in = make_sorted_halves(count);
  const DeviceWords keys(in), out(count);
  const auto half = static_cast<int>(count / 2);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceMerge::MergeKeys(scratch, bytes, keys.data, half, keys.data + half, half, out.data);
  };
  measure_cub(state, {}, work, [&] { return is_sort_of(in, out.read()); });
}

/// CUB does not promise that its merge is stable, so the check leaves out the order of ties.
inline void merge_pairs(benchmark::State& state, std::size_t count) {
  const Words in = make_sorted_halves(count);
  const DeviceWords keys(in), values(make_indices(count)), out_keys(count), out_values(count);
  const auto half = static_cast<int>(count / 2);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceMerge::MergePairs(scratch, bytes, keys.data, values.data, half, keys.data + half,
                                        values.data + half, half, out_keys.data, out_values.data);
  };
  measure_cub(state, {}, work, [&] {
    const Words merged = out_keys.read();
    const auto leads_to = [&](std::uint32_t key, std::uint32_t i) { return i < count && in[i] == key; };
    return is_sort_of(in, merged) && std::equal(merged.begin(), merged.end(), out_values.read().begin(), leads_to);
  });
}

inline void merge_sort_keys(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  SortedArray keys(in);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, keys.first.data, static_cast<int>(count), IsLess{});
  };
  measure_cub(state, [&] { keys.reset(); }, work, [&] { return is_sort_of(in, keys.first.read()); });
}

inline void merge_sort_pairs(benchmark::State& state, std::size_t count) {
  SortedArray keys(make_keys(count)), values(make_indices(count));
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceMergeSort::StableSortPairs(scratch, bytes, keys.first.data, values.first.data,
                                                 static_cast<int>(count), IsLess{});
  };
  measure_cub(
      state, [&] { keys.reset(), values.reset(); }, work,
      [&] { return is_stable_sort(keys.first.read(), values.first.read()); });
}

/// The CUB of CUDA 13.0 has no DeviceTopK, so this is a radix sort of all the pairs.
inline void smallest_pairs(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  SortedArray keys(in), values(make_indices(count));
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.buffers, values.buffers, static_cast<int>(count));
  };
  state.SetLabel("a full radix sort");
  measure_cub(
      state, [&] { keys.reset(), values.reset(); }, work,
      [&] {
        return are_smallest(in, read(keys.buffers.Current(), top_count), read(values.buffers.Current(), top_count));
      });
}

inline void sort_segments(benchmark::State& state, const SegmentedKeys& job) {
  const DeviceWords offsets(job.offsets);
  SortedArray keys(job.keys);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, keys.buffers, static_cast<int>(job.keys.size()),
                                                    static_cast<int>(job.segments()), offsets.data, offsets.data + 1);
  };
  measure_cub(
      state, [&] { keys.reset(); }, work, [&] { return job.is_sorted(read(keys.buffers.Current(), job.keys.size())); });
}

inline void sort_segments_of_pairs(benchmark::State& state, const SegmentedKeys& job) {
  const std::size_t count = job.keys.size();
  const DeviceWords offsets(job.offsets);
  SortedArray keys(job.keys), values(make_indices(count));
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedSort::StableSortPairs(scratch, bytes, keys.buffers, values.buffers,
                                                     static_cast<int>(count), static_cast<int>(job.segments()),
                                                     offsets.data, offsets.data + 1);
  };
  measure_cub(
      state, [&] { keys.reset(), values.reset(); }, work,
      [&] { return job.is_sorted(read(keys.buffers.Current(), count), read(values.buffers.Current(), count)); });
}

inline void reduce_segments(benchmark::State& state, const SegmentedKeys& job) {
  const DeviceWords offsets(job.offsets), in(job.keys), totals(job.segments());
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, in.data, totals.data, static_cast<int>(job.segments()),
                                           offsets.data, offsets.data + 1);
  };
  measure_cub(state, {}, work, [&] { return job.are_sums(totals.read()); });
}

/// That CUB has no scan by offsets either, so it is given each item's segment as a key.
inline void scan_segments(benchmark::State& state, const SegmentedKeys& job) {
  const DeviceWords numbers(job.segment_numbers()), in(job.keys), out(job.keys.size());
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, numbers.data, in.data, out.data,
                                              static_cast<int>(job.keys.size()));
  };
  state.SetLabel("a scan by key");
  measure_cub(state, {}, work, [&] { return job.is_inclusive_scan(out.read()); });
}

template <class T, class Total>
void reduce_wide(benchmark::State& state, std::size_t count) {
  const std::vector<T> in = make_summands<T>(count);
  const DeviceArray<T> items(in);
  const DeviceArray<Total> total(1);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, items.data, total.data, static_cast<int>(count));
  };
  measure_cub(state, {}, work, [&] { return total.read()[0] == std::accumulate(in.begin(), in.end(), Total{0}); });
}

/// CUB sums in the type of the first value, which `ExclusiveSum` would take from the items.
template <class T, class Total>
void scan_wide(benchmark::State& state, std::size_t count) {
  const std::vector<T> in = make_summands<T>(count);
  const DeviceArray<T> items(in);
  const DeviceArray<Total> out(count);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveScan(scratch, bytes, items.data, out.data, cuda::std::plus<>{}, Total{0},
                                          static_cast<int>(count));
  };
  measure_cub(state, {}, work, [&] { return is_exclusive_sum(in, out.read()); });
}

inline void add_family_benchmarks() {
  const std::vector<int> powers{20, 24, 28};
  add("partition", powers, partition_words);
  add("partition_copy", powers, partition_words);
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
  add("reduce_u32_to_u64", wide_powers, reduce_wide<std::uint32_t, std::uint64_t>);
  add("reduce_f64", wide_powers, reduce_wide<double, double>);
  add("scan_u32_to_u64", wide_powers, scan_wide<std::uint32_t, std::uint64_t>);
  add("scan_u64", wide_powers, scan_wide<std::uint64_t, std::uint64_t>);
}

}  // namespace bench
