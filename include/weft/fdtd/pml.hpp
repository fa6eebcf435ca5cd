// The profiles of a PML, for those who tune it. A scene's default PML needs none of this.
#pragma once

#include <cmath>
#include <optional>

namespace weft::fdtd {

/// How a parameter varies from the PML's inner edge, at depth 0, to its outer wall, at depth 1.
struct PmlProfile {
  double min = 0;
  /// By default it is `min`, but for σ it is the optimum for each face, 0.8 (order + 1) / (η₀ n cell).
  std::optional<double> max{};
  double order = 0;      ///< The power of the depth. With 0 the parameter is `max` throughout.
  bool reverse = false;  ///< Whether it has `max` at the inner edge, and `min` at the wall.

  double at(double depth) const {
    return min + (max.value_or(min) - min) * std::pow(reverse ? 1 - depth : depth, order);
  }
};

/// A complex frequency-shifted stretch of the coordinate across the PML, s = κ + σ / (α - iωε₀). α and σ are in S/m.
struct PmlTerm {
  PmlProfile alpha{};
  PmlProfile kappa{.min = 1, .order = 4};
  PmlProfile sigma{.order = 4};
};

/// How two terms combine. The combined κ must be 1 or more at every depth.
enum class PmlFormulation {
  higher_order,  ///< The stretch is their product.
  multipole,     ///< It is their sum.
};

}  // namespace weft::fdtd
