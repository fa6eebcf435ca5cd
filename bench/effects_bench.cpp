#include <weft/effects.hpp>

#include "timing.hpp"

namespace bench {
namespace {

constexpr double step_seconds = 1.0 / 60;
constexpr int steps_of_life = 100;

struct Fountains {
  weft::u32 instances = 1;
  weft::u32 each = 0;  ///< Alive in the steady state.
  weft::u32 capacity = 0;
  bool sorts = false;
};

/// In each step 1% are born and 1% die. Lifetimes vary, so that the dead lie scattered among the living.
weft::effects::Effect fountain(const Fountains& setup) {
  using namespace weft::effects;
  constexpr double mean_life = steps_of_life * step_seconds;
  return {.name = "fountain",
          .capacity = setup.capacity,
          .spawn = {Rate{setup.each / mean_life}},
          .init = {{terms::velocity, 3 * terms::on_sphere()}, {terms::lifetime, mean_life * terms::uniform(0.5, 1.5)}},
          .update = {Accelerate{{0, -9.81, 0}}, Drag{0.5}}};
}

bool is_right(weft::effects::System& system, const Fountains& setup, const std::vector<weft::u32>& order) {
  const std::vector<weft::effects::Particle> particles = system.read("fountain");
  const double share = static_cast<double>(particles.size()) / setup.instances / setup.each;
  const auto has_its_speed = [](const weft::effects::Particle& particle) {
    const float kept = std::exp(-0.5F * particle.age);
    return std::abs(length(particle.velocity + weft::vec3f(0, 19.62F * (1 - kept), 0)) - 3 * kept) < 0.1F;
  };
  const auto nearness = [&](weft::u32 i) { return std::pair(-particles.at(i).position.z, i); };
  return std::abs(share - 1) < 0.03 && system.statistics("fountain").dropped == 0 &&
         std::ranges::is_sorted(particles, {}, &weft::effects::Particle::id) &&
         std::ranges::all_of(particles, has_its_speed) &&
         (!setup.sorts || (order.size() == particles.size() && std::ranges::is_sorted(order, {}, nearness)));
}

void add_fountains(const std::string& name, Fountains setup) {
  add(name, {0}, [=](benchmark::State& state, std::size_t) {
    device().trim();
    const std::uint64_t bytes_before = device().memory_use().buffer_bytes;
    weft::effects::System system(device());
    system.add(fountain(setup));
    for (weft::u32 i = 0; i < setup.instances; ++i) system.start("fountain", {.pose = {weft::vec3f(i, 0, 0)}});
    for (int step = 0; step < 2 * steps_of_life; ++step) system.step();
    const weft::Buffer<weft::u32> room(device(), setup.sorts ? setup.capacity : 0);
    weft::View<weft::u32> order = room;
    const std::uint64_t bytes = device().memory_use().buffer_bytes - bytes_before;
    const auto work = [&](weft::Commands& commands) {
      system.step(commands, step_seconds);
      if (setup.sorts) order = system.sort_by_depth(commands, "fountain", {0, 0, 1}, room);
    };
    measure_on_device(state, {}, work, [&] { return is_right(system, setup, order.read()); });
    state.counters["bytes_each"] = static_cast<double>(bytes + device().memory_use().scratch_bytes) / setup.capacity;
  });
}

}  // namespace

void add_effects_benchmarks() {
  const weft::u32 many = device().info().traits.is_wide ? 10'000'000 : 1'000'000;
  add_fountains("effects_step/" + std::to_string(many), {1, many, many + many / 50});
  add_fountains("effects_sorted/" + std::to_string(many), {1, many, many + many / 50, true});
  if (device().info().traits.is_wide) add_fountains("effects_sorted/100000000", {1, 100'000'000, 102'000'000, true});
  add_fountains("effects_instances/1000", {1000, 1000, 1'020'000});
  add_fountains("effects_sparse", {1, 1000, many});
}

}  // namespace bench
