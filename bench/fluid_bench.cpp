// A cube of water, 2 m on a side for a million particles, collapses in a tank that is three times as long.
#include <numbers>
#include <numeric>
#include <unordered_map>
#include <weft/deformable.hpp>

#include "timing.hpp"

namespace bench {
namespace {

/// Returns the water's density over that at rest, less 1, around a sample of the particles that have water all around.
/// It counts particles with the kernel (1 − q²)³ over four spacings, and so owes nothing to the solver's own measure.
std::vector<double> water_compressions(const std::vector<weft::vec3f>& points, float spacing) {
  const float reach = 4 * spacing;
  const auto key_of = [](weft::vec3i cell) { return (std::int64_t{cell.x} * 65536 + cell.y) * 65536 + cell.z; };
  std::unordered_map<std::int64_t, std::vector<weft::vec3f>> cells;
  for (const weft::vec3f point : points) cells[key_of(weft::vec3i(floor(point / reach)))].push_back(point);
  std::vector<double> compressions;
  for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / 20000) {
    double sum = 0;
    for (int k = 0; k < 27; ++k) {
      const auto cell =
          cells.find(key_of(weft::vec3i(floor(points[i] / reach)) + weft::vec3i(k % 3, k / 3 % 3, k / 9) - 1));
      if (cell == cells.end()) continue;
      for (const weft::vec3f other : cell->second)
        sum += std::pow(std::max(1.0 - dot(other - points[i], other - points[i]) / (reach * reach), 0.0), 3);
    }
    // The kernel's integral is 64π / 315 times the cube of its reach. What is rarefied would hide what is compressed.
    const double compression = sum * 315 / (64 * std::numbers::pi * 64) - 1;
    if (compression > -0.01) compressions.push_back(compression);
  }
  return compressions;
}

/// Reports the mean wall time of a step through the collapse, the run along the floor and the rise up the far wall.
void add_dam_break(int side) {
  add("fluid/" + std::to_string(side * side * side), {0}, [=](benchmark::State& state, std::size_t) {
    using namespace weft::rigid;
    using weft::vec3f;
    constexpr float spacing = 0.02F;
    constexpr int parts = 6;
    const float edge = spacing * static_cast<float>(side);
    const int steps_each = static_cast<int>(std::lround(15 * std::sqrt(edge / 2)));
    const vec3f tank(3 * edge, 0, edge);
    World world(device());
    for (const vec3f normal : {vec3f(0, 1, 0), vec3f(1, 0, 0), vec3f(0, 0, 1), vec3f(-1, 0, 0), vec3f(0, 0, -1)})
      world.add(BodyDef{
          .motion = Motion::fixed, .colliders = {Collider{Plane{normal}}}, .position = -min(normal, 0.0F) * tank});
    weft::deformable::System system(world);
    const weft::deformable::Id water = system.add(weft::deformable::FluidDef{
        .shape = weft::rigid::Box{vec3f(edge)}, .position = vec3f(edge / 2), .spacing = spacing});
    world.step();
    system.wait();

    double most_compression = 0;
    double slowest = 0;
    std::ptrdiff_t held = side * side * side;
    while (state.KeepRunning()) {
      double seconds = 0;
      for (int part = 0; part < parts; ++part) {
        const double taken = wall_seconds([&] {
          for (int step = 0; step < steps_each; ++step) world.step();
          system.wait();
        });
        seconds += taken;
        slowest = std::max(slowest, taken / steps_each);
        const std::vector<vec3f> points = system.read(water).positions;
        held = std::min(held, std::ranges::count_if(points, [&](vec3f p) {
                          return p.x > 0 && p.y > 0 && p.z > 0 && p.x < tank.x && p.z < tank.z;
                        }));
        const std::vector<double> compressions = water_compressions(points, spacing);
        const double sum = std::accumulate(compressions.begin(), compressions.end(), 0.0);
        most_compression = std::max(most_compression, sum / std::max(static_cast<double>(compressions.size()), 1.0));
      }
      state.SetIterationTime(seconds / (parts * steps_each));
    }
    state.counters["slowest_ms"] = 1e3 * slowest;
    state.counters["compression"] = most_compression;
    state.counters["leaked"] = static_cast<double>(side * side * side - held);
    if (most_compression < 0.01 && held == side * side * side) return;
    any_result_was_wrong = true;
    state.SkipWithError(("the water is compressed by " + std::to_string(100 * most_compression) +
                         "%, and the tank holds " + std::to_string(held) + " particles")
                            .c_str());
  });
}

}  // namespace

void add_fluid_benchmarks() {
  add_dam_break(20);
  if (device().info().traits.is_wide) add_dam_break(100);
}

}  // namespace bench
