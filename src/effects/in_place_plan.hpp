// Whether and how a step updates an effect's particles in place (library/in_place_kernels.hpp).
#pragma once

#include <optional>
#include <weft/detail/primitives/one_pass.hpp>
#include <weft/device.hpp>

namespace weft::effects {

class ParticleLayout;

struct InPlacePlan {
  u32 held_each = 1;  ///< The particles that one invocation holds.
  weft::detail::LookBack look_back{};
};

/// Returns nothing if the effect takes its steps through the working buffer.
std::optional<InPlacePlan> plan_in_place(const Device& device, const ParticleLayout& layout);

/// For tests: while this holds a plan, each effect that this thread adds uses it if it can, whatever its size.
extern thread_local std::optional<InPlacePlan> forced_in_place_plan;

}  // namespace weft::effects
