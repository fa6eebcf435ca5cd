// Takes one sample for each pixel: a ray from the eye, a shadow ray to the sun, and one diffuse bounce toward the sky.
// With the surface's normal n and albedo ρ, and the direction l to the sun, a hit sends back
//
//   (ρ + highlight) max(n · l, 0) sun × visibility + ρ × (sky light + particles' light)
//
// The sky light is estimated from one direction with a density of cos θ / π, so it needs no weight (Malley's method;
// see Pharr, Jakob and Humphreys, "Physically Based Rendering"). The constants of the gloss and the haze were chosen
// for their look. A model has the reflectance of its material instead, and a smooth one takes a mirrored ray as well.
// So do cloths and soft bodies. The ray from the eye may first pass through fluids, as water.hpp describes.
//
// Samples follow the R2 sequence (Roberts, "The Unreasonable Effectiveness of Quasirandom Sequences", 2018), shifted in
// each pixel so that neighbours differ most. That leaves noise which a small filter removes.
#pragma once

#include "render/film.hpp"
#include "render/model_query.hpp"
#include "render/particle_light.hpp"
#include "render/reflectance.hpp"
#include "render/surface.hpp"
#include "render/water.hpp"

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
  DeformableScene deformables;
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
    WaterPath path{origin_, ray_};
    Found hit;
    f32 opaque_fraction = 1;
    WEFT_NO_UNROLL for (bool goes_on = true; goes_on;) {
      hit = find(path.origin, path.direction);
      if (path.crossings == 0) opaque_fraction = hit.fraction();
      goes_on = res_.deformables.has_fluids &&
                path.advance(res_.deformables, *res_.sky, hit.fraction() * max_distance_, max_distance_);
    }
    const bool shows_sky = res_.params->shows_sky || path.crossings != 0;
    FilmPixel seen = hit.is_hit()
                         ? shade(hit, path)
                         : FilmPixel{shows_sky ? res_.sky->color(normalize(path.direction)) : vec3f(), sky_depth};
    if (res_.deformables.has_fluids) seen = through_fluids(seen, path);
    seen.opaque_depth = opaque_fraction < 1 ? opaque_fraction * max_distance_ : sky_depth;
    if (res_.params->has_sensors) {
      constexpr f32 opacity = 0.3F;
      const rigid::LeafHit sensor = cast(origin_, ray_, true);
      if (sensor.is_hit() && sensor.fraction < opaque_fraction) {
        const vec3f tint =
            color_of(res_.world.collider(sensor.leaf.collider), false) * sunlight(sensor.normal, 1, 0.8F);
        seen.direct = mix(vec3f(seen.direct), tint, opacity);
        seen.albedo = (1 - opacity) * vec3f(seen.albedo);
        seen.sunlit = (1 - opacity) * vec3f(seen.sunlit);
      }
    }
    return seen;
  }

 private:
  /// The sun's radius in radians is about eight times the real one, for softer shadows.
  static constexpr f32 sun_radius = 0.035F;

  /// The first thing along a ray, which is the last of these that is hit.
  struct Found {
    rigid::LeafHit collider;
    ModelHit model;
    DeformableHit solid;

    bool is_hit() const { return collider.is_hit() || model.is_hit() || solid.is_hit(); }
    f32 fraction() const {
      return solid.is_hit() ? solid.fraction : model.is_hit() ? model.fraction : collider.fraction;
    }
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
    vec3f lift;        ///< Rays start this far from the point.
    vec3f sun_lift;    ///< The same for the one toward the sun.
    f32 sun_side = 1;  ///< It is −1 where the sun shines through from behind.
  };

  Found find(vec3f origin, vec3f direction) const {
    Found found{cast(origin, direction, false)};
    found.model = res_.models.cast(origin, max_distance_ * direction, found.fraction(), chance_, false);
    found.solid = res_.deformables.cast_at_solids(origin, max_distance_ * direction, found.fraction(), false);
    return found;
  }

  /// Returns the first visible collider that is a sensor, or the first that is not.
  rigid::LeafHit cast(vec3f origin, vec3f direction, bool wants_sensor) const {
    return res_.world.closest_hit(origin, max_distance_ * direction, [&](const rigid::ColliderInfo& collider) {
      return res_.models.shows(collider) && collider.is_sensor == wants_sensor;
    });
  }

  bool is_occluded(vec3f origin, vec3f path) const {
    return is_shadowed(res_.world, res_.models, res_.deformables, origin, path, chance_);
  }

  /// Moves a ray's origin off a surface by over a hundred units of the rounding of its position and of the ray that
  /// found it, so the new ray cannot hit the surface that it leaves.
  static vec3f offset_origin(vec3f point, vec3f normal, f32 ray_length) {
    return point + 2e-5F * (length(point) + ray_length) * normal;
  }

  vec3f sun_ray() const { return res_.sky->toward_sun + sun_radius * sample_disk(res_.sky->toward_sun, random_); }

  f32 sun_visibility(vec3f point, vec3f normal) const {
    const vec3f sun = res_.sky->toward_sun;
    if (dot(normal, sun) <= 0) return 0;
    if (is_occluded(point, max_distance_ * sun_ray())) return 0;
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
    if (hit.solid.is_hit()) {
      there.face_normal = hit.solid.face_normal;
      there.color = res_.deformables.material_of(res_.deformables.solids.leaves[hit.solid.leaf]).color;
    } else if (hit.model.is_hit()) {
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
  Response material_response(ModelPoint at, vec3f view) const {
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

  /// A cloth is matt, with a sheen where it is seen edge-on, and lets some of the sun through. A soft body is glossy,
  /// and glows a little with the light that scatters within it.
  Response solid_response(DeformableHit hit, vec3f point, vec3f view) const {
    const DeformableLeaf& leaf = res_.deformables.solids.leaves[hit.leaf];
    const SmoothPoint smooth = smooth_point(leaf, res_.deformables.normals[hit.leaf], point, hit.face_normal);
    const vec3f color = res_.deformables.material_of(leaf).color;
    const vec3f scattered = color * sqrt(color);
    Response at{smooth.normal, smooth.normal};
    if (leaf.is_solid) {
      const vec3f glow = 0.2F * scattered * (res_.sky->scattered_sun(smooth.normal) + res_.sky->ambient(smooth.normal));
      at = material_response({0.8F * color, glow, smooth.normal, smooth.normal, 0, 0.24F}, view);
    } else {
      const f32 edge_on = 1 - abs(dot(view, smooth.normal));
      at.to_sky = mix(color, sqrt(color), 0.4F * edge_on * edge_on * edge_on);
      at.sun_side = dot(smooth.normal, res_.sky->toward_sun) < 0 ? -1 : 1;
      at.to_sun = at.sun_side < 0 ? 0.45F * scattered : at.to_sky;
    }
    // The offset is along the true normal, as the smooth one may lie almost in the triangle.
    const vec3f offset = offset_origin(point, hit.face_normal, distance(point, origin_)) - point;
    at.lift = smooth.lift + offset;
    at.sun_lift = at.sun_side < 0 ? smooth.back_lift - offset : at.lift;
    return at;
  }

  /// Returns what the eye sees of a sample that lies at the end of a path through fluids.
  FilmPixel through_fluids(FilmPixel seen, const WaterPath& path) const {
    vec3f direct = path.throughput * vec3f(seen.direct) + path.reflected;
    f32 sun = 1;
    if (path.first_reflectance > 0) {
      const vec3f normal = path.first_normal;
      const Reflectance gloss{vec3f(), vec3f(0.02F), 0.2F};
      sun = sun_visibility(path.first_point, res_.sky->toward_sun);
      direct += path.first_reflectance * light_from(path.first_point, path.first_reflection, 1e-3F) +
                sunlight(normal, sun, 0) * gloss.toward(normal, res_.sky->toward_sun, -normalize(ray_), sun_radius);
    }
    seen.direct = direct + path.scattering * sunlight({0, 1, 0}, 0.3F + 0.7F * sun, 1);
    seen.albedo = path.throughput * vec3f(seen.albedo);
    seen.sunlit = path.throughput * vec3f(seen.sunlit);
    if (path.crossings == 0) return seen;
    // The light beyond the surface is smoothed as if it lay on it.
    if (seen.hits == 0) seen.sky_light = sunlight({0, 1, 0}, 0, 1);
    seen.hits = 1;
    seen.depth = path.first_distance;
    seen.normal = path.first_normal;
    return seen;
  }

  FilmPixel shade(Found hit, const WaterPath& path) const {
    const f32 way = hit.fraction() * max_distance_;
    const f32 depth = path.first_distance + way;
    const vec3f view = normalize(path.direction);
    const vec3f point = path.origin + way * path.direction;
    const f32 width = res_.camera->divisor(depth) / res_.camera->focal_length;
    const Response at = res_.deformables.has_solids && hit.solid.is_hit() ? solid_response(hit.solid, point, view)
                        : res_.models.has_models && hit.model.is_hit()
                            ? material_response(res_.models.point_at(hit.model, view, width), view)
                            : collider_response(hit.collider, point, view, width);
    const vec3f above = offset_origin(point + at.lift, at.face_normal, depth);
    const vec3f sunward = at.sun_side * at.face_normal;
    const vec3f below_sun = offset_origin(point + at.sun_lift, sunward, depth);
    const f32 faces_sun = dot(sunward, res_.sky->toward_sun) > 0 ? 1 : 0;
    const vec3f filtered = res_.deformables.has_fluids && faces_sun > 0
                               ? fluid_transmittance(res_.deformables, below_sun, normalize(sun_ray()), max_distance_)
                               : vec3f(1);

    // One loop casts both rays, which keeps the kernel short.
    const vec3f bounce = sample_disk(at.face_normal, random_.yx()) + sqrt(1 - random_.y) * at.face_normal;
    vec3f sky_light;
    vec3f own = at.emission;
    const bool mirrors = (res_.models.has_models || res_.deformables.has_solids) && at.mirrored != vec3f();
    WEFT_NO_UNROLL for (u32 ray = 0; ray < (mirrors ? 2 : 1); ++ray) {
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
            sun_visibility(below_sun, sunward),
            sky_light + lamp_light(above, at.normal),
            faces_sun,
            transmittance * faces_sun * sunlight(at.sun_side * at.normal, 1, 0) * at.to_sun * filtered};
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
  sum = {vec3f(sum.direct) + vec3f(seen.direct),       min(sum.depth, seen.depth),
         vec3f(sum.albedo) + vec3f(seen.albedo),       sum.hits + seen.hits,
         vec3f(sum.normal) + vec3f(seen.normal),       sum.sun_seen + seen.sun_seen,
         vec3f(sum.sky_light) + vec3f(seen.sky_light), sum.sun_faced + seen.sun_faced,
         vec3f(sum.sunlit) + vec3f(seen.sunlit),       min(sum.opaque_depth, seen.opaque_depth)};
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
