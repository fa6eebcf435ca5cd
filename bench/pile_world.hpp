#pragma once

#include <weft/rigid.hpp>

#include "pile.hpp"

namespace bench {

/// The cubes are its first bodies.
inline weft::rigid::World world_of(const weft::Device& device, const Pile& pile,
                                   weft::rigid::Settings settings = {.sleep = false}) {
  using namespace weft::rigid;
  World world(device, settings);
  BodyDef cube{.colliders = {{weft::rigid::Box{{1, 1, 1}}, {}, {.friction = 0.5F}}}, .mass = 1};
  for (const PileBox& box : pile.cubes) {
    cube.position = box.pose.position;
    cube.rotation = box.pose.rotation;
    world.add(cube);
  }
  for (const PileBox& box : pile.bin)
    world.add({.motion = Motion::fixed,
               .colliders = {{weft::rigid::Box{box.size}, {}, {.friction = 0.5F}}},
               .position = box.pose.position});
  return world;
}

inline PileQuality quality_of(weft::rigid::World& world, Pile pile) {
  const std::vector<weft::rigid::Body> bodies = world.bodies().read();
  for (std::size_t i = 0; i < pile.cubes.size(); ++i)
    pile.cubes[i] = {bodies[i].pose(), {1, 1, 1}, length(bodies[i].velocity)};
  return PileQuality(pile);
}

}  // namespace bench
