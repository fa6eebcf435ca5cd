// What a system knows of the game's cameras.
#pragma once

#include <optional>
#include <weft/buffer.hpp>
#include <weft/effects/viewpoint.hpp>

#include "effects/step_data.hpp"

namespace weft::effects {

/// Returns the state for kernels, with no picture of depths.
ViewState view_state_of(const Viewpoint& viewpoint);

class Cameras {
 public:
  /// Throws for a matrix that is not finite or has no inverse.
  void set(std::vector<Viewpoint> viewpoints);
  bool empty() const { return viewpoints_.empty(); }
  Viewpoint first() const { return empty() ? Viewpoint() : viewpoints_[0]; }

  /// The first camera has seen `depths`, which has a picture of that size.
  void set_depths(View<f32> depths, vec2u size);
  const std::optional<View<f32>>& depths() const { return depths_; }

  const ViewState& state() const { return state_; }

  /// With no camera, all is seen.
  bool sees(vec3f center, f32 radius) const;

 private:
  std::vector<Viewpoint> viewpoints_;
  std::optional<View<f32>> depths_;
  ViewState state_ = view_state_of({});
};

}  // namespace weft::effects
