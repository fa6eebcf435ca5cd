// What a forward run keeps for its adjoint runs.
#pragma once

#include <deque>

#include "fdtd/monitors/monitor_plan.hpp"

namespace weft::fdtd {

/// One monitor of a forward run.
struct TapedMonitor {
  MonitorPlan plan;
  Spectrum spectrum{};
  Spectrum reference{};
  std::vector<std::string> columns{};
};

/// What one forward run has left.
struct Tape {
  Point bloch;
  size_t port_run;
  std::vector<double> frequencies{};
  std::deque<TapedMonitor> monitors{};
  std::deque<Spectrum> designs{};
};

}  // namespace weft::fdtd
