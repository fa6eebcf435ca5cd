#pragma once

#include <weft/rigid/world.hpp>

#include "rigid/step_data.hpp"
#include "rigid/world/registry.hpp"

namespace weft::rigid {

/// Keeps the worst contact and the worst joint that have given way.
class OverloadLog {
 public:
  void add(const StepReport& report, const Registry& registry, u64 step);

  u64 steps() const { return steps_; }
  const std::optional<Overload>& worst_contact() const { return worst_contact_; }
  const std::optional<Overload>& worst_joint() const { return worst_joint_; }

 private:
  u64 steps_ = 0;
  std::optional<Overload> worst_contact_;
  std::optional<Overload> worst_joint_;
};

}  // namespace weft::rigid
