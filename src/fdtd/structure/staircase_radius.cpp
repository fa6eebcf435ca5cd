// Seen from a few cells away, a staircase of edges is a straight wire, but with one radius r_C for its charge and a
// smaller one r_L for its current. At 45 degrees they are 0.34 and 0.17 cells, so waves on it are about 8% slow, and it
// acts longer than it is.
//
// Both radii follow from the grid's own Green's function G, which gives the potential of a charge and, in the Coulomb
// gauge, each component of the vector potential of a current. So do the energies W_C on the edges that touch the
// staircase, and W_L on the faces around it. For a wire of radius a, those nodes get the factors
//
//   ε / (1 + ln(r_C / a) / 2π W_C)      μ (1 + ln(r_L / a) / 2π W_L)
//
// which give it the capacitance and the inductance of the straight wire, for each unit of its true length.
#include "fdtd/structure/staircase_radius.hpp"

#include <set>

namespace weft::fdtd {
namespace {

using LatticePoint = std::array<int, 3>;
using Equivalent = StaircaseCalibration::Equivalent;

/// The means are over so many steps in the middle of a staircase, which goes on for the second number to each side.
constexpr size_t measured_steps = 60;
constexpr size_t outer_steps = 40;

/// A cell that is longer than this in proportion is treated as if it were not.
constexpr double max_aspect = 6;

/// A radius near half a cell would ask for factors that the time step cannot hold.
constexpr double min_factor = 0.25;

LatticePoint moved(LatticePoint vertex, u32 axis, int steps) {
  vertex[axis] += steps;
  return vertex;
}

/// G(n) = ∫ Π exp(-2 g t) I_n(2 g t) dt over the axes, where g = volume / Δ² and I is the modified Bessel function.
/// From four cells on it is 1 / 4πr to within 2%.
class LatticeGreenFunction {
 public:
  explicit LatticeGreenFunction(const Point& cell) : cell_(cell), near_(4 * std::ranges::max(cell)) {}

  double operator()(const LatticePoint& from, const LatticePoint& to) {
    const LatticePoint n{std::abs(to[0] - from[0]), std::abs(to[1] - from[1]), std::abs(to[2] - from[2])};
    const double distance = norm({n[0] * cell_[0], n[1] * cell_[1], n[2] * cell_[2]});
    if (distance >= near_) return 1 / (2 * two_pi * distance);
    const auto [entry, is_new] = values_.try_emplace(n, 0);
    for (size_t i = 0; is_new && i < times; ++i)
      entry->second += log_step * time(i) * bessels(0, n[0])[i] * bessels(1, n[1])[i] * bessels(2, n[2])[i];
    return entry->second;
  }

  double conductance(u32 axis) const { return cell_[0] * cell_[1] * cell_[2] / squared(cell_[axis]); }

 private:
  /// The integral is a sum over times that are evenly spaced in their logarithm.
  static constexpr size_t times = 60;
  static constexpr double log_step = 0.6;
  static double time(size_t i) { return std::exp(log_step * real(i) - 15); }

  /// Returns exp(-x) I_n(x), from its integral over an angle, or for a large x from its Gaussian limit.
  static double scaled_bessel(int n, double x) {
    constexpr int angles = 48;
    if (x > 200) return std::exp(-(squared(n) - 0.25) / (2 * x)) / std::sqrt(two_pi * x);
    double sum = 0;
    for (int i = 0; i < angles; ++i) {
      const double angle = std::numbers::pi * (i + 0.5) / angles;
      sum += std::exp(x * (std::cos(angle) - 1)) * std::cos(n * angle);
    }
    return sum / angles;
  }

  const std::array<double, times>& bessels(u32 axis, int n) {
    const auto [entry, is_new] = bessels_.try_emplace({cell_[axis], n});
    for (size_t i = 0; is_new && i < times; ++i) entry->second[i] = scaled_bessel(n, 2 * conductance(axis) * time(i));
    return entry->second;
  }

  Point cell_;
  double near_;
  std::map<LatticePoint, double> values_;
  std::map<std::pair<double, int>, std::array<double, times>> bessels_;
};

/// A staircase that rises on every axis, with a charge of 1 for each unit of length, or a current of 1.
class Staircase {
 public:
  Staircase(const Point& direction, const Point& cell) : cell_(cell), green_(cell) {
    LatticePoint at{};
    const auto due = [&](u32 a) { return (at[a] + 0.5) * cell[a] / direction[a]; };
    for (size_t i = 0; i < measured_steps + 2 * outer_steps; ++i) {
      const u32 axis = std::ranges::min({0U, 1U, 2U}, {}, due);
      steps_.emplace_back(at, axis);
      at = moved(at, axis, 1);
    }
    spacing_ = 1 / (direction[0] / cell[0] + direction[1] / cell[1] + direction[2] / cell[2]);
  }

  Equivalent for_charge() {
    double sum = 0;
    std::set<Edge> touching;
    for (const auto& [vertex, axis] : measured()) {
      sum += potential(vertex);
      for (u32 a = 0; a < 3; ++a) touching.insert({{vertex, a}, {moved(vertex, a, -1), a}});
    }
    for (const Edge& step : steps_) touching.erase(step);
    double energy = 0;
    for (const auto& [vertex, a] : touching)
      energy += green_.conductance(a) * squared(potential(moved(vertex, a, 1)) - potential(vertex));
    return equivalent(sum / measured_steps, energy);
  }

  Equivalent for_current() {
    double sum = 0;
    std::set<Edge> faces;  // Each is its lowest corner and its normal.
    for (const auto& [vertex, axis] : measured()) {
      sum += line_integral({vertex, axis});
      for (const u32 a : {(axis + 1) % 3, (axis + 2) % 3})
        faces.insert({{vertex, 3 - a - axis}, {moved(vertex, a, -1), 3 - a - axis}});
    }
    double energy = 0;
    for (const auto& [corner, normal] : faces) {
      const u32 u = (normal + 1) % 3;
      const u32 v = (normal + 2) % 3;
      const double flux = line_integral({corner, u}) + line_integral({moved(corner, u, 1), v}) -
                          line_integral({moved(corner, v, 1), u}) - line_integral({corner, v});
      energy += squared(flux) / green_.conductance(normal);
    }
    return equivalent(sum / (measured_steps * spacing_), energy);
  }

 private:
  using Edge = std::pair<LatticePoint, u32>;

  std::span<const Edge> measured() const { return std::span(steps_).subspan(outer_steps, measured_steps); }

  double potential(const LatticePoint& at) {
    double sum = 0;
    for (const auto& [vertex, axis] : steps_) sum += spacing_ * green_(vertex, at);
    return sum;
  }

  /// Returns the integral of the vector potential along an edge.
  double line_integral(const Edge& edge) {
    double sum = 0;
    for (const auto& [vertex, axis] : steps_)
      sum += axis == edge.second ? squared(cell_[axis]) * green_(vertex, edge.first) : 0;
    return sum;
  }

  /// On a straight wire of radius r, the potential at the distances x and y from its ends is ln(4 x y / r²) / 4π.
  Equivalent equivalent(double mean_potential, double energy) const {
    double mean_logarithm = 0;
    for (size_t i = outer_steps; i < outer_steps + measured_steps; ++i)
      mean_logarithm +=
          std::log(4 * (real(i) + 0.5) * (real(steps_.size() - i) - 0.5) * squared(spacing_)) / measured_steps;
    return {std::exp(mean_logarithm / 2 - two_pi * mean_potential), energy / (measured_steps * spacing_)};
  }

  Point cell_;
  LatticeGreenFunction green_;
  std::vector<Edge> steps_;
  double spacing_;  ///< The true length for each step.
};

}  // namespace

StaircaseFactors StaircaseCalibration::factors(const Point& direction, const Point& cell, double radius) {
  // Directions and cells that differ by a few percent share one calibration.
  const double unit = std::ranges::min(cell);
  Point heading;
  Point shape;
  for (u32 a = 0; a < 3; ++a) {
    heading[a] = std::round(40 * std::abs(direction[a]) / norm(direction));
    shape[a] = std::exp(std::round(16 * std::log(std::min(cell[a] / unit, max_aspect))) / 16);
  }
  const auto [entry, is_new] = known_.try_emplace({heading, shape});
  if (is_new) {
    Staircase staircase((1 / norm(heading)) * heading, shape);
    entry->second = {staircase.for_charge(), staircase.for_current()};
  }
  const auto& [charge, current] = entry->second;
  const double wanted = radius == 0 ? current.radius : radius / unit;
  const auto factor = [&](const Equivalent& bare) {
    return std::max(1 + std::log(bare.radius / wanted) / (two_pi * bare.near_energy), min_factor);
  };
  return {1 / factor(charge), factor(current)};
}

}  // namespace weft::fdtd
