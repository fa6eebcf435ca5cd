// Makes the lamps and the shadow map of particle_light.hpp from the particles, and lights the shaded ones.
#pragma once

#include <weft/effects/sprite.hpp>
#include <weft/rigid/collision_query.hpp>

#include "render/model_query.hpp"
#include "render/particle_light.hpp"
#include "render/splat.hpp"

namespace weft::render {

/// Each sprite, and the index of its style.
struct StyledSprites {
  Storage<effects::Sprite> sprites;
  Storage<u32> style_indices;
  Storage<Style> styles;

  Style style(u32 i) const { return styles[style_indices[i]]; }
  f32 radius(u32 i) const { return style(i).reach * sqrt(abs(sprites[i].size.x * sprites[i].size.y)); }
};

/// Returns the part of its circle that a particle fills. A soft disc's profile has this mean.
inline f32 filled_part(Style style) {
  if (style.is_mesh) return 0.6F;
  if (style.levels != 0) return 0.5F;
  return style.is_solid() ? 1 : 1 - style.softness + 0.3F * style.softness * style.softness;
}

/// What adds light sheds all of it. A particle that covers sheds only what is brighter than white.
inline Lamp lamp_of(StyledSprites all, u32 i) {
  const effects::Sprite sprite = all.sprites[i];
  const Style style = all.style(i);
  const vec4f color = style.premultiplied(sprite.color);
  const f32 radius = all.radius(i);
  const f32 area = radius * (std::numbers::pi_v<f32> * radius + 2 * length(sprite.streak));
  const f32 peak = max(max(color.x, color.y), color.z);
  const f32 glowing = style.blend == SplatBlend::additive ? 1 : saturate(1 - color.w / max(peak, 1e-20F));
  const vec3f intensity = style.light * (1 - style.shading) * glowing * filled_part(style) * area * color.xyz();
  if (style.blend == SplatBlend::multiply || !(dot(intensity, vec3f(1)) + length(sprite.position) < 1e15F)) return {};
  return {sprite.position, area, intensity};
}

struct LampPowerLayout {
  StyledSprites particles;
  MutStorage<f32> powers;
};

inline void measure_lamp(LampPowerLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.powers.size()) res.powers[i] = dot(lamp_of(res.particles, i).intensity, vec3f(1));
}

struct LampChoiceLayout {
  StyledSprites particles;
  Storage<f32> sums;  ///< The power of the particles up to and with each one.
  MutStorage<Lamp> lamps;
};

/// Systematic resampling: lamp k is the particle at which the sum of the powers passes (k + ½) / n of the total.
inline void choose_lamp(LampChoiceLayout res, Invocation ctx) {
  const u32 k = ctx.global_id.x;
  if (k >= res.lamps.size()) return;
  const f32 share = res.sums[res.sums.size() - 1] / lamp_count;
  u32 first = 0;
  for (u32 last = res.sums.size() - 1; first < last;) {
    const u32 middle = first + (last - first) / 2;
    const bool is_before = res.sums[middle] <= (static_cast<f32>(k) + 0.5F) * share;
    first = is_before ? middle + 1 : first;
    last = is_before ? last : middle;
  }
  Lamp lamp = lamp_of(res.particles, first);
  lamp.intensity *= share / max(dot(lamp.intensity, vec3f(1)), 1e-30F);
  res.lamps[k] = lamp;
}

/// Returns the opacity at the middle of a particle's shadow. A flat one or a ribbon may lie on a surface, and casts
/// none.
inline f32 shadow_opacity(StyledSprites all, u32 i) {
  const effects::Sprite sprite = all.sprites[i];
  const Style style = all.style(i);
  const bool covers = style.blend != SplatBlend::additive && style.blend != SplatBlend::multiply;
  const bool may_lie_flat = style.is_ribbon || (sprite.facing != vec3f() && !style.is_mesh);
  const f32 opacity = style.premultiplied(sprite.color).w;
  return style.casts_shadows && covers && !may_lie_flat && all.radius(i) > 0 &&
                 length(sprite.position) + all.radius(i) + opacity < 1e15F
             ? opacity
             : 0;
}

/// The box around the casters' middles in the sun's frame, and in w of `high` their greatest radius.
struct CasterBounds {
  vec4f low{1e18F, 1e18F, 1e18F, 0};
  vec4f high{-1e18F, -1e18F, -1e18F, 0};
};

inline CasterBounds merge_bounds(CasterBounds a, CasterBounds b) { return {min(a.low, b.low), max(a.high, b.high)}; }

struct CasterLayout {
  Uniform<Sky> sky;
  StyledSprites particles;
  MutStorage<CasterBounds> bounds;
};

inline void bound_caster(CasterLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bounds.size()) return;
  const vec4f point(in_sun_frame(res.sky->toward_sun, res.particles.sprites[i].position), res.particles.radius(i));
  res.bounds[i] = shadow_opacity(res.particles, i) > 0 ? CasterBounds{point, point} : CasterBounds();
}

struct ShadowGridLayout {
  Storage<CasterBounds> bounds;
  MutStorage<ShadowGrid> grid;
};

/// The cells' sizes are powers of √2 and the corner is on a whole cell, so shadows do not shimmer from frame to frame.
inline void fit_shadow_grid(ShadowGridLayout res, Invocation /*ctx*/) {
  constexpr f32 margin = most_shadow_radius + 2;
  const CasterBounds bounds = res.bounds[0];
  res.grid[0] = {};
  if (bounds.high.w == 0) return;
  const vec3f size = bounds.high.xyz() - bounds.low.xyz();
  const f32 across = max(max(size.x, size.y) / (shadow_columns - 2 * margin - 1), bounds.high.w / most_shadow_radius);
  const vec3f cell = exp2(0.5F * ceil(2 * log2(vec3f(across, across, max(size.z / (shadow_slices - 2), across)))));
  res.grid[0] = {cell * (floor(bounds.low.xyz() / cell) - vec3f(margin, margin, 0)), cell};
}

/// Optical depths are summed as integers, so their order does not matter. A cell at the limit is black anyway.
inline constexpr f32 optical_depth_unit = 0x1p-16F;
inline constexpr u32 darkest_cell = 1U << 22;

struct ShadowCastLayout {
  Uniform<Sky> sky;
  StyledSprites particles;
  Storage<ShadowGrid> grid;
  MutStorage<Atomic<u32>> cells;
};

/// A shadow that is too small for the grid is made wider and fainter.
inline void cast_shadow(ShadowCastLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.particles.sprites.size()) return;
  const f32 opacity = shadow_opacity(res.particles, i);
  if (opacity <= 0) return;
  const ShadowGrid grid = res.grid[0];
  const vec3f at = grid.cell_at(res.sky->toward_sun, res.particles.sprites[i].position);
  const f32 radius = res.particles.radius(i) / grid.cell.x;
  // The profile below fills 0.575 of its circle.
  const f32 filled = radius * sqrt(filled_part(res.particles.style(i)) / 0.575F);
  const f32 drawn = clamp(filled, 1.5F, most_shadow_radius + 1);
  const f32 strength = opacity * min(filled * filled / (drawn * drawn), 1.0F);
  const u32 slice = static_cast<u32>(clamp(at.z, 0.0F, shadow_slices - 1.0F));
  const vec2u first(clamp(at.xy() - drawn, 0.0F, shadow_columns - 1.0F));
  const vec2u last(clamp(at.xy() + drawn, 0.0F, shadow_columns - 1.0F));
  for (u32 y = first.y; y <= last.y; ++y) {
    for (u32 x = first.x; x <= last.x; ++x) {
      const f32 cover = strength * smoothstep(0.0F, 0.5F, 1 - distance(vec2f(vec2u(x, y)) + 0.5F, at.xy()) / drawn);
      const auto units = static_cast<u32>(round_even(-log(1 - min(cover, 0.99F)) / optical_depth_unit));
      const u32 cell = shadow_index({x, y}, slice);
      if (units != 0 && res.cells[cell].load() < darkest_cell) res.cells[cell].fetch_add(units);
    }
  }
}

struct ShadowSumLayout {
  Storage<u32> cells;
  MutStorage<f32> optical_depths;
};

inline void sum_shadow_column(ShadowSumLayout res, Invocation ctx) {
  f32 sum = 0;
  for (u32 slice = 0; slice < shadow_slices; ++slice) {
    const u32 cell = shadow_index(ctx.global_id.xy(), slice);
    sum += optical_depth_unit * static_cast<f32>(min(res.cells[cell], darkest_cell));
    res.optical_depths[cell] = sum;
  }
}

struct LightSpritesLayout {
  Uniform<Sky> sky;
  StyledSprites particles;
  ParticleLighting lighting;
  MutStorage<ParticleLight> lights;
};

inline void light_sprite(LightSpritesLayout res, Invocation ctx) {
  constexpr u32 sampled = 32;
  // Light scatters onward within smoke, so a share of the sun's comes through what would stop a ray.
  constexpr f32 scattered = 0.5F;
  const u32 i = ctx.global_id.x;
  if (i >= res.lights.size()) return;
  res.lights[i] = {0, 0, 0, 1};
  if (res.particles.style(i).shading == 0) return;
  const vec3f position = res.particles.sprites[i].position;
  const f32 radius = res.particles.radius(i);
  vec3f glow;
  for (u32 k = 0; k < sampled && res.lighting.has_lamps(); ++k) {
    Lamp lamp = res.lighting.lamps[k * (lamp_count / sampled)];
    lamp.area += 4 * radius * radius;
    glow += lamp.light_at(position);
  }
  // It is looked up a slice nearer to the sun, so that it does not shade itself.
  const vec3f sun = res.sky->toward_sun;
  const f32 through = res.lighting.transmittance(sun, position + res.lighting.grid[0].cell.z * sun);
  // A ball takes a quarter of the light that a surface facing the lamp would, and passes as much again through itself.
  res.lights[i] = {min(0.5F * lamp_count / sampled * glow, 6e4F), mix(through, sqrt(sqrt(through)), scattered)};
}

struct BodyShadowLayout {
  Uniform<Sky> sky;
  StyledSprites particles;
  rigid::CollisionQuery world;
  ModelQuery models;
  DeformableScene deformables;
  MutStorage<ParticleLight> lights;
};

/// Four rays from around the particle's middle let it fade as it enters a shadow.
inline void shade_by_bodies(BodyShadowLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.lights.size() || res.particles.style(i).shading == 0) return;
  const vec3f position = res.particles.sprites[i].position;
  const f32 radius = res.particles.radius(i);
  if (!(length(position) + radius < 1e15F)) return;
  const vec3f sun = res.sky->toward_sun;
  const vec3f side = rigid::perpendicular(sun);
  const vec3f start = position + (radius + 1e-4F * length(position)) * sun;
  f32 open = 0;
  for (u32 k = 0; k < 4; ++k) {
    const vec3f offset = (k < 2 ? 0.5F : -0.5F) * radius * (k % 2 == 0 ? side : cross(sun, side));
    open += is_shadowed(res.world, res.models, res.deformables, start + offset, 1e5F * sun,
                        0.125F + 0.25F * static_cast<f32>(k))
                ? 0
                : 0.25F;
  }
  res.lights[i].w *= open;
}

inline constexpr Operator<merge_bounds> bounds_union;
inline constexpr Compute<measure_lamp, 64> measure_lamps;
inline constexpr Compute<choose_lamp, 64> choose_lamps;
inline constexpr Compute<bound_caster, 64> bound_casters;
inline constexpr Compute<fit_shadow_grid, 1> fit_grid;
inline constexpr Compute<cast_shadow, 64> cast_shadows;
inline constexpr Compute<sum_shadow_column, 8, 8> sum_shadow_columns;
inline constexpr Compute<light_sprite, 64> light_sprites;
inline constexpr Compute<shade_by_bodies, 64> shade_sprites;

}  // namespace weft::render
