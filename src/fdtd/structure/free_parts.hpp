// What conductors leave of a line across one cell.
#pragma once

#include <boost/container/static_vector.hpp>

#include "fdtd/grid/grid_axis.hpp"

namespace weft::fdtd {

/// The ends of a free part count as those of its cell within this share of the cell.
inline constexpr double end_tolerance = 10 * tolerance;

/// The free parts of a line across a cell, in rising order and as shares of the cell. A line that has more
/// is metal from there on, as the grid could not resolve such detail.
using FreeParts = boost::container::static_vector<Interval, 4>;

inline void append(FreeParts& parts, Interval part) {
  if (!parts.empty() && parts.back().to == part.from) {
    parts.back().to = part.to;
  } else if (parts.size() < FreeParts::static_capacity) {
    parts.push_back(part);
  }
}

inline double length_of(const FreeParts& parts) {
  double length = 0;
  for (const Interval& part : parts) length += part.to - part.from;
  return length;
}

inline FreeParts common_parts(const FreeParts& first, const FreeParts& second) {
  FreeParts common;
  for (const Interval& a : first) {
    for (const Interval& b : second) {
      const Interval both{std::max(a.from, b.from), std::min(a.to, b.to)};
      if (both.to - both.from > end_tolerance) append(common, both);
    }
  }
  return common;
}

}  // namespace weft::fdtd
