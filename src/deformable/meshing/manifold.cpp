// Where a solid is thinner than a cell, tetrahedra may touch at a vertex or an edge alone, and would hinge there.
#include <map>

#include "deformable/meshing/disjoint_sets.hpp"
#include "deformable/meshing/volume_mesh.hpp"

namespace weft::deformable::meshing {
namespace {

/// Returns the vertices about which the surface's triangles do not make one ring.
std::vector<u32> pinched_vertices(const std::vector<Triangle>& surface) {
  std::map<u32, std::vector<std::pair<u32, u32>>> rims;
  for (const Triangle& face : surface)
    for (std::size_t i = 0; i < 3; ++i) rims[face[i]].emplace_back(face[(i + 1) % 3], face[(i + 2) % 3]);
  std::vector<u32> pinched;
  for (const auto& [vertex, edges] : rims) {
    const std::map<u32, u32> next(edges.begin(), edges.end());
    std::size_t length = 1;
    for (u32 at = edges[0].second; at != edges[0].first && length <= edges.size(); at = next.at(at)) ++length;
    if (next.size() != edges.size() || length != edges.size()) pinched.push_back(vertex);
  }
  return pinched;
}

/// Returns which of the tetrahedra at a pinched vertex must go: the least of the groups that share faces, or if there
/// is one group, its least tetrahedron with a face on the surface.
std::vector<u32> least_at_pinch(const VolumeMesh& mesh, const std::vector<u32>& around) {
  DisjointSets groups(around.size());
  std::vector<int> neighbours(around.size());
  for (u32 i = 0; i < around.size(); ++i) {
    for (u32 k = 0; k < around.size(); ++k) {
      const auto is_shared = [&](u32 corner) { return std::ranges::count(mesh.tetrahedra[around[k]], corner) != 0; };
      if (std::ranges::count_if(mesh.tetrahedra[around[i]], is_shared) != 3) continue;
      groups.unite(i, k);
      ++neighbours[i];
    }
  }
  const auto volume_at = [&](u32 i) { return mesh.volume_of(mesh.tetrahedra[around[i]]); };
  std::map<u32, double> volumes;
  for (u32 i = 0; i < around.size(); ++i) volumes[groups.find(i)] += volume_at(i);
  if (volumes.size() == 1) {
    u32 least = 0;
    for (u32 i = 1; i < around.size(); ++i)
      if (std::pair(neighbours[i], volume_at(i)) < std::pair(neighbours[least], volume_at(least))) least = i;
    return {around[least]};
  }
  const u32 least = std::ranges::min_element(volumes, {}, &std::pair<const u32, double>::second)->first;
  std::vector<u32> members;
  for (u32 i = 0; i < around.size(); ++i)
    if (groups.find(i) == least) members.push_back(around[i]);
  return members;
}

void remove_pinches(VolumeMesh& mesh) {
  std::vector<u32> pending = pinched_vertices(boundary_of(mesh.tetrahedra));
  if (pending.empty()) return;
  std::vector<std::vector<u32>> around = mesh.tetrahedra_at_vertices();
  while (!pending.empty()) {
    const u32 vertex = pending.back();
    pending.pop_back();
    std::vector<Tetrahedron> star;
    for (const u32 t : around[vertex]) star.push_back(mesh.tetrahedra[t]);
    if (std::ranges::count(pinched_vertices(boundary_of(star)), vertex) == 0) continue;
    for (const u32 t : least_at_pinch(mesh, around[vertex])) {
      for (const u32 corner : std::exchange(mesh.tetrahedra[t], {})) {
        std::erase(around[corner], t);
        pending.push_back(corner);
      }
    }
  }
  std::erase(mesh.tetrahedra, Tetrahedron{});
}

}  // namespace

std::size_t make_manifold(VolumeMesh& mesh) {
  remove_pinches(mesh);

  // A crumb has fewer tetrahedra than lie about two vertices, and under 1% of them all.
  DisjointSets pieces(mesh.vertices.size());
  for (const Tetrahedron& corners : mesh.tetrahedra)
    for (const u32 corner : corners) pieces.unite(corner, corners[0]);
  std::vector<std::size_t> sizes(mesh.vertices.size());
  for (const Tetrahedron& corners : mesh.tetrahedra) ++sizes[pieces.find(corners[0])];
  const std::size_t largest_crumb = std::min<std::size_t>(48, mesh.tetrahedra.size() / 100);
  std::erase_if(mesh.tetrahedra, [&](const Tetrahedron& each) { return sizes[pieces.find(each[0])] <= largest_crumb; });

  constexpr u32 unused = ~0U;
  std::vector<u32> numbers(mesh.vertices.size(), unused);
  std::vector<Point> used;
  for (Tetrahedron& corners : mesh.tetrahedra) {
    for (u32& corner : corners) {
      if (numbers[corner] == unused) {
        numbers[corner] = static_cast<u32>(used.size());
        used.push_back(mesh.vertices[corner]);
      }
      corner = numbers[corner];
    }
  }
  mesh.vertices = std::move(used);
  return static_cast<std::size_t>(std::ranges::count_if(sizes, [&](std::size_t size) { return size > largest_crumb; }));
}

}  // namespace weft::deformable::meshing
