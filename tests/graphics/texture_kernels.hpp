#pragma once

#include <weft/kernel.hpp>

namespace weft::test::textures {

template <class T>
struct LoadLayout {
  Texture2D<T> image;
  MutStorage<TexelValue<T>> values;
};

template <class T>
void load_each(LoadLayout<T> res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.values.size()) res.values[i] = res.image.load({i % res.image.size().x, i / res.image.size().x});
}

template <class T>
struct StoreLayout {
  Storage<T> values;
  MutTexture2D<T> image;
};

template <class T>
void store_each(StoreLayout<T> res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.values.size()) res.image.store({i % res.image.size().x, i / res.image.size().x}, res.values[i]);
}

template <class T>
inline constexpr Compute<load_each<T>, 32> load;
template <class T>
inline constexpr Compute<store_each<T>, 32> store;

struct Instances {
  decltype(load<f32>) a;
  decltype(load<vec2f>) b;
  decltype(load<vec4f>) c;
  decltype(load<u32>) d;
  decltype(load<vec4u>) e;
  decltype(load<i32>) f;
  decltype(load<vec2i>) g;
  decltype(load<Depth32>) h;
  decltype(store<vec4f>) i;
  decltype(store<vec4u>) j;
  decltype(store<vec2i>) k;
  decltype(store<f32>) l;
};
inline constexpr Instances instances{};

/// A probe has the coordinates, and then the level. In 2D, one of level 0 has a gradient in place of z.
template <TextureDimension Dimension>
struct ProbeLayout {
  SampledTexture<Dimension, vec4f> image;
  Sampler sampler;
  Storage<vec4f> probes;
  MutStorage<vec4f> values;
};

template <TextureDimension Dimension>
void sample_each(ProbeLayout<Dimension> res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.probes.size()) return;
  const vec4f probe = res.probes[i];
  if constexpr (Dimension == TextureDimension::two) {
    res.values[i] = probe.w != 0 ? res.image.sample_level(res.sampler, probe.xy(), probe.w)
                                 : res.image.sample_grad(res.sampler, probe.xy(), {probe.z, 0}, {0, probe.z / 2});
  } else {
    res.values[i] = res.image.sample_level(res.sampler, probe.xyz(), probe.w);
  }
}

inline constexpr Compute<sample_each<TextureDimension::two>, 32> sample_flat;
inline constexpr Compute<sample_each<TextureDimension::three>, 32> sample_volume;
inline constexpr Compute<sample_each<TextureDimension::array>, 32> sample_layers;
inline constexpr Compute<sample_each<TextureDimension::cube>, 32> sample_cube;

struct CompareLayout {
  Texture2D<Depth16> depths;
  ComparisonSampler sampler;
  Storage<vec4f> probes;
  MutStorage<f32> shares;
};

inline void compare_each(CompareLayout res, Invocation ctx) {
  const vec4f probe = res.probes[ctx.global_id.x];
  res.shares[ctx.global_id.x] = res.depths.compare(res.sampler, probe.xy(), probe.z);
}
inline constexpr Compute<compare_each, 1> compare;

struct NumberLayout {
  MutTexture3D<u32> volume;
  MutTexture2DArray<u32> layers;
};

inline void number_texels(NumberLayout res, Invocation ctx) {
  const vec3u at = ctx.global_id;
  res.volume.store(at, at.x + 10 * at.y + 100 * at.z);
  res.layers.store(at, res.layers.size().z * 1000 + at.x + 10 * at.y + 100 * at.z);
}
inline constexpr Compute<number_texels, 1> number;

struct RowLayout {
  MutTexture2D<i32> row;
};

inline void reverse_row(RowLayout res, Invocation ctx) {
  res.row.store({ctx.local_index, 0}, 2 * res.row.load({ctx.local_index, 0}));
  workgroup_barrier();
  const i32 other = res.row.load({63 - ctx.local_index, 0});
  workgroup_barrier();
  res.row.store({ctx.local_index, 0}, other);
}
inline constexpr Compute<reverse_row, 64> double_and_reverse;

inline void store_to_first(RowLayout res, Invocation ctx) { res.row.store({0, 0}, static_cast<i32>(ctx.local_index)); }
inline constexpr Compute<store_to_first, 2> race;

struct ShiftLayout {
  Uniform<vec4i> shift;
  Texture2D<vec4f> from;
  MutTexture2D<vec4f> to;
};

inline void shift_texels(ShiftLayout res, Invocation ctx) {
  const vec2i at(ctx.global_id.xy());
  res.to.store(at, res.from.load(at + res.shift->xy(), static_cast<u32>(res.shift->z)));
}
inline constexpr Compute<shift_texels, 1> shift;

struct Weights {
  std::array<f32, 5> each;
  u16 count;
};

struct WeighLayout {
  Uniform<Weights> weights;
  MutStorage<Weights> next;
};

inline void rotate_weights(WeighLayout res, Invocation /*ctx*/) {
  for (u32 i = 0; i < 5; ++i) res.next[0].each[i] = res.weights->each[(i + res.weights->count) % 5];
  res.next[0].count = static_cast<u16>(res.weights->count + 1);
}
inline constexpr Compute<rotate_weights, 1> rotate;

}  // namespace weft::test::textures
