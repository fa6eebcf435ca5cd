// Probes and resonances.
#include "fdtd/monitors/harmonic_inversion.hpp"
#include "fdtd/monitors/instrument.hpp"

namespace weft::fdtd {
namespace {

/// Of the band's highest frequency, after the sources have ended.
constexpr double fewest_periods = 3;

Instrument trace_at(const Setting& setting, const Point& position, const std::vector<Component>& components) {
  const Lattice point{.origin = setting.grid.open_part({position, position}, setting.subject).min, .size = {1, 1, 1}};
  return {.kind = Instrument::Kind::trace, .points = points_on(setting.grid, point, components, setting.subject)};
}

Table probe_table(const std::vector<Component>& components, const std::vector<float>& rows, double time_step) {
  const size_t count = rows.size() / components.size();
  Table table;
  const auto add_column = [&](std::string_view name, const auto& value) {
    std::vector<double>& values = table.columns.emplace_back(Table::Column{std::string(name)}).values;
    values.reserve(count);
    for (size_t n = 0; n < count; ++n) values.push_back(value(n));
  };
  const auto whole = [&](size_t n) { return real(n) * time_step; };
  const auto half = [&](size_t n) { return (real(n) - 0.5) * time_step; };
  const bool has_e = std::ranges::any_of(components, is_electric);
  if (has_e) add_column("time_s", whole);
  if (!std::ranges::all_of(components, is_electric)) add_column(has_e ? "time_h_s" : "time_s", half);
  for (size_t c = 0; c < components.size(); ++c)
    add_column(to_string(components[c]), [&](size_t n) { return rows[n * components.size() + c]; });
  return table;
}

}  // namespace

Instrument make_instrument(const Setting& setting, const Probe& monitor) {
  Instrument instrument = trace_at(setting, monitor.position, monitor.components);
  instrument.finish = [components = monitor.components, step = setting.clock.step](const Gathered& gathered,
                                                                                   std::vector<Note>&) {
    return probe_table(components, gathered.rows, step);
  };
  return instrument;
}

Instrument make_instrument(const Setting& setting, const Resonances& monitor) {
  const Clock clock = setting.clock;
  const double quiet_from = setting.excitation.end;
  if (monitor.band.high >= clock.nyquist()) {
    setting.subject.refuse("has a band up to {:g} Hz, and the time step can hold no more than {:g} Hz",
                           monitor.band.high, clock.nyquist());
  }
  if (quiet_from == infinity) setting.subject.refuse("listens once the sources have ended, and one of them never ends");
  if (quiet_from + fewest_periods / monitor.band.high > clock.time(clock.steps)) {
    setting.subject.refuse(
        "listens once the sources have ended, at {:g} s; the run must last some periods longer than that", quiet_from);
  }
  Instrument instrument = trace_at(setting, monitor.position, {monitor.component});
  instrument.finish = [=, subject = setting.subject](const Gathered& gathered, std::vector<Note>& notes) {
    const size_t first = std::min(static_cast<size_t>(quiet_from / clock.step) + 2, gathered.rows.size());
    double loudest = 0;
    for (const float value : gathered.rows) loudest = std::max<double>(loudest, std::abs(value));
    Table table{{{"frequency_hz"}, {"q"}, {"amplitude"}}};
    const auto [modes, are_all] =
        find_sinusoids(std::span(gathered.rows).subspan(first), clock.step, monitor.band, loudest);
    if (!are_all)
      notes.push_back(
          {subject.place, subject.words + " has modes that it cannot tell apart, and leaves them out; run for longer"});
    for (const Sinusoid& mode : modes)
      table.add_row({mode.frequency,
                     std::numbers::pi * mode.frequency / std::max(std::abs(mode.decay), 1e-15 * mode.frequency),
                     mode.amplitude});
    if (modes.empty() && are_all) notes.push_back({subject.place, subject.words + " found no resonance in its band"});
    return table;
  };
  return instrument;
}

}  // namespace weft::fdtd
