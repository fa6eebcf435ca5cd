// Ports, lumped elements and S-parameters.
#include "scenes/fdtd/makers.hpp"
#include "scenes/results/result_names.hpp"

namespace weft::formats {
namespace {

using namespace fdtd;

std::optional<Axis> given_axis(const Entry& part) {
  return part.has("axis") ? std::optional(part["axis"].as<Axis>()) : std::nullopt;
}

Port make_circuit_port(const Entry& port, size_t dimensions) {
  const std::string& name = port["name"].text();
  require_plain_name(name, port["name"].place());
  if (port.type() == "lumped")
    return LumpedPort{name,
                      make_point(port["from"]),
                      make_point(port["to"]),
                      port["resistance"].number(),
                      given_axis(port),
                      series_at(port, "frequencies")};
  if (port.type() != "mode") port.unknown_type();
  const auto [plane, is_backward] = make_directed_plane(port, dimensions);
  return ModePort{name, plane, is_backward, port["modes"].whole()};
}

LumpedElement make_element(const Entry& element) {
  return {.from = make_point(element["from"]),
          .to = make_point(element["to"]),
          .resistance = element.optional_number("resistance"),
          .inductance = element.optional_number("inductance"),
          .capacitance = element.optional_number("capacitance"),
          .topology = element["topology"].as<Topology>(),
          .axis = given_axis(element),
          .name = element.has("name") ? valid_utf8(element["name"].text()) : ""};
}

}  // namespace

void make_circuit(const Entry& domain, FdtdFile& file) {
  Scene& scene = file.scene;
  for (const Entry& entry : domain.items_at("ports")) {
    file.origins.set("ports", scene.ports.size(), entry.place());
    scene.ports.push_back(make_circuit_port(entry, scene.dimensions()));
  }
  for (const Entry& entry : domain.items_at("elements")) {
    file.origins.set("elements", scene.elements.size(), entry.place());
    scene.elements.push_back(make_element(entry));
  }
  const Entry* wanted = domain.find("s_parameters");
  if (wanted == nullptr) return;
  scene.s_parameters = SParameters{make_frequencies(*wanted)};
  for (const Entry& name : wanted->items_at("excite")) scene.s_parameters->excite.push_back(valid_utf8(name.text()));
  for (const Entry& monitor : domain.items_at("monitors")) {
    for (const std::string& name : scene.result_names(monitor["name"].text()))
      require_plain_name(name, monitor["name"].place());
  }
}

}  // namespace weft::formats
