// The metallic-roughness model of glTF 2.0, appendix B: a diffuse base under a specular lobe of microfacets. They have
// the GGX distribution D, Smith's height-correlated visibility V, and Schlick's Fresnel term F. As with the diffuse
// albedo, each result is π times the reflectance function.
#pragma once

#include <weft/rigid/pose.hpp>

namespace weft::render {

struct Reflectance {
  vec3f diffuse;
  vec3f specular;  ///< At normal incidence.
  f32 roughness = 0;

  static Reflectance of(vec3f color, f32 metallic, f32 roughness) {
    return {(1 - metallic) * color, mix(vec3f(0.04F), color, metallic), roughness};
  }

  /// Returns the part of a light of that angular radius which goes to the eye, before the cosine.
  vec3f toward(vec3f normal, vec3f to_light, vec3f to_eye, f32 light_radius) const {
    const f32 alpha = max(roughness * roughness, light_radius);
    const f32 square = alpha * alpha;
    const vec3f half = rigid::normalize_or(to_light + to_eye, normal);
    const f32 light = max(dot(normal, to_light), 1e-3F);
    const f32 eye = max(dot(normal, to_eye), 1e-3F);
    const f32 spread = dot(normal, half) * dot(normal, half) * (square - 1) + 1;
    const f32 visibility =
        0.5F / (light * sqrt(mix(eye * eye, 1.0F, square)) + eye * sqrt(mix(light * light, 1.0F, square)));
    const vec3f fresnel = mix(specular, vec3f(1), fast::pow(clamp(1 - dot(half, to_eye), 1e-3F, 1.0F), 5.0F));
    return (1 - fresnel) * diffuse + square / (spread * spread) * visibility * fresnel;
  }

  /// Returns the lobe's part of an even sky, by the fit of Karis, "Physically Based Shading on Mobile" (2014).
  vec3f of_surroundings(f32 cosine) const {
    const vec4f r = roughness * vec4f(-1, -0.0275F, -0.572F, 0.022F) + vec4f(1, 0.0425F, 1.04F, -0.04F);
    const f32 grazing = min(r.x * r.x, fast::exp2(-9.28F * saturate(cosine))) * r.x + r.y;
    return saturate(specular * (r.z - 1.04F * grazing) + r.w + 1.04F * grazing);
  }
};

}  // namespace weft::render
