#include "fdtd/circuits/check_circuit.hpp"

#include "base/spelling.hpp"
#include "fdtd/checker.hpp"
#include "fdtd/sources/inactive_sources.hpp"

namespace weft::fdtd {

void check_circuit(const Scene& scene) {
  std::set<std::string_view> names;
  for (size_t i = 0; i < scene.ports.size(); ++i) {
    const Checker check{subject_of(scene.ports[i], i)};
    std::visit(check, scene.ports[i]);
    const std::string& name = port_name(scene.ports[i]);
    if (name.empty()) check.subject.refuse("needs a name");
    if (name.find('@') != std::string::npos) check.subject.refuse("has an @ in its name, which is kept for modes");
    if (!names.insert(name).second) check.subject.refuse("has the name of another port");
  }
  for (size_t i = 0; i < scene.elements.size(); ++i) Checker{subject_of(scene.elements[i], i)}(scene.elements[i]);
}

void check_s_parameters(const Scene& scene, const SParameters& wanted) {
  const Checker check{{"s_parameters", "the table of S-parameters"}};
  check.frequencies(wanted.frequencies);
  if (scene.ports.empty()) check.subject.refuse("needs ports, and the scene has none");
  const std::vector<std::string> port_names = scene.port_names();
  const Words names(port_names.begin(), port_names.end());
  for (size_t i = 0; i < scene.ports.size(); ++i) {
    const auto* lumped = std::get_if<LumpedPort>(&scene.ports[i]);
    if (lumped != nullptr && !lumped->frequencies.empty())
      subject_of(scene.ports[i], i).refuse("has frequencies, which are for a scene with no S-parameters; remove them");
  }
  for (const std::string& name : wanted.excite) {
    if (std::ranges::find(names, name) == names.end())
      check.subject.refuse("excites '{}', which is no port. {}It can excite {}", name, suggestion(name, names),
                           one_of(names));
  }
  for (size_t i = 0; i < scene.sources.size(); ++i) {
    if (!is_switched_off(scene.sources[i]))
      subject_of(scene.sources[i], i)
          .refuse("would add to the waves from which S-parameters are taken: remove it, or give it an amplitude of 0");
  }
  for (size_t i = 0; i < scene.monitors.size(); ++i) {
    if (std::holds_alternative<Transmission>(scene.monitors[i]))
      subject_of(scene.monitors[i], i)
          .refuse("needs a source for its normalising run. With S-parameters, a flux is a share of the incident power");
  }
}

}  // namespace weft::fdtd
