// A nonlinear scene makes frequencies that its sources lack, so a spectrum cannot be divided by the source's at each
// one. Fields and powers are divided by the source's spectrum at its *carrier*, the middle of its band. Under sines,
// they are then the true amplitudes and powers of all harmonics. A monitor that compares the fields with an incident
// wave or a feed keeps the usual divisor, and so must stay within the source's band.
#include "fdtd/monitors/nonlinear_spectra.hpp"

#include <numeric>

namespace weft::fdtd {
namespace {

/// A frequency that was typed with four digits counts as that of a sine.
constexpr double band_slack = 1e-3;

/// With fewer cells in a harmonic's wavelength, the grid's own dispersion soon spoils the matching of phases.
constexpr double min_cells_in_harmonic = 15;

bool is_absolute(const Monitor& monitor, const Excitation& excitation) {
  return std::holds_alternative<FrequencyFields>(monitor) || std::holds_alternative<Flux>(monitor) ||
         (std::holds_alternative<FarField>(monitor) && excitation.waves.empty() && excitation.feeds.empty());
}

void require_within_band(const MonitorPlan& plan, Band band) {
  for (const double frequency : plan.frequencies) {
    if (frequency < band.low * (1 - band_slack) || frequency > band.high * (1 + band_slack))
      plan.subject.refuse(
          "compares the fields with the source's at {:g} Hz, which is outside that one's band. In a nonlinear scene, "
          "measure new frequencies with a monitor of flux or of fields",
          frequency);
  }
}

}  // namespace

void check_nonlinear_run(const Scene& scene) {
  if (!is_nonlinear(scene)) return;
  if (scene.s_parameters)
    refuse_input("s_parameters", "S-parameters describe a linear device, and this scene has a nonlinear material");
  for (size_t i = 0; i < scene.sources.size(); ++i) {
    if (std::visit([](const auto& each) { return !each.waveform.value && each.amplitude != 0; }, scene.sources[i]))
      subject_of(scene.sources[i], i).refuse("needs a waveform, because what a nonlinear material does depends on it");
  }
}

void plan_nonlinear_spectra(const Scene& scene, const Structure& structure, const Excitation& excitation,
                            std::span<MonitorPlan> plans, std::vector<Note>& notes) {
  const Band band = excitation.first_waveform.band;
  std::map<std::string, const Monitor*> monitors;
  for (const Monitor& monitor : scene.monitors) monitors[name_of(monitor)] = &monitor;
  for (MonitorPlan& plan : plans) {
    if (plan.kind != MonitorPlan::Kind::dft) continue;
    if (band.high == 0)
      plan.subject.refuse("takes a spectrum in a nonlinear scene, so the first source needs a waveform with a band");
    const auto found = monitors.find(plan.name);
    if (found == monitors.end() || !is_absolute(*found->second, excitation)) {
      require_within_band(plan, band);
      continue;
    }
    plan.carrier = std::midpoint(band.low, band.high);
    const double highest = std::ranges::max(plan.frequencies);
    const double cells =
        speed_of_light / (highest * structure.grid.largest_cell() * max_refractive_index(structure, highest));
    if (highest > excitation.highest * (1 + band_slack) && cells < min_cells_in_harmonic) {
      notes.push_back({plan.subject.place,
                       fmt::format("{} asks for {:g} Hz, where a wavelength in the densest material is only {:.2g} "
                                   "cells. The grid may then keep a harmonic from growing as it should",
                                   plan.subject.words, highest, cells)});
    }
  }
}

}  // namespace weft::fdtd
