// A dam breaks: a column of water in a corner spreads over the floor.
#include <iostream>
#include <weft/primitives.hpp>
#include <weft/weft.hpp>

#include "fluid.weft.hpp"

int main() try {
  using namespace fluid;
  std::vector<Drop> column;
  column.reserve(4096);
  for (u32 i = 0; i < 4096; ++i) column.push_back({spacing * (vec3f(i % 16, i / 256, i / 16 % 16) + 0.5f), {}});

  const Device device = Device::open();
  Buffer<Drop> drops(device, column);
  Buffer<Drop> moved(device, drops.size());
  const Buffer<u32> keys(device, drops.size());
  const Buffer<f32> pressures(device, drops.size());
  const Buffer<BucketRange> cells(device, cells_on_a_side * cells_on_a_side * cells_on_a_side);

  for (int report = 1; report <= 4; ++report) {
    Commands commands(device);
    for (int step = 0; step < 250; ++step) {
      commands.dispatch_over(find_cells, {drops, keys}, drops);
      bucket_sort(commands, keys, drops, cells);
      commands.dispatch_over(find_pressures, {{drops, cells}, pressures}, drops);
      commands.dispatch_over(move_drops, {{drops, cells}, pressures, moved}, drops);
      std::swap(drops, moved);
    }
    commands.submit();
    vec3f center;
    for (const Drop& drop : drops.read()) center += drop.position / static_cast<f32>(drops.size());
    std::cout << "After " << 0.25 * report << " s the water's centre is at (" << center.x << ", " << center.y << ", "
              << center.z << ").\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
