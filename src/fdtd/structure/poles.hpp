#pragma once

#include <weft/fdtd/scene.hpp>

#include "fdtd/grid/packing.hpp"

namespace weft::fdtd {

struct DiscretePole {
  PoleTerm term;        ///< Its weight is left for the caller to set.
  double permittivity;  ///< The part of its response that comes within the same step.
};

DiscretePole discretize_pole(const Pole& pole, double time_step);

inline u32 states_of(const PoleTerm& term) { return term.has_rate ? 2 : 1; }

/// A pole of second order obeys p'' + damping p' + spring p = force E + lead E', with time in steps.
struct Oscillator {
  double force;
  double spring;
  double damping;
  double lead = 0;
};

/// Each of these undoes the other, for an oscillator with no lead.
DiscretePole discretize_oscillator(const Oscillator& oscillator);
Oscillator oscillator_of(const PoleTerm& term);

}  // namespace weft::fdtd
