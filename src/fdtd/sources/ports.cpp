// Voltage sources and transmission lines. A voltage source V with a resistance R, on an edge of length l in a cell of
// cross-section A, is a lumped element (Taflove and Hagness, Computational Electrodynamics, 3rd edition, chapter 15):
//
//   J = V / (R A)      σ = l / (R A)
//
// With R = 0 it is a hard source, which sets E = -V / l. src/fdtd/solver/port.hpp describes the transmission line.
#include "fdtd/sources/auxiliary_grid.hpp"
#include "fdtd/sources/excitation.hpp"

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
    edge.cell[a] = !along.is_flat()            ? along.width(edge.node.index[a], half)
                   : builder.scene.cell[2] > 0 ? builder.scene.cell[2]
                                               : grid.axes[0].smallest_width();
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

}  // namespace

void add_source(SourceBuilder& builder, const VoltageSource& source) {
  const Edge edge = nearest_edge(builder, source.axis, source.position);
  const double dt = builder.clock.step;
  if (source.resistance == 0) {
    const double unit = source.amplitude / edge.length();
    add_port(builder, edge, port_signals(builder, source, unit, dt, dt), unit, 0);
    return;
  }
  // The Norton equivalent is a current V / R in parallel with the resistance.
  builder.require_free({edge.node});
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
  builder.excitation.lines.push_back(
      {line.name, builder.excitation.ports.size(), line.position, edge.length(), line.resistance, signals});

  PortSite& site = add_port(builder, edge, signals, unit, -dt);
  DrivenEdge& port = site.port;
  port.is_line = true;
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
  return table;
}

}  // namespace weft::fdtd
