#include <cstring>
#include <weft/effects.hpp>

#include "base/checksum.hpp"
#include "fuzz/targets.hpp"

namespace weft::fuzz {
namespace {

/// The first byte chooses where it stands.
void read_expression(std::string_view bytes) {
  using namespace effects;
  if (bytes.empty()) return;
  const std::string text(bytes.substr(1));
  Effect effect{.name = "a",
                .capacity = 4,
                .properties = {{"x", 0.5F}, {"v", vec3f(1, 2, 3)}, {"n", 7U}, {"k", -7}, {"m", mat3x3f::identity()}},
                .spawn = {Burst{2}},
                .maps = {{.name = "map", .values = {vec4f(1)}}}};
  switch (bytes[0] & 3) {
    case 0: effect.init.emplace_back(terms::size, text); break;
    case 1: effect.update.emplace_back(Accelerate{text}); break;
    case 2: effect.update.emplace_back(Kill{text}); break;
    default: effect.look.color = text;
  }
  if ((bytes[0] & 4) != 0) effect.spawn = {Burst{.count = 2, .every = text}};
  System system(host());
  system.add(effect);
  system.start("a");
  system.step();
}

std::vector<std::string> expressions() {
  return {"0 1 + 2 * x - f32(n / (n - 7u) << 33) % 4",
          "0 curve(uniform(0, 1), 0, 1, 0.5, x, 1, 0) * noise(v)",
          "1 m * cross(v.zyx, vec3f(1, 0, k)) + spray(v, pi / 4) + curl_noise(position)",
          "1 x > 0 ? rotate(v, on_sphere(), age) : mix(v, velocity, smoothstep(0, 1, life))",
          "1 sample(map, v).xyz",
          "4 uniform(x, 1) + sin(time)",
          "2 inside_box(v, 2) || !any(v >= 2) && (id & 1) == 0",
          "3 gradient(life, #ff8000, #00000000) * vec4f(hsv(x, 1, 1), select(0, 1, k < 0))"};
}

effects::System system_for_snapshots() {
  using namespace effects;
  rigid::World world(host());
  System system(world);
  system.add({.name = "a",
              .capacity = 16,
              .properties = {{"x", 0.5F}},
              .spawn = {Rate{"min(abs(100 * x), 1000)"}, Burst{.count = 1, .every = 0.01}},
              .children = {{.name = "b", .capacity = 4, .spawn = {Trail{}}}}});
  system.add({.name = "c", .capacity = 4, .space = Space::local, .spawn = {OverDistance{1}}});
  return system;
}

void read_effects_snapshot(std::string_view given) {
  static effects::System system = system_for_snapshots();
  system.restore(effects::Snapshot::from_bytes(sealed_again(given)));
  system.step();
  for (const std::string& name : system.names()) system.read(name);
  system.snapshot();
}

std::vector<std::string> effects_snapshots() {
  effects::System system = system_for_snapshots();
  const effects::InstanceId first = system.start("a");
  const effects::InstanceId second = system.start("c");
  system.step();
  system.move(second, {{2, 0, 0}});
  system.step();
  system.burst(first, 2);
  return {system.snapshot().bytes()};
}

void read_snapshot(std::string_view given) {
  const auto snapshot = rigid::Snapshot::from_bytes(sealed_again(given));
  static rigid::World world(host());
  world.restore(snapshot);
  if (world.settings().substeps > 16) return;
  allow_blowing_up([&] {
    world.step();
    world.cast(std::array{rigid::Ray{{0.1F, 5, 0}, {0, -10, 0}}});
    world.take_events();
    world.snapshot();
  });
}

std::vector<std::string> snapshots() {
  using namespace rigid;
  const std::vector<Shape> floors{Plane{}, HeightField{2, {0, 0, 0, 0}, {9, 9}},
                                  Mesh{{{-9, 0, -9}, {0, 0, 9}, {9, 0, -9}}, {{0, 1, 2}}}};
  const std::vector<Shape> things{Box{{1, 1, 1}}, Capsule{0.3F, 0.4F},
                                  Hull{{{0, 0.5F, 0}, {1, -0.5F, 0}, {-1, -0.5F, 1}, {-1, -0.5F, -1}}}};
  std::vector<std::string> all;
  for (std::size_t i = 0; i < floors.size(); ++i) {
    World world(host(), {.substeps = 1});
    world.add(BodyDef{.motion = Motion::fixed, .colliders = {{floors[i]}}});
    const BodyId gone = world.add(BodyDef{.colliders = {{Sphere{1}}}, .position = {9, 9, 9}});
    const BodyId body = world.add(BodyDef{.name = "a",
                                          .colliders = {{things[i]}, {.shape = Sphere{1}, .is_sensor = true}},
                                          .position = {0, 0.5F, 0},
                                          .reports_contacts = true});
    if (i == 0) world.add(hinge_joint({}, body, {}, {0, 1, 0}, {-1, 1, {motor(1)}}));
    if (i == 1) {
      const BodyId other = world.add(BodyDef{.colliders = {{Sphere{1}}}, .position = {3, 1, 0}});
      world.add(gear_joint(body, other, {0, 1, 0}, {1, 0, 0}, 2));
      world.add(rack_joint(body, other, {0, 1, 0}, {1, 0, 0}, 2));
      world.add(pulley_joint(body, other, {vec3f(0, 1, 0), vec3f(3, 2, 0)}, {vec3f(0, 5, 0), vec3f(3, 5, 0)}));
    }
    if (i == 1) world.add_character({.position = {-3, 0, 0}, .velocity = {1, 0, 0}});
    if (i == 2) world.drive(world.add_vehicle({.body = body, .wheels = {{.radius = 0.5F}}}), {.throttle = 1});
    world.remove(gone);
    world.step();
    all.push_back(world.snapshot().bytes());
  }
  return all;
}

}  // namespace

std::string sealed_again(std::string_view given) {
  constexpr std::size_t size_at = 12;
  constexpr std::size_t header_bytes = 28;
  std::string bytes(given);
  if (bytes.size() > header_bytes) {
    const auto rest = std::as_bytes(std::span(bytes)).subspan(header_bytes);
    const std::array<std::uint64_t, 2> words{rest.size(), detail::checksum_of(rest)};
    std::memcpy(&bytes[size_at], words.data(), sizeof words);
  }
  return bytes;
}

std::vector<Target> library_targets() {
  return {{"expression", read_expression, expressions},
          {"snapshot", read_snapshot, snapshots},
          {"effects_snapshot", read_effects_snapshot, effects_snapshots}};
}

}  // namespace weft::fuzz
