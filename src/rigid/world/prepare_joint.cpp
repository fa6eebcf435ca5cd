#include "rigid/solver/joint_tracking.hpp"
#include "rigid/world/prepare.hpp"

namespace weft::rigid {
namespace {

static_assert(max_constraints == JointDef::max_rules);

u32 bits_of(Axes axes, const InputChecker& checker) {
  const auto bits = static_cast<u32>(axes);
  if (bits == 0 || bits >= 64 || (bits >= 8 && bits % 8 != 0))
    checker.refuse("each limit and drive needs one to three axes, all along or all about");
  return bits;
}

f32 on_device(f32 value) { return std::clamp(value, -large_float, large_float); }

f32 strength(std::string_view what, f32 value, const InputChecker& checker) {
  return on_device(checker.within(what, value, 0, infinity));
}

void add_limit(Joint& joint, std::vector<LimitOrDrive>& constraints, const Limit& limit, const InputChecker& checker) {
  LimitOrDrive constraint{.axes = bits_of(limit.axes, checker),
                          .lower = on_device(checker.within("a lower limit", limit.lower, -infinity)),
                          .upper = on_device(checker.within("an upper limit", limit.upper, -largest_value, infinity)),
                          .stiffness = strength("a limit's stiffness", limit.stiffness, checker),
                          .damping = checker.within("a limit's damping", limit.damping, 0)};
  if (limit.lower > limit.upper)
    checker.refuse("a lower limit, {}, is above its upper one, {}", limit.lower, limit.upper);
  const bool is_signed = std::has_single_bit(constraint.axes);
  if (!is_signed && constraint.upper < 0)
    checker.refuse("a limit on several axes is on a size, which cannot be {}", limit.upper);
  if (!is_signed && constraint.lower <= 0) constraint.lower = constraint.upper == 0 ? 0 : -large_float;
  if (constraint.stiffness == large_float) constraint.flags = LimitOrDrive::rigid;

  constraint.twist = std::clamp(0.0F, constraint.lower, constraint.upper);
  if (constraint.has(LimitOrDrive::rigid) && constraint.lower == 0 && constraint.upper == 0) {
    joint.locks |= constraint.axes;
  } else if (constraint.lower > -large_float || constraint.upper < large_float) {
    constraints.push_back(constraint);
  }
}

}  // namespace

Pose frame_on(const Body* body, const Pose& frame) {
  if (body == nullptr) return frame;
  const Pose local = relative_to(body->pose(), frame);
  return {local.position - body->local_center, local.rotation};
}

LimitOrDrive prepare_drive(const Drive& drive, const InputChecker& checker) {
  const f32 position = checker.finite("a drive's position", drive.position);
  const f32 damping = strength("a drive's damping", drive.damping, checker);
  const f32 stiffness = strength("a drive's stiffness", drive.stiffness, checker);
  const f32 max_speed = strength("a drive's greatest speed", drive.max_speed, checker);
  const bool is_servo = drive.stiffness == infinity;
  if (!is_servo) checker.within("a drive's stiffness", drive.stiffness, 0);
  if (!is_servo && drive.max_speed != infinity)
    checker.refuse("a drive has a greatest speed, which only a servo can have; a servo's stiffness is infinite");
  return {.flags = LimitOrDrive::drives | (drive.per_mass ? LimitOrDrive::per_mass : 0U) |
                   (is_servo || damping == large_float ? LimitOrDrive::rigid : 0U) |
                   (is_servo ? LimitOrDrive::servo : 0U),
          .lower = position,
          .upper = position,
          .stiffness = stiffness,
          .damping = is_servo ? large_float : damping,
          .velocity = checker.finite("a drive's velocity", drive.velocity),
          .max_force = strength("a drive's greatest force", drive.max_force, checker),
          .max_speed = max_speed};
}

Joint prepare_joint(const JointDef& def, const Body* a, const Body* b) {
  const InputChecker checker("joint", def.name);
  Joint joint{.frame_a = frame_on(a, checker.pose("its anchor or its axis", def.frame_a)),
              .frame_b = frame_on(b, checker.pose("its second anchor or axis", def.frame_b)),
              .breaking_force = strength("its breaking force", def.breaking_force, checker),
              .breaking_torque = strength("its breaking torque", def.breaking_torque, checker),
              .friction_force = checker.within("its friction force", def.friction_force, 0),
              .friction_torque = checker.within("its friction torque", def.friction_torque, 0),
              .a = def.a ? def.a->index : none,
              .b = def.b ? def.b->index : none,
              .condition = Joint::intact};
  std::vector<LimitOrDrive> constraints;
  for (const Limit& limit : def.limits) add_limit(joint, constraints, limit, checker);
  for (const Drive& drive : def.drives)
    constraints.emplace_back(prepare_drive(drive, checker)).axes = bits_of(drive.axes, checker);
  if (constraints.size() > max_constraints)
    checker.refuse("it has {} limits and drives, and the most is {}", constraints.size(), max_constraints);
  joint.constraint_count = static_cast<u32>(constraints.size());
  std::ranges::copy(constraints, joint.constraints.begin());
  begin_tracking(joint, a != nullptr ? *a : Body(), b != nullptr ? *b : Body());
  return joint;
}

}  // namespace weft::rigid
