#pragma once

#include "formats/files/text.hpp"

namespace weft::formats {

/// Refuses a PLY file that holds less than its header promises. Assimp would hang on it, or make up the rest.
void check_ply(const Path& file, std::string_view bytes);

}  // namespace weft::formats
