// FDTD scenes that are drawn, or stepped by hand.
#include "devices.hpp"
#include "guarded.hpp"
#include "scenes.hpp"

namespace weft::python {
namespace {

using formats::LiveFields;
using GuardedFields = Guarded<LiveFields>;

/// Where a source, a monitor, a port or an element lies.
struct Mark {
  std::string_view role;
  std::string name;
  fdtd::Box box;
  fdtd::Point direction{};  ///< That of a plane wave.
};

template <class Part>
void add_marks(std::string_view role, const Part& part, std::vector<Mark>& marks) {
  if constexpr (std::same_as<Part, fdtd::PlaneWave>) {
    Mark& mark = marks.emplace_back(Mark{role, part.name, part.region.value_or(fdtd::everywhere)});
    mark.direction.at(static_cast<std::size_t>(part.axis)) = part.backward ? -1 : 1;
  } else if constexpr (requires { part.plane; }) {
    marks.push_back({role, part.name, part.plane});
  } else if constexpr (requires { part.position; }) {
    marks.push_back({role, part.name, {part.position, part.position}});
  } else if constexpr (requires { part.region.box; }) {
    marks.push_back({role, part.name, part.region.box});
  } else if constexpr (requires { part.region; }) {
    marks.push_back({role, part.name, part.region});
  } else if constexpr (requires { part.surface; }) {
    marks.push_back({role, part.name, part.surface});
  } else if constexpr (requires { part.input; }) {
    marks.push_back({role, part.name + " (input)", part.input});
    marks.push_back({role, part.name + " (output)", part.output});
  } else {
    marks.push_back({role, part.name, {part.from, part.to}});
  }
}

/// Returns the domain's size, the cells of each face's PML, whether those lie inside, and the marks.
nb::tuple layout_of(GuardedFields& guarded) {
  const fdtd::Scene& scene = *guarded.with([](LiveFields& fields) { return &fields.scene(); });
  std::vector<Mark> marks;
  const auto add_all = [&](std::string_view role, const auto& parts) {
    for (const auto& part : parts) std::visit([&](const auto& each) { add_marks(role, each, marks); }, part);
  };
  add_all("source", scene.sources);
  add_all("monitor", scene.monitors);
  add_all("port", scene.ports);
  for (const fdtd::LumpedElement& element : scene.elements) add_marks("element", element, marks);
  nb::list plain;
  for (const Mark& mark : marks)
    plain.append(nb::make_tuple(mark.role, text_of(mark.name), mark.box.min, mark.box.max, mark.direction));
  std::vector<std::size_t> pml_cells;
  for (const auto& pair : scene.faces) {
    for (const fdtd::Face& face : pair) pml_cells.push_back(face.type == fdtd::Boundary::pml ? face.pml_cells : 0);
  }
  return nb::make_tuple(scene.size, pml_cells, scene.pml_inside, plain);
}

/// Returns the middle of the frequencies that a scene asks for, or 0 if it names none.
double middle_frequency(const fdtd::Scene& scene) {
  std::vector<double> all = scene.monitored_frequencies();
  if (scene.bands) all.push_back(scene.bands->band.high / 2);
  return all.empty() ? 0 : (std::ranges::min(all) + std::ranges::max(all)) / 2;
}

/// Returns the permittivity at each point, the index of its material, and the materials' conductivities.
nb::tuple materials_at(GuardedFields& guarded, const fdtd::Point& origin, const fdtd::Point& step,
                       const fdtd::Index& size) {
  fdtd::MaterialMap map = guarded.with([&](LiveFields& fields) { return fields.materials({origin, step, size}); });
  std::vector<double> conductivities;
  for (const fdtd::Material& material : map.materials)
    conductivities.push_back(material.surface_resistance ? infinity : material.conductivity);
  // A dielectric's poles may hold most of its permittivity.
  const double frequency = guarded.with([](LiveFields& fields) { return middle_frequency(fields.scene()); });
  std::vector<float> of_poles;
  for (const fdtd::Material& material : map.materials) {
    const double added = frequency > 0 ? fdtd::permittivity_at({.poles = material.poles}, frequency).real() - 1 : 0;
    of_poles.push_back(static_cast<float>(std::max(added, 0.0)));
  }
  for (std::size_t i = 0; i < map.indices.size(); ++i) map.permittivity[i] += of_poles[map.indices[i]];
  const std::vector shape{size[2], size[1], size[0]};
  return nb::make_tuple(array_of(std::move(map.permittivity), shape), array_of(std::move(map.indices), shape),
                        array_of(std::move(conductivities)));
}

nb::object fields_in(GuardedFields& guarded, nb::handle region) {
  const formats::SceneValue table = scene_value_of(region);
  return plain_result(
      std::make_shared<const fdtd::Frames>(guarded.with([&](LiveFields& fields) { return fields.fields(table); })));
}

}  // namespace

void bind_fields(nb::module_& module) {
  nb::class_<GuardedFields>(module, "LiveFields")
      .def(nb::new_([](const formats::SceneSource& source) {
        return new GuardedFields("simulation", [&] { return LiveFields(source); });
      }))
      .def("layout", &layout_of)
      .def("materials", &materials_at)
      .def("cells",
           [](GuardedFields& guarded) {
             return plain_lattice(guarded.with([](LiveFields& fields) { return fields.cells(); }));
           })
      .def(
          "lowest_corner",
          [](GuardedFields& guarded, nb::handle region) {
            return guarded.with([table = scene_value_of(region)](LiveFields& fields) { return fields.box(table).min; });
          })
      .def("start",
           [](GuardedFields& guarded, const DeviceHandle& handle) {
             return guarded.with([device = handle.device()](LiveFields& fields) {
               fields.start(device);
               return fields.simulation().plan().time_step;
             });
           })
      .def("take_steps",
           [](GuardedFields& guarded, std::uint64_t count) {
             guarded.with([&](LiveFields& fields) { fields.simulation().take_steps(count); });
           })
      .def("steps",
           [](GuardedFields& guarded) {
             return guarded.with([](LiveFields& fields) { return fields.simulation().steps(); });
           })
      .def("fields", &fields_in)
      .def("results", [](GuardedFields& guarded) {
        return plain_results(guarded.with([](LiveFields& fields) { return fields.results(); }));
      });
}

}  // namespace weft::python
