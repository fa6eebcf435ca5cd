#pragma once

#include "fdtd/solver/archive.hpp"
#include "fdtd/solver/coupler.hpp"
#include "fdtd/structure/nonlinear_edges.hpp"

namespace weft::fdtd {

/// Steps the edges of nonlinear materials on a device.
class NonlinearDriver {
 public:
  /// `fault` has the words of the slab's `Fault`.
  NonlinearDriver(const Device& device, const NonlinearEdges& edges, u32 quads, View<u32> fault);

  bool empty() const { return coefficients_.empty(); }

  /// It must be recorded after all else that belongs to the step to `state`.
  void record_step(Commands& commands, const View<vec4f>& e, u64 state) const;

  /// It must be recorded after anything but a step has changed E.
  void record_refresh(Commands& commands, const View<vec4f>& e) const { edges_.record_refresh(commands, e); }

  /// It adds nothing to the checkpoint of a linear scene.
  void persist(Archive& archive) const;

 private:
  WatchedEdges edges_;
  Buffer<vec2f> coefficients_;
  Buffer<f32> linear_;
  u32 quads_;
  View<u32> fault_;
};

}  // namespace weft::fdtd
