// The cloths, soft bodies and fluids of a world, as arrays.
#include "world.hpp"

namespace weft::python {
namespace {

/// Its serial, its kind and its name.
using ListedDeformable = std::tuple<u32, u32, std::string>;

ListedDeformable listed(const deformable::System& system, deformable::Id id) {
  return {id.serial, static_cast<u32>(system.kind(id)), system.name(id)};
}

nb::tuple plain_deformable(const ListedDeformable& each) {
  return nb::make_tuple(std::get<0>(each), std::get<1>(each), text_of(std::get<2>(each)));
}

nb::list list_deformables(GuardedWorld& guarded) {
  std::vector<ListedDeformable> all;
  guarded.with([&](formats::LiveWorld& live) {
    if (live.deformables() == nullptr) return;
    for (const deformable::Id id : live.deformables()->ids()) all.push_back(listed(*live.deformables(), id));
  });
  nb::list plain;
  for (const ListedDeformable& each : all) plain.append(plain_deformable(each));
  return plain;
}

nb::tuple add_deformable(GuardedWorld& guarded, u32 kind, nb::handle part) {
  const formats::SceneValue table = scene_value_of(part);
  return plain_deformable(guarded.with([&](formats::LiveWorld& live) {
    const deformable::Id id = live.add(deformable::Kind{kind}, table);
    return listed(*live.deformables(), id);
  }));
}

deformable::System& deformables_of(formats::LiveWorld& live) {
  if (live.deformables() == nullptr) throw WrongCall("the world has no cloth, soft body or fluid");
  return *live.deformables();
}

template <class Number, u32 Columns, class Row>
nb::object array_of_rows(const std::vector<Row>& rows) {
  std::vector<Number> numbers;
  numbers.reserve(Columns * rows.size());
  for (const Row& row : rows)
    for (u32 i = 0; i < Columns; ++i) numbers.push_back(row[i]);
  return array_of(std::move(numbers), {rows.size(), Columns});
}

nb::dict read_deformable(GuardedWorld& guarded, u32 serial) {
  deformable::Vertices read =
      guarded.with([&](formats::LiveWorld& live) { return deformables_of(live).read({serial}); });
  nb::dict arrays;
  arrays["positions"] = array_of_rows<f32, 3>(read.positions);
  arrays["velocities"] = array_of_rows<f32, 3>(read.velocities);
  arrays["triangles"] = array_of_rows<u32, 3>(read.triangles);
  arrays["tetrahedra"] = array_of_rows<u32, 4>(read.tetrahedra);
  arrays["indices"] = array_of(std::move(read.indices));
  arrays["pressures"] = array_of(std::move(read.pressures));
  return arrays;
}

}  // namespace

void bind_world_deformables(nb::class_<GuardedWorld>& world) {
  world.def("deformables", &list_deformables)
      .def("add_deformable", &add_deformable)
      .def("read_deformable", &read_deformable)
      .def("remove_deformable", [](GuardedWorld& guarded, u32 serial) {
        guarded.with([&](formats::LiveWorld& live) { deformables_of(live).remove({serial}); });
      });
}

}  // namespace weft::python
