// The inputs of the ordinary kernels, and the checks of their results, for weft-bench and weft-bench-cub alike. All
// sizes are multiples of the kernels' tiles. A `small` workload is for a CPU.
#pragma once

#include <array>
#include <cmath>

#include "workloads.hpp"

namespace bench {

using Floats = std::vector<float>;

constexpr std::uint32_t mixed(std::uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

/// A random number from 0 up to 1.
constexpr float unit(std::size_t i, std::uint32_t seed) {
  return static_cast<float>(mixed(static_cast<std::uint32_t>(i) + mixed(seed)) >> 8) * 0x1p-24F;
}

inline Floats noise(std::size_t count, std::uint32_t seed) {
  Floats values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = unit(i, seed);
  return values;
}

/// The tolerance allows for the roundings of a sum of 65,536 floats.
inline bool is_near(float got, double right) { return std::abs(got - right) < 2e-4 * std::max(1.0, std::abs(right)); }

/// Compares the first and last results, and 510 others, with `right(i)`.
template <class Right>
bool samples_match(const Floats& got, const Right& right) {
  for (std::uint32_t sample = 0; sample < 512; ++sample) {
    const std::size_t i = sample == 0 ? 0 : sample == 1 ? got.size() - 1 : mixed(sample) % got.size();
    if (!is_near(got[i], right(i))) return false;
  }
  return true;
}

struct SgemmWorkload {
  explicit SgemmWorkload(bool small) : n(small ? 256 : 4096), a(noise(n * n, 1)), b(noise(n * n, 2)) {}

  bool is_right(const Floats& c) const {
    return samples_match(c, [&](std::size_t i) {
      double sum = 0;
      for (std::size_t k = 0; k < n; ++k) sum += double{a[i / n * n + k]} * b[k * n + i % n];
      return sum;
    });
  }

  std::uint32_t n;
  Floats a, b;
};

struct TransposeWorkload {
  explicit TransposeWorkload(bool small) : n(small ? 96 : 8192), image(noise(n * n, 3)) {}

  bool is_right(const Floats& out) const {
    return samples_match(out, [&](std::size_t i) { return image[i % n * n + i / n]; });
  }

  std::uint32_t n;
  Floats image;
};

struct NbodyWorkload {
  explicit NbodyWorkload(bool small) : n(small ? 512 : 65536), bodies(noise(4 * n, 4)) {
    for (std::size_t i = 0; i < n; ++i) bodies[4 * i + 3] *= 4.0F / static_cast<float>(n);
  }

  bool is_right(const Floats& accelerations) const {
    return samples_match(accelerations, [&](std::size_t i) { return i % 4 == 3 ? 0 : acceleration(i / 4, i % 4); });
  }

  double acceleration(std::size_t body, std::size_t axis) const {
    double sum = 0;
    for (std::size_t other = 0; other < n; ++other) {
      const auto apart = [&](std::size_t k) { return double{bodies[4 * other + k]} - bodies[4 * body + k]; };
      const double squared = 0.01 + apart(0) * apart(0) + apart(1) * apart(1) + apart(2) * apart(2);
      sum += apart(axis) * bodies[4 * other + 3] / (squared * std::sqrt(squared));
    }
    return sum;
  }

  std::uint32_t n;
  Floats bodies;  ///< Each has a position and a mass.
};

struct BlurWorkload {
  explicit BlurWorkload(bool small) : n(small ? 96 : 8192), image(noise(n * n, 3)) {
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = unit(i, 5) / 40;
  }

  bool is_right(const Floats& out) const {
    const auto clamped = [&](std::size_t centre, std::size_t tap) {
      return std::clamp<std::size_t>(centre + tap, 4, n + 3) - 4;
    };
    return samples_match(out, [&](std::size_t i) {
      double sum = 0;
      for (std::size_t k = 0; k < weights.size(); ++k)
        sum += double{weights[k]} * image[clamped(i / n, k / 9) * n + clamped(i % n, k % 9)];
      return sum;
    });
  }

  std::uint32_t n;
  Floats image;
  std::array<float, 81> weights{};
};

/// A matrix in compressed sparse rows, each with 16 random columns.
struct SpmvWorkload {
  explicit SpmvWorkload(bool small)
      : rows(small ? 1024 : 1 << 22),
        starts(rows + 1),
        columns(16 * rows),
        values(noise(16 * rows, 6)),
        x(noise(rows, 7)) {
    for (std::uint32_t row = 0; row <= rows; ++row) starts[row] = 16 * row;
    for (std::uint32_t i = 0; i < 16 * rows; ++i) columns[i] = mixed(i + 99) % rows;
  }

  bool is_right(const Floats& y) const {
    return samples_match(y, [&](std::size_t row) {
      double sum = 0;
      for (std::uint32_t i = starts[row]; i < starts[row + 1]; ++i) sum += double{values[i]} * x[columns[i]];
      return sum;
    });
  }

  std::uint32_t rows;
  Words starts, columns;
  Floats values, x;
};

/// Particles in random order, in a bell-shaped blob that is an eighth of a cubic grid wide.
struct ScatterWorkload {
  explicit ScatterWorkload(bool small) : count(small ? 4096 : 1 << 25), side(small ? 16 : 256), particles(4 * count) {
    for (std::size_t i = 0; i < particles.size(); ++i)
      particles[i] = i % 4 == 3 ? unit(i, 8) : 0.4375F + (unit(i, 8) + unit(i, 9) + unit(i, 10)) / 24;
  }

  std::size_t cells() const { return side * side * side; }

  bool is_right(const Floats& grid) const {
    const auto cell = [&](std::size_t i) { return static_cast<std::size_t>(particles[i] * static_cast<float>(side)); };
    std::vector<double> sums(cells());
    for (std::size_t i = 0; i < particles.size(); i += 4)
      sums[(cell(i + 2) * side + cell(i + 1)) * side + cell(i)] += particles[i + 3];
    return std::equal(grid.begin(), grid.end(), sums.begin(), sums.end(), is_near);
  }

  std::uint32_t count;
  std::uint32_t side;
  Floats particles;  ///< Each has a position and a weight.
};

}  // namespace bench
