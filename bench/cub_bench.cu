// NVIDIA's CUB, cudaMemcpy and ordinary kernels in CUDA, under the same names and on the same inputs as weft-bench.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>
#include <iostream>

#include "cuda_timing.cuh"
#include "family_bench.cuh"
#include "ordinary_bench.cuh"

namespace bench {
namespace {

void copy_words(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const DeviceWords from(in);
  const DeviceWords to(count);
  const auto work = [&](void* scratch, std::size_t&) {
    if (scratch != nullptr) to.copy_from(from);
    return cudaSuccess;
  };
  measure_cub(state, {}, work, [&] { return read(to.data, count) == in; });
}

void reduce_words(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const DeviceWords words(in);
  const DeviceWords total(1);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, words.data, total.data, static_cast<int>(count));
  };
  measure_cub(state, {}, work, [&] { return read(total.data, 1)[0] == sum_of(in); });
}

void scan_words(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const DeviceWords words(in);
  const DeviceWords out(count);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, words.data, out.data, static_cast<int>(count));
  };
  measure_cub(state, {}, work, [&] { return is_exclusive_scan(in, read(out.data, count)); });
}

void compact_words(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const DeviceWords words(in);
  const DeviceWords out(count);
  const DeviceWords kept(1);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, words.data, out.data, kept.data, static_cast<int>(count), IsOdd{});
  };
  measure_cub(state, {}, work, [&] { return is_odd_values(in, read(out.data, read(kept.data, 1)[0])); });
}

void sort_keys(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  SortedArray keys(in);
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.buffers, static_cast<int>(count));
  };
  measure_cub(state, [&] { keys.reset(); }, work, [&] { return is_sort_of(in, read(keys.buffers.Current(), count)); });
}

void sort_pairs(benchmark::State& state, std::size_t count) {
  SortedArray keys(make_keys(count));
  SortedArray values(make_indices(count));
  const auto prepare = [&] {
    keys.reset();
    values.reset();
  };
  const auto work = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.buffers, values.buffers, static_cast<int>(count));
  };
  measure_cub(state, prepare, work, [&] {
    return is_stable_sort(read(keys.buffers.Current(), count), read(values.buffers.Current(), count));
  });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  cudaDeviceProp properties{};
  bench::check(cudaGetDeviceProperties(&properties, 0));
  benchmark::AddCustomContext("adapter", properties.name);
  benchmark::AddCustomContext("cub", std::to_string(CUB_MAJOR_VERSION) + '.' + std::to_string(CUB_MINOR_VERSION) + '.' +
                                         std::to_string(CUB_SUBMINOR_VERSION));
  const std::vector<int> powers{20, 24, 28};
  bench::add("copy", {28}, bench::copy_words);
  bench::add("reduce", powers, bench::reduce_words);
  bench::add("scan", powers, bench::scan_words);
  bench::add("compact", powers, bench::compact_words);
  bench::add("sort_keys", powers, bench::sort_keys);
  bench::add("sort_pairs", powers, bench::sort_pairs);
  bench::add_family_benchmarks();
  bench::add_ordinary_benchmarks();
  return bench::run_all(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "weft-bench-cub: " << error.what() << '\n';
  return 1;
}
