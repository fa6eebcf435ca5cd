// What the user is told of a fitted material: a line in the log, an entry in summary.json, a table and a plot.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <weft/fdtd/material_fit.hpp>

namespace weft::formats {

class OutputFolder;

struct FitReport {
  std::string name;    ///< It suits a file, and no other fit of the scene has it.
  std::string source;  ///< A file's name, or a publication.
  fdtd::MaterialFit fit;
};

/// Such as "400 nm to 2 µm".
std::string wavelengths_text(fdtd::Band band);

/// Whether `range` holds all of `band`, but for the rounding of their digits.
bool band_covers(fdtd::Band range, fdtd::Band band);

/// Returns the warning about a fit that is poor, which is to follow the material's name.
std::optional<std::string> fit_fault(const fdtd::MaterialFit& fit);

std::string fit_line(const FitReport& report);
nlohmann::ordered_json fit_summary(const FitReport& report);

/// Writes `material_NAME.csv` and `.svg` for each.
void write_fits(OutputFolder& folder, std::span<const FitReport> reports);

}  // namespace weft::formats
