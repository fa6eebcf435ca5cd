// All that is to be shown is kept as balls, each with its radius in w.
#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <weft/infinity.hpp>
#include <weft/render.hpp>

#include "base/input_checker.hpp"
#include "framing_kernels.weft.hpp"
#include "render/atlas.hpp"
#include "render/models.hpp"

namespace weft::render {
namespace {

using Balls = std::vector<vec4f>;

Balls balls_around(const std::array<vec3f, 8>& corners) {
  Balls balls;
  for (const vec3f corner : corners) balls.emplace_back(corner, 0);
  return balls;
}

Balls balls_around(const rigid::ColliderInfo& collider) {
  if (collider.type == rigid::ShapeType::sphere) return {{collider.pose.position, collider.half_extents.x}};
  std::array<vec3f, 8> corners;
  for (u32 i = 0; i < 8; ++i)
    corners[i] = collider.pose * (collider.half_extents * (2 * vec3f(i & 1, i >> 1 & 1, i >> 2) - 1));
  return balls_around(corners);
}

Aabb bounds_of(const Balls& balls) {
  Aabb box;
  for (const vec4f ball : balls) box = merge(box, {ball.xyz() - ball.w, ball.xyz() + ball.w});
  return box;
}

/// Adds balls that hold all of `more` which show. Where those are many, one takes the place of all in a cell of a grid.
void add_balls(Balls more, Balls& all) {
  constexpr std::size_t few = 1 << 14;
  constexpr u32 cells = 64;
  std::erase_if(more, [](vec4f ball) { return !(ball.w >= 0 && length(ball.xyz()) + ball.w < largest_value); });
  if (more.size() <= few) return void(all.insert(all.end(), more.begin(), more.end()));
  const Aabb box = bounds_of(more);
  std::unordered_map<u32, std::size_t> places;
  for (const vec4f ball : more) {
    const vec3u cell((cells - 1) * (ball.xyz() - box.low) / max(box.high - box.low, 1e-30F));
    const auto [place, is_new] = places.emplace((cell.z * cells + cell.y) * cells + cell.x, all.size());
    if (is_new) all.push_back(ball);
    vec4f& kept = all[place->second];
    kept.w = max(kept.w, distance(kept.xyz(), ball.xyz()) + ball.w);
  }
}

/// Removes the few balls that are so far from the rest and from the scenery that those would shrink to a speck.
void remove_strays(Balls& balls, const Balls& scenery) {
  constexpr f32 farthest = 100;
  if (balls.empty()) return;
  const auto quantile = [&](double fraction, const auto& measure) {
    std::vector<f32> values(balls.size());
    std::ranges::transform(balls, values.begin(), measure);
    const auto nth = values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size()));
    std::ranges::nth_element(values, nth);
    return *nth;
  };
  vec3f middle;
  for (u32 axis = 0; axis < 3; ++axis) middle[axis] = quantile(0.5, [&](vec4f ball) { return ball[axis]; });
  const auto reach = [&](vec4f ball) { return distance(ball.xyz(), middle) + ball.w; };
  f32 radius = quantile(0.9, reach);
  for (const vec4f ball : scenery) radius = max(radius, reach(ball));
  std::erase_if(balls, [&](vec4f ball) { return reach(ball) > farthest * radius; });
}

/// Removes what has fallen far below all that is static, by the measure of the scenery or of what is still on it.
void remove_fallen(Balls& balls, const Balls& standing, Aabb scenery) {
  Balls remaining = standing;
  std::ranges::copy_if(balls, std::back_inserter(remaining), [&](vec4f ball) { return ball.y >= scenery.low.y; });
  f32 depth = 0.5F * distance(scenery.low, scenery.high);
  if (const Aabb box = bounds_of(remaining); !remaining.empty()) depth = min(depth, 4 * distance(box.low, box.high));
  std::erase_if(balls, [&](vec4f ball) { return ball.y < scenery.low.y - depth; });
}

/// Ground is level, and wide in both directions.
bool is_ground(Aabb box) {
  const vec3f size = box.high - box.low;
  return size.y < 0.15F * min(size.x, size.z);
}

Balls balls_to_show(Balls balls, const std::vector<Balls>& fixed) {
  // Ground that is this many times as wide as all the rest would leave that too small to see.
  constexpr f32 widest_ground = 4;
  Aabb scenery;
  for (const Balls& each : fixed) scenery = merge(scenery, bounds_of(each));
  Balls standing;
  for (const Balls& each : fixed) {
    if (!is_ground(bounds_of(each))) standing.insert(standing.end(), each.begin(), each.end());
  }
  if (!fixed.empty()) remove_fallen(balls, standing, scenery);
  remove_strays(balls, standing);
  balls.insert(balls.end(), standing.begin(), standing.end());
  const Aabb rest = bounds_of(balls);
  const f32 width = balls.empty() ? infinity : distance(rest.low, rest.high);
  for (const Balls& each : fixed) {
    const Aabb box = bounds_of(each);
    const Aabb both = merge(box, rest);
    if (is_ground(box) && distance(both.low, both.high) <= widest_ground * width)
      balls.insert(balls.end(), each.begin(), each.end());
  }
  return balls.empty() ? Balls{{-1, 0, -1, 0}, {1, 1, 1, 0}} : balls;
}

/// Returns the greatest product of `direction` with any point of the balls.
f32 support(const Balls& balls, vec3f direction) {
  f32 most = -infinity;
  for (const vec4f ball : balls) most = max(most, dot(ball.xyz(), direction) + ball.w * length(direction));
  return most;
}

}  // namespace

void Framing::include(const Subject& subject) {
  if (subject.bodies != nullptr) include_bodies(subject);
  if (subject.particles != nullptr) include(*subject.particles);
  if (subject.deformables != nullptr) include_deformables(*subject.deformables);
}

void Framing::include_deformables(deformable::System& system) {
  const auto add = [&](const View<vec4f>& positions, f32 radius) {
    Balls balls = positions.read();
    for (vec4f& ball : balls) ball.w = radius;
    add_balls(std::move(balls), moving_);
  };
  const deformable::Surfaces surfaces = system.surfaces();
  for (const deformable::SurfaceRange& range : surfaces.ranges)
    add(surfaces.positions.subspan(range.first_vertex, range.vertices), 0);
  for (const deformable::Particles& fluid : system.fluids()) add(fluid.positions, fluid.spacing / 2);
}

void Framing::include(effects::System& system) {
  for (const std::string& name : system.names()) {
    const effects::Look& look = system.effect(name).look;
    const u32 alive = system.particles(name).count().read()[0];
    if (!look.is_visible || alive == 0) continue;
    Commands commands(system.device());
    const Buffer<effects::Sprite> sprites = commands.scratch<effects::Sprite>(alive);
    const Buffer<vec4f> balls(system.device(), alive);
    system.write_sprites(commands, name, sprites);
    commands.dispatch_over(bound_sprites, {look.is_sized_in_pixels ? 0 : reach_of(look), sprites, balls}, balls);
    commands.submit();
    add_balls(balls.read(), moving_);
  }
}

void Framing::include_bodies(const Subject& subject) {
  fixed_.clear();
  Balls moving;
  const auto add = [&](Balls balls, bool is_static) {
    if (is_static) return fixed_.push_back(std::move(balls));
    moving.insert(moving.end(), balls.begin(), balls.end());
  };
  std::vector<u32> has_model;
  if (const ModelsOnDevice* models = ModelsOnDevice::of(subject)) {
    std::vector<ShownModel> shown;
    std::tie(shown, has_model) = models->shown_among(subject.bodies->bodies().read());
    for (const ShownModel& model : shown) add(balls_around(model.corners()), model.is_static);
  }
  for (const rigid::ColliderInfo& collider : subject.bodies->colliders()) {
    if (!collider.body || !collider.is_visible || collider.type == rigid::ShapeType::plane) continue;
    if (has_model.empty() || has_model[collider.body.index] == 0) add(balls_around(collider), collider.is_static);
  }
  for (const rigid::RopeSpan& span : subject.bodies->rope_spans()) {
    if (span.radius > 0) add({{vec3f(span.from), span.radius}, {vec3f(span.to), span.radius}}, false);
  }
  add_balls(std::move(moving), moving_);
}

Camera Framing::camera(f32 aspect, vec3f from) const {
  // The subject fills this much of the picture, which leaves a border.
  constexpr f32 filled = 0.9F;
  const InputChecker checker("camera");
  checker.within("its aspect", aspect, 1e-4F, 1e4F);
  Camera camera{.position = checker.direction("its side", from)};
  const PinholeCamera axes = pinhole_camera(camera, {});
  const Balls balls = balls_to_show(moving_, fixed_);

  // Each pair of the view's opposite sides is pushed in until both touch a ball, which gives a place and a depth.
  const f32 slope = filled * tan(camera.field_of_view / 2);
  const auto fit = [&](vec3f across, f32 widening) {
    const auto reach = [&](f32 side) { return support(balls, side * across - widening * axes.forward); };
    return vec2f(reach(1) - reach(-1), -(reach(1) + reach(-1)) / widening) / 2;
  };
  const vec2f wide = fit(axes.right, aspect * slope);
  const vec2f tall = fit(axes.down, slope);
  const f32 depth = min(wide.y, tall.y);
  camera.position = wide.x * axes.right + tall.x * axes.down + depth * axes.forward;
  // A subject of no size, or one that rounding hides, is seen from a step back.
  const f32 least = 1e-5F * length(camera.position) + 1e-6F;
  const f32 target_depth = 0.5F * (support(balls, axes.forward) - support(balls, -axes.forward)) - depth;
  camera.target = camera.position + target_depth * axes.forward;
  if (target_depth < least) camera.position -= max(1.0F, least) * axes.forward;
  return camera;
}

}  // namespace weft::render
