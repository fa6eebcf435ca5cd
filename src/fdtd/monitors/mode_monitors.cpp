// A guide's modes, their fields, and their amplitudes in a run.
#include "fdtd/monitors/mode_monitors.hpp"

#include "fdtd/monitors/mode_projector.hpp"

namespace weft::fdtd {
namespace {

/// Appends the means of a component over the cells of a section.
void append_at_centres(const CrossSection& section, Component component, std::span<const Complex> values, double factor,
                       std::vector<std::complex<float>>& out) {
  std::array<std::vector<std::vector<size_t>>, 3> around;
  double share = factor;
  for (u32 a = 0; a < 3; ++a) {
    around[a].resize(section.line(a, true).nodes.size());
    if (is_staggered(component, a) || section.links(a).empty()) {
      for (size_t i = 0; i < section.line(a, component).nodes.size(); ++i) around[a][i] = {i};
      continue;
    }
    share /= 2;
    for (const CrossSection::Link& link : section.links(a)) around[a][link.cell].push_back(link.plane);
  }
  for_each_index({}, {around[0].size(), around[1].size(), around[2].size()}, [&](const Index& cell) {
    const std::array nodes{&around[0][cell[0]], &around[1][cell[1]], &around[2][cell[2]]};
    Complex sum;
    for_each_index({}, {nodes[0]->size(), nodes[1]->size(), nodes[2]->size()}, [&](const Index& i) {
      sum += values[section.number_of(component, {(*nodes[0])[i[0]], (*nodes[1])[i[1]], (*nodes[2])[i[2]]})];
    });
    out.emplace_back(share * sum);
  });
}

template <class Monitor>
MonitorPlan plan_solved(const MonitorContext& context, const Monitor& monitor) {
  return {
      .kind = MonitorPlan::Kind::time_series,
      .finish = [result = solve_monitor(context.structure, context.clock, monitor, context.subject, context.threads)](
                    const MonitorData&, std::vector<Note>&) { return result; }};
}

}  // namespace

MonitorResult solve_monitor(const Structure& structure, const Clock& clock, const Modes& monitor,
                            const Subject& subject, u32 threads) {
  const CrossSection section(structure.grid, monitor.plane, subject, true);
  const auto sweep =
      ModeSweep::of(structure, section, monitor.frequencies, monitor.count, clock.step, subject, threads);
  Table table{{{"frequency_hz"}, {"mode"}, {"n_eff"}, {"n_group"}, {"loss_db_per_m"}}};
  for (const double frequency : monitor.frequencies) {
    for (size_t i = 0; i < monitor.count; ++i) {
      const GuidedMode mode = sweep->at(frequency, i);
      table.add_row({frequency, real(i), mode.wavenumber.real() / grid_wavenumber(frequency, clock.step),
                     mode.propagates() ? mode.group_index.real() : 0,
                     20 / std::numbers::ln10 * std::max(0.0, mode.wavenumber.imag())});
    }
  }
  return table;
}

MonitorResult solve_monitor(const Structure& structure, const Clock& clock, const ModeFields& monitor,
                            const Subject& subject, u32 threads) {
  const CrossSection section(structure.grid, monitor.plane, subject, true);
  const auto sweep =
      ModeSweep::of(structure, section, monitor.frequencies, monitor.mode + 1, clock.step, subject, threads);
  Phasors phasors{lattice_in(structure.grid, {section.box}, subject), {}, monitor.frequencies};
  for (u32 c = 0; c < 6; ++c) {
    if (section.has(Component(c))) phasors.components.push_back(Component(c));
  }
  for (const double frequency : monitor.frequencies) {
    const GuidedMode mode = sweep->at(frequency, monitor.mode);
    for (const Component component : phasors.components) {
      const bool is_e = is_electric(component);
      std::span<const Complex> values = is_e ? mode.normal_e : mode.normal_h;
      double factor = is_e ? 1 : 1 / vacuum_impedance;
      for (u32 slot = 0; slot < 2; ++slot) {
        if (component != section.e(slot) && component != section.h(slot)) continue;
        values = std::span(is_e ? mode.e : mode.g).subspan(section.first_edge(slot));
        if (!is_e) factor *= CrossSection::sign_of_h(slot);
      }
      append_at_centres(section, component, values, factor, phasors.values);
    }
  }
  return phasors;
}

MonitorPlan plan_monitor(const MonitorContext& context, const Modes& monitor) { return plan_solved(context, monitor); }

MonitorPlan plan_monitor(const MonitorContext& context, const ModeFields& monitor) {
  return plan_solved(context, monitor);
}

MonitorPlan plan_monitor(const MonitorContext& context, const ModeAmplitudes& monitor) {
  const CrossSection section(context.grid, monitor.plane, context.subject);
  MonitorPlan plan{.kind = MonitorPlan::Kind::dft, .frequencies = monitor.frequencies};
  const ModeProjector projector(context, section, monitor.frequencies, monitor.count, plan.points);
  const size_t width = plan.samples();
  // It calls `visit(row of the table, index of the frequency, mode, forward and backward amplitude)`.
  const auto for_rows = [=, reference = monitor.plane.min[section.normal]](const auto& visit) {
    for (size_t row = 0; row < monitor.frequencies.size() * monitor.count; ++row) {
      const size_t f = row / monitor.count;
      const GuidedMode mode = projector.mode_at(monitor.frequencies[f], row % monitor.count);
      visit(row, f, mode,
            std::array{projector.amplitude(mode, 1, reference), projector.amplitude(mode, -1, reference)});
    }
  };
  const std::string unit = context.grid.dimensions() == 3 ? "_w" : "_w_per_m";
  plan.finish = [=](const MonitorData& data, std::vector<Note>&) {
    Table table{{{"frequency_hz"},
                 {"mode"},
                 {"forward_re"},
                 {"forward_im"},
                 {"backward_re"},
                 {"backward_im"},
                 {"forward" + unit},
                 {"backward" + unit}}};
    for_rows([&](size_t row, size_t f, const GuidedMode& mode, const std::array<LinearForm, 2>& forms) {
      const Complex forward = forms[0](data.row(f, width));
      const Complex backward = forms[1](data.row(f, width));
      const double carries = mode.propagates() ? 1 : 0;
      table.add_row({monitor.frequencies[f], real(row % monitor.count), forward.real(), forward.imag(), backward.real(),
                     backward.imag(), carries * std::norm(forward), carries * std::norm(backward)});
    });
    return table;
  };
  plan.pull_back = [=](const MonitorData& data, const MonitorResult& sensitivity, std::span<Complex> out) {
    const std::vector<Table::Column>& by = std::get<Table>(sensitivity).columns;
    for_rows([&](size_t row, size_t f, const GuidedMode& mode, const std::array<LinearForm, 2>& forms) {
      for (size_t way = 0; way < 2; ++way) {
        const double by_power = mode.propagates() ? by[6 + way].values[row] : 0;
        const Complex by_parts(by[2 + 2 * way].values[row], by[3 + 2 * way].values[row]);
        forms[way].add_to(out.subspan(f * width), std::conj(by_parts + 2 * by_power * forms[way](data.row(f, width))));
      }
    });
  };
  return plan;
}

}  // namespace weft::fdtd
