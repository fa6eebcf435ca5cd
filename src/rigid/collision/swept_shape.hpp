#pragma once

#include "rigid/collision/query_data.hpp"
#include "rigid/collision/shape_cast.hpp"

namespace weft::rigid {

/// The shape of a sweep or of an overlap query, on its way through a tree.
class SweptShape {
 public:
  SweptShape(Geometry shape, ShapeQuery query, bool sweeps)
      : start_(swept_aabb(shape, query.pose, {}, 0)),
        slabs_(query.pose.position, query.path, 0.5F * (start_.high - start_.low)),
        tolerance_(sweeps ? sweep_tolerance(shape) : 0),
        sweeps_(sweeps) {}

  /// Returns whether it may meet a box by that fraction of its path.
  bool enters(Aabb box, f32 fraction) const { return sweeps_ ? slabs_.entry(box) <= fraction : box.overlaps(start_); }

  /// Returns the tolerance for `first_touch`.
  f32 tolerance() const { return tolerance_; }

 private:
  Aabb start_;
  BroadPhase::SlabTest slabs_;
  f32 tolerance_;
  bool sweeps_;
};

}  // namespace weft::rigid
