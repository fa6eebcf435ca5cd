// The combinations of values that a sweep runs.
#pragma once

#include "files/text.hpp"

namespace weft::formats {

struct SweepPoint {
  std::vector<std::string> values;    ///< One for each name, as it was written.
  std::vector<std::string> settings;  ///< Each is NAME=VALUE.
  std::string label;                  ///< Such as `gap=100nm,width=1um`. It differs from all others in any case.
};

struct SweepPoints {
  std::vector<std::string> names;
  std::vector<SweepPoint> points;
};

/// Each of `sweeps` is NAME=A,B,C, and the last varies fastest.
SweepPoints sweep_points(const std::vector<std::string>& sweeps);

}  // namespace weft::formats
