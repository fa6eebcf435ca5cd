#pragma once

#include "fdtd/monitors/monitor_plan.hpp"

namespace weft::fdtd {

/// Reads complex fields at some points. The device interpolates with no phase, so where a point lies between nodes of
/// two periods it reads both nodes, and the host joins them.
class BlochSampling {
 public:
  BlochSampling(const YeeGrid& grid, const Point& turns, const std::vector<SamplePoints>& wanted);

  /// The device must read these.
  std::vector<SamplePoints> points;

  /// They take all rows of the real part and then all of the imaginary part. Values in time keep the real part.
  Spectrum joined(const Spectrum& parts) const;
  std::vector<float> joined(const std::vector<float>& parts) const;

 private:
  struct Term {
    size_t read;
    Complex weight;
  };

  template <class T>
  std::vector<T> join(const std::vector<T>& parts) const;

  /// For each list of points, axis and coordinate, the coordinates that are read for it.
  std::vector<std::array<std::vector<std::vector<Term>>, 3>> terms_;
};

/// Makes a plan read complex fields.
void read_with_bloch_phase(MonitorPlan& plan, const YeeGrid& grid, const Point& turns);

}  // namespace weft::fdtd
