#pragma once
#include <weft/kernel.hpp>
#include <weft/rigid/state.hpp>

namespace planet {
using namespace weft;

struct PullLayout {
  Uniform<f32> strength;  // The planet's mass times the constant of gravitation.
  MutStorage<rigid::Body> bodies;
};

inline void pull_kernel(PullLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.bodies.size()) return;
  rigid::Body& body = res.bodies[ctx.global_id.x];
  if (body.motion != rigid::Motion::dynamic) return;
  const vec3f place = body.center_of_mass();
  body.force -= *res.strength / body.inverse_mass / dot(place, place) * normalize(place);
}

inline constexpr Compute<pull_kernel, 64> pull_bodies;
}  // namespace planet
