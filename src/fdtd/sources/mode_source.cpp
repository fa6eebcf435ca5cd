// A mode is launched by a Huygens sheet with its own fields at each frequency.
#include "fdtd/modes/mode_port.hpp"
#include "fdtd/modes/mode_sweep.hpp"
#include "fdtd/modes/section_rim.hpp"
#include "fdtd/sources/huygens_sheet.hpp"

namespace weft::fdtd {
namespace {

/// It solves for `count` modes. The phase is 0 where the normal has the coordinate `reference`.
void launch_mode(SourceBuilder& builder, const CrossSection& given, double direction, size_t mode, size_t count,
                 double amplitude, double reference) {
  const CrossSection section = section_for_run(builder.structure, given);
  HuygensSheet sheet(builder, section, direction);
  // With the monitors' own list, the source shares their sweep.
  std::vector<double> frequencies = builder.scene.monitored_frequencies();
  if (frequencies.empty()) frequencies = sheet.frequencies();
  const auto sweep = ModeSweep::of(builder.structure, section, frequencies, count, builder.clock.step, builder.subject,
                                   builder.threads(), builder.excitation.pml);
  // A port's monitor gives this warning itself.
  if (!builder.scene.s_parameters)
    note_unguided(builder.structure, section, sweep->at(frequencies[frequencies.size() / 2], mode), mode,
                  builder.subject, builder.excitation.notes);
  constexpr size_t most_frequencies = 32;
  const size_t taken = std::min(frequencies.size(), most_frequencies);
  const double cells_before = direction * (reference - section.box.min[section.normal]) / sheet.cell;
  for (size_t i = 0; i < taken; ++i) {
    const double frequency = frequencies[i == 0 ? 0 : i * (frequencies.size() - 1) / (taken - 1)];
    GuidedMode wave = sweep->at(frequency, mode);
    if (!wave.propagates()) continue;
    const Complex phase = wave.half_cell_phase(sheet.cell);
    const Complex factor =
        amplitude / std::sqrt(std::cos(phase)) * std::exp(-2 * cells_before * imaginary_unit * phase);
    scale_by(wave.e, factor);
    scale_by(wave.g, factor * std::exp(-imaginary_unit * phase));
    sheet.add_wave(frequency, wave.e, wave.g);
  }
  if (sheet.is_empty())
    builder.subject.refuse("launches mode {}, which is cut off at all its frequencies, up to {:g} Hz", mode,
                           frequencies.back());
  sheet.launch();
}

}  // namespace

void add_source(SourceBuilder& builder, const ModeSource& source) {
  const CrossSection section(builder.grid, source.plane, builder.subject);
  launch_mode(builder, section, source.backward ? -1 : 1, source.mode, source.mode + 1, source.amplitude,
              section.box.min[section.normal]);
}

void add_mode_port(SourceBuilder& builder, const ModePort& port, size_t excited_mode) {
  const PortPlanes planes(builder.grid, port, builder.subject);
  launch_mode(builder, planes.monitor.moved_to(builder.grid, planes.source), planes.direction, excited_mode, port.modes,
              1, planes.reference);
}

}  // namespace weft::fdtd
