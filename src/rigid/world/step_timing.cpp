#include "rigid/world/step_timing.hpp"

#include <utility>

#include "base/contract.hpp"

namespace weft::rigid {
namespace {

Softness softness_of(f32 hertz, f32 damping_ratio, f32 h) {
  const f32 omega = 2 * std::numbers::pi_v<f32> * hertz;
  const f32 sum = 2 * damping_ratio + h * omega;
  return {omega / sum, 1 / (h * omega * sum)};
}

/// A long step takes more substeps, up to 1000. The thousandth that is taken off keeps rounding from adding one.
u32 substeps_for(const Settings& settings, f32 seconds) {
  const f32 wanted = std::ceil(0.999F * seconds / settings.time_step * static_cast<f32>(settings.substeps));
  return max(settings.substeps, static_cast<u32>(min(wanted, 1000.0F)));
}

}  // namespace

// Constraints are as stiff as the substep can bear. As in Box2D, a contact's frequency is an eighth of the substep
// rate, or a quarter against a static body, with a damping ratio of 10, and a joint has a damping ratio of 2. The rate
// is that of the longest recent substep, which fades over some seconds, so steps of uneven lengths do not shake a
// stack. Above `fastest` substeps a second they get no stiffer, so a very short step does not throw overlapping bodies
// apart.
StepParams step_timing(const Settings& settings, f32 seconds, f32 last_soft_substep) {
  WEFT_EXPECTS(seconds > 0 && settings.substeps > 0);
  constexpr f32 fastest = 8000;
  constexpr f32 fading_seconds = 4;
  const u32 substeps = substeps_for(settings, seconds);
  const f32 h = seconds / static_cast<f32>(substeps);
  const f32 soft_substep = max(h, last_soft_substep * std::exp(-seconds / fading_seconds));
  const f32 rate = min(1 / soft_substep, fastest);
  return {.gravity = settings.gravity,
          .contact = softness_of(rate / 8, 10, h),
          .static_contact = softness_of(rate / 4, 10, h),
          .joint = softness_of(rate / 4, 2, h),
          .seconds = seconds,
          .substep = h,
          .substeps = substeps,
          .max_refinement = std::clamp(4096 / substeps, 1U, settings.max_refinement),
          .soft_substep = soft_substep,
          .sleeps = settings.sleep};
}

std::optional<Capacity> RefinementWindow::add(const Capacity& needed) {
  // A need that rises again costs a few repeated steps, so a shorter window would waste more than it saves.
  constexpr u32 window_steps = 16;
  greatest_.batch_refinement = max(greatest_.batch_refinement, needed.batch_refinement);
  greatest_.direct_refinement = max(greatest_.direct_refinement, needed.direct_refinement);
  if (++steps_ < window_steps) return {};
  steps_ = 0;
  return std::exchange(greatest_, {});
}

}  // namespace weft::rigid
