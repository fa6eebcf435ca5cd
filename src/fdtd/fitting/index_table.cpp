// Interpolation in a table of the refractive index, by Steffen's monotonic cubics (Astron. Astrophys. 239, 443, 1990).
// The slope at a row is that of the parabola through it and its neighbours, but at most twice that of either chord, and
// zero at an extremum. So k never falls below zero between rows.
#include <weft/fdtd/material_fit.hpp>

#include "base/fail.hpp"
#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {
namespace {

double limited_slope(double slope, double chord, double other_chord) {
  if (chord * other_chord <= 0 || slope * chord <= 0) return 0;
  return std::copysign(std::min({std::abs(slope), 2 * std::abs(chord), 2 * std::abs(other_chord)}), chord);
}

std::complex<double> slope_at_row(const IndexTable& table, size_t row) {
  const auto width = [&](size_t i) { return table[i + 1].wavelength - table[i].wavelength; };
  const auto chord = [&](size_t i) { return (table[i + 1].index - table[i].index) / width(i); };
  if (table.size() == 2) return chord(0);
  const size_t first = std::clamp<size_t>(row, 1, table.size() - 2) - 1;
  const double offset = 2 * (table[row].wavelength - table[first].wavelength) - width(first);
  const std::complex<double> slope =
      chord(first) + (chord(first + 1) - chord(first)) * (offset / (width(first) + width(first + 1)));
  const std::complex<double> before = chord(std::max<size_t>(row, 1) - 1);
  const std::complex<double> after = chord(std::min(row, table.size() - 2));
  return {limited_slope(slope.real(), before.real(), after.real()),
          limited_slope(slope.imag(), before.imag(), after.imag())};
}

void require_rows(const IndexTable& table) {
  if (table.empty()) refuse_input("table", "the table has no rows");
}

}  // namespace

Band band_of(const IndexTable& table) {
  require_rows(table);
  return {speed_of_light / table.back().wavelength, speed_of_light / table.front().wavelength};
}

std::complex<double> index_at(const IndexTable& table, double wavelength) {
  require_rows(table);
  const auto above = std::ranges::upper_bound(table, wavelength, {}, &IndexSample::wavelength);
  if (above == table.begin()) return table.front().index;
  if (above == table.end()) return table.back().index;
  const auto row = static_cast<size_t>(above - table.begin()) - 1;
  const double width = above->wavelength - table[row].wavelength;
  const double t = (wavelength - table[row].wavelength) / width;
  return table[row].index + (above->index - table[row].index) * (t * t * (3 - 2 * t)) +
         (slope_at_row(table, row) * (1 - t) - slope_at_row(table, row + 1) * t) * (width * t * (1 - t));
}

}  // namespace weft::fdtd
