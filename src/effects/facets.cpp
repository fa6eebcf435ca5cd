// Vose's way to build the table: each entry that is short of the mean area is filled up from one that is over it.
#include "effects/facets.hpp"

namespace weft::effects {

std::vector<Facet> facets_of(const Mesh& mesh) {
  std::vector<Facet> facets;
  std::vector<double> areas;
  double total = 0;
  for (const auto& triangle : mesh.triangles) {
    const auto corner = [&](std::size_t i) {
      const auto [x, y, z] = mesh.vertices[triangle[i]];
      return vec3f(x, y, z);
    };
    const Facet facet{corner(0), corner(1) - corner(0), corner(2) - corner(0)};
    const vec3f across = cross(facet.first_edge, facet.second_edge);
    if (across == vec3f()) continue;
    facets.push_back(facet);
    total += areas.emplace_back(std::hypot(double{across.x}, double{across.y}, double{across.z}));
  }

  std::vector<u32> under;
  std::vector<u32> over;
  for (u32 i = 0; i < areas.size(); ++i) {
    areas[i] *= static_cast<double>(areas.size()) / total;
    (areas[i] < 1 ? under : over).push_back(i);
  }
  while (!under.empty() && !over.empty()) {
    const u32 small = under.back();
    const u32 large = over.back();
    under.pop_back();
    facets[small].chance = static_cast<f32>(areas[small]);
    facets[small].alias = large;
    areas[large] -= 1 - areas[small];
    if (areas[large] >= 1) continue;
    over.pop_back();
    under.push_back(large);
  }
  return facets;
}

}  // namespace weft::effects
