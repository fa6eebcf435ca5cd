#pragma once

#include "fdtd/basics.hpp"

namespace weft::fdtd {

struct SteppedPole {
  PoleTerm term;        ///< With no weight.
  double permittivity;  ///< What it adds at once.
};

SteppedPole step_pole(const Pole& pole, double time_step);

}  // namespace weft::fdtd
