// A motor or a spring may set a body moving within a step, as it does a pinball's flipper. This kernel bounds how far
// that takes the surfaces of a joint's two bodies, so that their margins hold what they will strike.
#pragma once

#include "rigid/solver/joint_ends.hpp"

namespace weft::rigid {

struct DriveTravelLayout {
  Uniform<StepParams> step;
  Storage<Joint> joints;
  Storage<Body> bodies;
  MutStorage<FloatMax> travels;
};

/// Returns the most by which a drive can change its coordinate's rate in `seconds`, given the body's inverse mass or
/// inverse inertia.
inline f32 rate_change_bound(const LimitOrDrive& drive, f32 value, f32 rate, f32 inverse_mass, f32 seconds) {
  const f32 stretch = drive.stiffness == 0 ? 0.0F : abs(value - drive.lower);
  const f32 wanted = abs(drive.velocity - rate) + min(2 * stretch / seconds, drive.max_speed);
  const f32 scale = drive.has(LimitOrDrive::per_mass) ? 1 : inverse_mass;
  const f32 pull = drive.has(LimitOrDrive::rigid)
                       ? large_float
                       : scale * (drive.stiffness * stretch + drive.damping * abs(drive.velocity - rate));
  return min(wanted, seconds * min(pull, inverse_mass * drive.max_force));
}

inline void predict_drive(DriveTravelLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size() || res.joints[i].condition != Joint::intact) return;
  const Joint& joint = res.joints[i];
  const Body a = body_or_world(res.bodies, joint.a);
  const Body b = body_or_world(res.bodies, joint.b);
  const JointFrames frames = frames_between(joint.frame_a, joint.frame_b, a, b);
  const f32 seconds = res.step->seconds;
  for (u32 r = 0; r < joint.constraint_count; ++r) {
    const LimitOrDrive drive = joint.constraints[r];
    if (!drive.has(LimitOrDrive::drives)) continue;
    const JointCoordinate coordinate = frames.measure(drive.axes, drive.twist);
    const f32 rate = jacobian_times(coordinate.row, {a.velocity, a.angular_velocity}, {b.velocity, b.angular_velocity});
    const auto raise = [&](u32 index, const Body& body, vec3f lever_arm) {
      if (body.motion != Motion::dynamic) return;
      const bool turns = drive.axes >= 8;
      const f32 inverse_mass = turns ? length(body.spin_from(coordinate.row.angular_b)) : body.inverse_mass;
      const f32 change = seconds * rate_change_bound(drive, coordinate.value, rate, inverse_mass, seconds);
      res.travels[index].raise(turns ? min(change, 2.0F) * (length(lever_arm) + body.reach) : change);
    };
    raise(joint.a, a, joint.frame_a.position);
    raise(joint.b, b, joint.frame_b.position);
  }
}

inline constexpr Compute<predict_drive, 64> predict_drives;

}  // namespace weft::rigid
