#pragma once

#include <weft/fdtd/circuits.hpp>

#include "scenes/results/output_folder.hpp"
#include "scenes/results/records.hpp"

namespace weft::formats {

/// The rows of s_parameters.csv and of impedance.csv.
Records s_parameter_records(const fdtd::SMatrix& matrix);
Records impedance_records(const fdtd::SMatrix& matrix);

/// Writes the S-parameters as CSV and Touchstone, the excited ports' impedances, and the plots of both.
void write_s_parameters(OutputFolder& folder, const fdtd::SMatrix& matrix, bool is_finished);

}  // namespace weft::formats
