// The usual kinds of joint, each as limits and drives on the six axes, or as a coupling.
#include <weft/rigid/joints.hpp>

#include "base/input_checker.hpp"

namespace weft::rigid {
namespace {

/// `World::add` refuses the frame that a bad axis makes, by the joint's name.
Pose frame_along(vec3f axis, vec3f anchor = {}) {
  const bool is_valid = length(axis) > 1e-15F && length(axis) < largest_value;
  return {anchor, is_valid ? rotation_between({1, 0, 0}, normalize(axis)) : Quat{0, 0, 0, 0}};
}

JointDef with_frames(OptionalBody a, OptionalBody b, vec3f anchor, vec3f axis, std::vector<Limit> limits) {
  const Pose frame = frame_along(axis, anchor);
  return {.a = a, .b = b, .frame_a = frame, .frame_b = frame, .limits = std::move(limits)};
}

JointDef with_freedom(JointDef joint, Axes axes, const FreeAxis& free) {
  joint.limits.push_back({axes, free.lower, free.upper});
  joint.drives = free.drives;
  for (Drive& drive : joint.drives) drive.axes = axes;
  return joint;
}

}  // namespace

JointDef ball_joint(OptionalBody a, OptionalBody b, vec3f anchor, vec3f axis) {
  return with_frames(a, b, anchor, axis, {{Axes::along_all}});
}

JointDef fixed_joint(OptionalBody a, OptionalBody b, vec3f anchor) {
  return with_frames(a, b, anchor, {1, 0, 0}, {{Axes::along_all}, {Axes::about_all}});
}

JointDef hinge_joint(OptionalBody a, OptionalBody b, vec3f anchor, vec3f axis, const FreeAxis& turn) {
  return with_freedom(with_frames(a, b, anchor, axis, {{Axes::along_all}, {Axes::about_y | Axes::about_z}}),
                      Axes::about_x, turn);
}

JointDef slider_joint(OptionalBody a, OptionalBody b, vec3f anchor, vec3f axis, const FreeAxis& slide) {
  return with_freedom(with_frames(a, b, anchor, axis, {{Axes::along_y | Axes::along_z}, {Axes::about_all}}),
                      Axes::along_x, slide);
}

JointDef distance_joint(OptionalBody a, OptionalBody b, vec3f anchor_a, vec3f anchor_b,
                        const std::optional<FreeAxis>& length) {
  const f32 apart = distance(anchor_a, anchor_b);
  return with_freedom({.a = a, .b = b, .frame_a = {anchor_a}, .frame_b = {anchor_b}, .bodies_collide = true},
                      Axes::along_all, length.value_or(FreeAxis{apart, apart}));
}

JointDef gear_joint(BodyId a, BodyId b, vec3f axis_a, vec3f axis_b, f32 ratio) {
  return {.a = a,
          .b = b,
          .frame_a = frame_along(axis_a),
          .frame_b = frame_along(axis_b),
          .coupling = Coupling{Coupling::Kind::gear, ratio}};
}

JointDef rack_joint(BodyId pinion, BodyId rack, vec3f axis, vec3f direction, f32 ratio) {
  return {.a = pinion,
          .b = rack,
          .frame_a = frame_along(axis),
          .frame_b = frame_along(direction),
          .coupling = Coupling{Coupling::Kind::rack, ratio}};
}

JointDef pulley_joint(BodyId a, BodyId b, std::array<vec3f, 2> anchors, std::array<vec3f, 2> ground_anchors,
                      f32 ratio) {
  return {.a = a,
          .b = b,
          .frame_a = {anchors[0]},
          .frame_b = {anchors[1]},
          .bodies_collide = true,
          .coupling = Coupling{.kind = Coupling::Kind::pulley, .ratio = ratio, .ground_anchors = ground_anchors}};
}

}  // namespace weft::rigid
