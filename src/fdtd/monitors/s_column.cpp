// One column of the S-matrix: the wave that leaves each port, over the one that enters the excited port. Both are
// scaled to carry 1 W. A lumped port's waves are those of port_waves.cpp, and a mode port measures both of its own.
#include "fdtd/modes/mode_port.hpp"
#include "fdtd/monitors/mode_projector.hpp"
#include "fdtd/monitors/port_waves.hpp"

namespace weft::fdtd {
namespace {

/// The waves that enter and leave through one mode of one port, at one frequency.
struct ChannelWaves {
  LinearForm entering;
  LinearForm leaving;
};

using ChannelMeter = std::function<ChannelWaves(double frequency)>;

ChannelMeter lumped_meter(const MonitorContext& context, const Feed& feed, MonitorPlan& plan) {
  const double unit = 1 / std::sqrt(2 * feed.resistance * slab_depth(context.scene, context.grid));
  const size_t first = plan.samples();
  append_edges(plan.points, context.grid, feed);
  return [=, step = context.clock.step](double frequency) {
    ChannelWaves waves{{.constant = unit * feed.incident_voltage}, {first, {}, -unit * feed.incident_voltage}};
    for (const LumpedEdge& edge : feed.edges)
      waves.leaving.weights.emplace_back(unit * edge.voltage_weight * std::cos(two_pi * frequency * step / 2));
    return waves;
  };
}

void add_mode_meters(const MonitorContext& context, const ModePort& port, MonitorPlan& plan,
                     std::vector<ChannelMeter>& meters) {
  const PortPlanes planes(context.grid, port, context.subject);
  const ModeProjector projector(context, planes.monitor, plan.frequencies, port.modes, plan.points);
  const double lowest = std::ranges::min(plan.frequencies);
  for (size_t number = 0; number < port.modes; ++number) {
    if (!projector.mode_at(lowest, number).propagates())
      context.subject.refuse("has a mode {} that is cut off at {:g} Hz, so it has no S-parameters there", number,
                             lowest);
    meters.emplace_back([=, direction = planes.direction, reference = planes.reference](double frequency) {
      const GuidedMode mode = projector.mode_at(frequency, number);
      return ChannelWaves{projector.amplitude(mode, direction, reference),
                          projector.amplitude(mode, -direction, reference)};
    });
  }
}

}  // namespace

MonitorPlan plan_s_parameters(MonitorContext context, size_t excited) {
  const Scene& scene = context.scene;
  MonitorPlan plan{.kind = MonitorPlan::Kind::dft, .frequencies = scene.s_parameters.value().frequencies};
  std::vector<ChannelMeter> meters;
  std::vector<Subject> subjects;
  auto feed = context.excitation.lumped_ports.begin();
  for (size_t i = 0; i < scene.ports.size(); ++i) {
    context.subject = subject_of(scene.ports[i], i);
    const auto* port = std::get_if<ModePort>(&scene.ports[i]);
    if (port != nullptr) add_mode_meters(context, *port, plan, meters);
    if (port == nullptr) meters.push_back(lumped_meter(context, *feed++, plan));
    subjects.resize(meters.size(), context.subject);
  }
  const size_t width = plan.samples();
  plan.finish = [=, frequencies = plan.frequencies](const MonitorData& data, std::vector<Note>& notes) {
    Table table{std::vector<Table::Column>(1 + 2 * meters.size())};
    std::vector<double> echoes(meters.size());
    for (size_t f = 0; f < frequencies.size(); ++f) {
      const Complex incident = meters[excited](frequencies[f]).entering(data.row(f, width));
      std::vector row{frequencies[f]};
      for (size_t i = 0; i < meters.size(); ++i) {
        const ChannelWaves waves = meters[i](frequencies[f]);
        // The conjugate turns the fields' exp(-iωt) into exp(+jωt).
        const Complex s = incident == 0.0 ? 0 : std::conj(waves.leaving(data.row(f, width)) / incident);
        row.insert(row.end(), {s.real(), s.imag()});
        if (i != excited) echoes[i] = std::max(echoes[i], std::abs(waves.entering(data.row(f, width)) / incident));
      }
      table.add_row(row);
    }
    if (const auto worst = std::ranges::max_element(echoes); *worst > 0.05) {
      const Subject& port = subjects[static_cast<size_t>(worst - echoes.begin())];
      notes.push_back({port.place, port.words +
                                       " gets a wave back from behind it, so the S-parameters are wrong. Let its "
                                       "guide run straight into a PML"});
    }
    return table;
  };
  plan.pull_back = [=, frequencies = plan.frequencies](const MonitorData& data, const MonitorResult& sensitivity,
                                                       std::span<Complex> out) {
    const std::vector<Table::Column>& by = std::get<Table>(sensitivity).columns;
    for (size_t f = 0; f < frequencies.size(); ++f) {
      const LinearForm entering = meters[excited](frequencies[f]).entering;
      const Complex incident = entering(data.row(f, width));
      for (size_t i = 0; i < meters.size(); ++i) {
        const Complex factor = Complex(by[1 + 2 * i].values[f], by[2 + 2 * i].values[f]) / incident;
        if (factor == 0.0) continue;
        const LinearForm leaving = meters[i](frequencies[f]).leaving;
        leaving.add_to(out.subspan(f * width), factor);
        entering.add_to(out.subspan(f * width), -factor * leaving(data.row(f, width)) / incident);
      }
    }
  };
  return plan;
}

}  // namespace weft::fdtd
