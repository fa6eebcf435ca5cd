#include "fdtd/solver/readout.hpp"

#include <weft/primitives.hpp>

#include "ir/grid_record.hpp"
#include "solver/energy_kernels.weft.hpp"

namespace weft::fdtd {
namespace {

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

std::vector<SamplePoints> probe_points(const Model& model) {
  std::vector<SamplePoints> points;
  for (const MonitorPlan& each : model.monitors) {
    if (each.kind == MonitorPlan::Kind::time_series)
      points.insert(points.end(), each.points.begin(), each.points.end());
  }
  return points;
}

Readout::Readout(const Device& device, const Model& model, YeeGrid local_grid, const Updater& updater)
    : device_(device),
      model_(model),
      grid_(std::move(local_grid)),
      updater_(updater),
      widths_(device, relative_widths(grid_), "cell widths"),
      probes_(device, grid_, probe_points(model)) {
  for (const MonitorPlan& each : model.monitors)
    accumulators_.push_back(
        each.kind == MonitorPlan::Kind::time_series ? nullptr : Accumulator::make(device, model, grid_, each));
}

void Readout::start_batch(Commands& commands, Batch batch, std::vector<Accumulator*>& due) const {
  for (const auto& accumulator : accumulators_) {
    if (!accumulator || accumulator->next_state() > batch.end) continue;
    accumulator->start_batch(commands, batch);
    due.push_back(accumulator.get());
  }
}

size_t Readout::take_row(std::span<const f32> samples) {
  std::ranges::copy(samples.first(probes_.count()), std::back_inserter(trace_rows_));
  return probes_.count();
}

void Readout::collect() const {
  for (const auto& accumulator : accumulators_) {
    if (accumulator) accumulator->collect();
  }
}

Readback<EnergySum> Readout::measure(Commands& commands) const {
  const Subdomain& subdomain = grid_.subdomain();
  const auto quads_in = [&](size_t layers) { return static_cast<u32>(layers * grid_.layer_quads()); };
  const size_t first = grid_.first_held_layer() + subdomain.ghosts;
  const QuadRange range{quads_in(first), quads_in(first + subdomain.owned), grid_.packing().quads};
  const auto energy_of = [&](const View<vec4f>& values, Field field) -> detail::Arguments<FieldInMedia> {
    return {values.first(size_t{range.quads} * component_count(grid_.mode, field)), updater_.media(field).codes,
            updater_.media(field).media};
  };
  const u32 groups = ir::divide_rounding_up(range.end - range.first, energy_group * quads_per_invocation);
  const auto partial_sums = commands.scratch<EnergySum>(size_t{groups} * energy_group);
  const auto total = commands.scratch<EnergySum>(1);
  commands.dispatch_groups(
      sum_energy,
      {device_.info().traits.has_serial_workgroups, range, grid_.packing(), widths_,
       energy_of(updater_.fields().e, Field::electric), energy_of(updater_.fields().h, Field::magnetic), partial_sums},
      groups);
  reduce(commands, partial_sums, total, energy_reduction);
  return commands.read(total);
}

std::vector<f32> Readout::sample_now(const Sampler& sampler) const {
  const Buffer<f32> samples(device_, sampler.count(), "samples");
  Commands commands(device_);
  sampler.gather(commands, updater_.fields(), samples);
  commands.submit();
  return samples.read();
}

PartialRows<f32> Readout::sample(const std::vector<SamplePoints>& points) const {
  const Sampler sampler(device_, grid_, points);
  PartialRows<f32> partial{sampler.places(), sample_now(sampler)};
  sampler.to_units(partial.rows, model_.excitation.scale());
  return partial;
}

PartialRows<f32> Readout::traces() const {
  PartialRows<f32> partial{probes_.places(), sample_now(probes_)};
  partial.rows.insert(partial.rows.begin(), trace_rows_.begin(), trace_rows_.end());
  probes_.to_units(partial.rows, model_.excitation.scale());
  return partial;
}

void Readout::persist_traces(Archive& archive, u64 state) {
  archive(trace_rows_);
  archive.expect(trace_rows_.size() == state * probes_.count());
}

void Readout::persist_accumulators(Archive& archive, u64 state) const {
  for (const auto& accumulator : accumulators_) {
    if (accumulator) accumulator->persist(archive, state);
  }
}

}  // namespace weft::fdtd
