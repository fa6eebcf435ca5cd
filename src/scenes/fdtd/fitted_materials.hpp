// The materials of a scene that are fitted to a table, or to a formula of the library.
#pragma once

#include "scenes/fdtd/fdtd_file.hpp"

namespace weft::formats {

bool is_in_library(std::string_view name);

/// Whether a material's table has a key of such a fit.
bool is_fitted_material(const Entry& table);

/// `given` is such a table, or the name of a material in the library. It adds the fit and its warnings to `file`, which
/// must have its grid and its duration.
fdtd::Material make_fitted_material(const Entry& given, const Entry& domain, FdtdFile& file);

/// Returns a text that is the same for equal tables of a material. It is their TOML, with a checksum for an array.
std::string material_text(const Entry& table);

}  // namespace weft::formats
