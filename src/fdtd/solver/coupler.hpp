#pragma once

#include <weft/commands.hpp>

#include "fdtd/structure/couplings.hpp"

namespace weft::fdtd {

/// Edges on a device, for a pass that needs to know what each step changed at them.
struct WatchedEdges {
  WatchedEdges(const Device& device, const Couplings& couplings);

  /// Saves E at the edges in `before`. It must be recorded after anything but a step has changed E.
  void record_refresh(Commands& commands, const View<vec4f>& e) const;
  void record_changes(Commands& commands, const View<vec4f>& e) const;

  Buffer<CoupledEdge> edges;
  Buffer<CouplingTerm> terms;
  Buffer<f32> before;
  Buffer<f32> changes;
};

/// Applies the off-diagonal part of the smoothed inverse permittivity on a device.
class Coupler {
 public:
  Coupler(const Device& device, const Couplings& couplings);

  /// It must be recorded right after each step of E.
  void record_step(Commands& commands, const View<vec4f>& e) const;
  void record_refresh(Commands& commands, const View<vec4f>& e) const { edges_.record_refresh(commands, e); }

  /// Returns what the diagonal changed at each edge in the last step.
  View<f32> changes() const { return edges_.changes; }

 private:
  WatchedEdges edges_;
  bool are_few_;
};

}  // namespace weft::fdtd
