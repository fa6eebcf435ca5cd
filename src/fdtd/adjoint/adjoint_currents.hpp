#pragma once

#include "fdtd/monitors/monitor_plan.hpp"
#include "fdtd/sources/spectral_currents.hpp"

namespace weft::fdtd {

/// Gathers the currents of an adjoint run, from the derivatives of the objective by the monitors' samples.
class AdjointCurrents {
 public:
  /// `bloch` is that of the forward run. It refers to the grid.
  AdjointCurrents(const YeeGrid& grid, const Point& bloch) : grid_(grid), bloch_(bloch) {}

  /// `by_sample` is what the plan's `pull_back` has given.
  void add(const MonitorPlan& plan, std::span<const Complex> by_sample);

  /// Returns the currents at the frequencies that have any. Each frequency's are divided by its entry in `factors`.
  SpectralCurrents normalized(ComplexVector& factors) const;

 private:
  const YeeGrid& grid_;
  Point bloch_;
  std::map<Node, size_t> numbers_;
  std::map<double, ComplexVector> columns_;
};

/// Adds currents that may vary in any way from one frequency to the next. Returns the time by which they are late.
double add_adjoint_currents(SourceBuilder& builder, const SpectralCurrents& currents);

}  // namespace weft::fdtd
