#pragma once

#include "formats/motion/motion_file.hpp"

namespace weft::formats {

/// By its ending.
bool is_gltf(const Path& file);

/// Adds the bodies and joints of a file with KHR_physics_rigid_bodies, and its first camera.
void import_gltf(const Path& path, MotionFile& file);

}  // namespace weft::formats
