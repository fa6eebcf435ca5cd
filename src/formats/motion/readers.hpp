// The parts of a scene of things that move.
#pragma once

#include "formats/motion/motion_file.hpp"
#include "formats/motion/values.hpp"

namespace weft::formats {

/// A run of a scene's bodies.
struct BodyRange {
  u32 first = 0;
  u32 count = 1;
};

/// A layout's name stands for all its copies.
using BodyNames = std::map<std::string, BodyRange, std::less<>>;

/// Reads each file once, however many bodies use it.
class ColliderShapes {
 public:
  /// `more` are the table's other keys.
  rigid::Shape read(const Entry& table, const Words& more);

 private:
  std::map<std::string, rigid::Shape> from_files_;
};

/// From the keys `file` and `scale`.
Mesh read_scaled_mesh(const Entry& table);

/// The poses of a body's copies, about its own position. `size` is that of a box around the body.
std::vector<rigid::Pose> read_layout(const Entry& table, vec3f size, u32 seed);

BodyNames read_bodies(const Entry& root, MotionFile& file);
void read_joints(const Entry& root, const BodyNames& names, MotionFile& file);

/// The tables `camera`, `picture` and `output`.
void read_outputs(const Entry& root, MotionFile& file);

}  // namespace weft::formats
