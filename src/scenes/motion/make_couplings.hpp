// The joints `gear`, `rack` and `pulley` of a scene.
#pragma once

#include "scenes/motion/makers.hpp"

namespace weft::formats {

/// The axes of a scene's hinges and sliders, which gears and racks take unless they have their own.
class FreeAxes {
 public:
  FreeAxes(const Entry& root, const BodyNames& names);

  /// Returns the axis of the body that `name` names. `type` is "hinge" or "slider".
  vec3f of(const Entry& name, std::string_view type) const;

 private:
  const BodyNames& names_;
  std::multimap<u32, const Entry*> joints_;  ///< By the last body that each names, which is the one that it holds.
};

bool is_coupling(const Entry& joint);
rigid::JointDef make_coupling(const Entry& table, const BodyNames& names, const FreeAxes& axes, MotionFile& file);

}  // namespace weft::formats
