#pragma once

#include "fdtd/solver/sampling.hpp"

namespace weft::fdtd {

struct FieldsLayout {
  Storage<vec4f> e;
  Storage<vec4f> h;
};

struct GatherLayout {
  FieldsLayout fields;
  Patches from;
  Uniform<vec2u> range;  ///< The start and the length of what is written.
  MutStorage<f32> out;
};

inline void gather_kernel(GatherLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.range->y) res.out[res.range->x + i] = sample(res.from, res.fields.e, res.fields.h, i);
}

struct Transform {
  u32 samples;
  u32 frequencies;
  u32 first_phase;
};

struct TransformLayout {
  FieldsLayout fields;
  Patches from;
  Uniform<Transform> transform;
  Storage<vec2f> phases;   ///< exp(iωt) from the host, as a GPU's sine is coarse.
  MutStorage<vec2f> sums;  ///< All samples of one frequency, then those of the next.
};

inline constexpr u32 frequencies_each = 16;

/// Adds one instant to running Fourier transforms.
inline void transform_kernel(TransformLayout res, Invocation ctx) {
  const Transform transform = *res.transform;
  const u32 i = ctx.global_id.x;
  if (i >= transform.samples) return;
  const f32 value = sample(res.from, res.fields.e, res.fields.h, i);
  const u32 first = ctx.global_id.y * frequencies_each;
  for (u32 f = first; f < min(first + frequencies_each, transform.frequencies); ++f)
    res.sums[f * transform.samples + i] += value * res.phases[transform.first_phase + f];
}

inline constexpr Compute<gather_kernel, 64> gather_samples;
inline constexpr Compute<transform_kernel, 64> add_to_transform;

}  // namespace weft::fdtd
