// Particles as the picture sees them. Lengths are in pixels, and colours are multiplied by their alpha.
#pragma once

#include <weft/render/pinhole_camera.hpp>
#include <weft/srgb.hpp>

#include "render/mip_level.hpp"
#include "render/sky.hpp"

namespace weft::render {

/// A particle fades out between 2% and 1% of the target's depth, as it would fill the picture from nearer than that.
inline f32 near_fade(PinholeCamera camera, f32 depth) { return saturate(depth / (0.01F * camera.target_depth) - 1); }

/// It has the values of `effects::Look::Blend`.
enum class SplatBlend : u32 { additive, alpha, premultiplied, multiply, masked, opaque };

/// What all particles of an effect share.
struct Style {
  f32 softness = 1;
  f32 shading = 0;
  SplatBlend blend = SplatBlend::additive;
  bool32 is_ribbon;
  u32 first_level = 0;  ///< The first mip level of its texture. With no texture, `levels` is 0.
  u32 levels = 0;
  u32 frames = 1;
  f32 cutoff = 0;
  f32 light = 0;
  bool32 casts_shadows;
  bool32 is_mesh;
  f32 reach = 0.5F;  ///< The radius of a particle of size 1.

  bool is_solid() const { return blend >= SplatBlend::masked; }

  /// Returns what a particle of that colour adds, and in w how much it covers.
  vec4f premultiplied(vec4f color) const {
    const vec3f tint = clamp(color.xyz(), 0.0F, 1e6F);
    if (blend == SplatBlend::premultiplied) return {tint, saturate(color.w)};
    if (blend == SplatBlend::masked && color.w < cutoff) return {};
    return (is_solid() ? 1 : saturate(color.w)) * vec4f(tint, 1);
  }
};

/// A sprite, the segment of a ribbon between two particles, or a triangle of a mesh.
struct Splat {
  /// In `style`, it marks a quadrilateral in space, which is how a flat ribbon or a flat sprite beside the eye is
  /// drawn. Its middle line runs from `a` to `b`, and `u` and `v` lead from there to its edge. Each is an offset from
  /// the picture's middle times its depth, and the depths of `u` and `v` are in `radius`.
  static constexpr u32 quad_bit = 1U << 31;

  /// A triangle has its corners at `a`, `b` and `u`, and their depths in `depth` and `radius.x`. Its colour is lit.
  ///
  /// A sprite has its centre at `a`. `u` and `v` turn an offset from it into the square within ±1, and `b` turns that
  /// into a depth. A segment runs from `a` to `b`.
  vec2f a;
  vec2f b;
  vec2f u;
  vec2f v;
  vec2f radius;  ///< These three are at `a` and at `b`. A sprite has one of each, and its true depth second.
  vec2f depth;
  vec2f frame;
  f32 thickness = 0;  ///< The depth over which a surface comes to hide it.
  u32 style = 0;
  vec4f color;
  vec4f last_color;
  vec2u light;    ///< The four `f16` values of its particle's `ParticleLight`.
  f32 alpha = 1;  ///< Its particle's own.
  /// These two are of a ribbon's segment, each backward and then forward. The first leads to the neighbour's splat, and
  /// is 0 if there is none. The second counts the segments that may overlap this one.
  vec2i neighbors;
  vec2u rivals;
};

/// Pixels from `low` to `high`, both included. It is empty if `low.x` is above `high.x`.
struct PixelBox {
  vec2i low{1, 1};
  vec2i high;
};

/// The picture is tiled several times over, each time twice as coarsely, and last as one tile. A splat is listed in
/// the finest tiling in which it touches few tiles, so the lists have a bound that the host knows.
inline constexpr u32 tilings = 8;
inline constexpr u32 finest_tile_bits = 3;

constexpr u32 tile_bits(u32 tiling) { return tiling + 1 == tilings ? 16 : finest_tile_bits + tiling; }

constexpr vec2u tiles_in(vec2u size, u32 tiling) { return ((size - 1U) >> tile_bits(tiling)) + 1U; }

constexpr u32 first_tile(vec2u size, u32 tiling) {
  u32 first = 0;
  for (u32 finer = 0; finer < tiling; ++finer) first += tiles_in(size, finer).x * tiles_in(size, finer).y;
  return first;
}

}  // namespace weft::render
