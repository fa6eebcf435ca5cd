#include "effects/cameras.hpp"

#include <weft/graphics/transform.hpp>

#include "base/fail.hpp"

namespace weft::effects {

ViewState view_state_of(const Viewpoint& viewpoint) {
  const mat4x4f frame = inverse(viewpoint.view);
  return {frame[3].xyz(), -normalize(frame[2].xyz()), normalize(frame[0].xyz()), normalize(frame[1].xyz()), {}, {}, {}};
}

void Cameras::set(std::vector<Viewpoint> viewpoints) {
  for (size_t i = 0; i < viewpoints.size(); ++i) {
    for (const auto& [name, matrix] :
         {std::pair{"view", viewpoints[i].view}, {"projection", viewpoints[i].projection}}) {
      if (const f32 volume = determinant(matrix); !std::isfinite(volume) || volume == 0)
        refuse_input(fmt::format("camera {}", i), "its {} matrix must be finite, and must have an inverse", name);
    }
  }
  viewpoints_ = std::move(viewpoints);
  const ViewState seen = view_state_of(first());
  state_ = {seen.position, seen.forward, seen.right, seen.up, state_.to_clip, state_.from_clip, state_.depth_size};
}

void Cameras::set_depths(View<f32> depths, vec2u size) {
  const auto& [view, projection] = viewpoints_.at(0);
  depths_ = std::move(depths);
  state_.to_clip = projection * view;
  state_.from_clip = inverse(view) * inverse(projection);
  state_.depth_size = size;
}

/// The planes of a frustum are sums of its matrix's rows (Gribb and Hartmann, "Fast Extraction of Viewing Frustum
/// Planes from the World-View-Projection Matrix", 2001).
bool Cameras::sees(vec3f center, f32 radius) const {
  return empty() || std::ranges::any_of(viewpoints_, [&](const Viewpoint& each) {
           const mat4x4f rows = transpose(each.projection * each.view);
           const std::array planes{rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1],
                                   rows[3] - rows[1], rows[2],           rows[3] - rows[2]};
           return std::ranges::all_of(
               planes, [&](vec4f plane) { return dot(plane, vec4f(center, 1)) >= -radius * length(plane.xyz()); });
         });
}

}  // namespace weft::effects
