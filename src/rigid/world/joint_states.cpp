// Reads joints back, and measures their free coordinates from their bodies as they stand.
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

JointState state_of(const Joint& joint, const Body& a, const Body& b) {
  JointState state{joint.force, joint.torque, joint.condition != Joint::intact};
  const JointFrames frames = frames_between(joint.frame_a, joint.frame_b, a, b);
  for (const u32 axes : free_coordinates(joint)) {
    const JointCoordinate coordinate = is_twist(axes) && counts_turns(joint, axes)
                                           ? counted_coordinate(frames, axes, joint.twists, joint.turns)
                                           : frames.measure(axes, 0);
    AxisState& axis = state.axes.emplace_back(Axes(axes), coordinate.value, rate_along(coordinate.row, a, b));
    for (const LimitOrDrive& drive : std::span(joint.constraints).first(joint.constraint_count)) {
      if (!state.is_broken && drive.has(LimitOrDrive::drives) && drive.axes == axes) axis.drive_force += drive.force;
    }
  }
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
  const auto body_at = [&](u32 index) {
    if (index == none) return Body();
    return reads_all ? all_bodies[index] : model.body(index);
  };
  std::vector<JointState> states;
  states.reserve(joints.size());
  for (const JointId id : joints) {
    const Joint joint = reads_all ? all_joints[id.index] : model.joint(id.index);
    states.push_back(state_of(joint, body_at(joint.a), body_at(joint.b)));
  }
  return states;
}

}  // namespace weft::rigid
