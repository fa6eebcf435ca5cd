// Gives a world the values of a scene's expressions for its next step. They depend only on the world's time, and the
// device finds out which of them have changed. So nothing here is read back, and nothing needs to be saved.
#include "scenes/motion/agents.hpp"
#include "scenes/motion/motion_file.hpp"
#include "scenes/motion/values.hpp"

namespace weft::formats {
namespace {

/// The step that the values are for. What holds through a step, such as a velocity, is taken at its middle.
struct Interval {
  double start;
  double seconds;

  double middle() const { return start + seconds / 2; }
  double end() const { return start + seconds; }
};

vec3f vector_at(const effects::TimeFunction& function, double time) {
  const std::array<double, 4> value = function(time);
  return vec3f(value[0], value[1], value[2]);
}

/// Returns the mean rate of a function in a step, less any jump. It is smooth there if the parabola through its start,
/// middle and end also meets its quarters, where a jump misses by 3/8 of its height or more. Otherwise the rate is that
/// of the slower half.
double smooth_rate(const effects::TimeFunction& function, const Interval& step) {
  const auto at = [&](double fraction) { return function(step.start + fraction * step.seconds)[0]; };
  const double middle = at(0.5);
  const double first = middle - at(0);
  const double second = at(1) - middle;
  if (first == 0 && second == 0) return 0;
  const double miss =
      std::abs(at(0.25) - middle + (3 * first + second) / 8) + std::abs(at(0.75) - middle - (first + 3 * second) / 8);
  if (miss <= 0.25 * (std::abs(first) + std::abs(second))) return (first + second) / step.seconds;
  return first * second <= 0 ? 0 : 2 * (std::abs(first) < std::abs(second) ? first : second) / step.seconds;
}

/// Sets the members of `drive` that vary. A servo's target moves on through the step, so it follows with no lag.
void take_values(const VaryingDrives& varying, const Interval& step, rigid::Drive& drive) {
  const auto take_bound = [&](const std::optional<effects::TimeFunction>& function, f32& bound) {
    if (!function) return;
    bound = static_cast<f32>((*function)(step.middle())[0]);
    if (bound < 0)
      refuse_input(function->place(), "a greatest force or speed is {} when time is {:.6g} s, and must be at least 0",
                   bound, step.middle());
  };
  take_bound(varying.max_force, drive.max_force);
  take_bound(varying.max_speed, drive.max_speed);
  if (varying.velocity) drive.velocity = static_cast<f32>((*varying.velocity)(step.middle())[0]);
  if (!varying.position) return;
  const double rate = drive.stiffness == infinity ? smooth_rate(*varying.position, step) : 0;
  if (drive.stiffness == infinity) drive.velocity = static_cast<f32>(varying.position_unit * rate);
  const double position = (*varying.position)(rate != 0 ? step.start : step.middle())[0];
  drive.position = static_cast<f32>(varying.position_unit * position);
}

void follow_drives(rigid::World& world, const MotionScene& scene, const SceneHandles& handles,
                   const VaryingDrives& varying, const Interval& step) {
  rigid::Drive now = scene.joints.at(varying.first_joint).drives.at(varying.drive);
  take_values(varying, step, now);
  for (size_t i = varying.first_joint; i < varying.first_joint + varying.joints; ++i) {
    // The springs of a chain's distance joints may each rest at a length of their own.
    if (!varying.position) now.position = scene.joints.at(i).drives.at(varying.drive).position;
    if (world.contains(handles.joints.at(i))) world.set_drive(handles.joints[i], varying.drive, now);
  }
}

void follow_pose(rigid::World& world, const MotionScene& scene, const SceneHandles& handles,
                 const VaryingBodies& varying, const Interval& step) {
  // The copies of a layout keep their places about the position.
  const vec3f start = varying.position ? vector_at(*varying.position, 0) : vec3f();
  const vec3f end = varying.position ? vector_at(*varying.position, step.end()) : vec3f();
  const double angle = varying.angle ? (*varying.angle)(step.end())[0] - (*varying.angle)(0)[0] : 0;
  const rigid::Quat turn = rotation_in_degrees(varying.axis, angle);
  for (size_t i = varying.first_body; i < varying.first_body + varying.bodies; ++i) {
    const rigid::BodyDef& body = scene.bodies.at(i);
    if (world.contains(handles.bodies.at(i)))
      world.move_to(handles.bodies[i], {(body.position - start) + end, body.rotation * turn});
  }
}

void follow_velocities(rigid::World& world, const MotionScene& scene, const SceneHandles& handles,
                       const VaryingBodies& varying, const Interval& step) {
  const rigid::BodyDef& body = scene.bodies.at(varying.first_body);
  const vec3f velocity = varying.velocity ? vector_at(*varying.velocity, step.middle()) : body.velocity;
  const vec3f spin =
      varying.angular_velocity ? vector_at(*varying.angular_velocity, step.middle()) : body.angular_velocity;
  for (size_t i = varying.first_body; i < varying.first_body + varying.bodies; ++i) {
    if (world.contains(handles.bodies.at(i))) world.set_velocity(handles.bodies[i], velocity, spin);
  }
}

}  // namespace

void follow_time(rigid::World& world, const MotionScene& scene, const SceneHandles& handles) {
  // The world's clock adds up steps that were rounded to floats. Without that error, `time < 1` ends with a step.
  const double scale = 1 / scene.rate / static_cast<f32>(1 / scene.rate);
  const Interval step{scale * world.time(), scale * world.settings().time_step};
  for (const VaryingDrives& varying : scene.varying_drives) follow_drives(world, scene, handles, varying, step);
  for (const VaryingBodies& varying : scene.varying_bodies)
    (varying.follows_pose() ? follow_pose : follow_velocities)(world, scene, handles, varying, step);
  follow_controls(world, scene, handles, step.start, step.seconds);
}

}  // namespace weft::formats
