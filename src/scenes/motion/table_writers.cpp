#include "files/csv.hpp"
#include "scenes/motion/writers.hpp"

namespace weft::formats {
namespace {

constexpr std::string_view body_columns = "name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n";

/// Returns a row for each body that is not static. Each row starts with `prefix`.
std::string body_rows(Stage& stage, std::string_view prefix) {
  std::string rows;
  const std::vector<rigid::Body>& bodies = stage.bodies();
  for (size_t i = 0; i < stage.file.scene.bodies.size(); ++i) {
    const rigid::Body& body = bodies[i];
    if (body.motion == rigid::Motion::fixed) continue;
    const vec3f velocity = body.velocity_at(body.position);
    rows.append(prefix).append(csv_field(stage.file.scene.bodies[i].name));
    append_csv_numbers(rows, {body.position.x, body.position.y, body.position.z, body.rotation.x, body.rotation.y,
                              body.rotation.z, body.rotation.w, velocity.x, velocity.y, velocity.z,
                              body.angular_velocity.x, body.angular_velocity.y, body.angular_velocity.z});
    rows += '\n';
  }
  return rows;
}

class BodiesWriter : public Writer {
 public:
  explicit BodiesWriter(const Assignment& task) : task_(task) {}

  void finish(Stage& stage) override {
    task_.folder.write(task_.name, std::string(body_columns) + body_rows(stage, ""));
  }

 private:
  Assignment task_;
};

class TrajectoryWriter : public Writer {
 public:
  explicit TrajectoryWriter(const Assignment& task)
      : task_(task), stream_(task.folder.open(task.name, fmt::format("time,{}", body_columns))) {}

  bool wants(std::uint64_t steps) const override { return task_.is_key(steps); }
  void see(Stage& stage) override { stream_.append(body_rows(stage, fmt::format("{:.9g},", stage.time()))); }

 private:
  Assignment task_;
  detail::TemporaryFile& stream_;
};

class EventsWriter : public Writer {
 public:
  explicit EventsWriter(const Assignment& task)
      : stream_(task.folder.open(task.name, "time,event,a,b,joint,x,y,z,nx,ny,nz,speed,impulse\n")) {}

  /// It takes the events every 64 steps, so that they do not pile up in memory.
  bool wants(std::uint64_t steps) const override { return steps % 64 == 63; }
  void finish(Stage& stage) override { see(stage); }

  void see(Stage& stage) override {
    constexpr std::array kinds{"contact_began", "contact_ended", "sensor_entered",
                               "sensor_left",   "joint_broke",   "contact_persisted"};
    const MotionScene& scene = stage.file.scene;
    const auto name_of = [](const auto& all, u32 index) {
      return index == rigid::none ? "" : csv_field(all[index].name);
    };
    std::string rows;
    for (const rigid::Event& event : stage.world.take_events()) {
      rows += fmt::format("{:.9g},{},{},{},{}", static_cast<double>(event.step + 1) / scene.rate,
                          kinds.at(static_cast<size_t>(event.kind)), name_of(scene.bodies, event.a.index),
                          name_of(scene.bodies, event.b.index), name_of(scene.joints, event.joint.index));
      if (event.kind == rigid::Event::Kind::contact_began || event.kind == rigid::Event::Kind::contact_persisted) {
        append_csv_numbers(rows, {event.point.x, event.point.y, event.point.z, event.normal.x, event.normal.y,
                                  event.normal.z, event.speed, event.impulse});
      } else {
        rows += ",,,,,,,,";
      }
      rows += '\n';
    }
    stream_.append(rows);
  }

 private:
  detail::TemporaryFile& stream_;
};

}  // namespace

std::unique_ptr<Writer> write_bodies(const Assignment& task) { return std::make_unique<BodiesWriter>(task); }
std::unique_ptr<Writer> write_trajectory(const Assignment& task) { return std::make_unique<TrajectoryWriter>(task); }
std::unique_ptr<Writer> write_events(const Assignment& task) { return std::make_unique<EventsWriter>(task); }

}  // namespace weft::formats
