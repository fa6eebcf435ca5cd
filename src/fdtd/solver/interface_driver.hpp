#pragma once

#include "fdtd/solver/coupler.hpp"
#include "fdtd/structure/interfaces.hpp"

namespace weft::fdtd {

/// Steps the edges that lossy and dispersive surfaces cut, on a device.
class InterfaceDriver {
 public:
  /// The patches keep their states in `pole_states`, which checkpoints hold.
  InterfaceDriver(const Device& device, const Interfaces& interfaces, View<vec4f> pole_states);

  /// It must be recorded right after each step of E.
  void record_step(Commands& commands, const View<vec4f>& e) const;

  /// It must be recorded after anything but a step has changed E.
  void record_refresh(Commands& commands, const View<vec4f>& e) const { edges_.record_refresh(commands, e); }

 private:
  WatchedEdges edges_;
  Buffer<InterfacePatch> patches_;
  Buffer<CutQuad> quads_;
  Buffer<InterfaceMedium> media_;
  Buffer<PoleTerm> poles_;
  Buffer<vec4f> means_;
  View<vec4f> states_;
};

}  // namespace weft::fdtd
