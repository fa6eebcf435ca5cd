#include "fdtd/sources/excitation.hpp"

#include "base/contract.hpp"
#include "fdtd/modes/mode_port.hpp"
#include "fdtd/periodic/bloch.hpp"
#include "fdtd/sources/inactive_sources.hpp"
#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {
namespace {

/// Below this resolution a run warns. A wave along an axis is then too slow by 1 to 3%, so that its phase is off by
/// several degrees in each wavelength.
constexpr double min_cells_per_wavelength = 8;

/// Estimates a waveform's peak, of which only the order of magnitude matters. It samples the first steps, and times
/// across the run whose offset by the golden ratio keeps them off a sine's zeros.
double rough_peak(const Waveform& waveform, const Clock& clock) {
  constexpr u64 samples = 512;
  const double span = std::min(waveform.end, clock.time(clock.steps));
  double peak = 0;
  for (u64 i = 0; i < samples; ++i) {
    for (const double time : {clock.time(std::min(i, clock.steps)) + (i % 2 == 0 ? 0 : clock.step / 2),
                              span * (real(i) + 1 / std::numbers::phi) / samples}) {
      if (const double value = std::abs(waveform.value(time)); std::isfinite(value)) peak = std::max(peak, value);
    }
  }
  return peak;
}

}  // namespace

Excitation::Excitation(const Scene& scene, const Structure& structure, const PmlMedia& pml_media, const Clock& clock,
                       const Waveform& default_pulse, const CircuitLayout& circuit, std::optional<size_t> excited_port,
                       u32 threads, const std::function<void(SourceBuilder&)>& drive)
    : symmetry(structure.grid), threads_(threads) {
  const auto first_on = std::ranges::find_if_not(scene.sources, is_switched_off);
  if ((first_on != scene.sources.end() && structure.grid.rules == Rules::current) || excited_port || drive)
    first_source = static_cast<size_t>(first_on - scene.sources.begin());
  is_steady = first_on != scene.sources.end();
  const auto cover = [&](Band band) {
    std::tie(lowest, highest) = std::pair(std::min(lowest, band.low), std::max(highest, band.high));
  };
  for (const Source& source : scene.sources) cover(waveform_of(source, default_pulse).band);
  if (excited_port || drive) cover(default_pulse.band);
  if (lowest == infinity) lowest = 0;
  pml = pml_settings(scene, structure.grid, pml_media, {lowest, highest});
  for (size_t i = 0; i < scene.sources.size(); ++i) {
    SourceBuilder builder(*this, scene, structure, clock, subject_of(scene.sources[i], i),
                          waveform_of(scene.sources[i], default_pulse));
    const Band band = builder.waveform.band;
    if (!is_switched_off(scene.sources[i]))
      is_steady = is_steady && builder.waveform.end == infinity && band.low == band.high && band.low > 0;
    include_waveform(builder.waveform, builder.subject, structure, clock);
    std::visit([&](const auto& each) { add_source(builder, each); }, scene.sources[i]);
  }

  if (excited_port) include_waveform(default_pulse, {"s_parameters", "the ports' pulse"}, structure, clock);
  // The last fifth of a pulse is below a thousandth of its peak.
  if (excited_port && clock.time(clock.steps) < 0.8 * default_pulse.end) {
    notes.push_back(
        {"duration", fmt::format("the run ends before the ports' pulse, which lasts {:.3g} s, so its results "
                                 "are wrong. Run for longer, or shorten the pulse with a wider band",
                                 default_pulse.end)});
  }
  const PortChannel excited =
      excited_port ? port_channels(scene).at(*excited_port) : PortChannel{scene.ports.size(), 0};
  auto site = circuit.ports.begin();
  for (size_t i = 0; i < scene.ports.size(); ++i) {
    SourceBuilder builder(*this, scene, structure, clock, subject_of(scene.ports[i], i), default_pulse);
    const bool is_excited = excited.port == i;
    if (const auto* guided = std::get_if<ModePort>(&scene.ports[i])) {
      if (is_excited) add_mode_port(builder, *guided, excited.mode);
    } else if (site != circuit.ports.end()) {
      add_lumped_port(builder, *site++, std::get<LumpedPort>(scene.ports[i]), is_excited);
    }
  }
  if (drive) {
    SourceBuilder builder(*this, scene, structure, clock, {"monitors", "the adjoint source"}, default_pulse);
    include_waveform(default_pulse, builder.subject, structure, clock);
    drive(builder);
  }
  for (size_t i = 0; i < circuit.elements.size(); ++i) {
    SourceBuilder builder(*this, scene, structure, clock, subject_of(scene.elements[i], i), default_pulse);
    add_element(builder, circuit.elements[i], scene.elements[i]);
  }
  notes.insert(notes.end(), circuit.notes.begin(), circuit.notes.end());

  if (scene.sources.empty() && !excited_port && !drive) {
    notes.push_back({"sources", "there is no source, so all fields stay zero"});
    first_waveform = default_pulse;
  }
  // Harmonics have no highest frequency.
  if (is_nonlinear(scene)) cutoff = infinity;
  row_.resize(signal_count);
}

void Excitation::include_waveform(const Waveform& waveform, const Subject& subject, const Structure& structure,
                                  const Clock& clock) {
  const Band band = waveform.band;
  if (band.high > clock.nyquist()) {
    subject.refuse("reaches {:g} Hz, and a time step of {:g} s can hold no more than {:g} Hz: use smaller cells",
                   band.high, clock.step, clock.nyquist());
  }
  const double finest_wavelength =
      min_cells_per_wavelength * structure.grid.largest_cell() * max_refractive_index(structure, band.high);
  if (notes.empty() && band.high * finest_wavelength > speed_of_light) {
    notes.push_back(
        {subject.place,
         fmt::format("{} reaches {:.3g} Hz, where a wavelength in the densest material is only {:.2g} cells; "
                     "expect errors below 10",
                     subject.words, band.high,
                     min_cells_per_wavelength * speed_of_light / (band.high * finest_wavelength))});
  }
  end = std::max(end, waveform.end);
  cutoff = std::max(cutoff, waveform.cutoff);
}

void Excitation::fold_at_mirrors(const YeeGrid& grid, const Clock& clock) {
  if (!grid.is_mirrored()) return;
  // A `Simulation` may be stepped past the scene's end, so a short run is checked for longer than it lasts.
  constexpr double min_steps = 1e5;
  symmetry.check(grid, generators_,
                 static_cast<u64>(std::clamp(end / clock.step + 2, 2.0, std::max(real(clock.steps), min_steps))));

  // A line beyond a mirror reads the history of its image.
  const std::vector<PortSite> all = std::exchange(ports, {});
  std::map<Node, size_t> numbers;
  for (PortSite site : all) {
    if (!grid.is_stepped(site.edge)) continue;
    for (u32 side = 0; side < 4; ++side) {
      if (!site.loop[side]) continue;
      const auto [node, sign] = grid.stepped_as(*site.loop[side]);
      site.loop[side] = node;
      site.port.loop_weight[side] *= static_cast<f32>(sign);
    }
    numbers[site.edge] = ports.size();
    ports.push_back(site);
  }
  for (LinePort& line : lines) {
    const auto [edge, sign] = grid.stepped_as(all[line.port].edge);
    line.port = sign == 0 ? 0 : numbers.at(edge);
    line.sign = sign;
  }
}

void Excitation::evaluate(u64 n, std::span<f32> signals) {
  WEFT_EXPECTS(signals.size() == signal_count);
  const double inverse = 1 / scale();
  size_t first = 0;
  for (SignalGenerator& generator : generators_) {
    generator.evaluate(n, std::span(row_).subspan(first, generator.count));
    for (size_t i = first; i < first + generator.count; ++i) {
      if (!std::isfinite(row_[i])) fail("the waveform of {} is not finite in step {}", generator.subject.words, n + 1);
      const double value = row_[i] * inverse;
      constexpr double most = std::numeric_limits<f32>::max();
      // Signals below 1e-30 would make subnormal products, which are slow on a CPU.
      signals[i] = static_cast<f32>(std::abs(value) > most ? value * infinity : std::abs(value) < 1e-30 ? 0 : value);
    }
    first += generator.count;
  }
}

u32 SourceBuilder::add_signals(u32 count, double unit, double offset,
                               std::function<void(u64, std::span<double>)> evaluate) {
  WEFT_EXPECTS(count > 0);
  if (is_first()) {
    excitation.first_waveform = waveform;
    excitation.first_offset = offset;
  }
  const double peak = rough_peak(waveform, clock);
  excitation.peak_ = std::max(excitation.peak_, std::abs(unit) * (peak > 0 ? peak : 1));
  excitation.generators_.push_back({subject, count, std::move(evaluate)});
  return std::exchange(excitation.signal_count, excitation.signal_count + count);
}

void SourceBuilder::add_current(const Node& node, double weight, u32 signal) {
  if (weight == 0 || !grid.is_updated(node)) return;
  WEFT_EXPECTS(signal < excitation.signal_count);
  excitation.symmetry.add_drive(subject, node, "current", signal, weight);
  if (!grid.is_stepped(node)) return;

  const auto add = [&](std::array<std::map<u64, QuadSources>, 2>& part, double value) {
    std::vector<SourceTerm>& source_terms =
        part[static_cast<size_t>(field_of(node.component))][grid.quad_of(node.index)]
            .source_terms[axis_of(node.component)];
    if (source_terms.empty() || source_terms.back().signal != signal) source_terms.push_back({{}, signal});
    source_terms.back().weight[grid.lane_of(node.index)] += static_cast<f32>(value);
  };
  if (!bloch_origin || !has_bloch_phase(scene)) return add(excitation.quad_sources, weight);
  const double phase = dot(bloch_wave_vector(scene), grid.position(node) - *bloch_origin);
  add(excitation.quad_sources, weight * std::cos(phase));
  add(excitation.imaginary_sources, weight * std::sin(phase));
}

void SourceBuilder::add_conductivity(const Node& node, double conductivity) {
  WEFT_EXPECTS(is_electric(node.component));
  excitation.symmetry.add_load(subject, node, "conductivity", conductivity);
  excitation.lumped_edges.resistors.emplace_back(node, conductivity);
  if (!grid.is_stepped(node)) return;
  excitation.quad_sources[0][grid.quad_of(node.index)].damping[axis_of(node.component)][grid.lane_of(node.index)] +=
      static_cast<f32>(conductivity * clock.step / (2 * vacuum_permittivity));
}

void SourceBuilder::add_permittivity(const Node& node, double permittivity) {
  WEFT_EXPECTS(is_electric(node.component));
  excitation.symmetry.add_load(subject, node, "permittivity", permittivity);
  if (!grid.is_stepped(node)) return;
  QuadSources& quad = excitation.quad_sources[0][grid.quad_of(node.index)];
  quad.permittivity[axis_of(node.component)][grid.lane_of(node.index)] += static_cast<f32>(permittivity);
}

void SourceBuilder::add_pole(const Node& node, const PoleTerm& term, double weight) {
  WEFT_EXPECTS(is_electric(node.component));
  const std::array<std::pair<SourceSymmetry::Kind, f32>, 6> coefficients{{{"p from p", term.p_change.x},
                                                                          {"p from r", term.p_change.y},
                                                                          {"p from e", term.p_change.z},
                                                                          {"r from p", term.r_change.x},
                                                                          {"r from r", term.r_change.y},
                                                                          {"r from e", term.r_change.z}}};
  for (const auto& [kind, value] : coefficients) excitation.symmetry.add_load(subject, node, kind, weight * value);
  excitation.has_poles = true;
  if (!grid.is_stepped(node)) return;
  std::vector<PoleTerm>& poles = excitation.quad_sources[0][grid.quad_of(node.index)].poles[axis_of(node.component)];
  if (poles.empty() || poles.back().p_change != term.p_change || poles.back().r_change != term.r_change)
    poles.push_back(term);
  poles.back().weight[grid.lane_of(node.index)] += static_cast<f32>(weight);
}

void SourceBuilder::require_free(const std::vector<Node>& nodes) const {
  std::optional<u32> conductor;
  const auto is_free_edge = [&](const Node& node) {
    if (!grid.has(node.component) || !grid.is_updated(node)) return false;
    const EffectiveMedium effective = effective_medium_at(structure, node);
    if (!structure.is_good_conductor(effective.conductivity)) return true;
    conductor = effective.weights.back().material;
    return false;
  };
  // H cannot radiate if all the edges around it lie in conductors.
  const auto is_free = [&](const Node& node) {
    if (is_electric(node.component)) return is_free_edge(node);
    for (u32 turn = 1; turn < 3 && grid.is_updated(node); ++turn) {
      const u32 along = (axis_of(node.component) + turn) % 3;
      const u32 across = 3 - axis_of(node.component) - along;
      Node edge{component_of(Field::electric, along), node.index};
      if (is_free_edge(edge)) return true;
      edge.index[across] = (edge.index[across] + 1) % grid.axes[across].nodes;
      if (is_free_edge(edge)) return true;
    }
    return false;
  };
  if (std::ranges::any_of(nodes, is_free)) return;
  if (!conductor) subject.refuse("lies on a wall that cancels it; move it into the domain");
  structure.refuse_filling_conductor();
  subject.refuse("lies inside a conductor, the material '{}', where it would radiate nothing",
                 structure.materials[*conductor].name);
}

}  // namespace weft::fdtd
