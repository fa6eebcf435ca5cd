// The bodies of a world, as arrays.
#include "world.hpp"

namespace weft::python {
namespace {

/// Returns for each body its position, its rotation, its two velocities, its mass, and 1 if it is asleep.
nb::object read_bodies(GuardedWorld& guarded, const Handles& handles) {
  constexpr std::size_t columns = 15;
  std::vector<f32> rows;
  rows.reserve(columns * handles.size());
  guarded.with([&](formats::LiveWorld& live) {
    rigid::World& world = live.world();
    const std::vector<rigid::Body> all = handles.size() > 1 ? world.bodies().read() : std::vector<rigid::Body>();
    for (const u64 number : std::span(handles.data(), handles.size())) {
      const rigid::BodyId id = body_of(number);
      const rigid::Body body = all.empty() || !world.contains(id) ? world.read(id) : all[id.index];
      rows.insert(rows.end(), {body.position.x, body.position.y, body.position.z, body.rotation.x, body.rotation.y,
                               body.rotation.z, body.rotation.w, body.velocity.x, body.velocity.y, body.velocity.z,
                               body.angular_velocity.x, body.angular_velocity.y, body.angular_velocity.z,
                               1 / body.inverse_mass, body.is_asleep ? 1.0F : 0.0F});
    }
  });
  return array_of(std::move(rows), {handles.size(), columns});
}

/// Binds a change that takes a row of numbers for each body.
template <long Columns>
void bind_change(nb::class_<GuardedWorld>& world, const char* name,
                 void (*change)(rigid::World&, rigid::BodyId, const Rows<Columns>&, std::size_t)) {
  world.def(name, [change](GuardedWorld& guarded, const Handles& handles, const Rows<Columns>& rows) {
    if (rows.shape(0) != handles.size()) throw WrongCall("a change needs one row for each body");
    guarded.with([&](formats::LiveWorld& live) {
      for (std::size_t i = 0; i < handles.size(); ++i) change(live.world(), body_of(handles(i)), rows, i);
    });
  });
}

void bind_changes(nb::class_<GuardedWorld>& world) {
  using rigid::BodyId;
  using rigid::World;
  bind_change<7>(world, "set_poses", [](World& own, BodyId body, const Rows<7>& rows, std::size_t i) {
    own.set_pose(body, pose_in(rows, i));
  });
  bind_change<7>(world, "move_to", [](World& own, BodyId body, const Rows<7>& rows, std::size_t i) {
    own.move_to(body, pose_in(rows, i));
  });
  bind_change<6>(world, "set_velocities", [](World& own, BodyId body, const Rows<6>& rows, std::size_t i) {
    own.set_velocity(body, vector_in(rows, i, 0), vector_in(rows, i, 3));
  });
  bind_change<3>(world, "apply_forces", [](World& own, BodyId body, const Rows<3>& rows, std::size_t i) {
    own.apply_force(body, vector_in(rows, i, 0));
  });
  bind_change<3>(world, "apply_torques", [](World& own, BodyId body, const Rows<3>& rows, std::size_t i) {
    own.apply_torque(body, vector_in(rows, i, 0));
  });
  bind_change<3>(world, "apply_impulses", [](World& own, BodyId body, const Rows<3>& rows, std::size_t i) {
    own.apply_impulse(body, vector_in(rows, i, 0));
  });
  bind_change<6>(world, "apply_forces_at", [](World& own, BodyId body, const Rows<6>& rows, std::size_t i) {
    own.apply_force(body, vector_in(rows, i, 0), vector_in(rows, i, 3));
  });
  bind_change<6>(world, "apply_impulses_at", [](World& own, BodyId body, const Rows<6>& rows, std::size_t i) {
    own.apply_impulse(body, vector_in(rows, i, 0), vector_in(rows, i, 3));
  });
}

/// Returns the handles of all bodies, by rising index, and their names.
nb::tuple list_bodies(GuardedWorld& guarded) {
  std::vector<u64> handles;
  std::vector<std::string> names;
  guarded.with([&](formats::LiveWorld& live) {
    const std::vector<rigid::Body> all = live.world().bodies().read();
    for (u32 index = 0; index < all.size(); ++index) {
      const rigid::BodyId id{index, all[index].serial};
      if (!live.world().contains(id)) continue;
      handles.push_back(number_of(id));
      names.push_back(live.world().name(id));
    }
  });
  nb::list texts;
  for (const std::string& name : names) texts.append(text_of(name));
  return nb::make_tuple(array_of(std::move(handles)), texts);
}

/// Returns the handle and the name of each new body.
std::vector<std::pair<u64, std::string>> add_bodies(GuardedWorld& guarded, nb::handle body) {
  const formats::SceneValue table = scene_value_of(body);
  return guarded.with([&](formats::LiveWorld& live) {
    std::vector<std::pair<u64, std::string>> added;
    for (const rigid::BodyId id : live.add(table)) added.emplace_back(number_of(id), live.world().name(id));
    return added;
  });
}

}  // namespace

void bind_world_bodies(nb::class_<GuardedWorld>& world) {
  world.def("bodies", &list_bodies)
      .def("read", &read_bodies)
      .def("add", &add_bodies)
      .def("remove", [](GuardedWorld& guarded, u64 body) {
        guarded.with([&](formats::LiveWorld& live) { live.world().remove(body_of(body)); });
      });
  bind_changes(world);
}

}  // namespace weft::python
