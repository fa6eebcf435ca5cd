#include "fdtd/sources/inactive_sources.hpp"

namespace weft::fdtd {
namespace {

/// A source is active if its waveform passes this fraction of its peak. Pulses start from about 1e-7 of theirs, so one
/// whose delay is far longer than the run stays below it.
constexpr double min_fraction_of_peak = 1e-5;

/// Returns whether a waveform rises above `level` at a whole or a half step within `span`.
bool rises_above(const Waveform& waveform, double level, Interval span, const Clock& clock) {
  const double half_step = clock.step / 2;
  const double first = std::ceil(span.from / half_step);
  const double last = std::floor(span.to / half_step);
  if (first > last) return false;
  // The samples are far apart at first, which finds most waveforms at once however long the run is.
  const auto count = static_cast<u64>(last - first) + 1;
  for (u64 apart = std::bit_floor(count); apart > 0; apart /= 2) {
    for (u64 i = apart; i <= count; i += 2 * apart) {
      if (!(std::abs(waveform.value((first + real(i - 1)) * half_step)) <= level)) return true;
    }
  }
  return false;
}

void refuse_if_inactive(const Source& source, const Subject& subject, const Waveform& waveform, bool is_default,
                        const Clock& clock) {
  const double duration = clock.time(clock.steps);
  Interval on{0, std::min(duration, waveform.end)};
  const auto narrow_to_port = [&](const auto& each) {
    if constexpr (requires { each.stop; }) on = {each.start, std::min(on.to, each.stop + clock.step)};
  };
  std::visit(narrow_to_port, source);
  if (rises_above(waveform, min_fraction_of_peak * waveform.peak.value_or(0), on, clock)) return;

  const std::string band =
      waveform.band.high > 0 ? fmt::format(" Its frequencies reach {:.3g} Hz.", waveform.band.high) : "";
  subject.refuse(
      "does nothing within the run: its waveform stays at or near zero for all {:.3g} s, in steps of {:.3g} s.{} Check "
      "{}, or run for longer",
      duration, clock.step, band,
      is_default ? "the monitors' frequencies or wavelengths, from which it takes its band, as a bare number is in "
                   "hertz or metres"
                 : "its frequency and its times, as a bare number is in hertz or seconds");
}

}  // namespace

const Waveform& waveform_of(const Source& source, const Waveform& default_pulse) {
  const Waveform& given = std::visit([](const auto& each) -> const Waveform& { return each.waveform; }, source);
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): like std::min, it chooses between its arguments
  return given.value ? given : default_pulse;
}

bool is_switched_off(const Source& source) {
  return std::visit([](const auto& each) { return each.amplitude == 0 || each.waveform.peak == 0.0; }, source);
}

void refuse_inactive_sources(const Scene& scene, const Clock& clock, const Waveform& default_pulse) {
  if (!scene.sources.empty() && !scene.s_parameters && std::ranges::all_of(scene.sources, is_switched_off)) {
    subject_of(scene.sources[0], 0)
        .refuse("does nothing within the run: its amplitude or its whole waveform is 0, and no other source is on");
  }
  for (size_t i = 0; i < scene.sources.size(); ++i) {
    const Source& source = scene.sources[i];
    const Waveform& waveform = waveform_of(source, default_pulse);
    // With neither a waveform nor a monitor, a scene only tries out a grid, and may do so for a few steps.
    if (is_switched_off(source) || (&waveform == &default_pulse && scene.monitors.empty())) continue;
    refuse_if_inactive(source, subject_of(source, i), waveform, &waveform == &default_pulse, clock);
  }
}

}  // namespace weft::fdtd
