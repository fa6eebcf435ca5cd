// Groups a solid's triangles into patches, and puts its vertices into an order in which neighbours lie together.
#include <numeric>

#include "deformable/solid/solid.hpp"

namespace weft::deformable::solid {
namespace {

/// Orders indices of points as the leaves of a k-d tree are, each of which has `leaf` of them but the last.
void order_by_bisection(std::span<u32> indices, const std::vector<vec3f>& points, std::size_t leaf) {
  if (indices.size() <= leaf) return;
  vec3f low(infinity);
  vec3f high(-infinity);
  for (const u32 i : indices) {
    low = min(low, points[i]);
    high = max(high, points[i]);
  }
  const vec3f size = high - low;
  const u32 axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  const std::size_t half = leaf * ((indices.size() + leaf) / (2 * leaf));
  std::ranges::nth_element(indices, indices.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](u32 i) { return std::pair(points[i][axis], i); });
  order_by_bisection(indices.first(half), points, leaf);
  order_by_bisection(indices.subspan(half), points, leaf);
}

}  // namespace

void add_patches(const Solid& solid, const CornerLists& lists, Elements& elements) {
  std::vector<vec3f> centers;
  for (const auto& [a, b, c] : solid.triangles) centers.push_back((solid.rest[a] + solid.rest[b] + solid.rest[c]) / 3);
  std::vector<u32>& slots = elements.patch_slots;
  slots.resize(centers.size());
  std::iota(slots.begin(), slots.end(), 0U);
  order_by_bisection(slots, centers, patch_size);
  slots.resize((slots.size() + patch_size - 1) / patch_size * patch_size, none);

  for (u32 i = 0; i < solid.rest.size(); ++i)
    if (!lists.of(i).empty()) elements.surface_vertices.push_back(i);
  order_by_bisection(elements.surface_vertices, solid.rest, patch_size);
}

}  // namespace weft::deformable::solid
