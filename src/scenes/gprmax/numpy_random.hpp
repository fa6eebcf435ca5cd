// The random numbers that NumPy gives for a seed, from which gprMax makes its fractals and its grass.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace weft::formats::gprmax {

/// A whole number of any size, in words of 32 bits with the lowest first.
using Seed = std::vector<std::uint32_t>;

/// The stream of `numpy.random.default_rng(seed)`.
class Pcg64 {
 public:
  explicit Pcg64(const Seed& seed);

  /// From 0 up to 1, as `random()`.
  double uniform();
  /// As `standard_normal()`.
  double normal();
  /// As `choice([-1, 1])`.
  int sign();

 private:
  __extension__ using Wide = unsigned __int128;

  std::uint64_t next();
  double normal_tail();

  Wide state_ = 0;
  Wide increment_ = 0;
  std::uint64_t halves_ = 0;  ///< A draw of 32 bits takes the low half of a number, and the next takes the high half.
  bool has_half_ = false;
};

/// The stream of `numpy.random.RandomState(seed)`.
class MersenneTwister {
 public:
  explicit MersenneTwister(std::uint32_t seed) : engine_(seed) {}

  /// From 0 up to 1, as `random_sample()`.
  double uniform();
  /// From 0 up to `end`, as `randint(end)`.
  std::uint32_t below(std::uint32_t end);

 private:
  std::mt19937 engine_;
};

}  // namespace weft::formats::gprmax
