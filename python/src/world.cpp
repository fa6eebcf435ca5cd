#include "world.hpp"

#include <atomic>

#include "devices.hpp"

namespace weft::python {
namespace {

using formats::LiveWorld;

struct StopFlag {
  std::atomic<bool> is_set = false;
};

GuardedWorld* make_world(const DeviceHandle& handle, nb::handle scene) {
  const Device device = handle.device();
  const formats::SceneValue value = scene_value_of(scene);
  return new GuardedWorld("world", [&] {
    LiveWorld live(device, value);
    // The GPUs' compilers are slow, and a step that waits for them cannot be interrupted.
    if (device.info().traits.has_own_memory) live.compile();
    return live;
  });
}

/// Returns the steps that it has taken, which are fewer if Python should look at its signals first.
std::uint64_t take_world_steps(LiveWorld& live, std::uint64_t count) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
  std::uint64_t taken = 0;
  for (; taken < count && (taken == 0 || std::chrono::steady_clock::now() < end); ++taken) live.step();
  return taken;
}

/// What is not given has the scene's value.
void set_joint_drive(GuardedWorld& guarded, std::size_t joint, std::size_t index, std::optional<f32> position,
                     std::optional<f32> velocity, std::optional<f32> max_force) {
  guarded.with([&](LiveWorld& live) {
    const rigid::JointDef& given = live.scene().joints.at(joint);
    if (given.drives.empty())
      throw InputError(given.name, "the joint has no drive: give it a 'motor', a 'servo' or a 'spring' in the scene");
    if (index >= given.drives.size())
      throw InputError(given.name, "the joint has " + std::to_string(given.drives.size()) +
                                       " motors, servos and springs, which count from 0");
    rigid::Drive drive = given.drives[index];
    if (position && drive.stiffness == 0) throw InputError(given.name, "a motor holds a velocity, and has no target");
    drive.position = position.value_or(drive.position);
    drive.velocity = velocity.value_or(drive.velocity);
    drive.max_force = max_force.value_or(drive.max_force);
    live.world().set_drive(live.handles().joints[joint], index, drive);
  });
}

nb::tuple joint_state(GuardedWorld& guarded, std::size_t joint) {
  const rigid::JointState state =
      guarded.with([&](LiveWorld& live) { return live.world().read(live.handles().joints.at(joint)); });
  const auto plain = [](vec3f vector) { return array_of(std::vector{vector.x, vector.y, vector.z}); };
  return nb::make_tuple(state.position, state.rate, state.drive_force, plain(state.force), plain(state.torque),
                        state.is_broken);
}

nb::list take_world_events(GuardedWorld& guarded) {
  nb::list events;
  for (const rigid::Event& event : guarded.with([](LiveWorld& live) { return live.world().take_events(); })) {
    events.append(nb::make_tuple(to_string(event.kind), event.step, number_of(event.a), number_of(event.b),
                                 event.joint.index, nb::make_tuple(event.point.x, event.point.y, event.point.z),
                                 nb::make_tuple(event.normal.x, event.normal.y, event.normal.z), event.speed,
                                 event.impulse));
  }
  return events;
}

template <formats::Records (LiveWorld::*Table)()>
nb::object world_table(GuardedWorld& guarded) {
  return plain_result(
      std::make_shared<const formats::Records>(guarded.with([](LiveWorld& live) { return (live.*Table)(); })));
}

nb::object draw_world(GuardedWorld& guarded, nb::handle tables, const StopFlag& stop) {
  const formats::SceneValue view = scene_value_of(tables);
  const auto goes_on = [&] { return !stop.is_set && may_go_on(); };
  formats::RgbPicture picture = guarded.with([&](LiveWorld& live) { return live.draw(view, goes_on); });
  return array_of(std::move(picture.bytes), {picture.height, picture.width, 3});
}

/// Returns the steps in a second, and the names of the scene's joints and of its effects.
nb::tuple world_contents(GuardedWorld& guarded) {
  std::vector<std::string> joints;
  std::vector<std::string> effects;
  const double rate = guarded.with([&](LiveWorld& live) {
    std::ranges::transform(live.scene().joints, std::back_inserter(joints), &rigid::JointDef::name);
    effects = live.system().names();
    return live.scene().rate;
  });
  return nb::make_tuple(rate, joints, effects);
}

void bind_snapshots(nb::module_& module) {
  using rigid::Snapshot;
  using std::filesystem::path;
  nb::class_<Snapshot>(module, "Snapshot")
      .def_static("from_bytes",
                  [](const nb::bytes& bytes) { return Snapshot::from_bytes({bytes.c_str(), bytes.size()}); })
      .def_static("load", [](const path& file) { return without_gil([&] { return Snapshot::load(file); }); })
      .def("save", [](const Snapshot& snapshot, const path& file) { without_gil([&] { snapshot.save(file); }); })
      .def("to_bytes",
           [](const Snapshot& snapshot) { return nb::bytes(snapshot.bytes().data(), snapshot.bytes().size()); });
}

}  // namespace

void bind_world(nb::module_& module) {
  bind_snapshots(module);
  nb::class_<StopFlag>(module, "StopFlag").def(nb::init<>()).def("set", [](StopFlag& flag) { flag.is_set = true; });
  nb::class_<GuardedWorld> world(module, "LiveWorld");
  world.def(nb::new_(&make_world))
      .def("contents", &world_contents)
      .def("take_steps",
           [](GuardedWorld& guarded, std::uint64_t count) {
             return guarded.with([&](LiveWorld& live) { return take_world_steps(live, count); });
           })
      .def("wait", [](GuardedWorld& guarded) { guarded.with([](LiveWorld& live) { live.wait(); }); })
      .def("steps", [](GuardedWorld& guarded) { return guarded.with([](LiveWorld& live) { return live.steps(); }); })
      .def("snapshot",
           [](GuardedWorld& guarded) { return guarded.with([](LiveWorld& live) { return live.world().snapshot(); }); })
      .def("restore",
           [](GuardedWorld& guarded, const rigid::Snapshot& snapshot) {
             guarded.with([&](LiveWorld& live) { live.restore(snapshot); });
           })
      .def("set_drive", &set_joint_drive, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none())
      .def("joint_state", &joint_state)
      .def("take_events", &take_world_events)
      .def("joints", &world_table<&LiveWorld::joints>)
      .def("particles", &world_table<&LiveWorld::particles>)
      .def("vertices", &world_table<&LiveWorld::vertices>)
      .def("draw", &draw_world);
  bind_world_bodies(world);
  bind_world_deformables(world);
  bind_world_agents(world);
  bind_world_queries(world);
}

}  // namespace weft::python
