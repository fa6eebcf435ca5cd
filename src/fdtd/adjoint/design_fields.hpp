// E on the edges that a design's densities affect.
#pragma once

#include "fdtd/monitors/monitor_plan.hpp"

namespace weft::fdtd {

/// Returns a plan that gives no result, but moves those phasors to `kept`. It refers to that.
MonitorPlan plan_design_fields(const MonitorContext& context, const Shape& design, std::vector<double> frequencies,
                               Spectrum& kept);

/// The phasors of both runs at one frequency. The adjoint ones count times `factor`.
struct FieldPair {
  double frequency;
  std::span<const std::complex<float>> forward;
  std::span<const std::complex<float>> adjoint;
  Complex factor;
};

/// Adds what some frequencies give to the derivatives by a design's densities.
void add_design_gradient(const Structure& structure, const Clock& clock, const Shape& design,
                         std::span<const FieldPair> pairs, u32 threads, std::span<double> gradient);

/// Returns the volume with which a node counts in the grid's reciprocity.
double node_volume(const YeeGrid& grid, const Node& node);

}  // namespace weft::fdtd
