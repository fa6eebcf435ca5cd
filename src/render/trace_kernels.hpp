// Takes one sample for each pixel: a ray from the eye, a shadow ray to the sun, and one diffuse bounce toward the sky.
// With the surface's normal n and albedo ρ, and the direction l to the sun, a hit sends back
//
//   (ρ + highlight) max(n · l, 0) sun × visibility + ρ × (sky light + particles' light)
//
// The sky light is estimated from one direction with a density of cos θ / π, so it needs no weight (Malley's method;
// see Pharr, Jakob and Humphreys, "Physically Based Rendering"). The constants of the gloss and the haze were chosen
// for their look. A model has the reflectance of its material instead, and a smooth one takes a mirrored ray as well.
//
// Samples follow the R2 sequence (Roberts, "The Unreasonable Effectiveness of Quasirandom Sequences", 2018), shifted in
// each pixel so that neighbours differ most. That leaves noise which a small filter removes.
#pragma once

#include "render/film.hpp"
#include "render/model_query.hpp"
#include "render/particle_light.hpp"
#include "render/reflectance.hpp"
#include "render/surface.hpp"

namespace weft::render {

/// The depth of a pixel that shows the sky, which is behind every particle.
inline constexpr f32 sky_depth = 1e18F;

struct SampleParams {
  u32 index = 0;
  u32 count = 1;
  f32 tile = 1;
  bool32 has_sensors;
  bool32 shows_sky;
};

struct TraceLayout {
  Uniform<PinholeCamera> camera;
  Uniform<Sky> sky;
  Uniform<SampleParams> params;
  rigid::CollisionQuery world;
  ModelQuery models;
  ParticleLighting particles;
  MutStorage<FilmPixel> film;
};

/// Returns point `index` of the R2 sequence, in the unit square. The constants are its two steps, times 2³².
inline vec2f r2_point(u32 index) { return vec2f(index * vec2u(0xc13fa9a9U, 0x91e10da5U) >> 8U) * 0x1p-24F; }

/// Maps a point of the unit square evenly to the unit disc across `axis`.
inline vec3f sample_disk(vec3f axis, vec2f square) {
  const vec3f side = rigid::perpendicular(axis);
  const f32 angle = std::numbers::pi_v<f32> * (2 * square.y - 1);
  return fast::sqrt(square.x) * (fast::cos(angle) * side + fast::sin(angle) * cross(axis, side));
}

class Tracer {
 public:
  Tracer(TraceLayout res, vec2u pixel)
      : res_(res),
        max_distance_(2000 * res.camera->target_depth),
        spot_(vec2f(pixel) + fract(r2_point(res.params->index) + 0.5F)),
        origin_(res.camera->point_at(spot_, 0)),
        ray_(res.camera->ray_through(spot_)),
        random_(fract(r2_point(res.params->index) + r2_point(pixel.x * 3 + pixel.y * 11).yx())),
        chance_(fract((static_cast<f32>(res.params->index) + r2_point(pixel.x * 3 + pixel.y * 11).x) /
                      static_cast<f32>(res.params->count))) {}

  FilmPixel sample() const {
    const Found hit = find(origin_, ray_);
    const vec3f sky = res_.params->shows_sky ? res_.sky->color(normalize(ray_)) : vec3f();
    FilmPixel seen = hit.is_hit() ? shade(hit) : FilmPixel{sky, sky_depth};
    if (res_.params->has_sensors) {
      constexpr f32 opacity = 0.3F;
      const rigid::LeafHit sensor = cast(origin_, ray_, true);
      if (sensor.is_hit() && sensor.fraction < hit.fraction()) {
        const vec3f tint =
            color_of(res_.world.collider(sensor.leaf.collider), false) * sunlight(sensor.normal, 1, 0.8F);
        seen.direct = mix(vec3f(seen.direct), tint, opacity);
        seen.albedo = (1 - opacity) * vec3f(seen.albedo);
        seen.sunlit *= 1 - opacity;
      }
    }
    return seen;
  }

 private:
  /// The sun's radius in radians is about eight times the real one, for softer shadows.
  static constexpr f32 sun_radius = 0.035F;

  /// The first thing along a ray, which is the model if that is hit.
  struct Found {
    rigid::LeafHit collider;
    ModelHit model;

    bool is_hit() const { return collider.is_hit() || model.is_hit(); }
    f32 fraction() const { return model.is_hit() ? model.fraction : collider.fraction; }
  };

  /// How a point answers the light.
  struct Response {
    vec3f face_normal;
    vec3f normal;
    vec3f to_sun;  ///< These two multiply the sun's light and the sky's.
    vec3f to_sky;
    vec3f emission;
    vec3f mirrored;  ///< It multiplies the light from `reflection`.
    vec3f reflection;
  };

  Found find(vec3f origin, vec3f direction) const {
    const rigid::LeafHit collider = cast(origin, direction, false);
    return {collider, res_.models.cast(origin, max_distance_ * direction, collider.fraction, chance_, false)};
  }

  /// Returns the first visible collider that is a sensor, or the first that is not.
  rigid::LeafHit cast(vec3f origin, vec3f direction, bool wants_sensor) const {
    return res_.world.closest_hit(origin, max_distance_ * direction, [&](const rigid::ColliderInfo& collider) {
      return res_.models.shows(collider) && collider.is_sensor == wants_sensor;
    });
  }

  bool is_occluded(vec3f origin, vec3f path) const {
    return is_shadowed(res_.world, res_.models, origin, path, chance_);
  }

  /// Moves a ray's origin off a surface by over a hundred units of the rounding of its position and of the ray that
  /// found it, so the new ray cannot hit the surface that it leaves.
  static vec3f offset_origin(vec3f point, vec3f normal, f32 ray_length) {
    return point + 2e-5F * (length(point) + ray_length) * normal;
  }

  f32 sun_visibility(vec3f point, vec3f normal) const {
    const vec3f sun = res_.sky->toward_sun;
    if (dot(normal, sun) <= 0) return 0;
    if (is_occluded(point, max_distance_ * (sun + sun_radius * sample_disk(sun, random_)))) return 0;
    return res_.particles.transmittance(sun, point);
  }

  /// Sums the light of some of the particles' lamps, and tests one of those for a shadow, chosen by its share of the
  /// sum (Talbot, Cline and Egbert, "Importance Resampling for Global Illumination", 2005).
  vec3f lamp_light(vec3f point, vec3f normal) const {
    constexpr u32 candidates = 32;
    constexpr u32 stride = lamp_count / candidates;
    if (!res_.particles.has_lamps()) return {};
    vec3f sum;
    vec3f chosen;
    f32 pick = random_.y;
    for (u32 k = min(static_cast<u32>(random_.x * stride), stride - 1); k < lamp_count; k += stride) {
      const Lamp lamp = res_.particles.lamps[k];
      const vec3f path = vec3f(lamp.position) - point;
      const vec3f light = max(dot(normal, rigid::normalize_or(path, normal)), 0.0F) * lamp.light_at(point);
      sum += light;
      const f32 share = dot(light, vec3f(1)) / max(dot(sum, vec3f(1)), 1e-30F);
      if (pick < share) chosen = path;
      pick = pick < share ? pick / share : (pick - share) / max(1 - share, 1e-9F);
    }
    // A particle may rest on a surface, so the ray stops a little short of it.
    return chosen == vec3f() || is_occluded(point, 0.98F * chosen) ? vec3f() : static_cast<f32>(stride) * sum;
  }

  /// `openness` is the part of the sky that the surface is taken to see.
  vec3f sunlight(vec3f normal, f32 visibility, f32 openness) const {
    return visibility * max(dot(normal, res_.sky->toward_sun), 0.0F) * res_.sky->sun +
           openness * mix(res_.sky->horizon, res_.sky->zenith, 0.6F);
  }

  /// Returns the light that comes to a point from a unit direction. `spread` is the ray's width for each metre.
  vec3f light_from(vec3f point, vec3f direction, f32 spread) const {
    const Found hit = find(point, direction);
    if (!hit.is_hit()) return res_.sky->color(direction);
    const f32 way = hit.fraction() * max_distance_;
    ModelPoint there{.face_normal = hit.collider.normal};
    if (hit.model.is_hit()) {
      there = res_.models.point_at(hit.model, direction, spread * way);
    } else {
      const rigid::ColliderInfo collider = res_.world.collider(hit.collider.leaf.collider);
      there.color = color_of(collider, collider.is_static);
    }
    const f32 visibility =
        sun_visibility(offset_origin(point + way * direction, there.face_normal, way), there.face_normal);
    return there.emission + there.color * sunlight(there.face_normal, visibility, 0.55F);
  }

  /// The gloss is a clear coat, with Blinn's highlight, and a reflection of the sky by Schlick's Fresnel term.
  Response collider_response(rigid::LeafHit hit, vec3f point, vec3f view, f32 width) const {
    const f32 footprint = width / max(abs(dot(view, hit.normal)), 0.02F);
    const Surface surface = surface_at(res_.world, hit, point, footprint, res_.params->tile);
    const f32 highlight = fast::pow(max(dot(surface.normal, normalize(res_.sky->toward_sun - view)), 1e-3F), 60.0F);
    const f32 grazing = fast::pow(clamp(1 + dot(view, surface.normal), 1e-3F, 1.0F), 5.0F);
    return {hit.normal, surface.normal, surface.albedo + 0.5F * surface.gloss * highlight,
            surface.albedo + surface.gloss * (0.02F + 0.35F * grazing)};
  }

  /// A few mirrored rays would leave a rough surface noisy, so its lobe takes the smoothed sky light instead.
  Response model_response(ModelHit hit, vec3f view, f32 width) const {
    const ModelPoint at = res_.models.point_at(hit, view, width);
    const Reflectance reflectance = Reflectance::of(at.color, at.metallic, at.roughness);
    const vec3f lobe = reflectance.of_surroundings(-dot(view, at.normal));
    const f32 blurred = smoothstep(0.15F, 0.55F, at.roughness);
    vec3f reflection =
        reflect(view, normalize(at.normal + 0.7F * at.roughness * at.roughness * sample_disk(at.normal, random_)));
    reflection += max(0.02F - dot(reflection, at.face_normal), 0.0F) * at.face_normal;
    return {at.face_normal,
            at.normal,
            reflectance.toward(at.normal, res_.sky->toward_sun, -view, sun_radius),
            (1 - lobe) * reflectance.diffuse + blurred * lobe,
            at.emission,
            (1 - blurred) * lobe,
            normalize(reflection)};
  }

  FilmPixel shade(Found hit) const {
    const f32 depth = hit.fraction() * max_distance_;
    const vec3f view = normalize(ray_);
    const vec3f point = origin_ + depth * ray_;
    const f32 width = res_.camera->divisor(depth) / res_.camera->focal_length;
    const Response at = res_.models.has_models && hit.model.is_hit()
                            ? model_response(hit.model, view, width)
                            : collider_response(hit.collider, point, view, width);
    const vec3f above = offset_origin(point, at.face_normal, depth);
    const f32 faces_sun = dot(at.face_normal, res_.sky->toward_sun) > 0 ? 1 : 0;

    // One loop casts both rays, which keeps the kernel short.
    const vec3f bounce = sample_disk(at.face_normal, random_.yx()) + sqrt(1 - random_.y) * at.face_normal;
    vec3f sky_light;
    vec3f own = at.emission;
    WEFT_NO_UNROLL for (u32 ray = 0; ray < (res_.models.has_models && at.mirrored != vec3f() ? 2 : 1); ++ray) {
      const vec3f light = light_from(above, ray == 0 ? bounce : at.reflection, ray == 0 ? 0.5F : width / depth);
      if (ray == 0) sky_light = light;
      if (ray == 1) own += at.mirrored * light;
    }
    const f32 transmittance =
        res_.params->shows_sky ? fast::exp(-max(depth / res_.camera->target_depth - 1.5F, 0.0F) / 5) : 1;
    const vec3f haze = res_.sky->color(normalize(vec3f(view.x, max(view.y, 0.0F), view.z) + 1e-6F));
    return {(1 - transmittance) * haze + transmittance * own,
            depth,
            transmittance * at.to_sky,
            1,
            at.face_normal,
            sun_visibility(above, at.face_normal),
            sky_light + lamp_light(above, at.normal),
            faces_sun,
            transmittance * faces_sun * sunlight(at.normal, 1, 0) * at.to_sun};
  }

  TraceLayout res_;
  f32 max_distance_;
  vec2f spot_;
  vec3f origin_;
  vec3f ray_;
  vec2f random_;
  f32 chance_;  ///< A blended surface stops this sample if its alpha is greater.
};

inline void trace_pixel(TraceLayout res, Invocation ctx) {
  const vec2u pixel = ctx.global_id.xy();
  if (!res.camera->contains(pixel)) return;
  const FilmPixel seen = Tracer(res, pixel).sample();
  FilmPixel& sum = res.film[res.camera->index_of(pixel)];
  if (res.params->index == 0) {
    sum = seen;
    return;
  }
  sum = {vec3f(sum.direct) + vec3f(seen.direct),
         min(sum.depth, seen.depth),
         vec3f(sum.albedo) + vec3f(seen.albedo),
         sum.hits + seen.hits,
         vec3f(sum.normal) + vec3f(seen.normal),
         sum.sun_seen + seen.sun_seen,
         vec3f(sum.sky_light) + vec3f(seen.sky_light),
         sum.sun_faced + seen.sun_faced,
         sum.sunlit + seen.sunlit};
}

struct SkyLayout {
  Uniform<PinholeCamera> camera;
  Uniform<Sky> sky;
  MutStorage<vec4f> radiance;
  MutStorage<vec3f> openings;  ///< It is empty if the sky is shown.
};

/// Draws the background of a picture with no bodies.
inline void draw_sky_pixel(SkyLayout res, Invocation ctx) {
  const vec2u pixel = ctx.global_id.xy();
  if (!res.camera->contains(pixel)) return;
  const u32 i = res.camera->index_of(pixel);
  const bool shows_sky = res.openings.empty();
  res.radiance[i] = {shows_sky ? res.sky->color(normalize(res.camera->ray_through(vec2f(pixel) + 0.5F))) : vec3f(),
                     sky_depth};
  if (!shows_sky) res.openings[i] = vec3f(1);
}

inline constexpr Compute<trace_pixel, 8, 8> trace_pixels;
inline constexpr Compute<draw_sky_pixel, 8, 8> draw_sky;

}  // namespace weft::render
