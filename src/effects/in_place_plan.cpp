#include "effects/in_place_plan.hpp"

#include "effects/compiler/program.hpp"

namespace weft::effects {

thread_local std::optional<InPlacePlan> forced_in_place_plan;

std::optional<InPlacePlan> plan_in_place(const Device& device, const ParticleLayout& layout) {
  // These were tuned on an H200. A smaller effect stays in the cache, and gains too little for the longer kernel.
  constexpr u32 least_capacity = 1U << 19;
  constexpr u32 most_held_words = 44;
  constexpr u32 bindings_needed = 16;

  const DeviceInfo& info = device.info();
  if (!can_update_in_place(layout.effect) || info.limits.storage_bindings < bindings_needed + 2 * layout.count_banks())
    return {};
  if (forced_in_place_plan) return forced_in_place_plan;
  if (!info.traits.is_wide || layout.effect.capacity < least_capacity) return {};
  return InPlacePlan{std::max(most_held_words / layout.all_words(), 1U),
                     {.window = 12, .spin_limit = 1024, .stall_every = 0, .small_grid = 512}};
}

}  // namespace weft::effects
