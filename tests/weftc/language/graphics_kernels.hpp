// The functions of <weft/graphics.hpp>, against values from their definitions.
#pragma once

#include <weft/graphics.hpp>

#include "probe.hpp"

namespace cases {

CASE(signed_distances) {
  t.near(sdf::sphere(t(vec2f(3, 4)), 2), 3.0F);
  t.near(sdf::box(t(vec3f(4, 6, 0)), {2, 4, 6}), 5.0F);
  t.near(sdf::box(t(vec3f(0, 0, 2.75F)), {2, 4, 6}), -0.25F);
  t.near(sdf::box(t(vec2f(1, 2)), {2, 4}, 0.5F), 0.5F * std::numbers::sqrt2_v<f32> - 0.5F);
  t.near(sdf::plane(t(vec3f(9, -2, 9)), {0, 1, 0}), -2.0F);
  t.near(sdf::capsule(t(vec3f(5, 4, 0)), {0, 0, 0}, {2, 0, 0}, 1), 4.0F);
  t.near(sdf::capsule(t(vec2f(1, 3)), {1, 1}, {1, 1}, 0.5F), 1.5F);
  t.near(sdf::cylinder(t(vec3f(0, 5, 5)), 2, 2), 5.0F);
  t.near(sdf::cylinder(t(vec3f(0, 0.5F, 0)), 2, 2), -0.5F);
  t.near(sdf::torus(t(vec3f(0, 4, 0)), 3, 1), 4.0F);
  t.near(sdf::cone(t(vec3f(0, 3, 0)), 3, 4), 1.0F);
  t.near(sdf::cone(t(vec3f(0, 0, 0)), 3, 4), -1.2F);
  t.near(sdf::cone(t(vec3f(0, -1.5F, 1)), 3, 4), -0.5F);
  t.near(sdf::cone(t(vec3f(2.3F, 0.6F, 0)), 3, 4), 1.0F);
  t.near(vec3f(sdf::unite(t(1.0F), 2), sdf::unite(t(1.0F), 1, 1), sdf::subtract(t(-2.0F), -1)), {1, 0.75F, 1});
  t.near(vec2f(sdf::intersect(t(1.0F), 2), sdf::shell(t(-0.1F), 1)), {2, -0.4F});
  t.near(sdf::repeated(t(vec3f(7, -7, 7)), {4, 4, 0}), {-1, 1, 7});
}

CASE(marching) {
  const auto ball = [radius = t(2.0F)](vec3f point) { return sdf::sphere(point, radius); };
  const sdf::Hit hit = sdf::march(ball, {1.2F, 0, 10}, {0, 0, -1}, 100);
  t.equal(hit.is_hit, true);
  t.near(hit.distance, 8.4F, 1e-3F);
  t.near(sdf::normal(ball, {1.2F, 0, 1.6F}), {0.6F, 0, 0.8F}, 2e-3F);
  t.equal(sdf::march(ball, {2.1F, 0, 10}, {0, 0, -1}, 100).is_hit, false);
  t.equal(sdf::march(ball, {0, 0, 10}, {0, 0, -1}, 7).is_hit, false);
}

CASE(colors) {
  t.near(from_hex(t(0xff8000U)), {1, 0.21586F, 0}, 1e-4F);
  t.equal(to_rgba8(from_hex(t(0x123456U))), 0xff563412U);
  t.equal(to_rgba8(t(vec3f(9, -1, 1)), 0), 0x00ff00ffU);
  t.near(to_xyz(t(vec3f(1))), {0.9505F, 1, 1.089F});
  t.near(to_oklab(t(vec3f(1, 0, 0))), {0.62796F, 0.22486F, 0.12585F}, 1e-4F);
  t.near(from_oklch(t(0.45201F), 0.31321F, 264.052F / 360), {0, 0, 1}, 1e-3F);
  t.near(to_hsv(t(vec3f(0, 2, 2))), {0.5F, 1, 2}, 1e-4F);
  t.equal(to_hsv(t(vec3f(0.25F))), {0, 0, 0.25F});
  for (u32 i = 0; i < t(3U); ++i) {
    vec3f color(0.1F, 0.02F, 0.3F);
    color[i] = 1.5F;
    const vec3f hsv = to_hsv(color);
    t.near(from_hsv(hsv.x, hsv.y, hsv.z), color, 1e-4F);
    t.near(from_oklab(to_oklab(color)), color, 1e-4F);
    t.near(from_xyz(to_xyz(color)), color, 1e-4F);
  }
}

CASE(cameras) {
  constexpr f32 right_angle = std::numbers::pi_v<f32> / 2;
  const mat4x4f model = translation(t(vec3f(1, 2, 3))) * rotation_about({0, 0, 5}, right_angle) * scaling({2, 1, 1});
  t.near(transform_point(model, {1, 0, 0}), {1, 4, 3});
  t.near(dot(normal_matrix(model) * vec3f(1, 1, 0), transform_direction(model, {1, -1, 0})), 0.0F);

  const mat4x4f view = look_at(t(vec3f(5, 1, 0)), {0, 1, 0});
  const mat4x4f finite = perspective(t(right_angle), 2, 1, 5) * view;
  t.near(transform_point(finite, {4, 2, -2}), {1, 1, 0});
  t.near(transform_point(finite, {0, 1, 0}), {0, 0, 1});
  t.near(transform_point(perspective(right_angle, 2, t(5.0F), 1) * view, {4, 1, 0}), {0, 0, 1});
  t.near(transform_point(perspective(right_angle, 2, t(1.0F)) * view, {-5, 1, 0}), {0, 0, 0.9F});
  t.near(transform_point(orthographic(4, 2, t(1.0F), 5) * view, {2, 0, 2}), {-1, -1, 0.5F});
  t.near(transform_point(look_at(t(vec3f(0, 5, 0)), {}), {1, 0, -2}), {1, 2, -5});

  const CameraRay ray = camera_ray(inverse(finite), {200, 0}, {200, 100});
  t.near(ray.origin, {4, 2, -2}, 1e-4F);
  t.near(ray.direction, normalize(vec3f(-1, 1, -2)), 1e-4F);
  const CameraRay reversed = camera_ray(inverse(perspective(right_angle, 2, t(5.0F), 1) * view), {200, 0}, {200, 100});
  t.near(reversed.origin, ray.origin, 1e-4F);
  t.near(reversed.direction, ray.direction, 1e-4F);
  t.near(camera_ray(inverse(orthographic(4, 2, t(1.0F), 5) * view), {}, {2, 2}).direction, {-1, 0, 0});
  const mat4x4f any(t(vec4f(2, 1, 0, 3)), vec4f(-1, 4, 2, 1), vec4f(0, 5, -3, 2), vec4f(7, 1, 1, -2));
  t.near(inverse(any) * (any * vec4f(1, 2, 3, 4)), {1, 2, 3, 4});
  t.near(inverse(mat2x2f(t(vec2f(1, 3)), vec2f(2, 4))) * vec2f(5, 11), {1, 2});
}

CASE(noises) {
  vec3f squares;
  f32 product_of_seeds = 0;
  const u32 count = t(600U);
  for (u32 i = 0; i < count; ++i) {
    const vec3f point = vec3f(1.618F, 0.577F, -0.731F) * static_cast<f32>(i);
    const vec2f flat(simplex_noise(point, 7), simplex_noise(vec2f(point.x, point.y)));
    const vec3f curl = curl_noise(point);
    squares += vec3f(flat * flat, dot(curl, curl));
    product_of_seeds += flat.x * simplex_noise(point, 8);
  }
  t.near(sqrt(squares / static_cast<f32>(count)) / vec3f(0.24F, 0.24F, 1), vec3f(1), 0.1F);
  t.near(product_of_seeds / squares.x, 0.0F, 0.15F);
  const vec3f point = t(vec3f(0.3F, -1.7F, 2.2F));
  t.near(fractal_noise(point, 2), (2 * simplex_noise(point) + simplex_noise(2 * point, 1 << 24)) / 3);
  t.equal(fractal_noise(point, t(0U)), 0.0F);
}

/// A distance changes no faster than the point moves, also from one cube to the next.
CASE(cellular_noise_has_no_seams) {
  constexpr f32 stride = 0.05F;
  const vec3f way = normalize(t(vec3f(1, 0.8F, -0.6F)));
  NoiseCell last = cellular_noise(-2 * way);
  f32 steepest = 0;
  u32 cells = 0;
  for (u32 i = 1; i < t(80U); ++i) {
    const NoiseCell cell = cellular_noise((stride * static_cast<f32>(i) - 2) * way);
    steepest = max(steepest, max(abs(cell.nearest - last.nearest), abs(cell.second - last.second)) / stride);
    if (cell.id != last.id) {
      t.near(cell.second, cell.nearest, 2 * stride);
      ++cells;
    }
    last = cell;
  }
  t.near(steepest, 0.9F, 0.101F);
  t.equal(cells >= 3 && cells <= 9, true);
  t.equal(cellular_noise(t(vec2f(0.5F)), 1).id != cellular_noise(vec2f(0.5F), 2).id, true);
}

}  // namespace cases
