// Files of a material's refractive index n and extinction coefficient k.
#pragma once

#include "files/tables/data_table.hpp"

namespace weft::formats {

/// The unit of a spectrum's abscissa, which may be a wavelength, a photon's energy, a frequency or a wavenumber.
struct SpectralUnit {
  double scale = 1;
  bool is_inverse = false;

  /// In metres, in vacuum.
  double wavelength(double value) const { return is_inverse ? scale / value : scale * value; }
};

std::optional<SpectralUnit> spectral_unit(std::string_view unit);

/// n and k may each have rows of their own. The rows are in the file's order, and their abscissas are above 0.
struct OpticalConstants {
  struct Row {
    double abscissa;
    double value;
  };

  std::vector<Row> n;
  std::vector<Row> k;  ///< It is empty for a material with no loss.
  /// If the file leaves this open, the abscissas are wavelengths.
  std::optional<SpectralUnit> unit;
  bool suggests_micrometres = false;  ///< The header is like that of refractiveindex.info's exports.
};

/// Reads a table by the rules in docs/fdtd-materials.md. `unit` replaces the header's.
OpticalConstants read_optical_table(const Path& file, const TableKeys& keys, std::optional<SpectralUnit> unit);

/// Parses a page of refractiveindex.info's database. A formula becomes a fine table over its range.
OpticalConstants parse_optical_yaml(const std::string& text, const Path& file);

}  // namespace weft::formats
