#include <iostream>
#include <vector>
#include <weft/weft.hpp>

#include "particles.weft.hpp"  // generated; includes particles.hpp

int main() try {
  const weft::u32 n = 100'000;
  std::vector<demo::Particle> initial;
  initial.reserve(n);
  for (weft::u32 i = 0; i < n; ++i) initial.push_back({.pos = {i + 1, 0, 0}, .vel = {0, 1, 2}});

  const auto device = weft::Device::open();
  const weft::Buffer<demo::Particle> particles(device, initial, "particles");

  weft::Commands commands(device);
  for (int step = 0; step < 64; ++step) {
    commands.dispatch_threads(demo::step_particles, {.params = demo::SimParams{1.0f / 64, n}, .particles = particles},
                              n);
  }
  commands.submit();

  const weft::vec3f last = particles.read().back().pos;
  std::cout << "Moved " << n << " particles for one second on " << to_string(device.info().kind) << " ("
            << device.info().adapter << ").\nThe last is at (" << last.x << ", " << last.y << ", " << last.z << ").\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
