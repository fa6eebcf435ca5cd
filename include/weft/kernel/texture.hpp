// The bindings of textures. docs/textures.md is the manual.
#pragma once

#include <weft/detail/texture/texels.hpp>
#include <weft/kernel/render.hpp>

namespace weft {
namespace detail {

template <class Layout>
struct Arguments;

template <TextureDimension Dimension>
inline constexpr int axes_of = Dimension == TextureDimension::two ? 2 : 3;

template <class T, int N>
constexpr vec<T, 3> on_three_axes(vec<T, N> v) {
  if constexpr (N == 3) return v;
  if constexpr (N == 2) return {v, T{}};
}

template <class Value>
constexpr Value first_channels(vec<Element<Value>, 4> channels) {
  if constexpr (component_count<Value> == 1) return channels.x;
  if constexpr (component_count<Value> == 2) return channels.xy();
  if constexpr (component_count<Value> == 4) return channels;
}

template <class Value>
constexpr vec<Element<Value>, 4> four_channels(Value value) {
  if constexpr (component_count<Value> == 1) return {value, 0, 0, 1};
  if constexpr (component_count<Value> == 2) return {value, 0, 1};
  if constexpr (component_count<Value> == 4) return value;
}

/// The place of a texel, in signed or unsigned integers.
template <int N>
struct TexelPlace {
  constexpr TexelPlace(vec<u32, N> given) : at(on_three_axes(given)) {}
  constexpr TexelPlace(vec<i32, N> given) : at(on_three_axes(given)) {}
  constexpr TexelPlace(std::integral auto x, std::integral auto y)
    requires(N == 2)
      : at(x, y, 0) {}
  constexpr TexelPlace(std::integral auto x, std::integral auto y, std::integral auto z)
    requires(N == 3)
      : at(x, y, z) {}

  vec3u at;
};

}  // namespace detail

/// A texture to read. Use it through `Texture2D` and the other names below.
///
/// `T` is what the kernel sees, such as `vec4f`, and then any format that reads as that may be bound. Or it is one
/// format, such as `Rgba8`. An array takes the layer as its third coordinate, and a cube is sampled by a direction.
template <TextureDimension Dimension, class T>
class SampledTexture {
  static constexpr int axes = detail::axes_of<Dimension>;
  static constexpr bool is_flat = Dimension == TextureDimension::two || Dimension == TextureDimension::array;
  static constexpr bool is_depth = detail::holds_depth(format_of<T>);
  static constexpr bool has_floats = !detail::holds_integers(format_of<T>);

 public:
  using Value = TexelValue<T>;
  using Coordinates = vec<f32, axes>;
  using Step = vec<f32, is_flat ? 2 : 3>;

  /// A cube gives the width and the height of a face, and then 6.
  vec<u32, axes> size(u32 level = 0) const {
    if constexpr (axes == 2) return texels_.size(level).xy();
    if constexpr (axes == 3) return texels_.size(level);
  }

  u32 levels() const { return texels_.levels(); }

  /// One texel, which must exist.
  Value load(detail::TexelPlace<axes> place, u32 level = 0) const {
    static_assert(Dimension != TextureDimension::cube, "bind a cube as a Texture2DArray to load its texels");
    if (!texels_.holds(place.at, level)) return {};
    return detail::first_channels<Value>(texels_.load(place.at, level));
  }

  /// A fragment function takes the level from the derivatives of `at`. All other functions take the first level.
  Value sample(Sampler sampler, Coordinates at) const {
    if (!detail::is_in_fragment_function()) return sample_level(sampler, at, 0);
    if constexpr (!is_depth) {
      if (texels_.unit_filters())
        return detail::first_channels<Value>(texels_.unit.sample(sampler, detail::on_three_axes(at)));
    }
    if constexpr (is_flat) return sample_grad(sampler, at, dpdx(at.xy()), dpdy(at.xy()));
    if constexpr (!is_flat) return sample_grad(sampler, at, dpdx(at), dpdy(at));
  }

  Value sample_level(Sampler sampler, Coordinates at, f32 level) const {
    static_assert(has_floats, "a texture of integers cannot be sampled: use load");
    static_assert(!is_depth || Dimension != TextureDimension::cube, "bind it as TextureCube<f32> to sample its depths");
    const vec3f place = detail::on_three_axes(at);
    if constexpr (!is_depth) {
      if (texels_.unit_filters())
        return detail::first_channels<Value>(texels_.unit.sample_level(sampler, place, level));
    }
    return detail::first_channels<Value>(
        texels_.filtered({sampler.traits()}, place, level, [](vec4f channels) { return channels; }));
  }

  /// The level follows from how far `at` moves for a step of one pixel to the right, and for one downward.
  Value sample_grad(Sampler sampler, Coordinates at, Step step_x, Step step_y) const {
    const vec3f place = detail::on_three_axes(at);
    const vec3f right = detail::on_three_axes(step_x);
    const vec3f down = detail::on_three_axes(step_y);
    if constexpr (!is_depth) {
      if (texels_.unit_filters())
        return detail::first_channels<Value>(texels_.unit.sample_grad(sampler, place, right, down));
    }
    return sample_level(sampler, at, detail::level_of_detail(Dimension, texels_.size(0), place, right, down));
  }

  /// Returns the share of the first level's texels around `at` against which `depth` passes the sampler's comparison.
  f32 compare(ComparisonSampler sampler, Coordinates at, f32 depth) const {
    static_assert(is_depth, "only a texture of a depth format can be compared, such as Texture2D<Depth32>");
    const vec3f place = detail::on_three_axes(at);
    if (texels_.unit_loads()) return texels_.unit.compare(sampler, place, depth);
    const detail::SamplerModes modes{sampler.traits()};
    const f32 given = format_of<T> == TextureFormat::depth32 ? depth : saturate(depth);
    const auto passed = [=](vec4f stored) { return vec4f(detail::passes(modes.compare(), given, stored.x) ? 1 : 0); };
    return texels_.filtered(modes, place, 0, passed).x;
  }

 private:
  static_assert(!is_depth || Dimension != TextureDimension::three, "a 3D texture cannot hold depths");
  friend struct detail::Arguments<SampledTexture>;
  using Texels = detail::Texels<Dimension, format_of<T>, false>;

  explicit SampledTexture(Texels texels) : texels_(texels) {}

  Texels texels_;
};

/// One level of a texture, to write. Use it through `MutTexture2D` and the other names below. `T` is as above.
template <TextureDimension Dimension, class T>
class StorageTexture {
  static constexpr int axes = detail::axes_of<Dimension>;

 public:
  using Value = TexelValue<T>;

  vec<u32, axes> size() const {
    if constexpr (axes == 2) return texels_.size(0).xy();
    if constexpr (axes == 3) return texels_.size(0);
  }

  /// The texel must exist.
  void store(detail::TexelPlace<axes> place, Value value) const {
    if (texels_.holds(place.at, 0)) texels_.store(place.at, detail::four_channels(value));
  }

  Value load(detail::TexelPlace<axes> place) const {
    static_assert(detail::component_count<Value> == 1,
                  "WebGPU reads a texture that it writes only if that has one f32, u32 or i32: read another texture");
    if (!texels_.holds(place.at, 0)) return {};
    return texels_.load(place.at, 0).x;
  }

 private:
  friend struct detail::Arguments<StorageTexture>;
  using Texels = detail::Texels<Dimension, format_of<T>, true>;

  explicit StorageTexture(Texels texels) : texels_(texels) {}

  Texels texels_;
};

template <class T>
using Texture2D = SampledTexture<TextureDimension::two, T>;
template <class T>
using Texture3D = SampledTexture<TextureDimension::three, T>;
template <class T>
using Texture2DArray = SampledTexture<TextureDimension::array, T>;
template <class T>
using TextureCube = SampledTexture<TextureDimension::cube, T>;

template <class T>
using MutTexture2D = StorageTexture<TextureDimension::two, T>;
template <class T>
using MutTexture3D = StorageTexture<TextureDimension::three, T>;
template <class T>
using MutTexture2DArray = StorageTexture<TextureDimension::array, T>;

}  // namespace weft
