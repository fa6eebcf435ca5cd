// Materials from tables of the refractive index, and a library of common ones. docs/fdtd-materials.md is the manual.
#pragma once

#include <complex>
#include <functional>
#include <span>
#include <weft/fdtd/shapes.hpp>
#include <weft/table.hpp>

namespace weft::fdtd {

struct IndexSample {
  double wavelength = 0;         ///< In vacuum.
  std::complex<double> index{};  ///< n + ik, where k above 0 is loss.
};

/// The wavelengths must rise from row to row.
using IndexTable = std::vector<IndexSample>;

/// The frequencies from the table's last row to its first.
Band band_of(const IndexTable& table);

/// Interpolates n and k with cubics that never overshoot their rows. Beyond the table, it gives the nearest row.
std::complex<double> index_at(const IndexTable& table, double wavelength);

struct FitOptions {
  /// The relative error that the permittivity may have. It grows with the loss, up to a hundred times, as a wave
  /// that is absorbed gathers no error over a long path. In a band narrower than 5%, it shrinks with
  /// the band, which keeps the group index right.
  double tolerance = 1e-4;
  std::size_t max_poles = 8;  ///< At most 12.
  /// The longest time step that must accept the poles. The default suits any grid that has 10 cells in the band's
  /// shortest wavelength, as measured in the fastest medium.
  std::optional<double> time_step{};
};

struct MaterialFit {
  Material material;
  Band band;
  /// The table's rows within the band, and the band's ends. The columns are `wavelength_m`, `frequency_hz`, `n`, `k`,
  /// `n_fit` and `k_fit`.
  Table comparison;
  double rms_error = 0;  ///< The root of the mean square of |Δε| / |ε| over those rows.
  double max_error = 0;  ///< The greatest |Δε| / |ε|.
  /// The greatest |Δ Im ε| / (Im ε + |ε| / 1000). A weak loss can be far off while the errors above are small.
  double loss_error = 0;
};

/// Fits a material to the table over `band`, by default all of it, with the fewest poles that meet the tolerance. If
/// none do, as with a noisy table, it takes poles for as long as each cuts the error by a fifth, or by 5% while
/// `rms_error` is above 0.005.
///
/// The material is passive at all frequencies, and its permittivity at infinite frequency is 1 or more, so it does not
/// shorten the time step. It has no loss if Im ε stays below a hundredth of the tolerance. At a single frequency it is
/// exact, and has no pole unless n² - k² is below 1.
///
/// Throws an `InputError` if the band reaches beyond the table, or if a number is out of range.
MaterialFit fit_material(const IndexTable& table, Band band = {}, const FitOptions& options = {});

/// A published formula for a common material at room temperature.
struct LibraryMaterial {
  std::string_view name;
  std::string_view source;
  Band range;  ///< Where the formula holds.
  std::function<std::complex<double>(double frequency)> permittivity;
};

std::span<const LibraryMaterial> material_library();

/// Throws an `InputError` if the library has no such name.
const LibraryMaterial& library_material(std::string_view name);

/// Fits the formula over `band`, by default its range. It takes a band beyond that range too.
MaterialFit fit_material(const LibraryMaterial& material, Band band = {}, const FitOptions& options = {});

}  // namespace weft::fdtd
