// A joint holds a frame on each of two bodies, with limits and drives on how the second moves in the first.
// The functions at the end make the usual ones. Angles are in radians.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>
#include <weft/infinity.hpp>
#include <weft/rigid/state.hpp>

namespace weft::rigid {

using weft::infinity;

/// What a limit or a drive measures, in the first frame's axes. One axis measures a signed shift or twist. Join two
/// or three of one kind with `|`: two shifts measure the distance from the third axis, and three that between the
/// origins; two turns measure the angle between the frames' third axes, and three the whole angle.
enum class Axes : u32 {
  along_x = 1,
  along_y = 2,
  along_z = 4,
  along_all = 7,
  about_x = 8,
  about_y = 16,
  about_z = 32,
  about_all = 56,
};

constexpr Axes operator|(Axes a, Axes b) { return Axes(static_cast<u32>(a) | static_cast<u32>(b)); }

/// Keeps a measure within a range; by default, at 0. A twist counts whole turns, and so may pass ±π.
struct Limit {
  Axes axes{};
  f32 lower = 0;
  f32 upper = 0;
  f32 stiffness = infinity;  ///< If it is finite, a spring with this and `damping` acts beyond the range.
  f32 damping = 0;
};

/// Pushes with `stiffness` × (`position` − the measure) + `damping` × (`velocity` − its rate), up to `max_force`.
///
/// With an infinite stiffness it is a servo, which has no use for a damping. Its `velocity` is then that at which its
/// target moves on from `position`.
struct Drive {
  Axes axes{};
  f32 position = 0;
  f32 velocity = 0;
  f32 stiffness = 0;
  f32 damping = 0;  ///< `infinity` holds the velocity exactly.
  f32 max_force = infinity;
  bool per_mass = false;     ///< The stiffness and the damping give an acceleration, whatever the masses.
  f32 max_speed = infinity;  ///< Only a servo has one.
};

/// Holds a velocity, with up to that force or torque.
inline Drive motor(f32 velocity, f32 max_force = infinity) {
  return {.velocity = velocity, .damping = infinity, .max_force = max_force};
}

/// Pulls the measure to `rest`, with up to that force or torque.
inline Drive spring(f32 stiffness, f32 damping = 0, f32 rest = 0, f32 max_force = infinity) {
  return {.position = rest, .stiffness = stiffness, .damping = damping, .max_force = max_force};
}

/// Takes the measure to `target` at no more than `max_speed`, brakes in time, and holds it there. A target outside
/// the joint's rigid limits counts as the nearer limit.
inline Drive servo(f32 target, f32 max_speed = infinity, f32 max_force = infinity) {
  return {.position = target, .stiffness = infinity, .max_force = max_force, .max_speed = max_speed};
}

/// Names a joint until it is removed, or one of its bodies is. A broken joint stays until then. The default names
/// none.
struct JointId {
  u32 index = none;
  u32 serial = 0;

  friend constexpr auto operator<=>(JointId, JointId) = default;
  constexpr explicit operator bool() const { return index != none; }
};

using OptionalBody = std::optional<BodyId>;

/// Ties a measure of the first body to one of the second. `gear_joint`, `rack_joint` and `pulley_joint` say how.
struct Coupling {
  enum class Kind : u32 { gear, rack, pulley };

  Kind kind = Kind::gear;
  f32 ratio = 1;
  /// What each gear's angle is measured against, or what holds each of a pulley's ground anchors. One that is left out
  /// is the world. By default a pulley has the world, and gears have the bodies in which their axles turn. Those are
  /// found from the joints that the world has at the gears' first step. A rack needs none.
  std::optional<std::array<OptionalBody, 2>> carriers{};
  std::array<vec3f, 2> ground_anchors{};  ///< A pulley's, in the world.
  std::optional<f32> length{};            ///< That of a pulley's rope. By default the rope starts taut.
};

/// With no limits, no drives and no coupling, all six axes are free.
struct JointDef {
  /// Of limits and drives together. Rigid limits that hold their axes at 0 do not count.
  static constexpr std::size_t max_rules = 12;

  std::string name;
  std::optional<BodyId> a;  ///< Leave one of the two out to join the other to the world.
  std::optional<BodyId> b;
  Pose frame_a;  ///< These two are in the world, as the bodies stand when the joint is added.
  Pose frame_b;
  std::vector<Limit> limits;
  std::vector<Drive> drives;
  f32 breaking_force = infinity;
  f32 breaking_torque = infinity;
  bool bodies_collide = false;
  /// Dry friction. The joint resists any sliding with up to this force, and any turning with up to this torque.
  f32 friction_force = 0;
  f32 friction_torque = 0;
  /// A joint with a coupling needs two bodies, and has no limits, no drives and no friction.
  std::optional<Coupling> coupling{};
};

/// One measure that a joint leaves free.
struct AxisState {
  Axes axes{};
  /// A twist counts whole turns if it is the joint's only free rotation, or has a limit or a drive.
  f32 position = 0;
  f32 rate = 0;
  f32 drive_force = 0;  ///< The force or torque of this measure's drives at the end of the last step.
};

struct JointState {
  vec3f force;  ///< These two are what it did to `b` at the end of the last step, about `b`'s frame.
  vec3f torque;
  bool is_broken = false;
  /// These three are those of the first of `axes`, which is the only one of a hinge, a slider or a distance joint.
  f32 position = 0;
  f32 rate = 0;
  f32 drive_force = 0;
  /// Each axis that is not locked, and each distance or angle that has a limit or a drive, in the order of their
  /// `Axes`. A joint that only bounds or drives the distance between its origins has only that. A gear joint has the
  /// second gear's angle, a rack joint the rack's travel, and a pulley its length_a + ratio × length_b.
  std::vector<AxisState> axes{};
};

/// For the one axis that a joint leaves free. The drives' `axes` are filled in.
struct FreeAxis {
  f32 lower = -infinity;
  f32 upper = infinity;
  std::vector<Drive> drives;
};

/// Points and axes are in the world. A frame's x is `axis`.
JointDef ball_joint(OptionalBody a, OptionalBody b, vec3f anchor, vec3f axis = {1, 0, 0});
JointDef fixed_joint(OptionalBody a, OptionalBody b, vec3f anchor);
JointDef hinge_joint(OptionalBody a, OptionalBody b, vec3f anchor, vec3f axis, const FreeAxis& turn = {});
JointDef slider_joint(OptionalBody a, OptionalBody b, vec3f anchor, vec3f axis, const FreeAxis& slide = {});

/// A rod of the anchors' present distance; or with `length`, a rope or a spring.
JointDef distance_joint(OptionalBody a, OptionalBody b, vec3f anchor_a, vec3f anchor_b,
                        const std::optional<FreeAxis>& length = {});

/// These three hold only what they say, so gears and racks also need their hinges and sliders.
///
/// Gears keep angle_a + `ratio` × angle_b at 0, where each angle is about that body's axis. So with a ratio of 3 the
/// second turns at a third of the first's rate, the other way. An internal gear or a belt has a negative ratio.
JointDef gear_joint(BodyId a, BodyId b, vec3f axis_a, vec3f axis_b, f32 ratio);

/// The pinion turns about `axis` by `ratio` radians for each metre that the rack moves past it along `direction`. So
/// the ratio's size is one over the pinion's pitch radius.
JointDef rack_joint(BodyId pinion, BodyId rack, vec3f axis, vec3f direction, f32 ratio);

/// A rope runs from each body's anchor to its ground anchor, and keeps length_a + `ratio` × length_b at most what it is
/// at first. So it pulls `ratio` times as hard on the second body, and never pushes.
JointDef pulley_joint(BodyId a, BodyId b, std::array<vec3f, 2> anchors, std::array<vec3f, 2> ground_anchors,
                      f32 ratio = 1);

}  // namespace weft::rigid
