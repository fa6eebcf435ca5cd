#include "fdtd/solver/slab.hpp"

#include <weft/primitives.hpp>

#include "base/contract.hpp"
#include "ir/grid_record.hpp"
#include "solver/energy_kernels.weft.hpp"

namespace weft::fdtd {
namespace {

std::vector<SamplePoints> probe_points(const Model& model) {
  std::vector<SamplePoints> points;
  for (const MonitorPlan& each : model.monitors) {
    if (each.kind == MonitorPlan::Kind::time_series)
      points.insert(points.end(), each.points.begin(), each.points.end());
  }
  return points;
}

/// Returns the table of a graded grid's widths, each over the largest on its axis. Under a mirror, a cell counts with
/// its image.
std::vector<CellWidths> relative_widths(const YeeGrid& grid) {
  if (!grid.is_graded() && !grid.is_mirrored()) return {};
  const Packing packing = grid.packing();
  std::vector<CellWidths> table(packing.cpml_entries());
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = grid.axes[a];
    for (u32 place = a == 0 ? packing.first_lane : 0; place < packing.size[a] * lanes; ++place) {
      size_t node = a == 0 ? place - packing.first_lane : place / lanes;
      if (a == grid.last_axis()) node = grid.subdomain().global(node);
      CellWidths& widths = table[packing.first_cpml[a] + place / lanes];
      widths.primal[place % lanes] =
          static_cast<f32>(axis.multiplicity(node, true) * axis.width(node, true) / axis.largest_width());
      widths.dual[place % lanes] =
          static_cast<f32>(axis.multiplicity(node, false) * axis.width(node, false) / axis.largest_width());
    }
  }
  return table;
}

}  // namespace

Slab::Slab(const Device& device, const Model& model, const SlabModel& own, const View<f32>& signals)
    : device_(device),
      model_(model),
      grid_(own.grid),
      signals_(signals),
      fault_(device, std::array{Fault{}}, "fault"),
      widths_(device, relative_widths(grid_), "cell widths"),
      probes_(device, grid_, probe_points(model)),
      traces_(device, model.max_batch * probes_.count(), "traces"),
      updater_(Updater::make(device, model, own,
                             {signals, model.excitation.signal_count, fault_.as<u32>(), probes_, traces_})),
      coupler_(device, own.couplings),
      interfaces_(device, own.interfaces, updater_->pole_states()),
      ports_(device, grid_, model.excitation.ports, model.max_batch) {
  for (const MonitorPlan& each : model.monitors)
    accumulators_.push_back(
        each.kind == MonitorPlan::Kind::time_series ? nullptr : Accumulator::make(device, model, grid_, each));

  // Recording commands compiles their pipelines, which should count as setting up and not as stepping. Two steps leave
  // the two pairs of buffers in their first roles.
  Commands unsent(device);
  for (int i = 0; i < 2; ++i) record_step(unsent, 0, 0);
  measure(unsent);
  device.wait();
}

std::vector<View<vec4f>> Slab::end_layers(size_t side, bool are_ghosts) const {
  WEFT_EXPECTS(side < 2 && grid_.subdomain().ghosts != 0);
  const Subdomain& subdomain = grid_.subdomain();
  const size_t first =
      side == 0 ? (are_ghosts ? 0 : subdomain.ghosts) : subdomain.owned + (are_ghosts ? subdomain.ghosts : 0);
  const FieldViews fields = updater_->fields();
  std::vector<View<vec4f>> views;
  for (const Field field : {Field::electric, Field::magnetic}) {
    // Given the right E, a subdomain computes the right h in all but its last layer. Monitors read that layer only if
    // it is the one ghost layer, so with two of them h need not be copied.
    if (field == Field::magnetic && subdomain.ghosts > 1) break;
    for (size_t slot = 0; slot < component_count(grid_.mode, field); ++slot) {
      views.push_back((field == Field::electric ? fields.e : fields.h)
                          .subspan((slot * subdomain.layers() + first) * grid_.layer_quads(),
                                   subdomain.ghosts * grid_.layer_quads()));
    }
  }
  return views;
}

void Slab::start_batch(Commands& commands, Batch batch) {
  due_.clear();
  for (const auto& accumulator : accumulators_) {
    if (!accumulator || accumulator->next_state() > batch.end) continue;
    accumulator->start_batch(commands, batch);
    due_.push_back(accumulator.get());
  }
}

void Slab::record_step(Commands& commands, u64 state, u32 row) {
  WEFT_EXPECTS(row < model_.max_batch);
  updater_->record_step(commands, static_cast<u32>(state), row);
  coupler_.record_step(commands, updater_->fields().e);
  interfaces_.record_step(commands, updater_->fields().e);
  ports_.record_step(commands, updater_->fields(), signals_, row * model_.excitation.signal_count, row);
}

void Slab::record_refresh(Commands& commands) const {
  coupler_.record_refresh(commands, updater_->fields().e);
  interfaces_.record_refresh(commands, updater_->fields().e);
}

void Slab::record_reading(Commands& commands, u64 state) {
  if (grid_.subdomain().ghosts != 0) record_refresh(commands);
  for (Accumulator* accumulator : due_) {
    if (accumulator->next_state() == state) accumulator->read_state(commands, updater_->fields());
  }
}

Slab::Report Slab::finish_batch(Commands& commands, u64 rows) {
  WEFT_EXPECTS(rows <= model_.max_batch);
  return {commands.read(traces_.first(rows * probes_.count())), commands.read(fault_), ports_.read(commands, rows)};
}

void Slab::take(const Report& report) {
  const std::vector<f32> rows = report.traces.get();
  trace_rows_.insert(trace_rows_.end(), rows.begin(), rows.end());
  ports_.keep(report.ports.get());
  for (const auto& accumulator : accumulators_) {
    if (accumulator) accumulator->collect();
  }
}

Readback<EnergySum> Slab::measure(Commands& commands) const {
  const Subdomain& subdomain = grid_.subdomain();
  const auto quads_in = [&](size_t layers) { return static_cast<u32>(layers * grid_.layer_quads()); };
  const QuadRange range{quads_in(subdomain.ghosts), quads_in(subdomain.ghosts + subdomain.owned),
                        quads_in(subdomain.layers())};
  const auto energy_of = [&](const View<vec4f>& values, Field field) -> detail::Arguments<FieldInMedia> {
    return {values.first(size_t{range.quads} * component_count(grid_.mode, field)), updater_->media(field).codes,
            updater_->media(field).media};
  };
  const u32 groups = ir::divide_rounding_up(range.end - range.first, energy_group * quads_per_invocation);
  const auto partial_sums = commands.scratch<EnergySum>(size_t{groups} * energy_group);
  const auto total = commands.scratch<EnergySum>(1);
  commands.dispatch_groups(sum_energy,
                           {device_.info().traits.has_serial_workgroups, range, grid_.packing(), widths_,
                            energy_of(updater_->fields().e, Field::electric),
                            energy_of(updater_->fields().h, Field::magnetic), partial_sums},
                           groups);
  reduce(commands, partial_sums, total, energy_reduction);
  return commands.read(total);
}

std::vector<f32> Slab::sample_now(const Sampler& sampler) const {
  const Buffer<f32> samples(device_, sampler.count(), "samples");
  Commands commands(device_);
  sampler.gather(commands, updater_->fields(), samples);
  commands.submit();
  return samples.read();
}

PartialRows<f32> Slab::sample(const std::vector<SamplePoints>& points) const {
  const Sampler sampler(device_, grid_, points);
  PartialRows<f32> partial{sampler.places(), sample_now(sampler)};
  sampler.to_units(partial.rows, model_.excitation.scale());
  return partial;
}

PartialRows<f32> Slab::traces() const {
  PartialRows<f32> partial{probes_.places(), sample_now(probes_)};
  partial.rows.insert(partial.rows.begin(), trace_rows_.begin(), trace_rows_.end());
  probes_.to_units(partial.rows, model_.excitation.scale());
  return partial;
}

void Slab::persist(Archive& archive, u64 state) {
  const FieldViews fields = updater_->fields();
  for (const View<vec4f>& buffer : {fields.e, fields.h, updater_->pole_states()}) archive.buffer(buffer);
  archive(trace_rows_);
  archive.expect(trace_rows_.size() == state * probes_.count());
  ports_.persist(archive, state);
  for (const auto& accumulator : accumulators_) {
    if (accumulator) accumulator->persist(archive, state);
  }
  if (!archive.is_loading()) return;
  Commands commands(device_);
  record_refresh(commands);
  commands.submit();
}

}  // namespace weft::fdtd
