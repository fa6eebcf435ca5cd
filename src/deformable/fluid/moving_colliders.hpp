#pragma once

#include "deformable/fluid/collider_distance.hpp"
#include "deformable/fluid/walls.hpp"

namespace weft::deformable {

/// A world's colliders, where the fluid has their bodies.
struct MovingColliders {
  rigid::CollisionQuery world;  ///< Its boxes hold the paths that the world's solver gave to the bodies.
  Storage<BodyMotion> motions;
  Storage<u32> stray;  ///< The bits of the farthest that a body has left that path.

  /// Calls `visit(leaf, proxy)` for what a sphere on the path may meet.
  template <class Visit>
  void for_each(vec3f origin, vec3f path, f32 radius, const FluidMaterial& fluid, const Visit& visit) const {
    const rigid::detail::BroadPhase::SlabTest slabs(origin, path, vec3f(radius));
    f32 margin = std::bit_cast<f32>(stray[0]);
    const auto enters = [&](u32 node, rigid::detail::Aabb box) {
      if (node == world.broad_phase.roots->fixed) margin = 0;
      return slabs.entry({box.low - margin, box.high + margin}) <= 1;
    };
    world.broad_phase.traverse(world.broad_phase.first_node(), enters, [&](rigid::BvhLeaf leaf) {
      const rigid::detail::Proxy& proxy = world.broad_phase.proxies[leaf.collider];
      if (stops_fluid(proxy, fluid)) visit(leaf, proxy);
    });
  }
};

}  // namespace weft::deformable
