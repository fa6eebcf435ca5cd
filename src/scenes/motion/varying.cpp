#include "scenes/motion/varying.hpp"

#include "scenes/motion/makers.hpp"

namespace weft::formats {
namespace {

using effects::TimeFunction;

TimeFunction scalar_function(const Entry& entry) {
  return TimeFunction(with_parameters(entry.text(), entry), entry.name());
}

/// A vector is one expression, or a list of three constants and expressions.
TimeFunction vector_function(const Entry& entry) {
  if (entry.is_text()) return TimeFunction(with_parameters(entry.text(), entry), entry.name(), 3);
  std::vector<std::string> parts;
  for (const Entry& part : entry.list()) {
    // Compiled alone, a part shows its mistakes at its own columns, and is known to be one scalar.
    if (part.is_text()) scalar_function(part);
    parts.push_back(part.is_text() ? part.text() : fmt::format("{}", make_float(part)));
  }
  return TimeFunction(with_parameters(fmt::format("[{}]", fmt::join(parts, ", ")), entry), entry.name(), 3);
}

/// Only a kinematic body follows expressions, and it follows either a pose or velocities.
void check_varying_keys(const Entry& table, const VaryingBodies& varying) {
  const std::string_view key = varying.position   ? "position"
                               : varying.angle    ? "rotation"
                               : varying.velocity ? "velocity"
                                                  : "angular_velocity";
  if (table["motion"].as<rigid::Motion>() != rigid::Motion::kinematic)
    table[key].refuse("is an expression, which only a body with motion = \"kinematic\" can follow");
  for (const std::string_view other : {"velocity", "angular_velocity"}) {
    if (varying.follows_pose() && table.has(other))
      table[other].refuse(
          "cannot stand beside a '{}' that is an expression, since the velocities then follow from the pose. Give "
          "'position' and the 'angle' of 'rotation' as expressions, or only the velocities",
          key);
  }
}

}  // namespace

bool varies(const Entry& entry) { return std::ranges::any_of(entry.items(), &Entry::is_of_time); }

void take_vector(const Entry& table, std::string_view key, vec3f& value, std::optional<TimeFunction>& function) {
  const Entry* given = table.find(key);
  if (given == nullptr) return;
  if (given->is_text() && !varies(*given)) given->refuse_kind("a list of three values, or an expression of time");
  if (!varies(*given)) return take(table, key, value);
  const std::array<double, 4> start = function.emplace(vector_function(*given))(0);
  value = vec3f(start[0], start[1], start[2]);
}

rigid::BodyDef make_body_motion(const Entry& table, std::optional<VaryingBodies>& varying) {
  rigid::BodyDef body;
  VaryingBodies own;
  take_vector(table, "position", body.position, own.position);
  take_vector(table, "velocity", body.velocity, own.velocity);
  take_vector(table, "angular_velocity", body.angular_velocity, own.angular_velocity);
  if (const Entry* rotation = table.find("rotation");
      rotation != nullptr && rotation->is_table() && varies((*rotation)["angle"])) {
    own.axis = make_direction((*rotation)["axis"]);
    body.rotation = rotation_in_degrees(own.axis, own.angle.emplace(scalar_function((*rotation)["angle"]))(0)[0]);
  } else if (rotation != nullptr) {
    body.rotation = make_rotation(*rotation);
  }
  if (own.follows_pose() || own.velocity || own.angular_velocity) {
    check_varying_keys(table, own);
    varying = std::move(own);
  }
  return body;
}

f32 DriveValues::take(const Entry& entry, const Quantity& kind, Member member) {
  const bool is_angle = &kind == &quantities::angle;
  if (!varies(entry)) {
    const f32 value =
        make_float(entry, kind, member == &VaryingDrives::max_force || member == &VaryingDrives::max_speed);
    return is_angle ? radians(value) : value;
  }
  VaryingDrives& drive = drives_[current_];
  drive.drive = current_;
  if (is_angle) drive.position_unit = std::numbers::pi / 180;
  if (!(drive.*member)) drive.*member = scalar_function(entry);
  return static_cast<f32>((is_angle ? drive.position_unit : 1) * (*(drive.*member))(0)[0]);
}

void DriveValues::finish(size_t first_joint, MotionScene& scene) const {
  for (const auto& [index, drive] : drives_) {
    VaryingDrives& added = scene.varying_drives.emplace_back(drive);
    added.first_joint = first_joint;
    added.joints = scene.joints.size() - first_joint;
  }
}

}  // namespace weft::formats
