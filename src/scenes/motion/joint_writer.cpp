#include "scenes/motion/writers.hpp"

namespace weft::formats {
namespace {

/// Such as `about_x`, or `along_xyz` for a distance.
std::string name_of_axes(rigid::Axes axes) {
  const auto bits = static_cast<u32>(axes);
  std::string name = axes > rigid::Axes::along_all ? "about_" : "along_";
  for (u32 i = 0; i < 6; ++i) {
    if ((bits >> i & 1) != 0) name += "xyz"[i % 3];
  }
  return name;
}

/// Writes a row for each free axis of each intact joint, or one row for a joint that has none.
class JointsWriter : public Writer {
 public:
  explicit JointsWriter(const Assignment& task)
      : task_(task),
        sheet_(task.output.open_sheet(
            "joints", task.name,
            joined_columns(
                {{{"time", "s"}, text_column("name"), text_column("a"), text_column("b"), text_column("axis")},
                 {{"position", "m or rad"}, {"rate", "m/s or rad/s"}, {"drive_force", "N or N m"}},
                 number_columns("fx fy fz", "N"),
                 number_columns("tx ty tz", "N m")}))) {}

  bool wants(std::uint64_t steps) const override { return task_.is_key(steps); }
  void finish(Stage& /*stage*/) override { sheet_.close(); }

  void see(Stage& stage) override {
    // A program that steps the scene itself may have removed bodies, and their joints with them.
    std::vector<size_t> indices;
    std::vector<rigid::JointId> handles;
    for (size_t i = 0; i < stage.handles.joints.size(); ++i) {
      if (!stage.world.contains(stage.handles.joints[i])) continue;
      indices.push_back(i);
      handles.push_back(stage.handles.joints[i]);
    }
    const std::vector<rigid::JointState> states = stage.world.read(handles);
    for (size_t i = 0; i < states.size(); ++i) {
      if (states[i].is_broken) continue;
      if (states[i].axes.empty()) add_row(stage.time(), indices[i], states[i], nullptr);
      for (const rigid::AxisState& axis : states[i].axes) add_row(stage.time(), indices[i], states[i], &axis);
    }
  }

 private:
  /// The joints of a chain share its name, so their bodies tell them apart.
  void add_row(double time, size_t index, const rigid::JointState& state, const rigid::AxisState* axis) {
    const MotionScene& scene = task_.file.scene;
    const rigid::JointDef& joint = scene.joints[index];
    const auto name_of = [&](rigid::OptionalBody end) { return end ? scene.bodies[end->index].name : ""; };
    RecordBuilder& row = sheet_.row().numbers({time}).text(joint.name).text(name_of(joint.a)).text(name_of(joint.b));
    if (axis == nullptr) row.empty_cells(4);
    if (axis != nullptr) row.text(name_of_axes(axis->axes)).numbers({axis->position, axis->rate, axis->drive_force});
    row.numbers({state.force.x, state.force.y, state.force.z, state.torque.x, state.torque.y, state.torque.z});
  }

  Assignment task_;
  MotionOutput::Sheet& sheet_;
};

}  // namespace

std::unique_ptr<Writer> write_joints(const Assignment& task) { return std::make_unique<JointsWriter>(task); }

}  // namespace weft::formats
