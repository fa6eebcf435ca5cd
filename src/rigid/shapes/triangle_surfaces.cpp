#include "rigid/shapes/triangle_surfaces.hpp"

#include "base/contract.hpp"

namespace weft::rigid {

PreparedShape with_surfaces(const PreparedShape& shape, std::span<const Surface> surfaces,
                            std::span<const u32> indices) {
  WEFT_EXPECTS(shape.geometry.has_triangles());
  const u32 vertices = shape.geometry.vertices;
  PreparedShape result{shape.geometry, shape.pose, {shape.entries.begin(), shape.entries.begin() + vertices}};
  for (const Surface& surface : surfaces) std::ranges::copy(surface.packed(), std::back_inserter(result.entries));
  result.geometry.vertices = static_cast<u32>(result.entries.size());
  for (u32 t = 0; t < shape.geometry.faces; ++t) {
    const vec4u corners = shape.entries[vertices + 2 * t];
    const vec4u ring = shape.entries[vertices + 2 * t + 1];
    const u32 index = indices[t + ring.w];
    result.entries.insert(result.entries.end(), {vec4u(corners.xyz(), index == none ? 0 : vertices + 2 * index), ring});
  }
  result.update_hash();
  return result;
}

u32 true_vertex_count(const Geometry& shape, std::span<const vec4u> pool) {
  u32 count = shape.vertices;
  while (shape.has_triangles() && count > 2 && pool[shape.first + count - 1].w != 0) count -= 2;
  return count;
}

std::vector<Surface> triangle_surfaces(const Geometry& shape, std::span<const vec4u> pool) {
  std::vector<Surface> surfaces;
  for (u32 i = true_vertex_count(shape, pool); i < shape.vertices; i += 2)
    surfaces.push_back(Surface::unpacked(pool[shape.first + i], pool[shape.first + i + 1]));
  return surfaces;
}

}  // namespace weft::rigid
