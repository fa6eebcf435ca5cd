// A plainly periodic step takes a neighbour F across a face, where it should take exp(±i k·L) F. So the nodes there
// lack a term in (exp(±i k·L) - 1) F, which mixes the two parts.
//
// The term of h needs the old E, and E's update needs the right h. So it is added to the old h before the step, divided
// by the Ca that the step then applies. The terms of E and of the off-diagonal couplings are added after it.
#include "fdtd/solver/bloch_seam.hpp"

#include <weft/transfer.hpp>

#include "fdtd/math/index_range.hpp"
#include "solver/bloch_kernels.weft.hpp"

namespace weft::fdtd {
namespace {

SeamTerm seam_term(u32 source, double factor, double turns) {
  const Complex weight = factor * (std::polar(1.0, two_pi * turns) - 1.0);
  return {vec2f(weight.real(), weight.imag()), source};
}

/// Returns what a node gains for each unit that its curl lacks.
double gain_at(const SlabModel& slab, const Node& node) {
  const Media& media = slab.media[static_cast<size_t>(field_of(node.component))];
  if (media.codes.empty()) return 1;
  const UpdateCoefficients& update =
      media.media[media.codes[slab.grid.quad_of(node.index)] & ~has_currents].update[axis_of(node.component)];
  const u32 lane = slab.grid.lane_of(node.index);
  return is_electric(node.component) ? update.cb[lane] : update.cb[lane] / (1 - update.one_minus_ca[lane]);
}

/// Undoes `YeeGrid::offset` for an edge.
Node edge_at(const YeeGrid& grid, u32 offset) {
  const Packing packing = grid.packing();
  const u32 floats = lanes * packing.quads;
  Index index =
      Lattice{.size = {size_t{lanes} * packing.size.x, packing.size.y, packing.size.z}}.index(offset % floats);
  index[0] -= packing.first_lane;
  u32 axis = 0;
  while (!grid.has(Component(axis)) || grid.offset_of(Component(axis)) != offset / floats * floats) ++axis;
  return {Component(axis), index};
}

}  // namespace

BlochSeam::Rows BlochSeam::curl_rows(const Model& model, Field field) {
  const YeeGrid& grid = model.grid;
  const bool is_e = field == Field::electric;
  Rows rows;
  for_each_index({}, {3, 3, 1}, [&](const Index& pair) {
    const auto a = static_cast<u32>(pair[0]);
    const auto c = static_cast<u32>(pair[1]);
    const Component component = component_of(field, c);
    if (a == c || model.bloch[a] == 0 || !grid.has(component)) return;
    const size_t last = grid.axes[a].cells - 1;
    Index layer = grid.stored_nodes();
    layer[a] = 1;
    for_each_index({}, layer, [&](const Index& index) {
      Node node{component, index};
      Node beyond{component_of(is_e ? Field::magnetic : Field::electric, 3 - a - c), index};
      (is_e ? beyond : node).index[a] = last;
      if (!grid.is_updated(node) || !grid.is_stepped(node)) return;
      const double courant = speed_of_light * model.clock.step / grid.cell_around(node)[a];
      rows[grid.offset(node)].push_back(seam_term(grid.offset(beyond),
                                                  -gain_at(model.slabs[0], node) * courant * levi_civita(c, a),
                                                  is_e ? -model.bloch[a] : model.bloch[a]));
    });
  });
  return rows;
}

BlochSeam::Rows BlochSeam::coupling_rows(const Model& model) {
  const Couplings& couplings = model.slabs[0].couplings;
  // Two edges meet across a face if one lies along its axis in the last cell, and the other on the first plane.
  const auto turns_from = [&](const Node& along, const Node& other) {
    const u32 a = axis_of(along.component);
    if (model.bloch[a] != 0 && model.grid.axes[a].cells == 1)
      refuse_input("size", "a rotated crystal needs two or more cells on {}, across which the phase turns", "xyz"[a]);
    return along.index[a] > other.index[a] ? model.bloch[a] : 0;
  };
  Rows rows;
  for (const CoupledEdge& edge : couplings.edges) {
    const Node own = edge_at(model.grid, edge.offset);
    for (u32 k = edge.first_term; k < edge.term_end; ++k) {
      const CouplingTerm& term = couplings.terms[k];
      const Node other = edge_at(model.grid, couplings.edges[term.edge].offset);
      const double turns = turns_from(own, other) - turns_from(other, own);
      if (turns != 0) rows[edge.offset].push_back(seam_term(term.edge, term.weight, turns));
    }
  }
  return rows;
}

BlochSeam::Matrix BlochSeam::upload(const Device& device, const Rows& rows) {
  std::vector<CoupledEdge> nodes;
  std::vector<SeamTerm> terms;
  for (const auto& [offset, row] : rows) {
    nodes.push_back({offset, static_cast<u32>(terms.size()), static_cast<u32>(terms.size() + row.size())});
    terms.insert(terms.end(), row.begin(), row.end());
  }
  return {{device, nodes, "seam nodes"}, {device, terms, "seam terms"}};
}

void BlochSeam::Matrix::record(Commands& commands, const std::array<View<f32>, 2>& from,
                               const std::array<View<f32>, 2>& to) const {
  if (!nodes.empty())
    commands.dispatch_threads(add_seam_terms, {nodes, terms, from[0], from[1], to[0], to[1]}, nodes.size());
}

BlochSeam::BlochSeam(const Device& device, const Model& model)
    : magnetic_(upload(device, curl_rows(model, Field::magnetic))),
      electric_(upload(device, curl_rows(model, Field::electric))),
      couplings_(upload(device, coupling_rows(model))) {
  if (std::ranges::all_of(probe_points(model), is_electric, &SamplePoints::component)) return;
  for (int part = 0; part < 2; ++part) probes_.emplace_back(device, model.trace_samples(), "held probes");
}

void BlochSeam::record_steps(Commands& commands, std::deque<Slab>& parts, Batch steps, u32 row) const {
  const auto both = [&](const View<vec4f> FieldViews::* field) {
    return std::array{(parts[0].fields().*field).as<f32>(), (parts[1].fields().*field).as<f32>()};
  };
  for (u64 state = steps.first + 1; state <= steps.end; ++state, ++row) {
    // A step reads the probes first, and by then h has its term.
    for (size_t i = 0; i < probes_.size(); ++i) parts[i].probes().gather(commands, parts[i].fields(), probes_[i]);
    magnetic_.record(commands, both(&FieldViews::e), both(&FieldViews::h));
    for (Slab& part : parts) part.record_update(commands, state, row);
    for (size_t i = 0; i < probes_.size(); ++i) copy(commands, probes_[i], parts[i].trace_row(row));
    electric_.record(commands, both(&FieldViews::h), both(&FieldViews::e));
    for (Slab& part : parts) part.record_corrections(commands, state, row);
    couplings_.record(commands, {parts[0].coupled_changes(), parts[1].coupled_changes()}, both(&FieldViews::e));
    for (Slab& part : parts) {
      if (!couplings_.nodes.empty()) part.record_refresh(commands);
      part.record_reading(commands, state);
    }
  }
}

}  // namespace weft::fdtd
