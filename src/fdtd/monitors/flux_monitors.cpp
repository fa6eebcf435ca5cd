// Monitors of the mean power P(E, H) = ½ Re ∫ E × H* · dA through a surface. With the fields E₀ and H₀ of the
// normalising run, and the intensity I of an incident plane wave:
//
//   transmission = P_output(E, H) / P_input(E₀, H₀)      reflection = -P_input(E - E₀, H - H₀) / P_input(E₀, H₀)
//   scattering = P(scattered fields) / I                 absorption = (P(incident fields) - P(total fields)) / I
//
// The incident fields are those of the wave in its layers, so their P is what the layers alone absorb, negated.
#include "fdtd/monitors/diffraction_orders.hpp"
#include "fdtd/monitors/incident_field.hpp"
#include "fdtd/monitors/surface.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

using Row = std::span<const std::complex<float>>;
using ByColumn = const std::vector<double>&;

/// Plans a table with a row for each frequency, which `values(frequency, phasors, phasors of the normalising run)`
/// gives. Threads share the frequencies. `pull_back` takes the same, and then a row's sensitivities and `by_sample`.
template <class Values, class PullBack>
MonitorPlan spectrum_table(const MonitorContext& context, const std::vector<const Surface*>& surfaces,
                           const std::vector<double>& frequencies, const std::vector<std::string>& columns,
                           const Values& values, const PullBack& pull_back) {
  MonitorPlan plan{.kind = MonitorPlan::Kind::dft, .frequencies = frequencies};
  for (const Surface* surface : surfaces) surface->add_points(plan.points);
  plan.finish = [=, samples = plan.samples(), threads = context.threads](const MonitorData& data, std::vector<Note>&) {
    Table table{{{"frequency_hz"}}};
    for (const std::string& name : columns) table.columns.push_back({name});
    std::vector<std::vector<double>> rows(frequencies.size());
    detail::ThreadPool(threads).run(static_cast<u32>(rows.size()), [&](u32 first, u32 end) {
      for (size_t f = first; f < end; ++f) {
        const Row reference = data.reference == nullptr ? Row() : Row(*data.reference).subspan(f * samples, samples);
        rows[f] = values(frequencies[f], Row(data.spectrum).subspan(f * samples, samples), reference);
        rows[f].insert(rows[f].begin(), frequencies[f]);
      }
    });
    for (const std::vector<double>& row : rows) table.add_row(row);
    return table;
  };
  plan.pull_back = [=, samples = plan.samples()](const MonitorData& data, const MonitorResult& sensitivity,
                                                 std::span<Complex> by_sample) {
    for (size_t f = 0; f < frequencies.size(); ++f) {
      std::vector<double> by;
      for (const std::string& name : columns) by.push_back(std::get<Table>(sensitivity)[name][f]);
      const Row reference = data.reference == nullptr ? Row() : Row(*data.reference).subspan(f * samples, samples);
      pull_back(frequencies[f], data.row(f, samples), reference, by, by_sample.subspan(f * samples));
    }
  };
  return plan;
}

/// An empty domain is no reference for a plane wave that starts in a layer, or that would stand before a wall. This
/// returns the wave as it would run on through the medium of its entry, and nothing in other cases.
std::optional<IncidentLine> reference_wave(const MonitorContext& context) {
  if (!context.scene.reference_shapes.empty() || context.grid.rules == Rules::first_release) return {};
  for (const IncidentWave& wave : context.excitation.waves) {
    if (wave.oblique) continue;
    const GridAxis& axis = context.grid.axes[wave.axis];
    const LayerStack medium = wave.layers->filled_as_at(axis.nearest_plane(wave.entry));
    const LayerStack background(context.structure, wave.axis);
    const bool starts_in_layer = std::ranges::any_of(std::array{wave.e(), wave.h()}, [&](Component c) {
      return !is_same_medium(context.structure, c, medium.at(c, 0), background.at(c, 0));
    });
    const Boundary ahead = axis.ends[1 - wave.entry_side()];
    if (!starts_in_layer && ahead != Boundary::pec && ahead != Boundary::pmc) continue;
    if (context.scene.sources.size() == 1) return IncidentLine(context.structure, wave, medium, context.clock.step);
    if (starts_in_layer)
      context.subject.refuse(
          "has several sources, and a plane wave that starts in a layer: give reference shapes that "
          "fill the domain with that layer's material");
  }
  return {};
}

/// Lossy layers absorb some of what is scattered before it reaches the box, and no surface can tell that apart.
void note_lossy_layers(const MonitorContext& context, const HuygensBox& box, double frequency) {
  double area = 1;
  for (u32 a = 0; a < context.grid.dimensions(); ++a)
    area *= a == box.wave->axis ? 1 : box.surface.box.max[a] - box.surface.box.min[a];
  // Below this share of the power that enters the box, the loss is less than the grid's own error.
  constexpr double min_share = 1e-3;
  if (-box.surface.flux(box.incident(frequency)) <= min_share * area * box.intensity(frequency)) return;
  context.notes.push_back({context.subject.place,
                           context.subject.words +
                               " holds lossy layers. What they absorb by themselves is left out, but what they absorb "
                               "of the scattered field counts as absorption, so keep the box close to the scatterer"});
}

}  // namespace

MonitorPlan plan_monitor(const MonitorContext& context, const Flux& monitor) {
  const Surface surface(context.grid, monitor.surface, context.subject);
  return spectrum_table(
      context, {&surface}, monitor.frequencies, {context.grid.dimensions() == 3 ? "power_w" : "power_w_per_m"},
      [=](double, Row fields, Row) { return std::vector{surface.flux(fields)}; },
      [=](double, Row fields, Row, ByColumn by, std::span<Complex> out) {
        surface.pull_back_flux(fields, by[0], out);
      });
}

MonitorPlan plan_monitor(const MonitorContext& context, const Transmission& monitor) {
  const Surface input(context.grid, monitor.input, context.subject);
  const Surface output(context.grid, monitor.output, context.subject);
  if (!input.normal || !output.normal) context.subject.refuse("needs two planes, each with no extent on one axis");
  for (const IncidentWave& wave : context.excitation.waves) {
    const double inside = wave.direction * (input.box.min[wave.axis] - wave.entry);
    if (*input.normal != wave.axis || inside < context.grid.axes[wave.axis].smallest_width() / 2 ||
        !intersects(wave.region, input.box))
      context.subject.refuse(
          "needs its input plane across the plane wave, a cell or more past where that enters ({:g} m)", wave.entry);
    Box lit = wave.region;
    (wave.direction > 0 ? lit.max : lit.min)[wave.axis] -=
        wave.direction * context.grid.axes[wave.axis].smallest_width() / 2;
    if (!intersects(lit, output.box))
      context.subject.refuse(
          "has its output plane outside the plane wave's box, where there is only what is scattered");
  }
  for (const Source& source : context.scene.sources) {
    const auto* current = std::get_if<Current>(&source);
    if (current != nullptr && intersects(inflated(input.box, context.grid, 0.99), current->region))
      context.subject.refuse("has its input plane on a source; move it a cell or more towards the structure");
  }
  const std::optional<IncidentLine> line = reference_wave(context);
  const Box region = line ? inflated(context.excitation.waves[0].region, context.grid, 0.25) : everywhere;
  // The wave that enters a periodic cell at an angle is told from its echo by the way that it runs.
  const std::vector<IncidentWave>& waves = context.excitation.waves;
  std::optional<DiffractionOrders> orders;
  if (context.scene.sources.size() == 1 && !waves.empty() && waves[0].oblique && waves[0].has_only_entry &&
      context.scene.reference_shapes.empty())
    orders.emplace(context, monitor.input);
  // It returns the incident power, and the fields that come back through the input.
  const auto split = [=, direction = orders ? waves[0].direction : 0](double frequency, Row fields, Row normalising) {
    Spectrum returning =
        orders ? orders->straight_part(fields, frequency, direction)
        : line ? incident_on(input, *line, *input.normal, frequency, region)
               : Spectrum(normalising.begin(), normalising.begin() + static_cast<std::ptrdiff_t>(input.samples));
    const double incident = input.flux(returning);
    for (size_t i = 0; i < returning.size(); ++i) returning[i] = fields[i] - returning[i];
    return std::pair(incident, returning);
  };
  const auto shares = [=](double frequency, Row fields, Row normalising) {
    const auto [incident, returning] = split(frequency, fields, normalising);
    const double transmission = std::abs(output.flux(fields.subspan(input.samples)) / incident);
    const double reflection = -input.flux(returning) / incident;
    return std::vector{transmission, reflection, 1 - transmission - reflection};
  };
  const auto pull_back = [=](double frequency, Row fields, Row normalising, ByColumn by, std::span<Complex> out) {
    const auto [incident, returning] = split(frequency, fields, normalising);
    const Row beyond = fields.subspan(input.samples);
    output.pull_back_flux(beyond, (by[0] - by[2]) / std::copysign(incident, output.flux(beyond)),
                          out.subspan(input.samples));
    input.pull_back_flux(returning, (by[2] - by[1]) / incident, out);
  };
  MonitorPlan plan = spectrum_table(context, {&input, &output}, monitor.frequencies,
                                    {"transmission", "reflection", "loss"}, shares, pull_back);
  plan.needs_reference = !line && !orders;
  plan.finish = [finish = plan.finish, subject = context.subject](MonitorData data, std::vector<Note>& notes) {
    MonitorResult result = finish(std::move(data), notes);
    const Table& table = std::get<Table>(result);
    // A coarse grid is wrong by a few percent, so only a share below -5% points to a misplaced plane.
    if (!(std::ranges::min(table["reflection"]) > -0.05 && std::ranges::min(table["loss"]) > -0.05)) {
      notes.push_back({subject.place, subject.words +
                                          " has shares of power outside 0 to 1. Its input plane must lie between the "
                                          "source and the structure, clear of both, and the fields must have decayed"});
    }
    return result;
  };
  return plan;
}

MonitorPlan plan_monitor(const MonitorContext& context, const Scattering& monitor) {
  if (context.excitation.waves.empty()) context.subject.refuse("needs a plane wave, and the scene has none");
  const HuygensBox box(context, monitor.surface);
  note_lossy_layers(context, box, std::ranges::max(monitor.frequencies));
  const std::string unit = context.grid.dimensions() == 3 ? "_m2" : "_m";
  return spectrum_table(
      context, {&box.surface}, monitor.frequencies, {"scattering" + unit, "absorption" + unit, "extinction" + unit},
      [=](double frequency, Row fields, Row) {
        const HuygensBox::Powers powers = box.powers(fields, frequency);
        const double scattering = powers.scattered / box.intensity(frequency);
        const double absorption = (powers.incident - powers.total) / box.intensity(frequency);
        return std::vector{scattering, absorption, scattering + absorption};
      },
      [=](double frequency, Row fields, Row, ByColumn by, std::span<Complex> out) {
        const double intensity = box.intensity(frequency);
        box.pull_back_powers(fields, frequency, (by[0] + by[2]) / intensity, -(by[1] + by[2]) / intensity, out);
      });
}

}  // namespace weft::fdtd
