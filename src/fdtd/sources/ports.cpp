// Voltage sources and transmission lines. A voltage source V with a resistance R, on an edge of length l in a cell of
// cross-section A, is a lumped element (Taflove and Hagness, Computational Electrodynamics, 3rd edition, chapter 15):
//
//   J = V / (R A)      σ = l / (R A)
//
// With R = 0 it is a hard source, which sets E = -V / l. src/fdtd/solver/port.hpp describes the transmission line.
#include "fdtd/sources/auxiliary_grid.hpp"
#include "fdtd/sources/excitation.hpp"
#include "fdtd/sources/inactive_sources.hpp"
#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {
namespace {

struct Edge {
  Node node;
  Point cell;

  double length() const { return cell[axis_of(node.component)]; }
  double area() const { return cell[0] * cell[1] * cell[2] / length(); }
};

Edge nearest_edge(const SourceBuilder& builder, Axis axis, const Point& position) {
  const YeeGrid& grid = builder.grid;
  Edge edge{{component_of(Field::electric, static_cast<u32>(axis)), {}}, {}};
  grid.require(edge.node.component, builder.subject);
  grid.interior_part({position, position}, builder.subject);
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& along = grid.axes[a];
    const bool half = is_staggered(edge.node.component, a);
    const size_t node = along.nearest_plane(half ? along.shifted(position[a], 2 * tolerance - 0.5) : position[a]);
    edge.node.index[a] = half ? std::min(node, along.cells - 1) : node % along.nodes;
    edge.cell[a] = along.is_flat() ? slab_depth(builder.scene, grid) : along.width(edge.node.index[a], half);
    if (!along.is_updated(edge.node.index[a], half) || along.is_on_magnetic_wall(edge.node.index[a], half))
      builder.subject.refuse("lies on a wall; move it a cell into the domain");
  }
  return edge;
}

/// `voltage_lag` and `current_lag` are the times, from the start of a step, at which each signal reads the waveform.
SignalGenerator port_signals(const SourceBuilder& builder, const auto& source, double unit, double voltage_lag,
                             double current_lag) {
  const double dt = builder.clock.step;
  // Any signal but 0 means that the port is on. One with no amplitude is on too, as a load.
  const double on = unit != 0 || builder.grid.rules == Rules::first_release ? unit : 1;
  const auto evaluate = [=, start = source.start, stop = source.stop, value = builder.waveform.value](
                            u64 n, std::span<double> out) {
    const double time = real(n) * dt;
    const bool is_on = time >= start && time <= stop;
    out[port_is_on] = is_on ? on : 0;
    out[port_voltage] = is_on ? unit * value(time + voltage_lag) : 0;
    out[port_current] = is_on ? unit * value(time + current_lag) : 0;
  };
  return {builder.subject, port_signal_count, evaluate};
}

PortSite& add_port(SourceBuilder& builder, const Edge& edge, const SignalGenerator& signals, double unit,
                   double offset) {
  std::vector<PortSite>& ports = builder.excitation.ports;
  if (std::ranges::find(ports, edge.node, &PortSite::edge) != ports.end())
    builder.subject.refuse("sets the field on an edge that another source sets");
  builder.excitation.lumped_edges.ports.push_back(edge.node);
  return ports.emplace_back(
      PortSite{{.first_signal = builder.add_signals(signals.count, unit, offset, signals.evaluate)}, edge.node});
}

/// Lists what the image of a port must share with it.
void list_for_symmetry(SourceBuilder& builder, const PortSite& site, const auto& source) {
  SourceSymmetry& symmetry = builder.excitation.symmetry;
  symmetry.add_drive(builder.subject, site.edge, "voltage", site.port.first_signal + port_voltage, 1);
  const double run_end = builder.clock.time(builder.clock.steps);
  const std::array<std::pair<SourceSymmetry::Kind, double>, 5> loads{{{"port", 1},
                                                                      {"resistance", source.resistance},
                                                                      {"line's end", site.port.end_courant},
                                                                      {"start", std::min(source.start, run_end)},
                                                                      {"stop", std::min(source.stop, run_end)}}};
  for (const auto& [kind, value] : loads) symmetry.add_load(builder.subject, site.edge, kind, value);
}

/// It must be called before the source's signals are added.
void add_feed(SourceBuilder& builder, const Edge& edge, const auto& source, double incident_voltage, bool is_line) {
  if (is_switched_off(source)) return;
  const LumpedEdge only{edge.node, -edge.length(), 1 / edge.area(), edge.length() / edge.area()};
  Feed& feed = builder.excitation.feeds.emplace_back(Feed{{only}, source.resistance, incident_voltage, is_line});
  if (builder.is_first() && source.start == 0 && source.stop == infinity) return;
  feed.waveform = builder.waveform;
  feed.waveform.value = [start = source.start, stop = source.stop, value = builder.waveform.value](double time) {
    return time >= start && time <= stop ? value(time) : 0;
  };
}

/// A line takes the place of a conductor on its edge, and leaves a gap of the background.
double own_permittivity(const SourceBuilder& builder, const Edge& edge) {
  const EffectiveMedium effective = effective_medium_at(builder.structure, edge.node);
  return builder.structure.is_good_conductor(effective.conductivity) ? least_permittivity(builder.scene.background)
                                                                     : effective.eps_or_mu;
}

/// Returns the least permittivity with which an edge meets the Courant condition.
double needed_permittivity(const SourceBuilder& builder, const Edge& edge) {
  double sum = 0;
  for (u32 a = 0; a < builder.grid.dimensions(); ++a)
    sum += squared(speed_of_light * builder.clock.step / edge.cell[a]);
  return sum / std::ranges::min(builder.structure.materials, {}, &Material::permeability).permeability;
}

/// Sets the capacitance at a line's end, and returns the value for `LinePort::edge_capacitance`.
std::optional<double> terminate_line(const SourceBuilder& builder, const Edge& edge, const TransmissionLine& line,
                                     DrivenEdge& port) {
  if (builder.grid.rules == Rules::first_release) return {};
  const double line_cell = builder.clock.step / (line_courant * line.resistance);
  const double in_vacuum = vacuum_permittivity * edge.area() / edge.length() / line_cell;
  if (line.ends_as_gprmax) {
    const double least = needed_permittivity(builder, edge) * in_vacuum + squared(line_courant) / 2;
    port.end_courant = static_cast<f32>(line_courant / std::max(least, 1.0));
    return {};
  }
  const double own = own_permittivity(builder, edge) * in_vacuum;
  port.end_courant = static_cast<f32>(line_courant / (0.5 + own));
  return own;
}

/// Turns the loop integrals of h, which are half a step early, into the currents that leave the line at the voltages'
/// times. They gain the current that charges the edge's own capacitance, which is given over the time step.
std::vector<double> terminal_currents(const std::vector<double>& voltages, std::vector<double> currents,
                                      double capacitance) {
  const size_t last = currents.size() - 1;
  if (last == 0) return currents;
  for (size_t n = 1; n <= last; ++n) currents[n] += capacitance * (voltages[n] - voltages[n - 1]);
  currents.push_back(2 * currents[last] - currents[last - 1]);
  for (size_t n = 1; n <= last; ++n) currents[n] = (currents[n] + currents[n + 1]) / 2;
  currents.pop_back();
  return currents;
}

}  // namespace

void add_source(SourceBuilder& builder, const VoltageSource& source) {
  const Edge edge = nearest_edge(builder, source.axis, source.position);
  const double dt = builder.clock.step;
  if (source.resistance == 0) {
    const double unit = source.amplitude / edge.length();
    list_for_symmetry(builder, add_port(builder, edge, port_signals(builder, source, unit, dt, dt), unit, 0), source);
    return;
  }
  // The Norton equivalent is a current V / R in parallel with the resistance.
  builder.require_free({edge.node});
  add_feed(builder, edge, source, source.amplitude / 2, false);
  const double unit = -source.amplitude * dt / (vacuum_permittivity * source.resistance * edge.area());
  const SignalGenerator signals = port_signals(builder, source, unit, dt / 2, dt / 2);
  builder.add_current(edge.node, 1, builder.add_signals(signals.count, unit, -dt / 2, signals.evaluate) + port_voltage);
  builder.add_conductivity(edge.node, edge.length() / (source.resistance * edge.area()));
}

void add_source(SourceBuilder& builder, const TransmissionLine& line) {
  const YeeGrid& grid = builder.grid;
  const Edge edge = nearest_edge(builder, line.axis, line.position);
  const double dt = builder.clock.step;
  const double unit = line.amplitude / edge.length();
  const SignalGenerator signals = port_signals(builder, line, unit, 0, dt / 2);
  add_feed(builder, edge, line, line.amplitude, true);

  PortSite& site = add_port(builder, edge, signals, unit, -dt);
  DrivenEdge& port = site.port;
  port.is_line = true;
  builder.excitation.lines.push_back({line.name, builder.excitation.ports.size() - 1, edge.length(), line.resistance,
                                      signals, terminate_line(builder, edge, line, port)});
  list_for_symmetry(builder, site, line);
  const auto along = static_cast<u32>(line.axis);
  for (u32 side = 0; side < 4; ++side) {
    const u32 across = (along + 1 + side / 2) % 3;
    Node node{component_of(Field::magnetic, 3 - along - across), edge.node.index};
    if (!grid.has(node.component)) continue;
    if (side % 2 == 1)
      node.index[across] = (node.index[across] + grid.axes[across].nodes - 1) % grid.axes[across].nodes;
    site.loop[side] = node;
    port.loop_weight[side] = static_cast<f32>((side % 2 == 0 ? 1 : -1) * levi_civita(along, across) * line.resistance *
                                              edge.cell[axis_of(node.component)] / (vacuum_impedance * edge.length()));
  }
}

Table line_table(const LinePort& line, const Clock& clock, const std::vector<std::array<double, 2>>& history) {
  Table table{{{"time_s"}, {"incident_v"}, {"incident_a"}, {"total_v"}, {"total_a"}}};
  // The incident wave is that of the same line with no antenna and no end. Its h[i] is the line's j[i - 1].
  AuxiliaryGrid open(line_end + 2, line_courant);
  const double amperes = line.length / line.resistance;
  std::array<double, port_signal_count> signals{};
  for (u64 n = 0; n <= history.size(); ++n) {
    const auto [v, j] = n == 0 ? std::array<double, 2>{} : history[n - 1];
    table.add_row(
        {clock.time(n), open.e[line_end] * line.length, open.h[line_end + 1] * amperes, v * line.length, j * amperes});
    line.signals.evaluate(n, signals);
    open.step_h();
    open.h[line_source] += line_courant * signals[port_current];
    const double old_second = open.e[1];
    open.step_e();
    open.e[line_source] += line_courant * signals[port_voltage];
    open.e[0] = mur_boundary(open.e[0], old_second, open.e[1]);
  }
  if (!line.edge_capacitance) return table;
  std::ranges::transform(table["incident_v"], table.columns[2].values.begin(),
                         [&](double voltage) { return voltage / line.resistance; });
  table.columns[4].values =
      terminal_currents(table["total_v"], table["total_a"], *line.edge_capacitance / (line_courant * line.resistance));
  return table;
}

}  // namespace weft::fdtd
