// NumPy's default generator is PCG XSL RR 128/64 (O'Neill, HMC-CS-2014-0905, 2014), seeded through O'Neill's
// seed_seq_fe with a pool of four words. Its normal numbers come from a ziggurat of 256 layers (Marsaglia and Tsang, J.
// Stat. Softw. 5(8), 2000), which covers f(x) = exp(-x²/2) with layers of one area v. From the base at x = r, their
// widths obey
//
//   f(x[i - 1]) = f(x[i]) + v / x[i]        v = r f(r) + ∫ f from r to ∞
//
// NumPy has these in a table. Worked out here, they differ from it only in their last digits.
#include "scenes/gprmax/numpy_random.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/contract.hpp"

namespace weft::formats::gprmax {
namespace {

/// A hash of words whose multiplier moves on with each use.
struct RollingHash {
  std::uint32_t multiplier;
  std::uint32_t factor;

  std::uint32_t operator()(std::uint32_t word) {
    word ^= multiplier;
    multiplier *= factor;
    word *= multiplier;
    return word ^ (word >> 16);
  }
};

/// Spreads a seed over 256 bits, as NumPy's `SeedSequence` does.
std::array<std::uint64_t, 4> spread_seed(const Seed& seed) {
  RollingHash hash{0x43b0d7e5, 0x931e8875};
  std::array<std::uint32_t, 4> pool{};
  for (std::size_t i = 0; i < pool.size(); ++i) pool[i] = hash(i < seed.size() ? seed[i] : 0);
  for (std::size_t from = 0; from < std::max(pool.size(), seed.size()); ++from) {
    for (std::size_t to = 0; to < pool.size(); ++to) {
      if (to == from) continue;
      const std::uint32_t mixed =
          0xca01f9dd * pool[to] - 0x4973f715 * hash(from < pool.size() ? pool[from] : seed[from]);
      pool[to] = mixed ^ (mixed >> 16);
    }
  }
  RollingHash output{0x8b51f9dd, 0x58f38ded};
  std::array<std::uint64_t, 4> words{};
  for (std::size_t i = 0; i < 8; ++i) words[i / 2] |= std::uint64_t{output(pool[i % 4])} << (i % 2 * 32);
  return words;
}

double bell(double x) { return std::exp(-x * x / 2); }

/// Layer 0 is the base with the tail. The others run from the top down.
struct Ziggurat {
  static constexpr std::size_t layers = 256;
  static constexpr double base = 3.6541528853610088;

  std::array<double, layers> width{};
  std::array<double, layers> height{};  ///< Of each layer's floor, except that the first is the curve's peak.
  std::array<double, layers> core{};    ///< Up to this x, the whole layer is under the curve.

  Ziggurat() {
    using std::numbers::pi;
    const double area = base * bell(base) + std::sqrt(pi / 2) * std::erfc(base / std::numbers::sqrt2);
    width.back() = base;
    for (std::size_t i = layers - 1; i > 1; --i)
      core[i] = width[i - 1] = std::sqrt(-2 * std::log(bell(width[i]) + area / width[i]));
    for (std::size_t i = 0; i < layers; ++i) height[i] = bell(width[i]);
    width[0] = area / bell(base);
    core[0] = base;
  }
};

}  // namespace

Pcg64::Pcg64(const Seed& seed) {
  const std::array<std::uint64_t, 4> words = spread_seed(seed);
  increment_ = (Wide{words[2]} << 64 | words[3]) << 1 | 1;
  next();
  state_ += Wide{words[0]} << 64 | words[1];
  next();
}

std::uint64_t Pcg64::next() {
  constexpr Wide multiplier = Wide{0x2360ed051fc65da4} << 64 | 0x4385df649fccf645;
  state_ = state_ * multiplier + increment_;
  return std::rotr(static_cast<std::uint64_t>(state_ >> 64 ^ state_), static_cast<int>(state_ >> 122));
}

double Pcg64::uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

int Pcg64::sign() {
  halves_ = has_half_ ? halves_ >> 32 : next();
  has_half_ = !has_half_;
  return (halves_ >> 31 & 1) != 0 ? 1 : -1;
}

/// Of a draw's bits, 8 choose the layer, one the sign, and 52 the place in the layer.
double Pcg64::normal() {
  static const Ziggurat ziggurat;
  while (true) {
    const std::uint64_t bits = next();
    const std::size_t layer = bits % Ziggurat::layers;
    const std::uint64_t place = bits << 3 >> 12;
    const double x = static_cast<double>(place) * 0x1p-52 * ziggurat.width[layer];
    const double with_sign = (bits >> 8 & 1) != 0 ? -x : x;
    if (x < ziggurat.core[layer]) return with_sign;
    if (layer == 0) return (place >> 8 & 1) != 0 ? -normal_tail() : normal_tail();
    const double floor = ziggurat.height[layer];
    if (floor + (ziggurat.height[layer - 1] - floor) * uniform() < bell(x)) return with_sign;
  }
}

double Pcg64::normal_tail() {
  while (true) {
    const double beyond = -std::log1p(-uniform()) / Ziggurat::base;
    if (-2 * std::log1p(-uniform()) > beyond * beyond) return Ziggurat::base + beyond;
  }
}

double MersenneTwister::uniform() {
  const std::uint64_t high = engine_() >> 5;
  return static_cast<double>(high << 26 | engine_() >> 6) * 0x1p-53;
}

std::uint32_t MersenneTwister::below(std::uint32_t end) {
  WEFT_EXPECTS(end > 0 && end <= 1U << 31);
  if (end == 1) return 0;
  while (true) {
    if (const auto drawn = static_cast<std::uint32_t>(engine_() % std::bit_ceil(end)); drawn < end) return drawn;
  }
}

}  // namespace weft::formats::gprmax
