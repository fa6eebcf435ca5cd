// Power through surfaces: flux, transmission and scattering.
#include "fdtd/monitors/surface.hpp"

namespace weft::fdtd {
namespace {

using Row = std::span<const std::complex<float>>;

/// A table with a row for each frequency, from `values(frequency, its phasors, those of the normalising run)`.
template <class Values>
Instrument spectrum_table(const std::vector<const Surface*>& surfaces, const std::vector<double>& frequencies,
                          const std::vector<std::string>& columns, const Values& values) {
  Instrument instrument{.kind = Instrument::Kind::spectrum, .frequencies = frequencies};
  for (const Surface* surface : surfaces) surface->add_points(instrument.points);
  instrument.finish = [=, samples = instrument.samples()](const Gathered& gathered, std::vector<Note>&) {
    Table table{{{"frequency_hz"}}};
    for (const std::string& name : columns) table.columns.push_back({name});
    for (size_t f = 0; f < frequencies.size(); ++f) {
      const Row reference =
          gathered.reference == nullptr ? Row() : Row(*gathered.reference).subspan(f * samples, samples);
      std::vector<double> row = values(frequencies[f], Row(gathered.spectrum).subspan(f * samples, samples), reference);
      row.insert(row.begin(), frequencies[f]);
      table.add_row(row);
    }
    return table;
  };
  return instrument;
}

}  // namespace

Instrument make_instrument(const Setting& setting, const Flux& monitor) {
  const Surface surface(setting.grid, monitor.surface, setting.subject);
  return spectrum_table({&surface}, monitor.frequencies, {setting.grid.dimensions() == 3 ? "power_w" : "power_w_per_m"},
                        [=](double, Row fields, Row) { return std::vector{surface.flux(fields)}; });
}

Instrument make_instrument(const Setting& setting, const Transmission& monitor) {
  const Surface input(setting.grid, monitor.input, setting.subject);
  const Surface output(setting.grid, monitor.output, setting.subject);
  if (!input.normal || !output.normal) setting.subject.refuse("needs two planes, each with no extent on one axis");
  for (const IncidentWave& wave : setting.excitation.waves) {
    const double inside = wave.direction * (input.box.min[wave.axis] - wave.entry);
    if (*input.normal != wave.axis || inside < setting.grid.axes[wave.axis].step / 2 || !touch(wave.region, input.box))
      setting.subject.refuse(
          "needs its input plane across the plane wave, a cell or more past where that enters ({:g} m)", wave.entry);
    Box lit = wave.region;
    (wave.direction > 0 ? lit.max : lit.min)[wave.axis] -= wave.direction * setting.grid.axes[wave.axis].step / 2;
    if (!touch(lit, output.box))
      setting.subject.refuse(
          "has its output plane outside the plane wave's box, where there is only what is scattered");
  }
  for (const Source& source : setting.scene.sources) {
    const auto* current = std::get_if<Current>(&source);
    if (current != nullptr && touch(grown(input.box, setting.grid, 0.99), current->region))
      setting.subject.refuse("has its input plane on a source; move it a cell or more towards the structure");
  }
  const auto shares = [=](double, Row fields, Row reference) {
    Spectrum returning(input.samples);
    std::transform(fields.begin(), fields.begin() + std::ssize(returning), reference.begin(), returning.begin(),
                   std::minus());
    const double incident = input.flux(reference);
    const double transmission = std::abs(output.flux(fields.subspan(input.samples)) / incident);
    const double reflection = -input.flux(returning) / incident;
    return std::vector{transmission, reflection, 1 - transmission - reflection};
  };
  Instrument instrument =
      spectrum_table({&input, &output}, monitor.frequencies, {"transmission", "reflection", "loss"}, shares);
  instrument.needs_reference = true;
  instrument.finish = [finish = instrument.finish, subject = setting.subject](Gathered gathered,
                                                                              std::vector<Note>& notes) {
    Outcome outcome = finish(std::move(gathered), notes);
    const Table& table = std::get<Table>(outcome);
    if (!(std::ranges::min(table["reflection"]) > -0.05 && std::ranges::min(table["loss"]) > -0.05)) {
      notes.push_back({subject.place, subject.words +
                                          " has shares of power outside 0 to 1. Its input plane must lie between the "
                                          "source and the structure, clear of both, and the fields must have decayed"});
    }
    return outcome;
  };
  return instrument;
}

Instrument make_instrument(const Setting& setting, const Scattering& monitor) {
  if (setting.excitation.waves.empty()) setting.subject.refuse("needs a plane wave, and the scene has none");
  const Enclosure box(setting, monitor.surface);
  const std::string unit = setting.grid.dimensions() == 3 ? "_m2" : "_m";
  return spectrum_table(
      {&box.surface}, monitor.frequencies, {"scattering" + unit, "absorption" + unit, "extinction" + unit},
      [=](double frequency, Row fields, Row) {
        const double scattering = box.surface.flux(box.scattered(fields, frequency)) / box.intensity(frequency);
        const double absorption = -box.surface.flux(box.total(fields, frequency)) / box.intensity(frequency);
        return std::vector{scattering, absorption, scattering + absorption};
      });
}

}  // namespace weft::fdtd
