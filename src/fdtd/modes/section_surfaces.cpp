// At one frequency, a patch of structure/interfaces.cpp is a matrix that takes D to E. With the fill f, the normal n
// and the two permittivities, let p = f ε₁ + (1 - f) ε₂ and w = n f (1 - f) on each of its edges. Then
//
//   ξᵢⱼ = δᵢⱼ / pᵢ + vᵢ vⱼ / Σ (w n ε₁ ε₂ / p)          v = w (ε₁ - ε₂) / p
//
// A cell lies between two planes, whose fields differ by the phase of one cell. That is left out, as it is of second
// order.
#include "fdtd/modes/section_surfaces.hpp"

#include <set>

#include "fdtd/structure/media.hpp"

namespace weft::fdtd {

SectionSurfaces::SectionSurfaces(const Structure& structure, const CrossSection& section, detail::ThreadPool& pool) {
  if (!may_have_interface_edges(structure)) return;
  std::vector<Node> nodes;
  section.for_edges([&](u32 slot, const Index& at, size_t) { nodes.push_back(section.node_at(section.e(slot), at)); });
  std::vector<std::optional<InterfaceEdge>> found(nodes.size());
  pool.run(static_cast<u32>(nodes.size()), [&](u32 first, u32 end) {
    for (size_t i = first; i < end; ++i) found[i] = interface_edge_at(structure, nodes[i]);
  });

  const size_t own = nodes[0].index[section.normal];
  const size_t planes = structure.grid.axes[section.normal].cells;
  const std::set<size_t> copies{(own + planes - 1) % planes, own, (own + 1) % planes};
  for (size_t place = 0; place < found.size(); ++place) {
    if (!found[place]) continue;
    for (const size_t plane : copies) {
      edges_.emplace_back(*found[place]).node.index[section.normal] = plane;
      places_.push_back(place);
    }
  }
  patches_ = find_surface_patches(structure.grid, edges_, false);
  const auto is_copy = [&](size_t edge) { return edges_[edge].node.index[section.normal] != own; };
  for (size_t edge = 0; edge < edges_.size(); ++edge) {
    if (is_copy(edge)) patches_.series_weights[edge] = 0;
  }
  for (SurfacePatch& patch : patches_.slanted) {
    for (SurfacePatch::Lane& lane : patch.lanes) lane.weight = is_copy(lane.edge) ? 0 : lane.weight;
  }
}

std::vector<SectionSurfaces::Element> SectionSurfaces::inverse_permittivity(const Permittivity& permittivity_of) const {
  std::vector<Element> all;
  for (size_t i = 0; i < edges_.size(); ++i) {
    if (patches_.series_weights[i] == 0) continue;
    const InterfaceEdge& edge = edges_[i];
    const Complex in_series =
        edge.fill / permittivity_of(edge.materials[0]) + (1 - edge.fill) / permittivity_of(edge.materials[1]);
    all.push_back({places_[i], places_[i], patches_.series_weights[i] * in_series});
  }
  for (const SurfacePatch& patch : patches_.slanted) {
    const Complex first = permittivity_of(patch.materials[0]);
    const Complex second = permittivity_of(patch.materials[1]);
    ComplexVector p;
    ComplexVector v;
    Complex stiffness;
    for (const SurfacePatch::Lane& lane : patch.lanes) {
      const double fill = edges_[lane.edge].fill;
      const double w = lane.normal * fill * (1 - fill);
      p.push_back(fill * first + (1 - fill) * second);
      v.push_back(w * (first - second) / p.back());
      stiffness += w * lane.normal * first * second / p.back();
    }
    for (size_t i = 0; i < p.size(); ++i) {
      const SurfacePatch::Lane& lane = patch.lanes[i];
      for (size_t j = 0; j < p.size() && lane.weight != 0; ++j)
        all.push_back({places_[lane.edge], places_[patch.lanes[j].edge],
                       lane.weight * (real(i == j) / p[i] + v[i] * v[j] / stiffness)});
    }
  }
  return all;
}

void SectionSurfaces::append_key(std::string& key,
                                 const std::function<std::string(const MaterialSample&)>& key_of) const {
  for (size_t i = 0; i < edges_.size(); ++i) {
    const InterfaceEdge& edge = edges_[i];
    append_bytes(key, places_[i]);
    append_bytes(key, vec4f(edge.fill, edge.crossings.from, edge.crossings.to, 0));
    for (const MaterialSample& material : edge.materials) key += key_of(material);
  }
}

}  // namespace weft::fdtd
