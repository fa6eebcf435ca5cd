#include "rigid/shapes/piece_surface.hpp"

#include <algorithm>

#include "base/contract.hpp"

namespace weft::rigid {
namespace {

using detail::piece_node_entries;
using detail::piece_triangle_entries;

/// Appends a node and its subtree, which halves the triangles across the longest side of their box.
void add_subtree(std::vector<vec4u>& tree, std::span<PieceTriangle> triangles) {
  constexpr size_t leaf_size = 4;
  Aabb box;
  for (const PieceTriangle& triangle : triangles) {
    for (const vec3f corner : triangle.corners) box = merge(box, {corner, corner});
  }
  const size_t node = tree.size();
  tree.insert(tree.end(), {entry_of(box.low), entry_of(box.high)});
  if (triangles.size() <= leaf_size) {
    tree[node + 1].w = static_cast<u32>(triangles.size());
    for (const auto& [corners, normals, number] : triangles) {
      vec4u last(0, 0, 0, number);
      for (u32 i = 0; i < 3; ++i) last[i] = pack4x8snorm(vec4f(normals[i], 0));
      tree.insert(tree.end(), {entry_of(corners[0]), entry_of(corners[1]), entry_of(corners[2]), last});
    }
  } else {
    const vec3f sides = box.high - box.low;
    const u32 axis = sides.x >= max(sides.y, sides.z) ? 0 : sides.y >= sides.z ? 1 : 2;
    std::ranges::nth_element(triangles, triangles.begin() + std::ssize(triangles) / 2, {},
                             [axis](const PieceTriangle& triangle) {
                               return triangle.corners[0][axis] + triangle.corners[1][axis] + triangle.corners[2][axis];
                             });
    add_subtree(tree, triangles.first(triangles.size() / 2));
    add_subtree(tree, triangles.subspan(triangles.size() / 2));
  }
  tree[node].w = static_cast<u32>(tree.size());
}

}  // namespace

void add_piece_surface(PreparedShape& hull, std::vector<PieceTriangle> triangles, bool is_sheet) {
  WEFT_EXPECTS(hull.geometry.type == ShapeType::hull && hull.entries[0].w == 0);
  // The normal of a sliver is mostly rounding, and that of a speck would underflow when it is normalised.
  std::erase_if(triangles, [](const PieceTriangle& triangle) {
    const vec3f u = triangle.corners[1] - triangle.corners[0];
    const vec3f v = triangle.corners[2] - triangle.corners[0];
    return !(length(cross(u, v)) > max(1e-6F * length(u) * length(v), 1e-18F));
  });
  std::vector<vec4u> tree;
  add_subtree(tree, triangles);
  hull.entries[0].w = static_cast<u32>(tree.size());
  hull.entries[1].w = is_sheet ? 1 : 0;
  hull.entries.insert(hull.entries.end(), tree.begin(), tree.end());
}

void set_mesh_volume(std::span<PreparedShape> pieces, double volume) {
  double total = 0;
  for (const PreparedShape& piece : pieces) total += piece.mass.mass;
  for (PreparedShape& piece : pieces) {
    piece.entries[2].w = std::bit_cast<u32>(static_cast<f32>(volume / total));
    piece.update_hash();
  }
}

bool has_valid_piece_surface(const Geometry& hull, std::span<const vec4u> pool) {
  if (pool[hull.first].w == 0) return true;
  const auto filled = std::bit_cast<f32>(pool[size_t{hull.first} + 2].w);
  if (!(filled >= 0 && filled <= large_float)) return false;
  const auto tree = pool.subspan(size_t{hull.first} + hull.vertices + size_t{2} * hull.faces, pool[hull.first].w);
  std::vector<size_t> nodes{0};
  while (nodes.back() + piece_node_entries <= tree.size())
    nodes.push_back(nodes.back() + piece_node_entries + size_t{piece_triangle_entries} * tree[nodes.back() + 1].w);
  return nodes.back() == tree.size() && std::all_of(nodes.begin(), nodes.end() - 1, [&](size_t node) {
           return tree[node].w > node && std::ranges::binary_search(nodes, size_t{tree[node].w});
         });
}

}  // namespace weft::rigid
