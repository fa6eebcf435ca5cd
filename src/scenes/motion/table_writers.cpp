#include "scenes/motion/writers.hpp"

namespace weft::formats {
namespace {

std::vector<Records::Column> body_columns() {
  return joined_columns({{text_column("name")},
                         number_columns("x y z", "m"),
                         number_columns("qx qy qz qw", ""),
                         number_columns("vx vy vz", "m/s"),
                         number_columns("wx wy wz", "rad/s")});
}

/// Adds a row for each body that is not static.
void add_body_rows(Stage& stage, MotionOutput::Sheet& sheet, bool has_time) {
  const std::vector<rigid::Body>& bodies = stage.bodies();
  for (size_t i = 0; i < stage.file.scene.bodies.size(); ++i) {
    const rigid::Body& body = bodies[i];
    if (body.motion == rigid::Motion::fixed) continue;
    const vec3f velocity = body.velocity_at(body.position);
    RecordBuilder& row = sheet.row();
    if (has_time) row.numbers({stage.time()});
    row.text(stage.file.scene.bodies[i].name)
        .numbers({body.position.x, body.position.y, body.position.z, body.rotation.x, body.rotation.y, body.rotation.z,
                  body.rotation.w, velocity.x, velocity.y, velocity.z, body.angular_velocity.x, body.angular_velocity.y,
                  body.angular_velocity.z});
  }
}

class BodiesWriter : public Writer {
 public:
  explicit BodiesWriter(const Assignment& task) : task_(task) {}

  void finish(Stage& stage) override {
    MotionOutput::Sheet& sheet = task_.output.open_sheet("bodies", task_.name, body_columns());
    add_body_rows(stage, sheet, false);
    sheet.close();
  }

 private:
  Assignment task_;
};

class TrajectoryWriter : public Writer {
 public:
  explicit TrajectoryWriter(const Assignment& task)
      : task_(task),
        sheet_(task.output.open_sheet("trajectory", task.name, joined_columns({{{"time", "s"}}, body_columns()}))) {}

  bool wants(std::uint64_t steps) const override { return task_.is_key(steps); }
  void see(Stage& stage) override { add_body_rows(stage, sheet_, true); }
  void finish(Stage& /*stage*/) override { sheet_.close(); }

 private:
  Assignment task_;
  MotionOutput::Sheet& sheet_;
};

class EventsWriter : public Writer {
 public:
  explicit EventsWriter(const Assignment& task)
      : sheet_(task.output.open_sheet(
            "events", task.name,
            joined_columns(
                {{{"time", "s"}, text_column("event"), text_column("a"), text_column("b"), text_column("joint")},
                 number_columns("x y z", "m"),
                 number_columns("nx ny nz", ""),
                 {{"speed", "m/s"}, {"impulse", "N s"}}}))) {}

  /// It takes the events every 64 steps, so that they do not pile up in the world.
  bool wants(std::uint64_t steps) const override { return steps % 64 == 63; }

  void finish(Stage& stage) override {
    see(stage);
    sheet_.close();
  }

  void see(Stage& stage) override {
    const MotionScene& scene = stage.file.scene;
    const auto name_of = [](const auto& all, u32 index) { return index == rigid::none ? "" : all[index].name; };
    for (const rigid::Event& event : stage.world.take_events()) {
      RecordBuilder& row = sheet_.row();
      row.numbers({static_cast<double>(event.step + 1) / scene.rate})
          .text(std::string(to_string(event.kind)))
          .text(name_of(scene.bodies, event.a.index))
          .text(name_of(scene.bodies, event.b.index))
          .text(name_of(scene.joints, event.joint.index));
      if (event.kind == rigid::Event::Kind::contact_began || event.kind == rigid::Event::Kind::contact_persisted) {
        row.numbers({event.point.x, event.point.y, event.point.z, event.normal.x, event.normal.y, event.normal.z,
                     event.speed, event.impulse});
      } else {
        row.empty_cells(8);
      }
    }
  }

 private:
  MotionOutput::Sheet& sheet_;
};

}  // namespace

std::unique_ptr<Writer> write_bodies(const Assignment& task) { return std::make_unique<BodiesWriter>(task); }
std::unique_ptr<Writer> write_trajectory(const Assignment& task) { return std::make_unique<TrajectoryWriter>(task); }
std::unique_ptr<Writer> write_events(const Assignment& task) { return std::make_unique<EventsWriter>(task); }

}  // namespace weft::formats
