#include "pile_world.hpp"
#include "timing.hpp"

namespace bench {
namespace {

/// Reports the mean wall time of a step once the pile has fallen.
void add_pile(std::size_t count) {
  add("rigid_pile/" + std::to_string(count), {0}, [=](benchmark::State& state, std::size_t) {
    const Pile pile(count);
    device().trim();
    const std::uint64_t bytes_before = device().memory_use().buffer_bytes;
    weft::rigid::World world = world_of(device(), pile);
    const auto run = [&](int steps) {
      for (int step = 0; step < steps; ++step) world.step();
      world.wait();
    };
    while (state.KeepRunning()) {
      state.counters["falling_ms"] = 1e3 * wall_seconds([&] { run(Pile::settling_steps); }) / Pile::settling_steps;
      state.SetIterationTime(wall_seconds([&] { run(Pile::timed_steps); }) / Pile::timed_steps);
    }
    const PileQuality quality = quality_of(world, pile);
    state.counters["recording_ms"] = 1e3 * wall_seconds([&] { world.step(); });
    const weft::MemoryUse memory = device().memory_use();
    state.counters["bytes"] = static_cast<double>(memory.buffer_bytes + memory.scratch_bytes - bytes_before);
    state.counters["contacts"] = world.statistics().contacts;
    state.counters["under_2_cm"] = quality.under_2_cm;
    state.counters["under_5_cm"] = quality.under_5_cm;
    state.counters["still"] = quality.still;
    if (quality.is_good()) return;
    any_result_was_wrong = true;
    state.SkipWithError(("the pile fails its checks: " + quality.text()).c_str());
  });
}

/// Reports the mean wall time of a step that has next to no work: eight cubes that rest on the ground, and stay awake.
void add_eight_cubes() {
  add("rigid_eight_cubes", {0}, [](benchmark::State& state, std::size_t) {
    using namespace weft::rigid;
    using weft::vec3f;
    constexpr int steps = 300;
    World world(device(), {.sleep = false});
    world.add(BodyDef{.motion = Motion::fixed, .colliders = {Collider{Plane()}}});
    for (int i = 0; i < 8; ++i)
      world.add(BodyDef{.colliders = {Collider{weft::rigid::Box{vec3f(1)}}},
                        .position = {2.0F * static_cast<float>(i), 0.5F, 0}});
    const auto run = [&] {
      for (int step = 0; step < steps; ++step) world.step();
      world.wait();
    };
    run();
    while (state.KeepRunning()) state.SetIterationTime(wall_seconds(run) / steps);
    if (world.statistics().contacts == 8) return;
    any_result_was_wrong = true;
    state.SkipWithError("the cubes do not rest on the ground");
  });
}

}  // namespace

void add_rigid_benchmarks() {
  add_eight_cubes();
  add_pile(10'000);
  if (!device().info().traits.is_wide) return;
  add_pile(100'000);
  add_pile(1'000'000);
}

}  // namespace bench
