#pragma once

#include "fdtd/modes/mode_sweep.hpp"
#include "fdtd/monitors/monitor_plan.hpp"

namespace weft::fdtd {

/// Finds the amplitudes of a guide's modes from the fields on a plane. One of 1 carries 1 W, or 1 W/m in 2D.
class ModeProjector {
 public:
  /// It appends the points that it needs to a plan's.
  ModeProjector(const MonitorContext& context, const CrossSection& given, const std::vector<double>& frequencies,
                size_t count, std::vector<SamplePoints>& points);

  GuidedMode mode_at(double frequency, size_t mode) const { return sweep_->at(frequency, mode); }

  /// Returns the amplitude of the wave that runs up the axis or down it, as it is at the coordinate `reference`.
  LinearForm amplitude(const GuidedMode& mode, double direction, double reference) const;

 private:
  std::shared_ptr<const ModeSweep> sweep_;
  size_t edges_along_u_ = 0;
  size_t first_sample_ = 0;
  double coordinate_;
  double cell_;
};

}  // namespace weft::fdtd
