#include "rigid/vehicles/wheel_clearance.hpp"

#include <weft/detail/rigid/ray_cast.hpp>

namespace weft::rigid {
namespace {

/// Returns how far a ray runs within a closed mesh, or nothing if it starts outside. Then it first meets the mesh from
/// the front, or not at all.
std::optional<f32> way_out_of(const Mesh& mesh, vec3f origin, vec3f direction) {
  f32 nearest = detail::large_float;
  bool leaves = false;
  for (const std::array<u32, 3>& triangle : mesh.triangles) {
    detail::Triangle corners;
    for (u32 k = 0; k < 3; ++k) {
      const auto [x, y, z] = mesh.vertices[triangle[k]];
      corners[k] = vec3f(x, y, z);
    }
    const f32 way = detail::intersect_triangle(origin, direction, corners).t;
    if (!(way >= 0 && way < nearest)) continue;
    nearest = way;
    leaves = dot(cross(corners[1] - corners[0], corners[2] - corners[0]), direction) > 0;
  }
  return leaves ? std::optional(nearest) : std::nullopt;
}

}  // namespace

WheelClearance::WheelClearance(std::span<const Collider> colliders, vec3f up) : up_(up) {
  for (const Collider& collider : colliders) {
    // The wheels have the filter of the first collider.
    const Filter wheels = colliders[0].filter;
    const bool meets_their_ground = (wheels.groups & ~collider.filter.groups) == 0 && wheels.groups != 0 &&
                                    (wheels.mask & ~collider.filter.mask) == 0 && wheels.mask != 0;
    if (meets_their_ground && !collider.is_sensor) solids_.emplace_back(collider.pose, collider.shape.surface());
  }
}

std::optional<f32> WheelClearance::depth_below(vec3f point) const {
  std::optional<f32> deepest;
  for (const auto& [pose, mesh] : solids_) {
    const vec3f origin = inverse(pose.rotation) * (point - pose.position);
    const vec3f up = inverse(pose.rotation) * up_;
    // A mesh need not be closed, so it must lie above the point too.
    if (way_out_of(mesh, origin, up)) deepest = std::max(deepest, way_out_of(mesh, origin, -up));
  }
  return deepest;
}

}  // namespace weft::rigid
