#pragma once

#include <rapidcheck.h>

#include <random>

#include "primitives/tuning.hpp"
#include "primitives/user_kernels.weft.hpp"
#include "support/devices.hpp"

namespace weft::test {

using Words = std::vector<u32>;

inline Words random_words(std::size_t count, u32 seed, u32 mask = ~0U) {
  std::mt19937 random(seed);
  Words words(count);
  for (u32& word : words) word = static_cast<u32>(random()) & mask;
  return words;
}

inline Words indices(std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0U);
  return words;
}

inline std::vector<user::Affine> random_maps(std::size_t count, u32 seed) {
  std::vector<user::Affine> maps;
  for (const u32 word : random_words(count, seed)) maps.push_back({word | 1, word >> 7, 1});
  return maps;
}

/// Offsets from `first` up to at most `end`. Each segment has fewer items than one of `limits`, drawn at random.
inline Words random_offsets(u32 first, u32 end, const Words& limits, u32 seed) {
  std::mt19937 random(seed);
  Words offsets;
  for (u32 offset = first; offset <= end;) {
    offsets.push_back(offset);
    const u32 limit = limits[random() % limits.size()];
    offset += static_cast<u32>(random() % limit);
  }
  return offsets;
}

/// Floats with many ties, and with both zeros, subnormal numbers, both infinities and NaNs of both signs.
template <class T>
std::vector<T> awkward_floats(std::size_t count, u32 seed) {
  using Limits = std::numeric_limits<T>;
  const std::array<T, 6> special{0, Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN(),
                                 1, 1 + Limits::epsilon()};
  std::vector<T> values;
  for (const u32 word : random_words(count, seed)) {
    const T size = word % 4 == 0 ? special[word / 4 % special.size()] : static_cast<T>(word >> 22 & 511) / 7;
    values.push_back(word >> 31 != 0 ? -size : size);
  }
  return values;
}

/// The order of `sort`, in which NaNs come last.
template <class T>
auto sorted_before(bool descending) {
  return [=](T a, T b) { return !std::isnan(a) && (std::isnan(b) || (descending ? b < a : a < b)); };
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

template <class T>
std::vector<T> gathered(const std::vector<T>& values, const Words& order) {
  std::vector<T> result;
  for (const u32 i : order) result.push_back(values[i]);
  return result;
}

/// The indices of `keys` in their stable order.
template <class Key, class Less = std::less<Key>>
Words stable_order(const std::vector<Key>& keys, Less less = {}) {
  Words order = indices(keys.size());
  std::ranges::stable_sort(order, [&](u32 a, u32 b) { return less(keys[a], keys[b]); });
  return order;
}

/// 0, 1, and one either side of each tile size.
inline std::vector<std::size_t> lengths_around(std::initializer_list<std::size_t> tiles) {
  std::vector<std::size_t> lengths{0, 1};
  for (const std::size_t tile : tiles) lengths.insert(lengths.end(), {tile - 1, tile, tile + 1});
  return lengths;
}

class Primitive : public OnDevice {
 protected:
  template <class T>
  std::vector<T> run_and_read(const View<T>& view) {
    commands.submit();
    return view.read();
  }

  /// Copies the values to a view that starts at an odd element of its buffer.
  template <class T>
  View<T> at_odd_offset(const std::vector<T>& values) const {
    View<T> view = Buffer<T>(device, values.size() + 4).subspan(3, values.size());
    view.write(values);
    return view;
  }

  /// lavapipe's time goes into compiling, so a test that needs several pipelines gives it the shortest tiles.
  detail::Tuning quick_tuning() const {
    detail::Tuning tuning = detail::tuning_for(device);
    if (device.info().traits.most_iterations != 0) tuning.rounds = tuning.merged_items_each = 1;
    return tuning;
  }

  Buffer<u32> count_of(std::size_t count) const { return {device, Words{static_cast<u32>(count)}}; }

  /// Runs `property(length, seed)` on seeded random lengths, which RapidCheck shrinks if one fails. The interpreters
  /// get few and short ones.
  template <class Property>
  void for_random_inputs(Property property) {
    const DeviceKind kind = device.info().kind;
    const bool is_fast = device.info().traits.is_wide || kind == DeviceKind::host;
    const auto run = [&] {
      const auto length =
          *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, device.info().traits.is_wide ? 1'500'000
                                                                 : is_fast                    ? 150'000
                                                                                              : 10'000));

      RC_ASSERT(property(length, *rc::gen::resize(100, rc::gen::arbitrary<u32>())));
    };
    const rc::detail::TestParams params{
        .seed = std::hash<std::string>()(testing::UnitTest::GetInstance()->current_test_info()->name()),
        .maxSuccess = is_fast ? 4 : 2};
    const auto result = rc::detail::checkTestable(run, rc::detail::TestMetadata{}, params);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << report.str();
  }
};

}  // namespace weft::test
