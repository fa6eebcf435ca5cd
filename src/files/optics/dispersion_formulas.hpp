#pragma once

#include <array>

namespace weft::formats {

/// The number of coefficients of each of refractiveindex.info's formulas, from the first.
inline constexpr std::array<unsigned, 9> formula_sizes{17, 17, 17, 17, 11, 11, 6, 4, 6};

/// The database calls these C1 to C17. Those that a page leaves out are 0.
using FormulaCoefficients = std::array<double, 17>;

/// Returns n at a wavelength in µm. It is not a number where the formula makes n² negative.
double index_by_formula(unsigned formula, const FormulaCoefficients& c, double wavelength);

}  // namespace weft::formats
