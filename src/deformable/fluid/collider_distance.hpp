// The distance of a particle from a collider.
#pragma once

#include <weft/rigid/collision_query.hpp>

#include "deformable/fluid/fluid_data.hpp"

namespace weft::deformable {

inline bool stops_fluid(const rigid::detail::Proxy& proxy, const FluidMaterial& fluid) {
  return !proxy.has(rigid::detail::Proxy::sensor) && proxy.filter.meets(fluid.filter);
}

inline bool is_behind_one_side(const rigid::detail::Proxy& proxy, vec3f local_point) {
  return proxy.has(rigid::detail::Proxy::one_sided) && local_point.y < 0;
}

/// Returns the outward normal in the collider's frame, and the distance in w. A box has a formula of its own, because
/// GJK loses its digits on a floor that is thousands of spacings wide.
inline vec4f distance_from_leaf(rigid::CollisionQuery world, rigid::BvhLeaf leaf, vec3f local_point, f32 spacing) {
  const rigid::detail::Geometry shape = world.broad_phase.proxies[leaf.collider].geometry;
  if (shape.type == rigid::ShapeType::box) {
    const vec3f half = shape.size;
    const vec3f outside = local_point - clamp(local_point, -half, half);
    const vec3f normal =
        rigid::normalize_or(outside, rigid::detail::dominant_axis(abs(local_point) - half, local_point));
    return {normal, dot(normal, local_point - rigid::detail::box_support(half, normal))};
  }
  const rigid::detail::Separation found =
      rigid::detail::separation_of_point(world.broad_phase.pool, shape, leaf.triangle, local_point, 0.1F * spacing);
  return {found.normal, found.distance};
}

/// Returns whether a new particle lies in a solid, on a surface, or under a height field.
inline bool is_buried(rigid::CollisionQuery world, vec3f point, const FluidMaterial& fluid) {
  const f32 tolerance = 0.05F * fluid.spacing;
  bool is_inside = false;
  const auto local = [&](const rigid::detail::Proxy& proxy) {
    return inverse(proxy.rotation) * (point - vec3f(proxy.position));
  };
  world.for_each_leaf(point, vec3f(), tolerance, [&](rigid::BvhLeaf leaf) {
    const rigid::detail::Proxy& proxy = world.broad_phase.proxies[leaf.collider];
    if (is_inside || !stops_fluid(proxy, fluid) || is_behind_one_side(proxy, local(proxy))) return;
    is_inside = distance_from_leaf(world, leaf, local(proxy), fluid.spacing).w < tolerance;
  });
  const vec3f up(0, farthest_spacings * fluid.spacing, 0);
  world.for_each_leaf(point, up, [&](rigid::BvhLeaf leaf) {
    const rigid::detail::Proxy& proxy = world.broad_phase.proxies[leaf.collider];
    if (proxy.geometry.type != rigid::ShapeType::height_field || !stops_fluid(proxy, fluid)) return;
    const rigid::LeafHit hit = world.intersect(leaf, point, up);
    if (hit.is_hit() && dot(hit.normal, proxy.front()) < 0) is_inside = true;
  });
  return is_inside;
}

}  // namespace weft::deformable
