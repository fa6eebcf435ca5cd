// A fractal is white noise whose spectrum is divided by a power of the wave number (Giannakis, Giannopoulos and Warren,
// IEEE J. Sel. Top. Appl. Earth Obs. Remote Sens. 9(1), 2016). With the dimension D and a weight w for each axis:
//
//   F(k) = Noise(k) / |w k|^D        F(0) = 0
//
// Each step is rounded to the precision that it has in gprMax 3.1.7 under NumPy 1, so that a seed gives the same cells.
#include "scenes/gprmax/fractal.hpp"

#include "base/contract.hpp"
#include "scenes/gprmax/fourier.hpp"

namespace weft::formats::gprmax {
namespace {

/// gprMax measures k from the middle of the shifted spectrum, which on an axis of odd length lies between two terms.
std::vector<double> squared_wave_numbers(size_t length, double weight) {
  std::vector<double> squares;
  for (size_t i = 0; i < length; ++i) {
    const double k = weight * static_cast<double>((i + length / 2) % length) - weight * static_cast<double>(length) / 2;
    squares.push_back(k * k);
  }
  return squares;
}

std::vector<float> filtered_noise(const Fractal& fractal, const CellBox& box) {
  const fdtd::Index shape = box.shape();
  std::vector<std::complex<double>> values(box.count());
  Pcg64 random(fractal.seed);
  for (std::complex<double>& value : values) value = random.normal();
  fourier_transform(values, shape);

  std::array<std::vector<double>, 3> squares;
  for (size_t a = 0; a < 3; ++a) squares[a] = squared_wave_numbers(shape[a], fractal.weights[a]);
  const double power = static_cast<float>(std::min(fractal.dimension, 1e30));
  auto term = values.begin();
  for (const double x : squares[0]) {
    for (const double y : squares[1]) {
      for (const double z : squares[2]) {
        const double divisor = std::pow(x + y + z, power / 2);
        // The transform of the conjugate has the real part of the inverse transform.
        *term = std::conj(*term) / (divisor == 0 ? 0.9 : divisor);
        ++term;
      }
    }
  }
  values[0] = 0;
  fourier_transform(values, shape);

  std::vector<float> field;
  field.reserve(values.size());
  for (const std::complex<double>& value : values) {
    const double real = value.real() / box.volume();
    if (!(std::abs(real) < 1e37)) fractal.command->refuse("has a dimension and weights with which its values overflow");
    field.push_back(static_cast<float>(real));
  }
  return field;
}

}  // namespace

std::vector<float> fractal_heights(const Fractal& fractal, const CellBox& box, std::int64_t low, std::int64_t high) {
  WEFT_EXPECTS(low <= high);
  std::vector<float> heights = filtered_noise(fractal, box);
  const auto [least, most] = std::ranges::minmax(heights);
  if (!(most - least > 1e-27F))
    fractal.command->refuse("makes a surface with no relief; it needs more than one cell, and a lower dimension");
  const double scale = static_cast<double>(high - low) / (most - least);
  for (float& height : heights)
    height = (product(height, static_cast<float>(scale)) + static_cast<float>(low)) - static_cast<float>(scale * least);
  return heights;
}

/// Bin i holds the values above level i - 1 and up to level i. So the first holds the lowest value alone.
CellArray fractal_bins(Fractal fractal, const CellBox& box, size_t bins) {
  WEFT_EXPECTS(bins >= 2);
  // These factors make the pattern alike in all directions of a box that is no cube. The first flat axis is left out.
  const Cell size = box.size();
  const auto flat = static_cast<size_t>(std::ranges::find(size, 1) - size.begin());
  double shortest = infinity;
  for (size_t a = 0; a < 3; ++a) shortest = a == flat ? shortest : std::min(shortest, static_cast<double>(size[a]));
  for (size_t a = 0; a < 3; ++a) fractal.weights[a] *= a == flat ? 1 : shortest / static_cast<double>(size[a]);

  const std::vector<float> field = filtered_noise(fractal, box);
  const auto [least, most] = std::ranges::minmax(field);
  if (least == most && field.size() > 1)
    fractal.command->refuse("has a dimension and weights with which nothing varies");
  const double step = (double{most} - least) / static_cast<double>(bins - 1);
  std::vector<double> levels;
  for (size_t i = 0; i + 1 < bins; ++i) levels.push_back(product(static_cast<double>(i), step) + least);

  CellArray numbers{box, {}};
  numbers.values.reserve(field.size());
  for (const double value : field)
    numbers.values.push_back(static_cast<std::int32_t>(std::ranges::lower_bound(levels, value) - levels.begin()));
  return numbers;
}

}  // namespace weft::formats::gprmax
