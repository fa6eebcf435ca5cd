#pragma once

#include <weft/render.hpp>

#include "effects/effects_test.hpp"

namespace weft::render {

using effects::Burst;
using effects::Expr;
using effects::Look;
using rigid::is_near;
namespace t = effects::terms;

/// In the dark, from a camera for which a metre at z = 0 is 8 pixels.
class WithSprites : public effects::WithSystem {
 protected:
  void show(Look look, const Expr<vec3f>& position = 0, u32 count = 1, const Expr<vec3f>& velocity = 0) {
    play({.name = std::to_string(system.names().size()),
          .capacity = count,
          .spawn = {Burst{count}},
          .init = {{t::position, position}, {t::velocity, velocity}},
          .look = std::move(look)});
    system.step(1e-5);
    picture = renderer.draw(system, camera);
  }

  /// Linear.
  vec3f at(u32 x, u32 y) const {
    const vec3f srgb = unpack4x8unorm(picture.pixels.at(y * 48 + x)).xyz();
    return select(pow((srgb + 0.055F) / 1.055F, 2.4F), srgb / 12.92F, less_than(srgb, vec3f(0.04F)));
  }

  f32 all_red() const {
    f32 sum = 0;
    for (u32 i = 0; i < picture.pixels.size(); ++i) sum += at(i % 48, i / 48).x;
    return sum;
  }

  Settings settings{
      .width = 48, .height = 32, .samples = 1, .light = {.sun = {}, .zenith = {}, .horizon = {}}, .bloom = 0};
  Renderer renderer{device, settings};
  Camera camera{.position = {0, 0, 20}, .field_of_view = 2 * std::atan(0.1F)};
  Picture picture;
};

}  // namespace weft::render
