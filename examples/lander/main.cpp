// A game: land on the yellow pad. The up arrow fires the engine, left and right turn, and R winds time back. An
// autopilot flies until the first key. `lander --frames 150 --out lander.png` needs no display.
#include <imgui.h>

#include <deque>
#include <iostream>
#include <weft/effects.hpp>
#include <weft/window.hpp>

namespace {

using namespace weft;
namespace t = effects::terms;

constexpr f32 moon_gravity = 1.62F;
constexpr f32 mass = 1000;
constexpr f32 full_thrust = 4 * mass;
constexpr f32 steering_torque = 900;
constexpr vec3f pad(6, 0.1F, 0);
const effects::Property<f32> throttle("throttle", 0);

/// The exhaust raises dust where it meets the ground, and blows away what is light.
effects::Effect exhaust() {
  const effects::Effect dust{
      .name = "dust",
      .spawn = {effects::OnCollision{"uniform(0, 1.6)"}},
      .init = {{t::velocity, "uniform(2, 7) * normalize(on_circle() + [0, uniform(0.02, 0.25), 0])"},
               {t::lifetime, t::uniform(0.6, 1.6)}},
      .update = {effects::Drag{1.2}},
      .look = {.blend = effects::Look::Blend::alpha,
               .color = "vec4(vec3(0.6), 0.16 * (1 - life))",
               .size = "0.25 + 0.9 * life",
               .shading = 1}};
  return {.name = "exhaust",
          .properties = {throttle},
          .spawn = {effects::Rate{2500 * throttle}},
          .emit = {.shape = effects::Emitter::Shape::circle, .radius = 0.16},
          .init = {{t::velocity, t::emitter.velocity + t::uniform(12, 18) * t::spray({0, -1, 0}, 0.09)},
                   {t::lifetime, t::uniform(0.1, 0.4)}},
          .update = {effects::CollideWithBodies{.kills = true, .mass = 0.02}},
          .look = {.color = "gradient(life, 2 * #a0c0ff, 0.7 * #ff9030, 0.2 * #ff4010, 0)",
                   .size = "0.14 + 0.25 * life",
                   .stretch = 0.015,
                   .light = 12},
          .children = {dust}};
}

rigid::BodyDef lander() {
  rigid::BodyDef body{.colliders = {{.shape = rigid::Cylinder{0.9F, 0.7F}, .color = vec3f(0.9F, 0.7F, 0.25F)},
                                    {.shape = rigid::Sphere{0.7F}, .pose = {{0, 0.7F, 0}}, .color = vec3f(0.9F)}},
                      .position = {1, 7, 0},
                      .velocity = {1.5F, -2, 0},
                      .mass = mass};
  for (const vec3f side : {vec3f(1, 0, 0), vec3f(-1, 0, 0), vec3f(0, 0, 1), vec3f(0, 0, -1)}) {
    const rigid::Quat splayed = rigid::rotation_between({0, 1, 0}, normalize(vec3f(0, 1, 0) - 0.6F * side));
    body.colliders.push_back({.shape = rigid::Cylinder{0.05F, 1.3F},
                              .pose = {1.15F * side - vec3f(0, 0.65F, 0), splayed},
                              .color = vec3f(0.8F)});
    body.colliders.push_back(
        {.shape = rigid::Box{{0.35F, 0.06F, 0.35F}}, .pose = {1.5F * side - vec3f(0, 1.22F, 0)}, .color = vec3f(0.8F)});
  }
  return body;
}

void add_moon(rigid::World& world) {
  world.add(
      rigid::BodyDef{.motion = rigid::Motion::fixed, .colliders = {{.shape = rigid::Plane{}, .color = vec3f(0.5F)}}});
  world.add(rigid::BodyDef{.motion = rigid::Motion::fixed,
                           .colliders = {{.shape = rigid::Cylinder{2.4F, 0.2F}, .color = vec3f(0.95F, 0.8F, 0.2F)}},
                           .position = pad});
  for (u32 i = 0; i < 60; ++i) {
    Random random(3, i);
    const vec3f place{50 * random.uniform() - 22, 0, -4 - 25 * random.uniform()};
    world.add(rigid::BodyDef{
        .motion = rigid::Motion::fixed,
        .colliders = {{.shape = rigid::Sphere{0.2F + pow(random.uniform(), 4.0F)}, .color = vec3f(0.42F)}},
        .position = place});
  }
  for (u32 i = 0; i < 6; ++i) {
    const vec3f place(1.5F + 0.5F * static_cast<f32>(i % 3), i < 3 ? 0.2F : 0.6F, 1);
    world.add(rigid::BodyDef{.colliders = {{rigid::Box{vec3f(0.4F)}}}, .position = place, .mass = 3});
  }
}

struct Controls {
  f32 throttle = 0;
  f32 turn = 0;
};

Controls autopilot(const rigid::Body& ship) {
  const vec3f up = ship.rotation * vec3f(0, 1, 0);
  const vec3f to_pad = pad + vec3f(0, 1.2F, 0) - ship.position;
  const f32 lean = clamp(0.1F * to_pad.x - 0.35F * ship.velocity.x, -0.35F, 0.35F);
  const f32 sinking = 0.35F * to_pad.y - 0.2F + 0.3F * min(abs(to_pad.x), 3.0F);
  return {to_pad.y > -0.2F ? 0 : saturate(moon_gravity * mass / full_thrust + 0.5F * (sinking - ship.velocity.y)),
          clamp(6 * (up.x - lean) - 4 * ship.angular_velocity.z, -1.0F, 1.0F)};
}

Controls keys(const WindowInput& input) {
  const auto held = [&](Key key) { return input.is_held(key) ? 1.0F : 0.0F; };
  return {held(Key::up), held(Key::left) - held(Key::right)};
}

void show_status(const rigid::Body& ship) {
  const bool has_landed = length(ship.velocity) < 0.05F && (ship.rotation * vec3f(0, 1, 0)).y > 0.99F &&
                          distance(ship.position, pad + vec3f(0, 1.35F, 0)) < 1;
  ImGui::SetNextWindowPos({10, 10}, ImGuiCond_Once);
  ImGui::Begin("Lander", nullptr, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoInputs);
  ImGui::Text("Height %.1f m, speed %.1f m/s", ship.position.y - 1.25, static_cast<double>(length(ship.velocity)));
  ImGui::TextUnformatted(has_landed ? "You have landed." : "The arrows fly, and R winds back.");
  ImGui::End();
}

}  // namespace

int main(int argc, char** argv) try {
  const Device device = Device::open();
  Window window(device, with_arguments({.title = "Lander"}, argc, argv));
  rigid::World world(device, {.gravity = {0, -moon_gravity, 0}});
  effects::System system(world);
  add_moon(world);
  const rigid::BodyId ship = world.add(lander());
  system.add(exhaust());
  const effects::InstanceId engine = system.start("exhaust", {.pose = {{0, -0.45F, 0}}, .body = ship});
  world.compile();

  const render::Light moonlight{{-0.7F, 0.45F, 0.3F}, vec3f(0.55F), {0.002F, 0.003F, 0.01F}, {0.02F, 0.025F, 0.05F}};
  std::deque<rigid::Snapshot> past{world.snapshot()};
  bool is_flown = false;
  while (window.next_frame()) {
    const WindowInput& input = window.input();
    if (input.was_pressed(Key::escape)) window.close();
    is_flown = is_flown || !input.pressed.empty();
    if (input.is_held(Key::r)) {
      world.restore(past.back());
      if (past.size() > 1) past.pop_back();
    } else {
      const rigid::Body now = world.read(ship);
      const Controls controls = is_flown ? keys(input) : autopilot(now);
      system.set(engine, throttle, controls.throttle);
      world.apply_force(ship, now.rotation * vec3f(0, controls.throttle * full_thrust, 0));
      world.apply_torque(ship, {0, 0, controls.turn * steering_torque});
      world.step(min(window.frame_seconds(), 1 / 30.0F));
      if (world.steps() % 4 == 0) past.push_back(world.snapshot());
      if (past.size() > 300) past.erase(past.begin() + 1);
    }

    const rigid::Body now = world.read(ship);
    show_status(now);
    const vec3f middle = 0.5F * (now.position + pad);
    Commands commands(device);
    window.draw(commands, {world, system}, {middle + vec3f(0, 3, 16 + 1.2F * distance(now.position, pad)), middle},
                {.samples = 3, .light = moonlight});
    window.present(commands);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
