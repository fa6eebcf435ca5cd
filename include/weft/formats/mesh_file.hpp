#pragma once

#include <filesystem>
#include <weft/mesh.hpp>

namespace weft::formats {

/// Reads STL, OBJ or PLY, in the file's own units.
Mesh read_mesh(const std::filesystem::path& file);

}  // namespace weft::formats
