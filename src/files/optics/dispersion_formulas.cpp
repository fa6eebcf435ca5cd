// The formulas of refractiveindex.info's database, numbered as in its document "Dispersion formulas".
#include "files/optics/dispersion_formulas.hpp"

#include <cmath>

#include "base/contract.hpp"

namespace weft::formats {

double index_by_formula(unsigned formula, const FormulaCoefficients& c, double wavelength) {
  const double square = wavelength * wavelength;
  // A term that is left out must not divide zero by zero.
  const auto ratio = [](double above, double below) { return above == 0 ? 0 : above / below; };
  // Sums a term over the pairs of coefficients from `first` on.
  const auto over_pairs = [&](std::size_t first, const auto& term) {
    double sum = 0;
    for (std::size_t i = first; i + 1 < c.size(); i += 2) sum += term(c[i], c[i + 1]);
    return sum;
  };
  const auto power = [&](double factor, double exponent) { return factor * std::pow(wavelength, exponent); };
  const auto sellmeier = [&](double strength, double pole_squared) {
    return ratio(strength * square, square - pole_squared);
  };
  switch (formula) {
    case 1:
      return std::sqrt(1 + c[0] + over_pairs(1, [&](double b, double pole) { return sellmeier(b, pole * pole); }));
    case 2: return std::sqrt(1 + c[0] + over_pairs(1, sellmeier));
    case 3: return std::sqrt(c[0] + over_pairs(1, power));
    case 4:
      return std::sqrt(c[0] + ratio(power(c[1], c[2]), square - std::pow(c[3], c[4])) +
                       ratio(power(c[5], c[6]), square - std::pow(c[7], c[8])) + over_pairs(9, power));
    case 5: return c[0] + over_pairs(1, power);
    case 6: return 1 + c[0] + over_pairs(1, [&](double b, double pole) { return ratio(b, pole - 1 / square); });
    case 7: {
      const double l = 1 / (square - 0.028);
      return c[0] + (c[1] + c[2] * l) * l + (c[3] + (c[4] + c[5] * square) * square) * square;
    }
    case 8: {
      const double refractivity = c[0] + sellmeier(c[1], c[2]) + c[3] * square;
      return std::sqrt((1 + 2 * refractivity) / (1 - refractivity));
    }
    case 9: {
      const double offset = wavelength - c[4];
      return std::sqrt(c[0] + ratio(c[1], square - c[2]) + ratio(c[3] * offset, offset * offset + c[5]));
    }
    default: internal_error("there is no dispersion formula {}", formula);
  }
}

}  // namespace weft::formats
