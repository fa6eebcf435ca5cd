#pragma once

#include <map>

#include "fdtd/math/boxes.hpp"

namespace weft::fdtd {

/// The factors on the edges that touch a slanting wire's staircase, and on the faces around it.
struct StaircaseFactors {
  double permittivity = 1;
  double permeability = 1;
};

/// Finds the factors that make a staircase act as a straight wire. It keeps what it has worked out.
class StaircaseCalibration {
 public:
  /// With a radius of 0, the wire keeps the staircase's own inductance.
  StaircaseFactors factors(const Point& direction, const Point& cell, double radius);

  /// What a staircase is for one field: a straight wire of some radius, with some of its energy in the nodes that touch
  /// it. That energy is for a unit of length, and a charge or a current of 1.
  struct Equivalent {
    double radius;
    double near_energy;
  };

 private:
  std::map<std::array<Point, 2>, std::array<Equivalent, 2>> known_;
};

}  // namespace weft::fdtd
