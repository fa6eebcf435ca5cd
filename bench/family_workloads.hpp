// The inputs of the primitives beyond scans and radix sorts, and the checks of their results, for weft-bench and
// weft-bench-cub alike.
#pragma once

#include "ordinary_workloads.hpp"
#include "workloads.hpp"

namespace bench {

/// Whether the two ranges are the odd and the even values of `in`, each in their order.
template <class Odd, class Even>
bool is_split_by_parity(const Words& in, Odd odd, Odd odd_end, Even even, Even even_end) {
  for (const std::uint32_t x : in) {
    const auto comes_next = [x](auto& at, auto end) {
      if (at == end) return false;
      return *at++ == x;
    };
    if (!(x % 2 != 0 ? comes_next(odd, odd_end) : comes_next(even, even_end))) return false;
  }
  return odd == odd_end && even == even_end;
}

/// Rising keys, each of which repeats the one before with a chance of a half.
inline Words make_runs(std::size_t count) {
  Words keys = make_keys(count);
  std::uint32_t key = 0;
  for (std::uint32_t& each : keys) each = key += each % 2;
  return keys;
}

inline bool is_unique_of(Words in, const Words& out) {
  in.erase(std::unique(in.begin(), in.end()), in.end());
  return in == out;
}

/// Whether each index leads to the first key of its run.
inline bool are_run_starts(const Words& in, const Words& keys, const Words& indices) {
  const auto starts = [&](std::uint32_t key, std::uint32_t i) {
    return i < in.size() && in[i] == key && (i == 0 || in[i - 1] != key);
  };
  return is_unique_of(in, keys) && std::equal(keys.begin(), keys.end(), indices.begin(), indices.end(), starts);
}

/// Floats from 0 up to 1, in 256 bins that grow wider. Edge b is (b / 256)², which is exact.
struct UnevenBins {
  explicit UnevenBins(std::size_t count) : values(noise(count, 1)) {
    for (std::size_t b = 0; b <= bins; ++b) edges.push_back(static_cast<float>(b * b) / (bins * bins));
  }

  bool is_right(const Words& counts) const {
    Words expected(bins);
    for (const float value : values) ++expected[static_cast<std::size_t>(bins * std::sqrt(double{value}))];
    return counts == expected;
  }

  static constexpr std::size_t bins = 256;
  Floats values;
  Floats edges;
};

/// Two sorted halves of one array, which interleave at random.
inline Words make_sorted_halves(std::size_t count) {
  Words keys = make_keys(count);
  std::uint32_t key = 0;
  for (std::size_t i = 0; i < count; ++i) keys[i] = key = (i == count / 2 ? 0 : key) + keys[i] % 16;
  return keys;
}

/// Whether the pairs from `first` up to `end` rise strictly, and each index is in that range and leads to its key.
inline bool is_stable_range(const Words& in, const Words& keys, const Words& indices, std::size_t first,
                            std::size_t end) {
  for (std::size_t i = first; i < end; ++i) {
    if (indices[i] < first || indices[i] >= end || keys[i] != in[indices[i]]) return false;
    if (i > first && std::pair(keys[i - 1], indices[i - 1]) >= std::pair(keys[i], indices[i])) return false;
  }
  return true;
}

inline constexpr std::size_t top_count = 1024;

/// Whether these are the smallest keys of `in` with their indices, in their stable order.
inline bool are_smallest(const Words& in, const Words& keys, const Words& indices) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
  for (std::uint32_t i = 0; i < in.size(); ++i) {
    if (in[i] <= keys.back()) pairs.emplace_back(in[i], i);
  }
  std::sort(pairs.begin(), pairs.end());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i >= pairs.size() || pairs[i] != std::pair(keys[i], indices[i])) return false;
  }
  return true;
}

/// Random keys in segments of random lengths from 0 to twice `mean`, or in one segment if `mean` is 0.
struct SegmentedKeys {
  SegmentedKeys(std::size_t count, std::size_t mean) : keys(make_keys(count)), offsets{0} {
    while (offsets.back() < count) {
      const std::size_t length = mean == 0 ? count : scramble(~offsets.size()) % (2 * mean + 1);
      offsets.push_back(static_cast<std::uint32_t>(std::min(offsets.back() + length, count)));
    }
  }

  std::size_t segments() const { return offsets.size() - 1; }

  /// Whether `holds(segment, first, end)` for all of them.
  template <class Holds>
  bool for_all(const Holds& holds) const {
    for (std::size_t s = 0; s < segments(); ++s) {
      if (!holds(s, offsets[s], offsets[s + 1])) return false;
    }
    return true;
  }

  Words segment_numbers() const {
    Words numbers;
    for (std::uint32_t s = 0; s < segments(); ++s) numbers.resize(offsets[s + 1], s);
    return numbers;
  }

  bool is_sorted(const Words& out) const {
    return for_all([&](std::size_t, std::uint32_t first, std::uint32_t end) {
      std::uint64_t difference = 0;
      for (std::uint32_t i = first; i < end; ++i) difference += scramble(keys[i]) - scramble(out[i]);
      return difference == 0 && std::is_sorted(out.begin() + first, out.begin() + end);
    });
  }

  bool is_sorted(const Words& out, const Words& indices) const {
    return for_all([&](std::size_t, std::size_t first, std::size_t end) {
      return is_stable_range(keys, out, indices, first, end);
    });
  }

  bool are_sums(const Words& totals) const {
    return for_all([&](std::size_t s, std::uint32_t first, std::uint32_t end) {
      return totals[s] == std::accumulate(keys.begin() + first, keys.begin() + end, 0U);
    });
  }

  bool is_inclusive_scan(const Words& out) const {
    return for_all([&](std::size_t, std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) {
        if (out[i] != (i == first ? 0 : out[i - 1]) + keys[i]) return false;
      }
      return true;
    });
  }

  Words keys;
  Words offsets;
};

/// Adds `name_short`, `name_medium`, `name_long` and `name_one`, for segments of those lengths.
inline void add_segmented(const std::string& name, void (*run)(benchmark::State&, const SegmentedKeys&)) {
  const auto add_length = [&](const char* suffix, const std::vector<int>& powers, std::size_t mean) {
    add(name + suffix, powers, [=](benchmark::State& state, std::size_t count) { run(state, {count, mean}); });
  };
  add_length("_short", {24}, 8);
  add_length("_medium", {20, 24, 28}, 1 << 10);
  add_length("_long", {24, 28}, 1 << 16);
  add_length("_one", {24}, 0);
}

/// 2^28 values of 64 bits would not fit a binding under Vulkan.
inline const std::vector<int> wide_powers{20, 24, 27};

/// Whole numbers, so that sums of doubles are exact in any order.
template <class T>
std::vector<T> make_summands(std::size_t count) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(scramble(i) >> 40);
  return values;
}

template <class T, class Total>
bool is_exclusive_sum(const std::vector<T>& in, const std::vector<Total>& out) {
  Total sum = 0;
  for (std::size_t i = 0; i < in.size(); sum += in[i++]) {
    if (out[i] != sum) return false;
  }
  return true;
}

}  // namespace bench
