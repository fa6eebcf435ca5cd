// Blends the particles into the picture. Each pixel merges the lists of its tiles, one from each tiling, and goes
// through their splats from far to near. With a premultiplied colour c and its alpha a, each applies
//
//   pixel ← t pixel + c
//
// where t is 1 − a for the "over" of Porter and Duff, "Compositing Digital Images" (1984), and 1 for a plain sum. A
// multiplying one has t = 1 − a + c, and adds nothing.
#pragma once

#include "render/sprite_shape.hpp"

namespace weft::render {

/// All the particles in front of a pixel.
struct ParticleLayer {
  packed_vec3f color;
  f32 depth = 0;  ///< That of the nearest surface or solid particle.
  packed_vec3f transmittance;
  f32 glow = 0;  ///< The sum of what the additive ones have given to their brightest channels.
};

struct BlendLayout {
  Constant<bool> has_ribbons;
  Uniform<PinholeCamera> camera;
  Uniform<Sky> sky;
  /// The ranks, from far to near, of the splats that this dispatch blends.
  Uniform<BucketRange> ranks;
  Storage<BucketRange> lists;
  Storage<vec2u> entries;
  Storage<Splat> splats;
  Storage<Style> styles;
  SpriteShapes shapes;
  Storage<vec4f> radiance;
  MutStorage<ParticleLayer> layers;
};

/// Where a pixel lies in a splat.
struct Fragment {
  vec2f local{2, 2};  ///< It is within ±1 inside the splat.
  f32 radius = 1;
  f32 depth = 0;
  f32 frame = 0;
  vec4f color;
  vec2f outward;  ///< The direction from the splat's middle in the picture, with the length of `local`.
};

inline Fragment sprite_fragment(const Splat& splat, PinholeCamera camera, vec2f pixel) {
  const vec2f offset = pixel - splat.a;
  const vec2f level(dot(splat.u, offset), dot(splat.v, offset));
  // This is a flat sprite's perspective.
  const f32 nearness = camera.is_orthographic ? 1 : 1 - dot(splat.b, level) / splat.depth.y;
  if (nearness <= 0) return {};
  const vec2f local = level / nearness;
  return {local,         splat.radius.x, splat.depth.x + dot(splat.b, local),
          splat.frame.x, splat.color,    offset * sqrt(dot(local, local) / max(dot(offset, offset), 1e-12F))};
}

/// Returns the fraction of a segment's line that is nearest to the pixel. One that does not show is always passed.
inline f32 fraction_along(const Splat& splat, vec2f pixel) {
  const vec2f along = splat.b - splat.a;
  return splat.radius.x > 0 ? dot(pixel - splat.a, along) / dot(along, along) : 1;
}

/// A pixel beyond a segment's end belongs to a later one. With `has_join`, the segment is round at its start.
inline Fragment segment_fragment(const Splat& splat, vec2f pixel, bool has_join) {
  const f32 along = fraction_along(splat, pixel);
  if (along >= 1 || (along < 0 && !has_join)) return {};
  const f32 fraction = max(along, 0.0F);
  const f32 radius = mix(splat.radius.x, splat.radius.y, fraction);
  const vec2f outward = (pixel - mix(splat.a, splat.b, fraction)) / radius;
  const f32 side = dot(outward, vec2f(splat.a.y - splat.b.y, splat.b.x - splat.a.x)) < 0 ? -1 : 1;
  return {{side * length(outward), 0},
          radius,
          mix(splat.depth.x, splat.depth.y, fraction),
          mix(splat.frame.x, splat.frame.y, fraction),
          mix(splat.color, splat.last_color, fraction),
          outward};
}

inline f32 cross_2d(vec2f a, vec2f b) { return a.x * b.y - a.y * b.x; }

/// A pixel on an edge belongs to one side of it alone, as both triangles compute the same number for that edge.
inline Fragment triangle_fragment(const Splat& splat, PinholeCamera camera, vec2f pixel) {
  const f32 turn = sign(cross_2d(splat.b - splat.a, splat.u - splat.a));
  const auto weight = [&](vec2f from, vec2f to) {
    const bool is_in_order = from.x < to.x || (from.x == to.x && from.y < to.y);
    const vec2f first = is_in_order ? from : to;
    const f32 area = cross_2d((is_in_order ? to : from) - first, pixel - first);
    return (is_in_order ? turn : -turn) * (area == 0 ? 1e-20F : area);
  };
  const vec3f weights(weight(splat.b, splat.u), weight(splat.u, splat.a), weight(splat.a, splat.b));
  if (!(min(min(weights.x, weights.y), weights.z) > 0)) return {};
  const vec3f depths(splat.depth, splat.radius.x);
  const vec3f corrected = camera.is_orthographic ? weights : weights / depths;
  return {.local = {}, .depth = dot(corrected, depths) / dot(corrected, vec3f(1)), .color = splat.color};
}

/// Returns where a pixel's ray meets the line across a quadrilateral at `fraction` of its length. All is relative to
/// that ray, and z is the depth.
inline Fragment quad_fragment_at(const Splat& splat, PinholeCamera camera, vec3f middle, vec3f side, vec3f along,
                                 f32 fraction) {
  const f32 lateral = -dot(middle.xy(), side.xy()) / max(dot(side.xy(), side.xy()), 1e-30F);
  const f32 depth = middle.z + lateral * side.z;
  if (!(fraction >= 0 && fraction < 1 && abs(lateral) < 1 && depth > 0)) return {};
  const f32 radius = abs(cross_2d(side.xy(), along.xy())) / max(length(along.xy()), 1e-30F) / camera.divisor(depth);
  return {{lateral, 2 * fraction - 1},
          max(radius, 1.0F),
          depth - splat.thickness,
          mix(splat.frame.x, splat.frame.y, fraction),
          near_fade(camera, depth) * mix(splat.color, splat.last_color, fraction),
          lateral * normalize(side.xy())};
}

/// The ray meets the line across at the fraction s for which middle(s) × side(s) = 0, which is a quadratic in s.
inline Fragment quad_fragment(const Splat& splat, PinholeCamera camera, vec2f pixel) {
  const vec2f ray = pixel - 0.5F * vec2f(camera.size);
  const auto seen = [&](vec2f scaled, f32 depth) {
    return vec3f(camera.is_orthographic ? scaled : scaled - depth * ray, depth);
  };
  const vec3f start(splat.a - camera.divisor(splat.depth.x) * ray, splat.depth.x);
  const vec3f side = seen(splat.u, splat.radius.x);
  const vec3f along = seen(splat.b - splat.a, splat.depth.y - splat.depth.x);
  const vec3f flare = seen(splat.v - splat.u, splat.radius.y - splat.radius.x);
  const f32 a = cross_2d(along.xy(), flare.xy());
  const f32 b = cross_2d(start.xy(), flare.xy()) + cross_2d(along.xy(), side.xy());
  const f32 c = cross_2d(start.xy(), side.xy());
  const f32 discriminant = b * b - 4 * a * c;
  if (!(discriminant > 0)) return {};
  const f32 q = -0.5F * (b + (b < 0 ? -1.0F : 1.0F) * sqrt(discriminant));
  const auto at = [&](f32 fraction) {
    return quad_fragment_at(splat, camera, start + fraction * along, side + fraction * flare, along, fraction);
  };
  const Fragment first = at(c / q);
  return abs(first.local.x) < 1 || a == 0 ? first : at(q / a);
}

/// Returns nothing if a neighbouring segment covers the pixel nearer to its middle, so that a bend blends once.
inline Fragment ribbon_fragment(BlendLayout res, u32 index, vec2f pixel) {
  const vec2u rivals = res.splats[index].rivals;
  Fragment own;
  u32 at = index;
  // The segment itself comes first, then those behind it, and then those ahead.
  for (u32 k = 0; k <= rivals.x + rivals.y; ++k) {
    if (k == rivals.x + 1) at = index;
    if (k > 0) at += static_cast<u32>(k <= rivals.x ? res.splats[at].neighbors.x : res.splats[at].neighbors.y);
    const Splat& splat = res.splats[at];
    const Splat& before = res.splats[at + static_cast<u32>(splat.neighbors.x)];
    const Fragment found =
        splat.style >= Splat::quad_bit
            ? quad_fragment(splat, *res.camera, pixel)
            : segment_fragment(splat, pixel, splat.neighbors.x != 0 && fraction_along(before, pixel) >= 1);
    if (k == 0) own = found;
    const f32 lead = abs(own.local.x) - abs(found.local.x);
    if (abs(own.local.x) >= 1 || (at != index && (lead > 0 || (lead == 0 && k <= rivals.x)))) return {};
  }
  own.local.y = 0;
  return own;
}

/// Shades a sprite as a ball.
inline vec3f light_on(PinholeCamera camera, Sky sky, vec2u packed_light, vec2f outward) {
  const vec4f own(unpack2x16float(packed_light.x), unpack2x16float(packed_light.y));
  const vec3f normal =
      outward.x * camera.right + outward.y * camera.down - sqrt(max(1 - dot(outward, outward), 0.0F)) * camera.forward;
  return own.w * sky.scattered_sun(normal) + sky.ambient(normal) + own.xyz();
}

inline void blend_over(BlendLayout res, ParticleLayer& layer, u32 index, vec2f pixel) {
  const Splat& splat = res.splats[index];
  const Style& style = res.styles[splat.style & ~Splat::quad_bit];
  const Fragment fragment = res.has_ribbons && style.is_ribbon ? ribbon_fragment(res, index, pixel)
                            : splat.style >= Splat::quad_bit   ? quad_fragment(splat, *res.camera, pixel)
                            : style.is_mesh                    ? triangle_fragment(splat, *res.camera, pixel)
                                                               : sprite_fragment(splat, *res.camera, pixel);
  if (max(abs(fragment.local.x), abs(fragment.local.y)) >= 1) return;
  const f32 ahead = layer.depth - fragment.depth;
  vec4f color = (style.is_solid() ? step(0.0F, ahead) : saturate(ahead / splat.thickness + 0.5F)) * fragment.color;
  if (!style.is_mesh)
    color *= res.shapes.shape_at(style, {fragment.local, fragment.radius, fragment.frame}, splat.alpha);
  vec3f added = color.xyz();
  if (style.shading > 0 && !style.is_mesh)
    added *= mix(vec3f(1), light_on(*res.camera, *res.sky, splat.light, fragment.outward), style.shading);
  vec3f through(1 - color.w);
  if (style.blend == SplatBlend::additive) {
    through = vec3f(1);
    layer.glow += max(max(added.x, added.y), added.z);
  } else if (style.blend == SplatBlend::multiply) {
    through += added;
    added = vec3f();
  }
  layer.color = through * vec3f(layer.color) + added;
  layer.transmittance = through * vec3f(layer.transmittance);
  if (style.is_solid() && color.w > 0.99F) layer.depth = fragment.depth;
}

/// Returns the part of a tile's list from the first rank of this dispatch on.
inline BucketRange rest_of_list(BlendLayout res, u32 tile) {
  BucketRange rest = res.lists[tile];
  for (u32 end = res.ranks->begin == 0 ? rest.begin : rest.end; rest.begin < end;) {
    const u32 middle = rest.begin + (end - rest.begin) / 2;
    if (res.entries[middle].x < res.ranks->begin) {
      rest.begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return rest;
}

inline void blend_pixel(BlendLayout res, Invocation ctx) {
  const vec2u pixel = ctx.global_id.xy();
  if (!res.camera->contains(pixel)) return;
  const auto first_entry = [&](BucketRange list) {
    return list.begin < list.end ? res.entries[list.begin] : vec2u(~0U);
  };
  std::array<BucketRange, tilings> lists;
  std::array<vec2u, tilings> heads;
  u32 first = 0;
  for (u32 tiling = 0; tiling < tilings; ++tiling) {
    const vec2u count = tiles_in(res.camera->size, tiling);
    const vec2u tile = pixel >> tile_bits(tiling);
    lists[tiling] = rest_of_list(res, first + tile.y * count.x + tile.x);
    heads[tiling] = first_entry(lists[tiling]);
    first += count.x * count.y;
  }

  const u32 index = res.camera->index_of(pixel);
  ParticleLayer layer =
      res.ranks->begin == 0 ? ParticleLayer{vec3f(), res.radiance[index].w, vec3f(1)} : res.layers[index];
  while (true) {
    vec2u farthest = heads[0];
    for (u32 tiling = 1; tiling < tilings; ++tiling) farthest = heads[tiling].x < farthest.x ? heads[tiling] : farthest;
    if (farthest.x >= res.ranks->end) break;
    blend_over(res, layer, farthest.y, vec2f(pixel) + 0.5F);
    for (u32 tiling = 0; tiling < tilings; ++tiling) {
      if (heads[tiling].x != farthest.x) continue;
      ++lists[tiling].begin;
      heads[tiling] = first_entry(lists[tiling]);
    }
  }
  res.layers[index] = layer;
}

struct ComposeLayout {
  Uniform<vec3f> background;
  Storage<ParticleLayer> layers;
  MutStorage<vec4f> radiance;
  MutStorage<vec3f> openings;  ///< The part of a background that shows in each pixel. It is empty if there is none.
};

/// A plain sum over a bright sky is white, where a real flame outshines what is behind it. So the glow also dims that,
/// though never by more than it adds.
inline void compose_pixel(ComposeLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.layers.size()) return;
  const ParticleLayer layer = res.layers[i];
  const vec3f behind = res.radiance[i].xyz();
  const vec3f bright = i < res.openings.size() ? behind + res.openings[i] * *res.background : behind;
  const f32 left = max(fast::exp(-layer.glow), 1 - layer.glow / max(max(bright.x, bright.y), max(bright.z, 1e-6F)));
  const vec3f transmittance = left * vec3f(layer.transmittance);
  res.radiance[i] = {vec3f(layer.color) + transmittance * behind, layer.depth};
  if (i < res.openings.size()) res.openings[i] *= transmittance;
}

inline constexpr Compute<compose_pixel, 64> compose_pixels;
inline constexpr Compute<blend_pixel, 8, 8> blend_pixels;

}  // namespace weft::render
