// What the tests of characters and of vehicles share.
#pragma once

#include "long_run.hpp"

namespace weft::rigid {

inline constexpr std::array agent_rates{30, 60, 240};

/// Returns the settings that a scene file with this rate has.
inline Settings settings_at(int rate, bool sleeps = true) {
  return {.time_step = 1 / static_cast<f32>(rate), .substeps = static_cast<u32>((479 + rate) / rate), .sleep = sleeps};
}

inline void run_for(World& world, f32 seconds) {
  for (long step = std::lround(seconds / world.settings().time_step); step > 0; --step) world.step();
}

inline std::string at_rate(const std::string& what, int rate) { return what + ", " + std::to_string(rate) + " Hz"; }

/// Returns ground that rises toward +x.
inline BodyDef slope_of(f32 degrees) { return fixed(Plane(), {}, Material(), rotation_by({0, 0, radians(degrees)})); }

/// The sizes of a vehicle with four wheels, whose front is toward +x.
struct CarSize {
  std::string name = "car";
  f32 mass = 1200;
  f32 wheelbase = 2.5F;
  f32 radius = 0.3F;
  f32 stiffness = 30'000;

  f32 sag() const { return mass * g / (4 * stiffness); }
  f32 travel() const { return 2.5F * sag(); }
  /// That of the chassis's centre when it is at rest.
  f32 height() const { return radius + travel() - sag() + 0.04F * wheelbase; }

  BodyDef chassis(Pose ground = {}) const {
    return {.name = name,
            .colliders = {{Box{wheelbase * vec3f(1.6F, 0.16F, 0.7F)}}},
            .position = ground * vec3f(0, height(), 0),
            .rotation = ground.rotation,
            .mass = mass};
  }

  /// The front wheels come first, and in each pair the left one.
  VehicleDef on(BodyId body, std::optional<f32> damping = {}) const {
    VehicleDef def{.body = body};
    for (const vec2f corner : {vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(-1, 1)}) {
      def.wheels.push_back({.position = wheelbase * vec3f(0.5F * corner.x, -0.04F, 0.32F * corner.y),
                            .radius = radius,
                            .travel = travel(),
                            .stiffness = stiffness,
                            .damping = damping,
                            .friction = 0.8F,
                            .steers = corner.x > 0});
    }
    return def;
  }
};

inline VehicleId add_car(World& world, vec3f velocity = {}, Pose ground = {}, const CarSize& size = {}) {
  return world.add_vehicle(size.on(world.add(moving(size.chassis(ground), velocity))));
}

}  // namespace weft::rigid
