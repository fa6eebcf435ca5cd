// Layers of cloth that fall on a sphere, and a pile of soft cubes.
#include <algorithm>
#include <unordered_map>
#include <weft/deformable.hpp>

#include "timing.hpp"

namespace bench {
namespace solids {
namespace {

using namespace weft;
using deformable::Vertices;

bool passes_through(vec3f p, vec3f q, const std::array<vec3f, 3>& face) {
  const auto side = [](vec3f a, vec3f b, vec3f c, vec3f d) { return dot(cross(b - a, c - a), d - a); };
  const auto& [a, b, c] = face;
  if (p == a || p == b || p == c || q == a || q == b || q == c) return false;
  const vec3f turns(side(p, q, a, b), side(p, q, b, c), side(p, q, c, a));
  return (all(greater_than(turns, vec3f(1e-13F))) || all(less_than(turns, vec3f(-1e-13F)))) &&
         side(a, b, c, p) * side(a, b, c, q) < 0;
}

/// Returns the share of the triangles that have an edge through another triangle. `cell` is about an edge's length.
double crossing_share(const std::vector<Vertices>& surfaces, f32 cell) {
  std::vector<std::array<vec3f, 3>> faces;
  std::unordered_map<u64, std::vector<u32>> cells;
  for (const Vertices& surface : surfaces) {
    for (const auto& [a, b, c] : surface.triangles) {
      const auto& face =
          faces.emplace_back(std::array{surface.positions[a], surface.positions[b], surface.positions[c]});
      const vec3u low(min(face[0], min(face[1], face[2])) / cell + 1e5F);
      const vec3u high(max(face[0], max(face[1], face[2])) / cell + 1e5F);
      for (u64 z = low.z; z <= high.z; ++z)
        for (u64 y = low.y; y <= high.y; ++y)
          for (u64 x = low.x; x <= high.x; ++x)
            cells[x | y << 20 | z << 40].push_back(static_cast<u32>(faces.size() - 1));
    }
  }
  std::vector<bool> crosses(faces.size());
  for (const auto& [key, members] : cells)
    for (const u32 i : members)
      for (const u32 j : members)
        for (u32 k = 0; k < 3; ++k)
          if (passes_through(faces[i][k], faces[i][(k + 1) % 3], faces[j])) crosses[i] = true;
  return static_cast<double>(std::count(crosses.begin(), crosses.end(), true)) / static_cast<double>(faces.size());
}

std::vector<Vertices> read_all(deformable::System& system) {
  std::vector<Vertices> all;
  for (const deformable::Id id : system.ids()) all.push_back(system.read(id));
  return all;
}

/// Reports the mean wall time of the steps in `timed` seconds, which come after `untimed` seconds.
void time_steps(benchmark::State& state, rigid::World& world, f32 untimed, f32 timed) {
  const auto run = [&](f32 seconds) {
    const long steps = std::lround(seconds / world.settings().time_step);
    return wall_seconds([&] {
             for (long step = 0; step < steps; ++step) world.step();
             world.wait();
           }) /
           static_cast<double>(steps);
  };
  world.compile();
  while (state.KeepRunning()) {
    state.counters["falling_ms"] = 1e3 * run(untimed);
    const double seconds = run(timed);
    state.SetIterationTime(seconds);
    state.counters["step_ms"] = 1e3 * seconds;
  }
  state.counters["recording_ms"] = 1e3 * wall_seconds([&] { world.step(); });
}

void require(benchmark::State& state, bool is_good, std::string problem) {
  if (is_good) return;
  any_result_was_wrong = true;
  for (const auto& [name, counter] : state.counters) problem += ", " + name + " " + std::to_string(counter.value);
  state.SkipWithError(problem.c_str());
}

/// The sheets have a vertex every 4 cm, and are 2 cm apart. A stiffness of 1000 N/m is that of a woven cotton.
void add_layers(const std::string& name, u32 layers, u32 resolution, f32 stiffness) {
  add(name + "/" + std::to_string(layers * resolution * resolution), {0}, [=](benchmark::State& state, std::size_t) {
    constexpr f32 spacing = 0.04F;
    const f32 side = spacing * static_cast<f32>(resolution - 1);
    const f32 radius = side / 4;
    rigid::World world(device());
    world.add(rigid::BodyDef{.motion = rigid::Motion::fixed, .colliders = {rigid::Collider{rigid::Sphere{radius}}}});
    deformable::System system(world);
    for (u32 layer = 0; layer < layers; ++layer) {
      const auto level = static_cast<f32>(layer);
      system.add(deformable::ClothDef{.mesh = deformable::cloth_grid(vec2f(side), vec2u(resolution)),
                                      .position = {0, radius + 0.1F + 0.02F * level, 0},
                                      .rotation = rigid::rotation_by({0, 0.3F * level, 0}),
                                      .stretch_stiffness = stiffness,
                                      .damping = 1});
    }
    const std::vector<Vertices> rest = read_all(system);
    time_steps(state, world, 0.25F, 1.25F);

    const std::vector<Vertices> now = read_all(system);
    f32 stretch = 0;
    f32 clearance = infinity;
    for (std::size_t layer = 0; layer < now.size(); ++layer) {
      const std::vector<vec3f>& x = now[layer].positions;
      for (const auto& [a, b, c] : now[layer].triangles) {
        stretch = max(stretch, distance(x[a], x[b]) / distance(rest[layer].positions[a], rest[layer].positions[b]) - 1);
        clearance = min(clearance, length(x[a] + x[b] + x[c]) / 3 - radius);
      }
    }
    const double crossing = crossing_share(now, spacing);
    state.counters["stretch"] = stretch;
    state.counters["clearance"] = clearance;
    state.counters["crossing"] = crossing;
    require(state, stretch < 0.1F && clearance > 0 && clearance < 0.01F && crossing < 1e-4,
            "the cloth is stretched, is in the sphere or off it, or crosses itself");
  });
}

/// Cubes of 0.2 m, with 2560 tetrahedra each, fall into a square bin from a lattice that is `across` cubes wide.
void add_soft_pile(u32 tetrahedra, u32 across) {
  add("soft/" + std::to_string(tetrahedra), {0}, [=](benchmark::State& state, std::size_t) {
    constexpr f32 edge = 0.2F;
    constexpr f32 pitch = 0.35F;
    rigid::World world(device(), {.time_step = 1.0F / 120});
    const f32 width = pitch * static_cast<f32>(across);
    for (const vec3f normal : {vec3f(0, 1, 0), vec3f(1, 0, 0), vec3f(-1, 0, 0), vec3f(0, 0, 1), vec3f(0, 0, -1)})
      world.add(rigid::BodyDef{.motion = rigid::Motion::fixed,
                               .colliders = {rigid::Collider{rigid::Plane{normal}}},
                               .position = width * max(-normal, 0.0F)});
    deformable::System system(world);
    for (u32 i = 0; i * 2560 < tetrahedra; ++i) {
      const auto number = static_cast<f32>(i);
      system.add(deformable::SoftBodyDef{
          .shape = rigid::Box{vec3f(edge)},
          .cell = edge / 8,
          .position = pitch * (vec3f(i % across, i / (across * across), i / across % across) + 0.5F),
          .rotation = rigid::rotation_by({sin(number), sin(2 * number), cos(3 * number)}),
          .poisson_ratio = 0.4F,
          .damping = 0.5F});
    }
    time_steps(state, world, 0.5F, 1.5F);

    // Surfaces that touch also cross, by the give of their contacts. So each is first drawn in by 2 mm.
    std::vector<Vertices> now = read_all(system);
    f32 volume_error = 0;
    f32 lowest = infinity;
    for (Vertices& cube : now) {
      std::vector<vec3f>& x = cube.positions;
      vec4f sum;
      for (const auto& [a, b, c, d] : cube.tetrahedra)
        sum += dot(cross(x[b] - x[a], x[c] - x[a]), x[d] - x[a]) / 6 * vec4f((x[a] + x[b] + x[c] + x[d]) / 4, 1);
      volume_error = max(volume_error, abs(sum.w / (edge * edge * edge) - 1));
      for (vec3f& position : x) {
        lowest = min(lowest, position.y);
        position = mix(position, sum.xyz() / sum.w, 0.02F);
      }
    }
    const double crossing = crossing_share(now, edge / 8);
    state.counters["volume_error"] = volume_error;
    state.counters["lowest"] = lowest;
    state.counters["crossing"] = crossing;
    require(state, volume_error < 0.15F && abs(lowest) < 0.002F && crossing < 0.001,
            "the cubes have lost volume, or are in the ground or in each other");
  });
}

}  // namespace
}  // namespace solids

void add_solid_benchmarks() {
  solids::add_layers("cloth", 4, 25, 1e3F);
  solids::add_soft_pile(20'000, 1);
  if (!device().info().traits.is_wide) return;
  solids::add_layers("cloth", 25, 100, 1e3F);
  solids::add_layers("stiff_cloth", 25, 100, weft::deformable::ClothDef().stretch_stiffness);
  solids::add_soft_pile(700'000, 5);
}

}  // namespace bench
