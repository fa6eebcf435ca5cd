// Decides from the energy W = Σ (ε E² + μ h²) when a run has ended, and when it has become unstable. By Poynting's
// theorem W cannot rise in passive media once the sources have ended, and the time since then is the ring-down. A
// *level* is √(W / the peak of W), so it compares with the fields themselves.
//
// Each threshold below says what it guards against and why its size suits. They decide the step at which a run ends, so
// a change to one changes results. tests/fdtd/ending_test.cpp has a scene for each ending.
#include "fdtd/solver/watchdog.hpp"

#include "base/contract.hpp"

namespace weft::fdtd {
namespace {

/// The energy is measured about every eighth of the steps so far, within these limits. A measurement reads all fields
/// once, so at the shortest interval it adds a few percent to the work. A run that has decayed ends two or three
/// intervals late, which the longest one bounds.
constexpr u64 min_check_interval = 16;
constexpr u64 max_check_interval = 256;

/// One quad's energy may not pass this times the square of the greatest signal. Even at resonance a signal of 1 adds
/// about 1 to a field in a step, so the 2e9 steps of the longest run give an energy of 4e18. The limit lies well above
/// that, and well below the overflow of a float at 3e38.
constexpr double max_quad_energy = 1e24;

/// Energy cannot build up where the PML absorbs it, so there a field of a million times the signal is an instability.
constexpr double max_quad_energy_near_pml = 1e12;

/// The peak is known only to its quad of 4 nodes, so it counts as at the PML within that many cells.
constexpr double pml_margin_cells = 4;

/// W swings within each period, because E and h are half a step apart and poles hold a part of the energy. So the
/// reference for a rise is the highest of this many checks in a row, which are unlikely all to fall in a trough.
constexpr size_t checks_in_envelope = 8;

/// For the same reason, this many checks in a row must show that the fields have decayed.
constexpr size_t checks_to_confirm_decay = 2;

/// A rise of W by this factor gives a warning. The swing from the half step stays below it for a resolved wave.
constexpr double warning_rise = 3;

/// A rise by ten times that stops the run. Poles can hold nearly all of the energy and give it back later, so with
/// them there is no warning, and the limit is far higher. An instability grows exponentially, and soon passes either.
constexpr double fatal_rise = 30;
constexpr double fatal_rise_with_poles = 1000;

/// Rounding noise wanders by large factors, so a rise counts only above these fractions of the peak under the sources.
/// They are fields of 1e-4 of the peak for a warning and 1e-3 for a stop, where the noise lies near 1e-7.
constexpr double min_energy_for_warning = 1e-8;
constexpr double min_energy_for_stop = 1e-6;

/// A test for a stall that fails is repeated once the checks have grown by a 16th, so that all tests take linear time.
constexpr u64 stall_test_spacing = 16;

/// Below this level, fields that no longer fall are rounding noise. A float resolves 1e-7 of the peak field, and the
/// factor of 100 allows for errors that add up over the steps.
constexpr double noise_level = 1e-5;

/// Noise has stalled if a quarter of the ring-down leaves this fraction of its energy. At that rate the whole ring-down
/// would take only a factor of 8 from W, which has fallen by 1e10 to reach the noise level. A wave must first have had
/// the time to cross the domain and to come back.
constexpr double noise_stall_ratio = 0.6;
constexpr double crossings_before_noise_stall = 2;

/// Stronger fields have stalled if a quarter of the ring-down takes under 0.1% of their energy, after the time of a
/// hundred crossings. At that rate a decay of the fields to 1e-3 would take 3000 times the ring-down so far. Both
/// limits are cautious, and a run with a duration skips this test, because it could cut off a resonance of very high Q.
constexpr double steady_ratio = 0.999;
constexpr double crossings_before_steady = 100;

}  // namespace

u64 Watchdog::next_check(u64 state) {
  const u64 interval = std::clamp<u64>(std::bit_floor(state / 8), min_check_interval, max_check_interval);
  return (state / interval + 1) * interval;
}

void Watchdog::persist(Archive& archive) {
  u32 rises = is_rising_;
  archive(rises, latest_, peak_, driven_peak_, lowest_, ring_down_, next_stall_test_, verdict_);
  is_rising_ = rises != 0;
  archive.expect(!verdict_ || (verdict_ >= Ending::duration && verdict_ <= Ending::steady));
}

void Watchdog::assess(u64 state, const std::vector<EnergyReading>& parts, double peak_signal) {
  WEFT_EXPECTS(!parts.empty());
  latest_ = 0;
  for (const EnergyReading& part : parts) latest_ += part.energy;
  peak_ = std::max(peak_, latest_);
  const EnergyReading found = std::ranges::max(parts, {}, &EnergyReading::peak);
  const Point& place = found.place;

  const double limit = model_.grid.is_near_pml(place, pml_margin_cells) ? max_quad_energy_near_pml : max_quad_energy;
  if (found.peak > limit * squared(std::max(peak_signal, 1.0))) report_growth(state, place);

  const double ring_down_time = model_.clock.time(state) - model_.excitation.end;
  if (ring_down_time < 0 || ring_down_.empty()) driven_peak_ = peak_;
  if (ring_down_time < 0) return;
  ring_down_.push_back({ring_down_time, latest_});
  const auto highest_of_last = [&](size_t count) {
    return ring_down_.size() < count ? infinity
                                     : std::ranges::max(std::span(ring_down_).last(count), {}, &Check::energy).energy;
  };

  // With no source the energy can only fall, so a rise above its lowest value so far is a sign of instability.
  lowest_ = std::min({lowest_, highest_of_last(checks_in_envelope), driven_peak_});
  const double rise = latest_ > min_energy_for_warning * driven_peak_ ? latest_ / lowest_ : 0;
  if (rise > (model_.has_poles ? fatal_rise_with_poles : fatal_rise) && latest_ > min_energy_for_stop * driven_peak_)
    report_growth(state, place);
  is_rising_ = rise > warning_rise && !model_.has_poles;

  if (!model_.decay || verdict_) return;
  if (highest_of_last(checks_to_confirm_decay) <= squared(*model_.decay) * peak_) {
    verdict_ = Ending::decayed;
  } else if (ring_down_.size() >= next_stall_test_) {
    next_stall_test_ += next_stall_test_ / stall_test_spacing;
    verdict_ = detect_stall();
  }
}

/// Compares the highest energy in the last quarter of the ring-down with that in the quarter before.
std::optional<Ending> Watchdog::detect_stall() const {
  WEFT_EXPECTS(!ring_down_.empty());
  const double time = ring_down_.back().time;
  std::array<double, 2> highest{};
  for (const Check& check : ring_down_) {
    double& entry = highest[check.time > 0.75 * time ? 1 : 0];
    if (check.time > 0.5 * time) entry = std::max(entry, check.energy);
  }
  if (level() < noise_level && time > crossings_before_noise_stall * model_.crossing_time &&
      highest[1] > noise_stall_ratio * highest[0])
    return Ending::noise_floor;
  if (!model_.has_duration && time > crossings_before_steady * model_.crossing_time &&
      highest[1] > steady_ratio * highest[0])
    return Ending::steady;
  return {};
}

void Watchdog::report_growth(u64 state, const Point& place) const {
  fail("the fields grow without bound at {}, by step {}. {}", model_.grid.text_of(place), state,
       cause_of_growth(place));
}

std::string Watchdog::cause_of_growth(const Point& place) const {
  const YeeGrid& grid = model_.grid;
  if (!grid.is_near_pml(place, pml_margin_cells)) return std::string(trapped_wave_advice);
  if (grid.pml_terms != 0 && model_.pml_metal.empty())
    return "That is at the PML, whose given profiles may be at fault: try its default ones";
  return fmt::format(
      "That is at the PML, which amplifies backward waves, such as {} carries. End it a few cells before the domain's "
      "face",
      model_.pml_metal.empty() ? "a periodic structure" : "the dispersive material " + model_.pml_metal);
}

}  // namespace weft::fdtd
