// Colours are linear light with sRGB's primaries, in which they can be added and blended. Each function converts to
// that or from it.
#pragma once

#include <numbers>
#include <weft/srgb.hpp>

namespace weft {

/// Takes a colour as CSS writes it, such as `0xff8000`.
inline vec3f from_hex(u32 rgb) { return from_srgb(vec3f(vec3u(rgb >> 16, rgb >> 8, rgb) & 255U) / 255); }

/// Returns sRGB bytes with red in the lowest, as pictures store them. What is outside 0 to 1 is clamped.
inline u32 to_rgba8(vec3f color, f32 alpha = 1) { return pack4x8unorm(vec4f(to_srgb(saturate(color)), alpha)); }

/// The weights are those of ITU-R BT.709.
inline f32 luminance(vec3f color) { return dot(color, vec3f(0.2126F, 0.7152F, 0.0722F)); }

/// The hue is in turns from red. The saturation is that of a colour picker, and `value` scales the light, so it may be
/// above 1.
inline vec3f from_hsv(f32 hue, f32 saturation, f32 value) {
  const vec3f pure = saturate(abs(6 * fract(hue + vec3f(0, 2, 1) / 3) - 3) - 1);
  return value * from_srgb(mix(vec3f(1), pure, saturate(saturation)));
}

/// Returns the arguments of `from_hsv`. A grey has a hue of 0.
inline vec3f to_hsv(vec3f color) {
  const f32 value = max(max(color.x, color.y), color.z);
  const f32 least = min(min(color.x, color.y), color.z);
  if (value <= 0 || least == value) return {0, 0, value};
  const vec3f tint = to_srgb(color / value);
  const f32 saturation = max(max(tint.x, tint.y), tint.z) - min(min(tint.x, tint.y), tint.z);
  const vec2f sixths = color.x == value   ? vec2f(0, tint.y - tint.z)
                       : color.y == value ? vec2f(2, tint.z - tint.x)
                                          : vec2f(4, tint.x - tint.y);
  return {fract((sixths.x + sixths.y / max(saturation, 1e-9F)) / 6), saturation, value};
}

/// CIE 1931 XYZ, with white at D65 (IEC 61966-2-1).
inline vec3f to_xyz(vec3f color) {
  return {dot(color, vec3f(0.4124F, 0.3576F, 0.1805F)), luminance(color), dot(color, vec3f(0.0193F, 0.1192F, 0.9505F))};
}

inline vec3f from_xyz(vec3f xyz) {
  return {dot(xyz, vec3f(3.2406255F, -1.5372080F, -0.4986286F)), dot(xyz, vec3f(-0.9689307F, 1.8757561F, 0.0415175F)),
          dot(xyz, vec3f(0.0557101F, -0.2040211F, 1.0569959F))};
}

/// Oklab's lightness, a and b (Ottosson, "A perceptual color space for image processing", 2020). Equal steps in it look
/// about equal, so it suits gradients.
inline vec3f to_oklab(vec3f color) {
  const vec3f cones = cbrt(vec3f(dot(color, vec3f(0.4122214708F, 0.5363325363F, 0.0514459929F)),
                                 dot(color, vec3f(0.2119034982F, 0.6806995451F, 0.1073969566F)),
                                 dot(color, vec3f(0.0883024619F, 0.2817188376F, 0.6299787005F))));
  return {dot(cones, vec3f(0.2104542553F, 0.7936177850F, -0.0040720468F)),
          dot(cones, vec3f(1.9779984951F, -2.4285922050F, 0.4505937099F)),
          dot(cones, vec3f(0.0259040371F, 0.7827717662F, -0.8086757660F))};
}

inline vec3f from_oklab(vec3f lab) {
  const vec3f roots = lab.x + lab.y * vec3f(0.3963377774F, -0.1055613458F, -0.0894841775F) +
                      lab.z * vec3f(0.2158037573F, -0.0638541728F, -1.2914855480F);
  const vec3f cones = roots * roots * roots;
  return {dot(cones, vec3f(4.0767416621F, -3.3077115913F, 0.2309699292F)),
          dot(cones, vec3f(-1.2684380046F, 2.6097574011F, -0.3413193965F)),
          dot(cones, vec3f(-0.0041960863F, -0.7034186147F, 1.7076147010F))};
}

/// Oklab in polar form, with the hue in turns.
inline vec3f from_oklch(f32 lightness, f32 chroma, f32 hue) {
  const f32 angle = 2 * std::numbers::pi_v<f32> * hue;
  return from_oklab({lightness, chroma * cos(angle), chroma * sin(angle)});
}

}  // namespace weft
