// Finds where the ropes of pulleys run.
#pragma once

#include <weft/rigid/rope_span.hpp>

#include "rigid/solver/joint_ends.hpp"

namespace weft::rigid {

struct RopeSpanLayout {
  Storage<u32> pulleys;
  Storage<Joint> joints;
  Storage<Body> bodies;
  MutStorage<RopeSpan> spans;
};

inline void find_rope_span(RopeSpanLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.pulleys.size()) return;
  const Joint& joint = res.joints[res.pulleys[i]];
  const auto point_of = [&](u32 index, Pose frame) {
    const Body body = body_or_world(res.bodies, index);
    return body.center_of_mass() + body.rotation * frame.position;
  };
  const std::array<vec3f, spans_of_a_rope + 1> points{
      point_of(joint.a, joint.frame_a), point_of(joint.carrier_a, joint.coupling.carrier_frame_a),
      point_of(joint.carrier_b, joint.coupling.carrier_frame_b), point_of(joint.b, joint.frame_b)};
  // These shares were chosen for their look.
  const vec2f sizes(res.bodies[joint.a].inner_radius, res.bodies[joint.b].inner_radius);
  const f32 radius = min(0.1F * sqrt(sizes.x) * sqrt(sizes.y), 0.25F * min(sizes.x, sizes.y));
  for (u32 k = 0; k < spans_of_a_rope; ++k) {
    res.spans[spans_of_a_rope * i + k] = {points[k], joint.condition == Joint::intact ? radius : 0, points[k + 1],
                                          res.pulleys[i]};
  }
}

inline constexpr Compute<find_rope_span, 64> find_rope_spans;

}  // namespace weft::rigid
