#pragma once

#include "rigid_test.hpp"

namespace weft::rigid {

/// Makes machines of wheels and weights, which touch nothing.
class CouplingTest : public InWorld {
 protected:
  static constexpr vec3f x{1, 0, 0};
  static constexpr vec3f y{0, 1, 0};
  static constexpr vec3f z{0, 0, 1};

  /// Runs `check` in a new world for each solver.
  void with_each_solver(Settings settings, const std::function<void()>& check) {
    for (const bool is_direct : {true, false}) {
      SCOPED_TRACE(is_direct ? "with the direct solver" : "in the batches");
      settings.direct_solver = is_direct;
      world = World(device, settings);
      check();
    }
  }

  static BodyDef part(vec3f position, f32 mass = 1, f32 inertia = 0.1F) {
    return {.colliders = {{.shape = Sphere{0.1F}, .filter = {.mask = 0}}},
            .position = position,
            .mass = mass,
            .inertia = vec3f(inertia)};
  }

  /// Adds a wheel with its hinge, which is then `axle`.
  BodyId wheel(vec3f position, f32 inertia, OptionalBody mount = {}, const FreeAxis& turn = {}, vec3f axis = z) {
    const BodyId id = world.add(part(position, 1, inertia));
    axle = world.add(hinge_joint(mount, id, position, axis, turn));
    return id;
  }

  void advance(f32 seconds, const std::function<void()>& before_step = {}) {
    for (long step = std::lround(seconds / world.settings().time_step); step > 0; --step) {
      if (before_step) before_step();
      world.step();
    }
  }

  void turn(BodyId id, vec3f torque, f32 seconds) {
    advance(seconds, [&] { world.apply_torque(id, torque); });
  }

  f32 spin(BodyId id) { return world.read(id).angular_velocity.z; }

  /// Returns the angle about z, within ±2π.
  double angle(BodyId id) {
    const Quat rotation = world.read(id).rotation;
    return 2 * std::atan2(double{rotation.z}, double{rotation.w});
  }

  /// The tolerance is a share of the right value.
  void expect_close(const std::string& what, double found, double right, double tolerance = 1e-3) {
    expect_figure(what + (world.settings().direct_solver ? "" : ", batches"), found, right,
                  tolerance * std::abs(right));
  }

  JointId axle;
};

}  // namespace weft::rigid
