// For tests that step small scenes for seconds, and watch them in each step.
#pragma once

#include "rigid_test.hpp"

namespace weft::rigid {

/// Calls `watch(bodies)` after each step.
template <class Watch>
void run_watching(World& world, f32 seconds, const Watch& watch) {
  for (long step = std::lround(seconds / dt); step > 0; --step) {
    world.step();
    watch(world.bodies().read());
  }
}

inline double energy_of(const std::vector<Body>& bodies) {
  double energy = 0;
  for (const Body& each : bodies) {
    if (each.motion != Motion::dynamic) continue;
    // A velocity is that of the middle of its last substep.
    const double height = each.center_of_mass().y - 0.5 * each.substep * each.velocity.y;
    const vec3f spin = inverse(each.rotation * each.principal_axes) * each.angular_velocity;
    energy += (0.5 * dot(each.velocity, each.velocity) + g * height) / each.inverse_mass +
              0.5 * dot(spin, spin / each.inverse_inertia);
  }
  return energy;
}

inline BodyDef kinematic(BodyDef def, vec3f velocity, vec3f angular_velocity = {}) {
  def.motion = Motion::kinematic;
  return moving(def, velocity, angular_velocity);
}

inline std::string named(const std::string& what, double value) {
  return what + " " + testing::PrintToString(static_cast<f32>(value));
}

inline void expect_no_overload(World& world) { EXPECT_EQ(world.statistics().overloaded_steps, 0U); }

}  // namespace weft::rigid
