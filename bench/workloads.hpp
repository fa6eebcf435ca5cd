// What weft-bench and weft-bench-cub share: names, inputs, the checks of results, and the way of timing.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace bench {

using Words = std::vector<std::uint32_t>;

/// Under light load a card's clock falls, and timings triple. Copies keep it up, and empty the caches too.
inline constexpr double first_warming_seconds = 0.2;
inline constexpr double repeat_warming_seconds = 0.01;
inline constexpr int repeats = 15;

constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

enum class Keys { random, sorted, constant, few };

constexpr std::uint32_t key_at(Keys keys, std::size_t i, std::size_t count) {
  switch (keys) {
    case Keys::random: return static_cast<std::uint32_t>(scramble(i));
    case Keys::sorted: return static_cast<std::uint32_t>((std::uint64_t{i} << 32) / count);
    case Keys::constant: return 0x12345678;
    default: return static_cast<std::uint32_t>(scramble(scramble(i) % 4));
  }
}

inline Words make_keys(std::size_t count, Keys keys = Keys::random) {
  Words words(count);
  for (std::size_t i = 0; i < count; ++i) words[i] = key_at(keys, i, count);
  return words;
}

inline Words make_indices(std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0U);
  return words;
}

inline std::uint32_t sum_of(const Words& in) { return std::accumulate(in.begin(), in.end(), 0U); }

inline bool is_exclusive_scan(Words in, const Words& out) {
  std::exclusive_scan(in.begin(), in.end(), in.begin(), 0U);
  return in == out;
}

inline bool is_odd_values(Words in, const Words& out) {
  in.erase(std::remove_if(in.begin(), in.end(), [](std::uint32_t x) { return x % 2 == 0; }), in.end());
  return in == out;
}

/// In order, and the same keys by a sum of their hashes.
inline bool is_sort_of(const Words& in, const Words& out) {
  const auto add_hash = [](std::uint64_t sum, std::uint32_t key) { return sum + scramble(key); };
  return std::is_sorted(out.begin(), out.end()) &&
         std::accumulate(in.begin(), in.end(), std::uint64_t{0}, add_hash) ==
             std::accumulate(out.begin(), out.end(), std::uint64_t{0}, add_hash);
}

/// Each index leads to its random key, and the pairs rise strictly: so it is the one stable order.
inline bool is_stable_sort(const Words& keys, const Words& indices) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (indices[i] >= keys.size() || keys[i] != key_at(Keys::random, indices[i], keys.size())) return false;
    if (i > 0 && std::pair(keys[i - 1], indices[i - 1]) >= std::pair(keys[i], indices[i])) return false;
  }
  return true;
}

inline bool any_result_was_wrong = false;

/// Reports the median of `repeat(seconds of warming)`, if `is_right` then holds.
inline void measure(benchmark::State& state, const std::function<double(double)>& repeat,
                    const std::function<bool()>& is_right, int count = repeats) {
  while (state.KeepRunning()) {
    repeat(first_warming_seconds);
    std::vector<double> seconds(static_cast<std::size_t>(count));
    for (double& each : seconds) each = repeat(repeat_warming_seconds);
    std::sort(seconds.begin(), seconds.end());
    state.SetIterationTime(seconds[seconds.size() / 2]);
    if (!is_right()) {
      any_result_was_wrong = true;
      state.SkipWithError("the result is wrong");
    }
  }
}

/// One benchmark for each size, named `name/28` for 2^28 items.
inline void add(const std::string& name, const std::vector<int>& powers,
                const std::function<void(benchmark::State&, std::size_t)>& run) {
  for (const int power : powers) {
    const auto sized = [=](benchmark::State& state) {
      try {
        run(state, std::size_t{1} << power);
      } catch (const std::exception& error) {
        state.SkipWithError(error.what());
      }
    };
    const std::string full_name = power == 0 ? name : name + '/' + std::to_string(power);
    benchmark::RegisterBenchmark(full_name.c_str(), sized)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

inline int run_all(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  return any_result_was_wrong ? 1 : 0;
}

}  // namespace bench
