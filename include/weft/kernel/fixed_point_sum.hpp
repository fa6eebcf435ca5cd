// A sum that does not depend on the order of its terms. Each term is rounded to a whole number of steps, and those are
// added as integers of 96 bits: word by word, with atomics of 32 bits, and with each carry passed on by the invocation
// that caused it. So no invocation ever waits, and a sum may leave its range on the way and come back.
#pragma once

#include <array>
#include <limits>
#include <weft/detail/power_of_two.hpp>
#include <weft/kernel/atomic.hpp>

namespace weft {

/// A sum of floats that many invocations add to at once, with the same bits on every run and every device. Keep it in a
/// buffer or in workgroup memory; it is 0 when its bytes are. Read it on the host, in a later dispatch, or after a
/// barrier.
template <int FractionBits = 32>
class FixedPointSum {
 public:
  static_assert(FractionBits >= -60 && FractionBits <= 100, "its range and its resolution must be those of an f32");

  /// Each term is rounded to the nearest multiple of this.
  static constexpr f64 resolution = detail::power_of_two(-FractionBits);

  /// Each term and the whole sum must be less than this in magnitude.
  static constexpr f64 limit = detail::power_of_two(63 - FractionBits);

  /// An `f32` needs no doubles on the device.
  template <std::floating_point T>
  void add(T term) {
    if (!std::isless(std::abs(term), T(limit))) return has_bad_term_.store(1);
    const auto steps = static_cast<i64>(std::nearbyint(term * T(1 / resolution)));
    const u32 carry = add_to_word(0, static_cast<u32>(steps), 0);
    add_to_word(2, steps < 0 ? ~0U : 0U, add_to_word(1, static_cast<u32>(steps >> 32), carry));
  }

  template <std::floating_point T>
  void operator+=(T term) {
    add(term);
  }

  /// Whether a term was too large or a NaN, or the sum is too large.
  bool overflowed() const { return has_bad_term_.load() != 0 || words_[2].load() != (steps() < 0 ? ~0U : 0U); }

  /// The sum, rounded to `T`. It is a NaN if it has overflowed.
  template <std::floating_point T = f32>
  T value() const {
    return overflowed() ? std::numeric_limits<T>::quiet_NaN() : static_cast<T>(steps()) * T(resolution);
  }

  /// The sum as a multiple of `resolution`, unless it has overflowed.
  i64 steps() const { return static_cast<i64>(u64{words_[1].load()} << 32 | words_[0].load()); }

 private:
  /// Returns the carry out of that word.
  u32 add_to_word(u32 position, u32 part, u32 carry) {
    const u32 addend = part + carry;
    if (addend == 0) return carry;
    return u32{words_[position].fetch_add(addend) > ~addend};
  }

  std::array<Atomic<u32>, 3> words_{};
  Atomic<u32> has_bad_term_;
};

}  // namespace weft
