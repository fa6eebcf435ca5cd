#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// The times of a run. After `n` steps, E is at `time(n)` and H is half a step earlier.
struct Clock {
  double step = 0;
  u64 steps = 0;  ///< The run takes at most this many steps.

  double time(u64 n) const { return real(n) * step; }
  double nyquist() const { return 0.5 / step; }
};

/// Chooses the time step that the scene asks for, or else one that is stable for all the structures of its
/// runs. Refuses a step that is unstable, or too long for a pole.
double choose_time_step(const Scene& scene, std::span<const Structure* const> structures);

/// Refuses a duration of too many steps.
Clock make_clock(double time_step, std::optional<double> duration);

/// Returns the greatest refractive index among the materials that are not good conductors. Of their poles, it counts
/// only those that resonate above `frequency`, which hold most of a fitted dielectric's permittivity.
double max_refractive_index(const Structure& structure, double frequency = infinity);

}  // namespace weft::fdtd
