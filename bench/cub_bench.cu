// NVIDIA's CUB and cudaMemcpy, under the same names and on the same inputs as weft-bench.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>
#include <iostream>
#include <stdexcept>

#include "workloads.hpp"

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class DeviceWords {
 public:
  explicit DeviceWords(std::size_t count) : count_(count) { check(cudaMalloc(&data, bytes())); }
  explicit DeviceWords(const Words& words) : DeviceWords(words.size()) {
    check(cudaMemcpy(data, words.data(), bytes(), cudaMemcpyHostToDevice));
  }
  DeviceWords(const DeviceWords&) = delete;
  DeviceWords& operator=(const DeviceWords&) = delete;
  ~DeviceWords() { cudaFree(data); }

  void copy_from(const DeviceWords& other) const {
    check(cudaMemcpyAsync(data, other.data, bytes(), cudaMemcpyDeviceToDevice));
  }

  std::uint32_t* data = nullptr;

 private:
  std::size_t bytes() const { return count_ * sizeof(std::uint32_t); }
  std::size_t count_;
};

Words read(const std::uint32_t* data, std::size_t count) {
  Words words(count);
  check(cudaMemcpy(words.data(), data, count * sizeof(std::uint32_t), cudaMemcpyDeviceToHost));
  return words;
}

double event_seconds(const std::function<void()>& work) {
  static cudaEvent_t start = nullptr;
  static cudaEvent_t end = nullptr;
  if (start == nullptr) {
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
  }
  check(cudaEventRecord(start));
  work();
  check(cudaEventRecord(end));
  check(cudaEventSynchronize(end));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  return milliseconds * 1e-3;
}

/// The copies are still queued when the timed work is, so the CPU's launch time stays out of the figure.
void warm(double seconds) {
  static const DeviceWords from(32 << 20);
  static const DeviceWords to(32 << 20);
  const auto copies = [](int count) {
    for (int i = 0; i < count; ++i) to.copy_from(from);
  };
  static const double seconds_each = event_seconds([&] { copies(100); }) / 100;
  copies(static_cast<int>(seconds / seconds_each) + 1);
}

/// `work` is called as CUB's functions are: first with no scratch memory, to ask how much it needs.
void measure_cub(benchmark::State& state, const std::function<void()>& prepare,
                 const std::function<cudaError_t(void*, std::size_t&)>& work, const std::function<bool()>& is_right) {
  std::size_t scratch_bytes = 0;
  check(work(nullptr, scratch_bytes));
  const DeviceWords scratch(scratch_bytes / 4 + 1);
  const auto repeat = [&](double warming_seconds) {
    warm(warming_seconds);
    if (prepare) prepare();
    return event_seconds([&] { check(work(scratch.data, scratch_bytes)); });
  };
  measure(state, repeat, is_right);
}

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

struct IsOdd {
  __host__ __device__ bool operator()(std::uint32_t x) const { return x % 2 != 0; }
};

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
  return bench::run_all(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "weft-bench-cub: " << error.what() << '\n';
  return 1;
}
