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
#include "render/particle_light.hpp"
#include "render/response.hpp"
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
    const vec3f view = normalize(path.direction);
    const Shaded point = hit.is_hit() ? shaded_at(hit, path, view) : Shaded();
    const Incoming light = gather_light(hit.is_hit(), point, path);
    const bool shows_sky = res_.params->shows_sky || path.crossings != 0;
    FilmPixel seen =
        hit.is_hit() ? shade(point, light, view) : FilmPixel{shows_sky ? res_.sky->color(view) : vec3f(), sky_depth};
    if (res_.deformables.has_fluids) seen = through_fluids(seen, path, light);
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

  /// The point at the end of the ray from the eye.
  struct Shaded {
    Response response;
    vec3f above;      ///< Its rays start here,
    vec3f below_sun;  ///< and that to the sun here.
    f32 depth = 0;

    vec3f sunward() const { return response.sun_side * response.face_normal; }
  };

  /// The light that reaches that point, and the first surface of a fluid before it.
  struct Incoming {
    vec3f sky;
    vec3f mirrored;
    vec3f mirrored_by_fluid;
    f32 sun = 0;  ///< These two are visibilities.
    f32 sun_on_fluid = 1;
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
    if (res_.deformables.has_solids && hit.solid.is_hit()) {
      there.face_normal = hit.solid.face_normal;
      there.color = res_.deformables.material_of(res_.deformables.solids.leaves[hit.solid.leaf]).color;
    } else if (res_.models.has_models && hit.model.is_hit()) {
      there = res_.models.point_at(hit.model, direction, spread * way);
    } else {
      const rigid::ColliderInfo collider = res_.world.collider(hit.collider.leaf.collider);
      there.color = color_of(collider, collider.is_static);
    }
    const f32 visibility =
        sun_visibility(offset_origin(point + way * direction, there.face_normal, way), there.face_normal);
    return there.emission + there.color * sunlight(there.face_normal, visibility, 0.55F);
  }

  Response solid_response(DeformableHit hit, vec3f point, vec3f view, f32 depth) const {
    const DeformableLeaf& leaf = res_.deformables.solids.leaves[hit.leaf];
    const SmoothPoint smooth = smooth_point(leaf, res_.deformables.normals[hit.leaf], point, hit.face_normal);
    const vec3f color = res_.deformables.material_of(leaf).color;
    Response at = leaf.is_solid ? jelly_response(color, smooth.normal, view, *res_.sky, random_)
                                : cloth_response(color, smooth.normal, view, *res_.sky);
    // The offset is along the true normal, as the smooth one may lie almost in the triangle.
    const vec3f offset = offset_origin(point, hit.face_normal, depth) - point;
    at.lift = smooth.lift + offset;
    at.sun_lift = at.sun_side < 0 ? smooth.back_lift - offset : at.lift;
    return at;
  }

  f32 pixel_width(f32 depth) const { return res_.camera->divisor(depth) / res_.camera->focal_length; }

  Shaded shaded_at(Found hit, const WaterPath& path, vec3f view) const {
    const f32 way = hit.fraction() * max_distance_;
    const f32 depth = path.first_distance + way;
    const vec3f point = path.origin + way * path.direction;
    Response at;
    if (res_.deformables.has_solids && hit.solid.is_hit()) {
      at = solid_response(hit.solid, point, view, depth);
    } else if (res_.models.has_models && hit.model.is_hit()) {
      at = material_response(res_.models.point_at(hit.model, view, pixel_width(depth)), view, *res_.sky, random_);
    } else {
      const f32 footprint = pixel_width(depth) / max(abs(dot(view, hit.collider.normal)), 0.02F);
      at = collider_response(surface_at(res_.world, hit.collider, point, footprint, res_.params->tile),
                             hit.collider.normal, view, *res_.sky);
    }
    return {at, offset_origin(point + at.lift, at.face_normal, depth),
            offset_origin(point + at.sun_lift, at.sun_side * at.face_normal, depth), depth};
  }

  /// One loop casts all rays of a kind, which keeps the kernel short.
  Incoming gather_light(bool is_hit, const Shaded& point, const WaterPath& path) const {
    const Response& at = point.response;
    const bool mirrors = (res_.models.has_models || res_.deformables.has_solids) && at.mirrored != vec3f();
    const bool sees_fluid = res_.deformables.has_fluids && path.first_reflectance > 0;
    Incoming light;
    WEFT_NO_UNROLL for (u32 ray = is_hit ? 0 : 1; ray < (sees_fluid ? 2 : 1); ++ray) {
      const f32 visibility = sun_visibility(ray == 0 ? point.below_sun : path.first_point,
                                            ray == 0 ? point.sunward() : res_.sky->toward_sun);
      (ray == 0 ? light.sun : light.sun_on_fluid) = visibility;
    }
    const vec3f bounce =
        is_hit ? sample_disk(at.face_normal, random_.yx()) + sqrt(1 - random_.y) * at.face_normal : vec3f();
    WEFT_NO_UNROLL for (u32 ray = is_hit ? 0 : 2; ray < (sees_fluid ? 3 : mirrors ? 2 : 1); ++ray) {
      if (ray == 1 && !mirrors) continue;
      const vec3f found = light_from(ray == 2 ? path.first_point : point.above,
                                     ray == 0   ? bounce
                                     : ray == 1 ? at.reflection
                                                : path.first_reflection,
                                     ray == 0   ? 0.5F
                                     : ray == 1 ? pixel_width(point.depth) / point.depth
                                                : 1 / res_.camera->focal_length);
      (ray == 0 ? light.sky : ray == 1 ? light.mirrored : light.mirrored_by_fluid) = found;
    }
    return light;
  }

  FilmPixel shade(const Shaded& point, const Incoming& light, vec3f view) const {
    const Response& at = point.response;
    const f32 faces_sun = dot(point.sunward(), res_.sky->toward_sun) > 0 ? 1 : 0;
    vec3f sunlit = faces_sun * sunlight(at.sun_side * at.normal, 1, 0) * at.to_sun;
    if (res_.deformables.has_fluids && faces_sun > 0)
      sunlit *= fluid_transmittance(res_.deformables, point.below_sun, normalize(sun_ray()), max_distance_);
    const f32 transmittance =
        res_.params->shows_sky ? fast::exp(-max(point.depth / res_.camera->target_depth - 1.5F, 0.0F) / 5) : 1;
    const vec3f haze = res_.sky->color(normalize(vec3f(view.x, max(view.y, 0.0F), view.z) + 1e-6F));
    return {(1 - transmittance) * haze + transmittance * (at.emission + at.mirrored * light.mirrored),
            point.depth,
            transmittance * at.to_sky,
            1,
            at.face_normal,
            light.sun,
            light.sky + lamp_light(point.above, at.normal),
            faces_sun,
            transmittance * sunlit};
  }

  /// Returns what the eye sees of a sample that lies at the end of a path through fluids.
  FilmPixel through_fluids(FilmPixel seen, const WaterPath& path, const Incoming& light) const {
    seen.direct = path.throughput * vec3f(seen.direct) + path.reflected +
                  path.scattering * sunlight({0, 1, 0}, 0.3F + 0.7F * light.sun_on_fluid, 1) +
                  path.first_reflectance * light.mirrored_by_fluid +
                  light.sun_on_fluid * path.first_glint * res_.sky->sun;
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
