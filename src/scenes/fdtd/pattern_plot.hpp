#pragma once

#include <weft/fdtd/monitors.hpp>
#include <weft/table.hpp>

namespace weft::formats {

/// Returns an SVG of a far field's table, with a polar plot in decibels for each cut. Angles that span little of a
/// circle get straight axes, and a single direction is plotted against the frequency.
std::string pattern_plot(const std::string& title, const Table& table, const fdtd::FarField& monitor);

}  // namespace weft::formats
