#include "fdtd/lumped_regions.hpp"

#include "fdtd/math/boxes.hpp"

namespace weft::fdtd {

std::vector<Box> lumped_regions(const Scene& scene) {
  std::vector<Box> regions;
  const auto add = [&](const auto& part) { expand(regions.emplace_back(Box{part.from, part.from}), part.to); };
  for (const Port& port : scene.ports) {
    if (const auto* lumped = std::get_if<LumpedPort>(&port)) add(*lumped);
  }
  std::ranges::for_each(scene.elements, add);
  return regions;
}

std::vector<Subject> lumped_subjects(const Scene& scene) {
  std::vector<Subject> subjects;
  for (size_t i = 0; i < scene.ports.size(); ++i) {
    if (std::holds_alternative<LumpedPort>(scene.ports[i])) subjects.push_back(subject_of(scene.ports[i], i));
  }
  for (size_t i = 0; i < scene.elements.size(); ++i) subjects.push_back(subject_of(scene.elements[i], i));
  return subjects;
}

}  // namespace weft::fdtd
