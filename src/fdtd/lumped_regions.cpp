#include "fdtd/lumped_regions.hpp"

#include "fdtd/math/boxes.hpp"

namespace weft::fdtd {

std::vector<Box> lumped_regions(const Scene& scene) {
  std::vector<Box> regions;
  const auto add = [&](const auto& part) { expand(regions.emplace_back(Box{part.from, part.from}), part.to); };
  for (const Port& port : scene.ports) std::visit(add, port);
  std::ranges::for_each(scene.elements, add);
  return regions;
}

}  // namespace weft::fdtd
