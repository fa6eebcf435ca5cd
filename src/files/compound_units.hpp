// Units that are made of others, however they are spelled: N/mm2, kg/m³, N·m, N*m, m/s^2, N s/m or kg/(m s).
#pragma once

#include <array>

#include "files/text.hpp"

namespace weft::formats {

/// The powers of the metre, the kilogram, the second, the ampere and the degree.
using Dimension = std::array<int, 5>;

struct CompoundUnit {
  Dimension dimension{};
  double factor = 1;
  int power_of_ten = 0;  ///< It is kept apart from the factor, since a power below 0 is not exact.
  size_t size = 0;       ///< The bytes of its text.

  /// Returns so many of this unit in the units of its dimension.
  double times(double number) const;
};

/// Returns the longest unit that `text` starts with, whose size is 0 if there is none. After a `*` or a `/`, one of
/// the sorted `parameters` is no unit, and neither is a function. A power with `^` needs a second factor or a minus,
/// as "2 mm^2" may also mean the square of 2 mm.
CompoundUnit leading_unit(std::string_view text, const Words& parameters = {});

/// A regular expression, in ECMAScript's syntax, for the single units of a dimension, and for all that have several
/// factors or a power.
std::string compound_unit_pattern(const Dimension& dimension);

}  // namespace weft::formats
