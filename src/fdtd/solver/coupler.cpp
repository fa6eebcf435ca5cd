#include "fdtd/solver/coupler.hpp"

#include "solver/coupling_kernels.weft.hpp"

namespace weft::fdtd {
namespace {

detail::Arguments<CouplingLayout> bindings_of(const WatchedEdges& watched, const View<vec4f>& e) {
  return {watched.edges, watched.terms, watched.before, watched.changes, e.as<f32>()};
}

}  // namespace

WatchedEdges::WatchedEdges(const Device& device, const Couplings& couplings)
    : edges(device, couplings.edges, "coupled edges"),
      terms(device, couplings.terms, "links"),
      before(device, edges.size(), "coupled fields"),
      changes(device, edges.size(), "coupled changes") {}

void WatchedEdges::record_refresh(Commands& commands, const View<vec4f>& e) const {
  if (!edges.empty()) commands.dispatch_threads(save_edges, bindings_of(*this, e), edges.size());
}

void WatchedEdges::record_changes(Commands& commands, const View<vec4f>& e) const {
  commands.dispatch_threads(find_edge_changes, bindings_of(*this, e), edges.size());
}

Coupler::Coupler(const Device& device, const Couplings& couplings)
    : edges_(device, couplings),
      are_few_(couplings.edges.size() <= 4 * coupling_group && !device.info().traits.has_serial_workgroups) {}

void Coupler::record_step(Commands& commands, const View<vec4f>& e) const {
  if (edges_.edges.empty()) return;
  if (are_few_) return commands.dispatch_groups(couple_few_edges, bindings_of(edges_, e), 1);
  edges_.record_changes(commands, e);
  commands.dispatch_threads(apply_couplings, bindings_of(edges_, e), edges_.edges.size());
}

}  // namespace weft::fdtd
