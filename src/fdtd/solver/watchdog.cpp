#include "fdtd/solver/watchdog.hpp"

#include <weft/primitives.hpp>

#include "solver/level_kernels.weft.hpp"

namespace weft::fdtd {
namespace {

/// Below this level, fields that no longer fall are the rounding of f32.
constexpr double noise_level = 1e-5;

}  // namespace

u64 Watchdog::next_check(u64 state) {
  const u64 interval = std::clamp<u64>(std::bit_floor(state / 8), 16, 256);
  return (state / interval + 1) * interval;
}

Readback<Level> Watchdog::measure(Commands& commands, const FieldViews& fields) const {
  const u32 quads = model_.grid.packing().quads;
  const auto components = [&](const View<vec4f>& field, Field which) {
    return field.first(size_t{quads} * component_count(model_.grid.mode, which));
  };
  const u32 groups = (quads + level_group * quads_in_level - 1) / (level_group * quads_in_level);
  const auto levels = commands.scratch<Level>(size_t{groups} * level_group);
  const auto total = commands.scratch<Level>(1);
  commands.dispatch_groups(
      find_levels, {quads, components(fields.e, Field::electric), components(fields.h, Field::magnetic), levels},
      groups);
  reduce(commands, levels, total, joined_levels);
  return commands.read(total);
}

void Watchdog::judge(u64 state, const Level& found, double loudest) {
  latest_ = found.squares;
  peak_ = std::max(peak_, latest_);
  const Point place = model_.grid.position_of_quad(found.quad);
  const bool is_in_pml = model_.grid.is_near_pml(place, 4);
  // Even at resonance, a source of size 1 adds about 1 in a step.
  if (found.strongest > (is_in_pml ? 1e10 : 1e24) * squared(std::max(loudest, 1.0))) report_growth(state, place);

  const double quiet_time = model_.clock.time(state) - model_.excitation.end;
  if (quiet_time < 0 || quiet_.empty()) driven_peak_ = peak_;
  if (quiet_time < 0) return;
  quiet_.push_back({quiet_time, latest_});
  const auto highest_of_last = [&](size_t count) {
    return quiet_.size() < count ? endless
                                 : std::ranges::max(std::span(quiet_).last(count), {}, &Check::squares).squares;
  };

  // With no source, energy can only move between the fields and the materials.
  lowest_ = std::min(lowest_, highest_of_last(8));
  if (is_in_pml && latest_ > 1e3 * std::min(lowest_, driven_peak_) && latest_ > 1e-6 * driven_peak_)
    report_growth(state, place);

  if (!model_.decay || verdict_) return;
  if (highest_of_last(2) <= squared(*model_.decay) * peak_) {
    verdict_ = Ending::decayed;
  } else if (quiet_.size() >= next_look_) {
    next_look_ += next_look_ / 16;
    verdict_ = stall();
  }
}

/// Compares the last quarter of the quiet time with the one before.
std::optional<Ending> Watchdog::stall() const {
  const double time = quiet_.back().time;
  std::array<double, 2> highest{};
  for (const Check& check : quiet_) {
    double& entry = highest[check.time > 0.75 * time ? 1 : 0];
    if (check.time > 0.5 * time) entry = std::max(entry, check.squares);
  }
  if (level() < noise_level && time > 2 * model_.crossing_time && highest[1] > 0.6 * highest[0])
    return Ending::noise_floor;
  if (!model_.has_duration && time > 100 * model_.crossing_time && highest[1] > 0.999 * highest[0])
    return Ending::steady;
  return {};
}

void Watchdog::report_growth(u64 state, const Point& place) const {
  std::string cause;
  if (model_.grid.is_near_pml(place, 4)) {
    cause = fmt::format(
        ". That is at the PML, which amplifies backward waves, such as {} carries. End it a few cells "
        "before the domain's face",
        model_.pml_metal.empty() ? "a periodic structure" : "the dispersive material " + model_.pml_metal);
  }
  fail("the fields grow without bound at {}, by step {}{}", model_.grid.text_of(place), state, cause);
}

}  // namespace weft::fdtd
