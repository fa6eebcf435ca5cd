// Arrays and timing in CUDA, for weft-bench-cub.
#pragma once

#include <stdexcept>

#include "workloads.hpp"

namespace bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
std::vector<T> read(const T* data, std::size_t count) {
  std::vector<T> values(count);
  check(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t count) : count_(count) { check(cudaMalloc(&data, bytes())); }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    check(cudaMemcpy(data, values.data(), bytes(), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data); }

  void copy_from(const DeviceArray& other) const {
    check(cudaMemcpyAsync(data, other.data, bytes(), cudaMemcpyDeviceToDevice));
  }
  void zero() const { check(cudaMemsetAsync(data, 0, bytes())); }
  std::vector<T> read() const { return bench::read(data, count_); }

  T* data = nullptr;

 private:
  std::size_t bytes() const { return count_ * sizeof(T); }
  std::size_t count_;
};

using DeviceWords = DeviceArray<std::uint32_t>;

inline double event_seconds(const std::function<void()>& work) {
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
inline void warm(double seconds) {
  static const DeviceWords from(32 << 20);
  static const DeviceWords to(32 << 20);
  const auto copies = [](int count) {
    for (int i = 0; i < count; ++i) to.copy_from(from);
  };
  static const double seconds_each = event_seconds([&] { copies(100); }) / 100;
  copies(static_cast<int>(seconds / seconds_each) + 1);
}

/// Times `work` by events. `prepare` runs before each repeat, untimed.
inline void measure_on_device(benchmark::State& state, const std::function<void()>& prepare,
                              const std::function<void()>& work, const std::function<bool()>& is_right) {
  const auto repeat = [&](double warming_seconds) {
    warm(warming_seconds);
    if (prepare) prepare();
    const double seconds = event_seconds(work);
    check(cudaGetLastError());
    return seconds;
  };
  measure(state, repeat, is_right);
}

/// `work` is called as CUB's functions are: first with no scratch memory, to ask how much it needs.
inline void measure_cub(benchmark::State& state, const std::function<void()>& prepare,
                        const std::function<cudaError_t(void*, std::size_t&)>& work,
                        const std::function<bool()>& is_right) {
  std::size_t scratch_bytes = 0;
  check(work(nullptr, scratch_bytes));
  const DeviceWords scratch(scratch_bytes / 4 + 1);
  measure_on_device(state, prepare, [&] { check(work(scratch.data, scratch_bytes)); }, is_right);
}

}  // namespace bench
