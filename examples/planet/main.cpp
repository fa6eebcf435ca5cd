// A force of your own on rigid bodies: crates fall onto a small planet from all sides, and a moon circles it.
#include <iostream>
#include <weft/rigid.hpp>

#include "planet.weft.hpp"

int main() try {
  using namespace weft;
  using namespace weft::rigid;
  static constexpr f32 strength = 250;
  World world(Device::open(), {.gravity = {}});
  world.before_step(
      [](const Step& step) { step.commands.dispatch_over(planet::pull_bodies, {strength, step.bodies}, step.bodies); });

  world.add({.motion = Motion::fixed, .colliders = {{Sphere{5}}}});
  const BodyId moon =
      world.add({.colliders = {{Sphere{1}}}, .position = {20, 0, 0}, .velocity = {0, 0, std::sqrt(strength / 20)}});
  std::vector<BodyId> crates;
  for (Random random(1, 0); crates.size() < 50;) {
    const vec3f way{random.normal(), random.normal(), random.normal()};
    crates.push_back(
        world.add({.colliders = {{Box{vec3f(0.5f)}}}, .position = (7 + 3 * random.uniform()) * normalize(way)}));
  }

  for (int step = 0; step < 300; ++step) world.step();
  const auto has_landed = [&](BodyId crate) { return length(world.read(crate).position) < 6; };
  std::cout << "After 5 s, " << std::ranges::count_if(crates, has_landed) << " crates have landed, and the moon is "
            << length(world.read(moon).position) << " m from the centre.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
