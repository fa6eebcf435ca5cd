#include <weft/graphics/transform.hpp>
#include <weft/render.hpp>

#include "base/input_checker.hpp"

namespace weft::render {

PinholeCamera pinhole_camera(const Camera& camera, const Settings& settings) {
  const InputChecker checker("camera");
  const vec3f offset = checker.finite("its target", camera.target) - checker.finite("its position", camera.position);
  if (length(offset) < 1e-12F) checker.refuse("it stands on its target");
  if (!(camera.field_of_view > 1e-4F && camera.field_of_view < 3.1F))
    checker.refuse("its field of view is {:.4g} degrees, and must be from 0.01 to 177", degrees(camera.field_of_view));
  const vec3f forward = normalize(offset);
  const vec3f side = cross(forward, checker.direction("its up", camera.up));
  const vec3f right = length(side) > 1e-5F ? normalize(side) : rigid::perpendicular(forward);
  const f32 slope = camera.orthographic_height
                        ? 0.5F * checker.within("its height", *camera.orthographic_height, 1e-9F) / length(offset)
                        : tan(camera.field_of_view / 2);
  return {.eye = camera.position,
          .right = right,
          .down = cross(forward, right),
          .forward = forward,
          .size = {settings.width, settings.height},
          .focal_length = 0.5F * static_cast<f32>(settings.height) / slope,
          .target_depth = length(offset),
          .is_orthographic = camera.orthographic_height.has_value()};
}

effects::Viewpoint viewpoint(const Camera& camera, const Settings& settings) {
  const PinholeCamera pinhole = pinhole_camera(camera, settings);
  const f32 aspect = static_cast<f32>(settings.width) / static_cast<f32>(settings.height);
  const f32 height = camera.orthographic_height.value_or(0);
  return {look_at(camera.position, camera.target, -pinhole.down),
          camera.orthographic_height ? orthographic(aspect * height, height, 0, 2000 * pinhole.target_depth)
                                     : perspective(camera.field_of_view, aspect, 0.01F * pinhole.target_depth)};
}

}  // namespace weft::render
