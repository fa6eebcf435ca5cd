// Reads joints back, and measures their free coordinates from their bodies as they stand.
#include "rigid/solver/coupling_row.hpp"
#include "rigid/solver/joint_tracking.hpp"
#include "rigid/world/world_state.hpp"

namespace weft::rigid {
namespace {

/// Returns the `Axes` of each coordinate that a joint leaves free, in rising order.
std::set<u32> free_coordinates(const Joint& joint) {
  std::set<u32> coordinates;
  for (const LimitOrDrive& constraint : std::span(joint.constraints).first(joint.constraint_count)) {
    if ((constraint.axes & ~joint.locks) != 0) coordinates.insert(constraint.axes);
  }
  const bool is_distance_joint = joint.locks == 0 && coordinates == std::set{static_cast<u32>(Axes::along_all)};
  for (u32 axis = 1; axis < 64 && !is_distance_joint; axis <<= 1) {
    if ((axis & joint.locks) == 0) coordinates.insert(axis);
  }
  return coordinates;
}

/// Returns the second gear's angle, the rack's travel, or the length of a pulley's rope.
AxisState coupled_axis(const Joint& joint, const std::function<Body(u32)>& body_at) {
  AxisState axis;
  for (u32 index = joint.kind == Joint::pulley ? 0 : 1; index < 2; ++index) {
    const CouplingSide side = side_of(joint, index);
    const Body first = body_at(side.first);
    const Body second = body_at(side.second);
    const JointCoordinate coordinate =
        frames_between(side.first_frame, side.second_frame, first, second).measure(side.axes, joint.twists[index]);
    const f32 weight = joint.kind == Joint::pulley ? side.weight : joint.kind == Joint::rack ? -1.0F : 1.0F;
    axis.axes = Axes(side.axes);
    axis.position += weight * (coordinate.value + whole_turn * joint.turns[index]);
    axis.rate += weight * rate_along(coordinate.row, first, second);
  }
  return axis;
}

std::vector<AxisState> free_axes(const Joint& joint, const Body& a, const Body& b) {
  std::vector<AxisState> all;
  const JointFrames frames = frames_between(joint.frame_a, joint.frame_b, a, b);
  for (const u32 axes : free_coordinates(joint)) {
    const JointCoordinate coordinate = is_twist(axes) && counts_turns(joint, axes)
                                           ? counted_coordinate(frames, axes, joint.twists, joint.turns)
                                           : frames.measure(axes, 0);
    AxisState& axis = all.emplace_back(Axes(axes), coordinate.value, rate_along(coordinate.row, a, b));
    for (const LimitOrDrive& drive : std::span(joint.constraints).first(joint.constraint_count)) {
      if (joint.condition == Joint::intact && drive.has(LimitOrDrive::drives) && drive.axes == axes)
        axis.drive_force += drive.force;
    }
  }
  return all;
}

JointState state_of(const Joint& joint, const std::function<Body(u32)>& body_at) {
  JointState state{joint.force, joint.torque, joint.condition != Joint::intact};
  state.axes = joint.is_coupling() ? std::vector{coupled_axis(joint, body_at)}
                                   : free_axes(joint, body_at(joint.a), body_at(joint.b));
  if (!state.axes.empty()) {
    state.position = state.axes[0].position;
    state.rate = state.axes[0].rate;
    state.drive_force = state.axes[0].drive_force;
  }
  return state;
}

}  // namespace

JointState World::read(JointId joint) { return std::move(read(std::span(&joint, 1))[0]); }

std::vector<JointState> World::read(std::span<const JointId> joints) {
  for (const JointId joint : joints) state().entry(joint, "read");
  // Each readback waits for the device, so for more than a few joints the whole arrays come at once.
  const bool reads_all = joints.size() > 2;
  Engine& engine = state().settled();
  if (reads_all || !engine.pushes.empty()) engine.flush();
  const Model& model = engine.model;
  const std::vector<Joint> all_joints = reads_all ? model.joints().read() : std::vector<Joint>();
  const std::vector<Body> all_bodies = reads_all ? model.views().bodies.read() : std::vector<Body>();
  const std::function<Body(u32)> body_at = [&](u32 index) {
    if (index == none) return Body();
    return reads_all ? all_bodies[index] : model.body(index);
  };
  std::vector<JointState> states;
  states.reserve(joints.size());
  for (const JointId id : joints) {
    const Joint joint = reads_all ? all_joints[id.index] : model.joint(id.index);
    states.push_back(state_of(joint, body_at));
  }
  return states;
}

}  // namespace weft::rigid
