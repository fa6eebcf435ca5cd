#pragma once

#include <weft/rigid/character.hpp>
#include <weft/rigid/vehicle.hpp>

namespace samples {
using namespace weft;

struct GatherLayout {
  Uniform<vec3f> goal;
  Storage<rigid::CharacterState> states;
  MutStorage<rigid::CharacterControl> controls;
};

inline void walk_to_goal(GatherLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.states.size()) res.controls[i].velocity = vec3f(4, 0, 4) * (*res.goal - vec3f(res.states[i].position));
}

struct CruiseLayout {
  Uniform<f32> speed;
  Storage<rigid::VehicleState> states;
  MutStorage<rigid::VehicleControl> controls;
};

inline void hold_speed(CruiseLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.states.size()) res.controls[i].throttle = *res.speed - res.states[i].speed;
}

inline constexpr Compute<walk_to_goal, 64> walk_to_goals;
inline constexpr Compute<hold_speed, 64> hold_speeds;

}  // namespace samples
