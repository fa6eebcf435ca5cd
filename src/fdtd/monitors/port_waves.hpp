// The waves and the power at ports, from the phasors of E on their edges.
#pragma once

#include "fdtd/monitors/monitor_plan.hpp"

namespace weft::fdtd {

/// Mean powers in watts, or in 2D in watts per metre along z.
struct PortPower {
  double incident = 0;  ///< What the generators would deliver to matched loads.
  double accepted = 0;  ///< That, less what comes back to them. It includes what the other ports take as loads.
};

/// Lets a spectrum's plan learn the power that the run's generators feed in, at the plan's own frequencies. They are
/// the excited port, or the voltage sources with a resistance and the transmission lines that are switched on.
class PortPowerMeter {
 public:
  /// Appends the generators' edges to a plan's points. It returns nothing, and appends nothing, if the run has no such
  /// generator or has any other source that is switched on.
  static std::optional<PortPowerMeter> append_to(std::vector<SamplePoints>& points, const MonitorContext& context);

  /// `row` is the plan's whole row of phasors at that frequency. Given the derivative of an objective by the accepted
  /// power, it also adds to `by_sample` as `MonitorPlan::pull_back` does.
  PortPower power(double frequency, std::span<const std::complex<float>> row, double by_accepted = 0,
                  std::span<Complex> by_sample = {}) const;

 private:
  std::complex<double> relative_spectrum(const Feed& feed, double frequency) const;

  std::vector<Feed> feeds_;
  Waveform first_waveform_;
  Clock clock_;
  double depth_ = 1;
  size_t first_sample_ = 0;
};

void append_edges(std::vector<SamplePoints>& points, const YeeGrid& grid, const Feed& feed);

/// Plans a table with frequency_hz, and then the real and the imaginary part of S from the excited port to each port.
MonitorPlan plan_s_parameters(MonitorContext context, size_t excited);

/// Plans the result of the port of that index, as a load that receives.
MonitorPlan plan_receiver(const MonitorContext& context, size_t port);

}  // namespace weft::fdtd
