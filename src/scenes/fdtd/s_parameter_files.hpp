#pragma once

#include <weft/fdtd/circuits.hpp>

#include "scenes/results/output_folder.hpp"

namespace weft::formats {

/// Writes the S-parameters as CSV and Touchstone, the excited ports' impedances, and the plots of both.
void write_s_parameters(OutputFolder& folder, const fdtd::SMatrix& matrix, bool is_finished);

}  // namespace weft::formats
