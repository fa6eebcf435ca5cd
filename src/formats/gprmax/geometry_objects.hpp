#pragma once

#include "formats/gprmax/model.hpp"

namespace weft::formats::gprmax {

/// The shapes of a `#geometry_objects_read`. It adds the file's materials to the model's names.
std::vector<fdtd::Shape> read_geometry_objects(Model& model, const Command& command);

}  // namespace weft::formats::gprmax
