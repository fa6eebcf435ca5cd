#pragma once

#include <weft/effects/sprite.hpp>

namespace weft::render {

struct BallsLayout {
  Uniform<f32> reach;  ///< The radius of a particle of size 1.
  Storage<effects::Sprite> sprites;
  MutStorage<vec4f> balls;  ///< Each has its radius in w, which is negative if the particle does not show.
};

inline void bound_sprite(BallsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.sprites.size()) return;
  const effects::Sprite& sprite = res.sprites[i];
  const f32 radius = *res.reach * max(abs(sprite.size.x), abs(sprite.size.y)) + 0.5F * length(sprite.streak);
  res.balls[i] = {sprite.position - 0.5F * sprite.streak, sprite.color == vec4f() ? -1 : radius};
}

inline constexpr Compute<bound_sprite, 64> bound_sprites;

}  // namespace weft::render
