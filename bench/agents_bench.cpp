// Crowds of characters and fleets of vehicles on rolling hills.
#include <numbers>
#include <weft/rigid.hpp>

#include "timing.hpp"

namespace bench {
namespace {

using weft::f32;
using weft::vec3f;
namespace rigid = weft::rigid;

constexpr int agent_settling_steps = 60;
constexpr int agent_timed_steps = 120;

/// Its slopes reach 10°.
f32 hill_height(f32 x, f32 z) { return 1.2F * std::sin(x / 9) * std::cos(z / 11) + 0.1F * std::sin((x + z) / 3); }

/// Returns a world with hills that are so wide, in cells of `cell`.
rigid::World hilly_world(f32 width, f32 cell) {
  const auto columns = static_cast<weft::u32>(width / cell) + 1;
  rigid::HeightField field{columns, {}, {width, width}};
  const auto place = [&](weft::u32 i) { return width * (static_cast<f32>(i) / static_cast<f32>(columns - 1) - 0.5F); };
  for (weft::u32 i = 0; i < columns * columns; ++i)
    field.heights.push_back(hill_height(place(i % columns), place(i / columns)));
  rigid::World world(device());
  world.add(rigid::BodyDef{.motion = rigid::Motion::fixed, .colliders = {{std::move(field)}}});
  return world;
}

/// Returns the place on the hills of one of `side` × `side` things.
vec3f place_on_hills(std::size_t i, std::size_t side, f32 spacing) {
  const auto along = [&](std::size_t k) { return spacing * (static_cast<f32>(k) - static_cast<f32>(side - 1) / 2); };
  return {along(i % side), hill_height(along(i % side), along(i / side)), along(i / side)};
}

/// Returns a number from 0 to 1.
f32 random_fraction(std::size_t i) { return static_cast<f32>(scramble(i) % 10'000) / 10'000; }

void time_agent_steps(benchmark::State& state, rigid::World& world) {
  const auto run = [&](int steps) {
    for (int step = 0; step < steps; ++step) world.step();
    world.wait();
  };
  world.compile();
  run(agent_settling_steps);
  while (state.KeepRunning()) state.SetIterationTime(wall_seconds([&] { run(agent_timed_steps); }) / agent_timed_steps);
  state.counters["contacts"] = world.statistics().contacts;
  state.counters["substeps"] = world.statistics().substeps;
}

void require_quality(benchmark::State& state, bool is_good, const char* complaint) {
  if (is_good) return;
  any_result_was_wrong = true;
  state.SkipWithError(complaint);
}

/// Returns the least level distance between two of the points.
f32 least_distance(std::vector<vec3f> points) {
  std::ranges::sort(points, {}, [](vec3f point) { return point.x; });
  f32 least = std::numeric_limits<f32>::max();
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t k = i + 1; k < points.size() && points[k].x - points[i].x < least; ++k)
      least = std::min(least, weft::distance(points[i].xz(), points[k].xz()));
  }
  return least;
}

/// They start 1.5 m apart, and walk at 1.5 m/s in directions of their own, so they keep meeting. All must stay on the
/// ground and out of one another, and must have come some way.
void add_characters(std::size_t side) {
  add("characters/" + std::to_string(side * side), {0}, [=](benchmark::State& state, std::size_t) {
    constexpr f32 spacing = 1.5F;
    rigid::World world = hilly_world(spacing * static_cast<f32>(side) + 20, 1);
    for (std::size_t i = 0; i < side * side; ++i) {
      const f32 heading = 2 * std::numbers::pi_v<f32> * random_fraction(i);
      world.add_character({.position = place_on_hills(i, side, spacing),
                           .velocity = 1.5F * vec3f(std::cos(heading), 0, std::sin(heading))});
    }
    time_agent_steps(state, world);

    std::vector<vec3f> feet;
    double grounded = 0;
    double way = 0;
    f32 off_ground = 0;
    for (const rigid::CharacterState& each : world.characters().states.read()) {
      way += weft::distance(vec3f(each.position), place_on_hills(feet.size(), side, spacing));
      grounded += each.is_grounded ? 1 : 0;
      off_ground = std::max(off_ground, std::abs(each.position.y - hill_height(each.position.x, each.position.z)));
      feet.push_back(each.position);
    }
    const auto count = static_cast<double>(feet.size());
    const f32 nearest = least_distance(feet);
    state.counters["grounded"] = grounded / count;
    state.counters["mean_way_m"] = way / count;
    state.counters["off_ground_m"] = off_ground;
    state.counters["nearest_m"] = nearest;
    require_quality(state, grounded == count && way > 2.5 * count && off_ground < 0.03F && nearest > 0.58F,
                    "the characters have left the ground, overlap, or have not walked");
  });
}

/// They start 10 m apart, and pull away with throttles and steering of their own. All must be upright, have moved off,
/// and be carried by their wheels.
void add_vehicles(std::size_t side) {
  add("vehicles/" + std::to_string(side * side), {0}, [=](benchmark::State& state, std::size_t) {
    constexpr f32 spacing = 10;
    constexpr f32 mass = 1200;
    rigid::World world = hilly_world(spacing * static_cast<f32>(side) + 60, 2);
    const rigid::Shape box = rigid::Box{{4, 0.6F, 1.7F}};
    std::vector<rigid::BodyId> bodies;
    for (std::size_t i = 0; i < side * side; ++i) {
      bodies.push_back(world.add(rigid::BodyDef{
          .colliders = {{box}}, .position = place_on_hills(i, side, spacing) + vec3f(0, 0.9F, 0), .mass = mass}));
      rigid::VehicleDef car{.body = bodies.back()};
      for (const f32 x : {1.25F, -1.25F}) {
        for (const f32 z : {0.8F, -0.8F})
          car.wheels.push_back(
              {.position = {x, -0.2F, z}, .radius = 0.3F, .travel = 0.25F, .stiffness = 30'000, .steers = x > 0});
      }
      world.drive(world.add_vehicle(car),
                  {.throttle = 0.6F + 0.1F * random_fraction(i), .steer = 0.02F + 0.02F * random_fraction(~i)});
    }
    time_agent_steps(state, world);

    const std::vector<rigid::Body> all = world.bodies().read();
    f32 least_upright = 1;
    f32 height_error = 0;
    for (const rigid::BodyId id : bodies) {
      const rigid::Body& body = all[id.index];
      least_upright = std::min(least_upright, (body.rotation * vec3f(0, 1, 0)).y);
      height_error =
          std::max(height_error, std::abs(body.position.y - hill_height(body.position.x, body.position.z) - 0.652F));
    }
    const auto count = static_cast<double>(bodies.size());
    double speed = 0;
    double weights = 0;
    for (const rigid::VehicleState& each : world.vehicles().states.read()) speed += each.speed / count;
    for (const rigid::WheelState& each : world.vehicles().wheels.read())
      weights += each.force.y / (mass * 9.81 * count);
    state.counters["least_upright"] = least_upright;
    state.counters["height_error_m"] = height_error;
    state.counters["mean_speed"] = speed;
    state.counters["weight_on_wheels"] = weights;
    require_quality(state, least_upright > 0.9F && height_error < 0.2F && speed > 6 && std::abs(weights - 1) < 0.03,
                    "the vehicles have tipped, left the ground, or have not driven");
  });
}

}  // namespace

void add_agent_benchmarks() {
  const bool is_wide = device().info().traits.is_wide;
  add_characters(is_wide ? 100 : 30);
  add_vehicles(is_wide ? 64 : 16);
}

}  // namespace bench
