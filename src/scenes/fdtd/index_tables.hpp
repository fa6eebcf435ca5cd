#pragma once

#include <weft/fdtd/material_fit.hpp>

#include "scenes/description/entry.hpp"

namespace weft::formats {

struct MeasuredIndex {
  fdtd::IndexTable table;
  std::string_view inferred_unit;  ///< It is empty unless the unit had to come from the band.
};

/// Reads the `file` or the `table` of a material. If nothing states the unit of its wavelengths, it is the one among m,
/// µm and nm in which they cover `band`.
MeasuredIndex read_measured_index(const Entry& material, std::optional<fdtd::Band> band);

}  // namespace weft::formats
