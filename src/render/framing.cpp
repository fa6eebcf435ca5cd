#include <algorithm>
#include <weft/infinity.hpp>
#include <weft/render.hpp>

#include "base/contract.hpp"
#include "base/input_checker.hpp"
#include "render/atlas.hpp"

namespace weft::render {
namespace {

using std::size_t;
using Corners = std::array<vec3f, 8>;

/// Each moment keeps about this many bodies at most, and as many particles of each effect. That gives steady quantiles.
constexpr size_t max_samples = 2000;

/// Returns the corners of a box around a collider, or for a sphere the ends of its axes.
Corners corners_of(const rigid::ColliderInfo& collider) {
  const rigid::Pose& pose = collider.pose;
  const vec3f half = collider.half_extents;
  Corners corners;
  for (u32 i = 0; i < 8; ++i) {
    corners[i] = collider.type == rigid::ShapeType::sphere
                     ? pose.position + (i % 2 == 0 ? half : -half) * mat3x3f::identity()[i / 2 % 3]
                     : pose * (half * (2 * vec3f(i & 1, i >> 1 & 1, i >> 2) - 1));
  }
  return corners;
}

/// Returns the value that has `fraction` of the others below it.
template <class Measure>
f32 quantile(const std::vector<vec3f>& points, double fraction, const Measure& measure) {
  WEFT_EXPECTS(!points.empty() && fraction >= 0 && fraction <= 1);
  std::vector<f32> values(points.size());
  std::ranges::transform(points, values.begin(), measure);
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

struct BoundingSphere {
  vec3f center;
  f32 radius = 0;
};

/// Returns a sphere about the median that holds 85% of the points, wherever the rest are.
BoundingSphere bulk_of(const std::vector<vec3f>& points) {
  BoundingSphere sphere;
  for (u32 a = 0; a < 3; ++a) sphere.center[a] = quantile(points, 0.5, [&](vec3f point) { return point[a]; });
  sphere.radius = quantile(points, 0.85, [&](vec3f point) { return distance(point, sphere.center); });
  return sphere;
}

std::vector<vec3f> points_to_show(std::vector<vec3f> points, const std::vector<Corners>& fixed) {
  // What has fallen far below all that is static is lost, unless that is everything.
  vec3f low(infinity);
  vec3f high(-infinity);
  for (const Corners& corners : fixed) {
    for (const vec3f corner : corners) {
      low = min(low, corner);
      high = max(high, corner);
    }
  }
  if (!fixed.empty()) std::erase_if(points, [&](vec3f point) { return point.y < low.y - 0.5F * distance(low, high); });
  BoundingSphere bulk{{}, infinity};
  if (!points.empty()) bulk = bulk_of(points);
  // Points far outside the bulk are strays. Static things count only if they are not much larger than the bulk.
  std::erase_if(points, [&](vec3f point) { return distance(point, bulk.center) > 2.5F * bulk.radius; });
  for (const Corners& corners : fixed) {
    const auto is_near = [&](vec3f corner) { return distance(corner, bulk.center) < 4 * bulk.radius; };
    if (std::ranges::all_of(corners, is_near)) points.insert(points.end(), corners.begin(), corners.end());
  }
  return points.empty() ? std::vector<vec3f>{{-1, 0, -1}, {1, 1, 1}} : points;
}

}  // namespace

void Framing::include(const Subject& subject) {
  if (subject.bodies != nullptr) include(*subject.bodies);
  if (subject.particles != nullptr) include(*subject.particles);
}

void Framing::include(effects::System& system) {
  for (const std::string& name : system.names()) {
    const u32 alive = system.particles(name).count().read()[0];
    if (!system.effect(name).look.is_visible || alive == 0) continue;
    const f32 reach = system.effect(name).look.is_sized_in_pixels ? 0 : reach_of(system.effect(name).look);
    Commands commands(system.device());
    const Buffer<effects::Sprite> all = commands.scratch<effects::Sprite>(alive);
    const size_t every = alive / max_samples + 1;
    const Buffer<effects::Sprite> some(system.device(), (alive - 1) / every + 1);
    system.write_sprites(commands, name, all);
    copy(commands, Strided<effects::Sprite>(all, every), some);
    commands.submit();
    for (const effects::Sprite& sprite : some.read()) {
      const f32 radius = reach * max(abs(sprite.size.x), abs(sprite.size.y));
      if (!(length(sprite.position) + radius < largest_value)) continue;
      for (u32 end = 0; end < 6; ++end)
        moving_.push_back(sprite.position + (end % 2 == 0 ? radius : -radius) * mat3x3f::identity()[end / 2]);
    }
  }
}

void Framing::include(rigid::World& world) {
  const std::vector<rigid::ColliderInfo> colliders = world.colliders();
  fixed_.clear();
  for (size_t i = 0; i < colliders.size(); ++i) {
    const rigid::ColliderInfo& collider = colliders[i];
    if (!collider.body || !collider.is_visible || collider.type == rigid::ShapeType::plane) continue;
    const Corners corners = corners_of(collider);
    if (collider.is_static) {
      fixed_.push_back(corners);
    } else if (static_cast<u32>(i) * 0x9e3779b1U % colliders.size() < max_samples) {
      moving_.insert(moving_.end(), corners.begin(), corners.end());
    }
  }
}

Camera Framing::camera(f32 aspect, vec3f from) const {
  // The subject fills this much of the picture, which leaves a border.
  constexpr f32 filled = 0.86F;
  const InputChecker checker("camera");
  checker.within("its aspect", aspect, 1e-4F, 1e4F);
  Camera camera{.position = checker.direction("its side", from)};
  const PinholeCamera axes = pinhole_camera(camera, {});
  const std::vector<vec3f> points = points_to_show(moving_, fixed_);

  // Each pair of the view's opposite sides is pushed in until both touch a point, which gives a place and a depth.
  const f32 slope = filled * tan(camera.field_of_view / 2);
  const auto fit = [&](vec3f across, f32 widening) {
    const auto reach = [&](f32 side) {
      return quantile(points, 1, [&](vec3f point) { return dot(point, side * across - widening * axes.forward); });
    };
    return vec2f(reach(1) - reach(-1), -(reach(1) + reach(-1)) / widening) / 2;
  };
  const vec2f wide = fit(axes.right, aspect * slope);
  const vec2f tall = fit(axes.down, slope);
  const f32 depth = min(wide.y, tall.y);
  const auto depth_of = [&](vec3f point) { return dot(point, axes.forward) - depth; };
  camera.position = wide.x * axes.right + tall.x * axes.down + depth * axes.forward;
  // A subject of no size, or one that rounding hides, is seen from a step back.
  const f32 least = 1e-5F * length(camera.position) + 1e-6F;
  const f32 target_depth = 0.5F * (quantile(points, 0, depth_of) + quantile(points, 1, depth_of));
  camera.target = camera.position + target_depth * axes.forward;
  if (target_depth < least) camera.position -= max(1.0F, least) * axes.forward;
  return camera;
}

}  // namespace weft::render
