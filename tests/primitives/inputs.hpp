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
