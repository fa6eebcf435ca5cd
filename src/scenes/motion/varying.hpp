// The makers' part in values that follow an expression of time.
#pragma once

#include "scenes/motion/makers.hpp"

namespace weft::formats {

/// Whether an entry, or any item of it, is an expression.
bool varies(const Entry& entry);

/// Sets `value` to a vector that the scene gives, at time 0. If that is an expression, it also sets `function`.
void take_vector(const Entry& table, std::string_view key, vec3f& value,
                 std::optional<effects::TimeFunction>& function);

/// Returns a body's pose and velocities at time 0, in an otherwise default definition. If any is an expression, it sets
/// `varying`, but for which bodies that is.
rigid::BodyDef make_body_motion(const Entry& table, std::optional<VaryingBodies>& varying);

/// Makes the drives of one entry of `[[joints]]`. The joints of a chain share its expressions, which are compiled once.
class DriveValues {
 public:
  using Member = std::optional<effects::TimeFunction> VaryingDrives::*;

  /// Each joint makes its drives in the same order, and calls this before each.
  void begin_drive() { current_ = next_++; }
  void begin_joint() { next_ = 0; }

  /// Returns the constant of `kind` that an entry holds, or else its expression's value at time 0. An angle comes in
  /// radians.
  f32 take(const Entry& entry, const Quantity& kind, Member member);

  /// Adds the drives that vary to the scene, whose joints from `first_joint` on have them.
  void finish(size_t first_joint, MotionScene& scene) const;

 private:
  std::map<size_t, VaryingDrives> drives_;
  size_t current_ = 0;
  size_t next_ = 0;
};

}  // namespace weft::formats
