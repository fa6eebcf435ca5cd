#include "fdtd/stack.hpp"

#include "fdtd/domain_decomposition.hpp"
#include "fdtd/memory_budget.hpp"

namespace weft::fdtd {
namespace {

u32 size_of(const auto& table) { return static_cast<u32>(table.size()); }

void append_media(Media& all, const Media& own, u32 first_signal) {
  for (const u32 code : own.codes) all.codes.push_back(code + size_of(all.media));
  for (Medium medium : own.media) {
    medium.source_terms += size_of(all.source_terms);
    medium.poles += size_of(all.pole_terms);
    all.media.push_back(medium);
  }
  for (const SourceTerm& term : own.source_terms) all.source_terms.push_back({term.weight, term.signal + first_signal});
  all.pole_terms.insert(all.pole_terms.end(), own.pole_terms.begin(), own.pole_terms.end());
  for (const u32 state : own.first_state) all.first_state.push_back(state + static_cast<u32>(all.states));
  all.states += own.states;
}

void append_couplings(Couplings& all, const Couplings& own, u32 quads, u32 members, u32 place) {
  const u32 floats = lanes * quads;
  const u32 first_term = size_of(all.terms);
  for (const CouplingTerm& term : own.terms) all.terms.push_back({term.edge + size_of(all.edges), term.weight});
  for (const CoupledEdge& edge : own.edges) {
    all.edges.push_back({(edge.offset / floats * members + place) * floats + edge.offset % floats,
                         edge.first_term + first_term, edge.term_end + first_term});
  }
}

/// Repeats the entries of the last axis.
std::vector<CpmlCoefficients> stack_table(std::span<const CpmlCoefficients> own, const YeeGrid& grid, size_t members) {
  const Packing packing = grid.packing();
  const u32 first = packing.first_cpml[grid.last_axis()];
  const u32 layers = packing.size[grid.last_axis()];
  std::vector<CpmlCoefficients> table;
  for (; !own.empty(); own = own.subspan(packing.cpml_entries())) {
    const auto append = [&](u32 from, u32 to) { table.insert(table.end(), own.begin() + from, own.begin() + to); };
    append(0, first);
    for (size_t i = 0; i < members; ++i) append(first, first + layers);
    append(first + layers, packing.cpml_entries());
  }
  return table;
}

}  // namespace

size_t most_in_stack(const Model& model, const DeviceInfo& device, double max_buffer_bytes) {
  // `host` has no cost for a dispatch, and does best with a grid that fits its cache.
  if (device.traits.vector_bits != 0 || model.slabs.size() != 1) return 1;
  const SlabModel& slab = model.slabs[0];
  if (slab.grid.subdomain().ghosts != 0 || slab.grid.is_cut_at(0) || !model.excitation.ports.empty() ||
      !slab.interfaces.patches.empty() || std::ranges::any_of(model.monitors, &MonitorPlan::needs_reference))
    return 1;

  if (!slab.nonlinear.coefficients.empty()) return 1;

  // Up to this size a step's dispatches take longer on an H200 than its quads would in a stack.
  const double small = slab.grid.dimensions() == 2 ? 32e3 : 100e3;
  const double quads = slab.grid.packing().quads;
  if (quads > small) return 1;
  // One member may take far longer to decay than the rest, and its steps must not then be much slower than alone.
  const double most_quads = model.decay ? 2 * small : 1e6;
  constexpr double most_members = 256;
  constexpr double most_result_bytes = 256e6;
  // Nearly all layers of a stack have a ψ for its last axis, which may triple a field's buffer.
  const double bytes = std::max(3 * field_bytes(slab.grid, slab.grid.subdomain()), largest_table(slab));
  const double widest = real(model.max_batch) * real(model.excitation.signal_count + model.trace_samples());
  return static_cast<size_t>(std::max(
      1.0, std::min({most_members, most_quads / quads, most_result_bytes / std::max(model.monitor_bytes, 1.0),
                     std::min(max_buffer_bytes, largest_buffer(device)) / std::max(bytes, widest * sizeof(f32))})));
}

bool can_stack(const Model& first, const Model& second) {
  const auto traits_of = [](const Model& model) {
    const SlabModel& slab = model.slabs[0];
    const Packing packing = slab.grid.packing();
    return std::tuple(model.clock.steps, model.decay.has_value(), model.max_batch, model.has_sources, model.has_poles,
                      slab.grid.mode, slab.grid.is_graded(), packing.size, packing.pml_low, packing.pml_high,
                      packing.first_lane, slab.media[1].codes.empty(), slab.media[0].first_state.empty());
  };
  const auto have_equal_tables = [&](size_t field) {
    return std::ranges::equal(std::as_bytes(std::span(first.slabs[0].cpml_table[field])),
                              std::as_bytes(std::span(second.slabs[0].cpml_table[field])));
  };
  if (!second.slabs[0].nonlinear.coefficients.empty()) return false;
  return traits_of(first) == traits_of(second) && have_equal_tables(0) && have_equal_tables(1);
}

SlabModel stack_slabs(std::span<const Model* const> members) {
  const SlabModel& first = members[0]->slabs[0];
  SlabModel stack{first.grid.stacked(members.size(), 0)};
  for (size_t field = 0; field < 2; ++field)
    stack.cpml_table[field] = stack_table(first.cpml_table[field], first.grid, members.size());
  u32 first_signal = 0;
  for (u32 place = 0; place < members.size(); ++place) {
    const SlabModel& own = members[place]->slabs[0];
    for (size_t field = 0; field < 2; ++field) append_media(stack.media[field], own.media[field], first_signal);
    append_couplings(stack.couplings, own.couplings, first.grid.packing().quads, size_of(members), place);
    first_signal += members[place]->excitation.signal_count;
  }
  return stack;
}

}  // namespace weft::fdtd
