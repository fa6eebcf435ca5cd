#include "files/csv.hpp"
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
        stream_(task.folder.open(task.name, "time,name,a,b,axis,position,rate,drive_force,fx,fy,fz,tx,ty,tz\n")) {}

  bool wants(std::uint64_t steps) const override { return task_.is_key(steps); }

  void see(Stage& stage) override {
    const std::vector<rigid::JointState> states = stage.world.read(stage.handles.joints);
    std::string rows;
    for (size_t i = 0; i < states.size(); ++i) {
      if (!states[i].is_broken) append_rows(rows, fmt::format("{:.9g},{}", stage.time(), names_of(i)), states[i]);
    }
    stream_.append(rows);
  }

 private:
  /// The joints of a chain share its name, so their bodies tell them apart.
  std::string names_of(size_t index) const {
    const MotionScene& scene = task_.file.scene;
    const rigid::JointDef& joint = scene.joints[index];
    const auto name_of = [&](rigid::OptionalBody end) { return end ? csv_field(scene.bodies[end->index].name) : ""; };
    return fmt::format("{},{},{},", csv_field(joint.name), name_of(joint.a), name_of(joint.b));
  }

  static void append_rows(std::string& rows, std::string_view prefix, const rigid::JointState& state) {
    std::string load;
    append_csv_numbers(load,
                       {state.force.x, state.force.y, state.force.z, state.torque.x, state.torque.y, state.torque.z});
    if (state.axes.empty()) rows.append(prefix).append(",,,").append(load) += '\n';
    for (const rigid::AxisState& axis : state.axes) {
      rows.append(prefix).append(name_of_axes(axis.axes));
      append_csv_numbers(rows, {axis.position, axis.rate, axis.drive_force});
      rows.append(load) += '\n';
    }
  }

  Assignment task_;
  detail::TemporaryFile& stream_;
};

}  // namespace

std::unique_ptr<Writer> write_joints(const Assignment& task) { return std::make_unique<JointsWriter>(task); }

}  // namespace weft::formats
