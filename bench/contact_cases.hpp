// Scenes whose contacts and joints are hard to get right, and what is measured in each. They name no engine.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>
#include <string>
#include <vector>
#include <weft/rigid/pose.hpp>

namespace bench {

using weft::vec3f;

struct CaseBody {
  /// The ground is all that lies below y = 0. A capsule's axis is y.
  enum class Shape { ground, box, sphere, capsule };

  Shape shape;
  vec3f size;  ///< A box's edges. A round shape has its radius in x, and the distance between its caps' centres in y.
  float mass = 0;  ///< A body with none is static, or kinematic if it has a `spin`.
  vec3f position;
  weft::rigid::Quat rotation;
  vec3f offset;  ///< The shape's place in a kinematic body.
  vec3f spin;
  float friction = 0.6F;
  float restitution = 0;
};

/// A ball joint, or with an `axis` a slider whose motor moves `b` along it. Joined bodies do not collide.
struct CaseJoint {
  std::optional<std::size_t> a;  ///< Without it, `b` is joined to the world.
  std::size_t b = 0;
  vec3f anchor;
  std::optional<vec3f> axis;
  float velocity = 0;
  float max_force = 0;
};

struct BodyState {
  vec3f position;
  vec3f velocity;
};

/// The bodies after each step.
using Trajectory = std::vector<std::vector<BodyState>>;

struct Measure {
  std::string quantity;
  std::string right;
  std::function<double(const Trajectory&)> of;
};

struct ContactCase {
  static constexpr float time_step = 1.0F / 60;

  std::string name;
  int steps = 0;
  vec3f gravity{0, -9.81F, 0};
  std::vector<CaseBody> bodies;
  std::vector<CaseJoint> joints;
  std::vector<Measure> measures;
};

/// Returns the greatest value that `of` has for the last body. One that is not a number counts as the greatest.
inline double greatest(const Trajectory& steps, const std::function<float(const BodyState&)>& of) {
  float most = -INFINITY;
  for (const std::vector<BodyState>& bodies : steps) {
    if (std::isnan(of(bodies.back()))) return NAN;
    most = std::max(most, of(bodies.back()));
  }
  return most;
}

/// Two fingers of 20 g squeeze a block of 1 kg with 20 N each, and a hand lifts them at 5 cm/s for 4 s.
inline ContactCase gripper() {
  using enum CaseBody::Shape;
  ContactCase scene{"Gripper", 240};
  scene.bodies = {{ground},
                  {.shape = box, .size = vec3f(0.05F), .mass = 1, .position = {0, 0.025F, 0}, .friction = 0.8F},
                  {box, {0.12F, 0.02F, 0.04F}, 0.7F, {0, 0.085F, 0}}};
  scene.joints = {{{}, 2, scene.bodies[2].position, vec3f(0, 1, 0), 0.05F, 200}};
  for (const float side : {-1.0F, 1.0F}) {
    const vec3f place(0.03F * side, 0.04F, 0);
    scene.joints.push_back({2, scene.bodies.size(), place, vec3f(1, 0, 0), -0.1F * side, 20});
    scene.bodies.push_back(
        {.shape = box, .size = {0.01F, 0.06F, 0.02F}, .mass = 0.02F, .position = place, .friction = 0.8F});
  }
  scene.measures = {
      {"The distance between the fingers, mm", "60",
       [](const Trajectory& t) { return 1000 * (t.back()[4].position.x - t.back()[3].position.x); }},
      {"The block's rise, mm", "200", [](const Trajectory& t) { return 1000 * t.back()[1].position.y - 25; }}};
  return scene;
}

/// Joins the bodies in their order, from the world's origin on.
inline void join_in_a_row(ContactCase& scene, vec3f pitch) {
  for (std::size_t i = 0; i < scene.bodies.size(); ++i)
    scene.joints.push_back({i == 0 ? std::nullopt : std::optional(i - 1), i, static_cast<float>(i) * pitch});
}

/// Twenty links of 100 g hang still under 50 kg for 4 s.
inline ContactCase heavy_chain() {
  using enum CaseBody::Shape;
  ContactCase scene{"Heavy chain", 240};
  for (int i = 0; i < 20; ++i) scene.bodies.push_back({capsule, {0.015F, 0.06F, 0}, 0.1F, {0, -0.05 - 0.1 * i, 0}});
  scene.bodies.push_back({sphere, vec3f(0.1F), 50, {0, -2.1F, 0}});
  join_in_a_row(scene, {0, -0.1F, 0});
  scene.measures = {{"The greatest stretch of its 2 m, mm", "0", [](const Trajectory& t) {
                       return 1000 *
                              greatest(t, [](const BodyState& weight) { return length(weight.position) - 2.1F; });
                     }}};
  return scene;
}

/// A bat turns at 30 rad/s and meets a ball 0.8 m out, with a restitution of 1 and no friction.
inline ContactCase flipper() {
  using enum CaseBody::Shape;
  constexpr float degree = std::numbers::pi_v<float> / 180;
  ContactCase scene{"Flipper", 6, {}};
  scene.bodies = {{.shape = box,
                   .size = {1, 0.04F, 0.2F},
                   .rotation = weft::rigid::rotation_by({0, 0, -25 * degree}),
                   .offset = {0.5F, 0, 0},
                   .spin = {0, 0, 30},
                   .friction = 0,
                   .restitution = 1},
                  {.shape = sphere,
                   .size = vec3f(0.04F),
                   .mass = 0.268F,
                   .position = {0.8F, 0.06F, 0},
                   .friction = 0,
                   .restitution = 1}};
  scene.measures = {
      {"The ball's velocity along the bat's normal, m/s", "48",
       [](const Trajectory& t) { return t.back()[1].velocity.y; }},
      {"Its velocity along the bat, m/s", "0", [](const Trajectory& t) { return t.back()[1].velocity.x; }}};
  return scene;
}

/// Marbles of 2 cm fall past a shelf's edge, and clear it by 5 mm. Each gets there at another moment of a step.
inline ContactCase near_miss() {
  using enum CaseBody::Shape;
  ContactCase scene{"Near miss", 30};
  for (int i = 0; i < 24; ++i)
    scene.bodies.push_back({sphere, vec3f(0.01F), 0.00419F, {0.015, 0.5 + 0.002175 * i, 0.08 * i - 1}});
  scene.bodies.push_back({box, {0.2F, 0.02F, 6}, 0, {-0.1F, 0, 0}});
  scene.measures = {{"The marbles, of 24, that are deflected", "0", [](const Trajectory& t) {
                       return static_cast<double>(std::ranges::count_if(
                           t.back(), [](const BodyState& body) { return !(std::abs(body.velocity.x) < 1e-3F); }));
                     }}};
  return scene;
}

/// Eight cubes of 1 cm stand in a column for 5 s.
inline ContactCase small_stack() {
  using enum CaseBody::Shape;
  ContactCase scene{"Small stack", 300};
  scene.bodies = {{ground}};
  for (int i = 0; i < 8; ++i) scene.bodies.push_back({box, vec3f(0.01F), 0.001F, {0, 0.005 + 0.01 * i, 0}});
  scene.measures = {{"The top cube's movement, mm", "0", [](const Trajectory& t) {
                       return 1000 * distance(t.back().back().position, vec3f(0, 0.075F, 0));
                     }}};
  return scene;
}

/// A load of 300 kg on nineteen links of 1 kg swings from level for 10 s.
inline ContactCase rope() {
  ContactCase scene{"Rope", 600};
  for (int i = 0; i < 20; ++i)
    scene.bodies.push_back({CaseBody::Shape::sphere, vec3f(0.02F), i < 19 ? 1.0F : 300.0F, {0.025 + 0.05 * i, 0, 0}});
  join_in_a_row(scene, {0.05F, 0, 0});
  scene.measures = {
      {"The load's greatest distance from the pivot, m", "0.975",
       [](const Trajectory& t) { return greatest(t, [](const BodyState& load) { return length(load.position); }); }},
      {"Its greatest speed, m/s", "4.4",
       [](const Trajectory& t) { return greatest(t, [](const BodyState& load) { return length(load.velocity); }); }}};
  return scene;
}

/// A cube of 10 t rests on one of 1 kg for 3 s.
inline ContactCase heavy_on_light() {
  using enum CaseBody::Shape;
  ContactCase scene{"Heavy on light", 180};
  scene.bodies = {{ground}, {box, vec3f(0.5F), 1, {0, 0.25F, 0}}, {box, vec3f(1), 10'000, {0, 1, 0}}};
  scene.measures = {{"The distance that the heavy cube sinks, mm", "0",
                     [](const Trajectory& t) { return 1000 * (1 - t.back()[2].position.y); }}};
  return scene;
}

inline std::vector<ContactCase> contact_cases() {
  return {gripper(), heavy_chain(), flipper(), near_miss(), small_stack(), rope(), heavy_on_light()};
}

}  // namespace bench
