// Textures on a device. docs/textures.md is the manual.
#pragma once

#include <weft/buffer.hpp>
#include <weft/kernel/sampler.hpp>
#include <weft/kernel/texel.hpp>

namespace weft {

class Commands;

/// `{width, height}`, `{width, height, depth}` or a vector. An array has its layers in place of the depth.
struct TextureSize {
  TextureSize(std::integral auto width, std::integral auto height) : size{axis(width), axis(height), 1} {}
  TextureSize(std::integral auto width, std::integral auto height, std::integral auto depth)
      : size{axis(width), axis(height), axis(depth)}, has_third_axis(true) {}
  TextureSize(vec2u given) : TextureSize(given.x, given.y) {}
  TextureSize(vec3u given) : TextureSize(given.x, given.y, given.z) {}

  std::array<std::size_t, 3> size;
  bool has_third_axis = false;

 private:
  static std::size_t axis(std::integral auto value) { return detail::checked_size(value, "a texture's size"); }
};

/// As a number of levels, it asks for all of them, down to one texel.
inline constexpr u32 all_levels = ~0U;

struct TextureOptions {
  /// A size of three numbers makes a 3D texture unless this says `array`. A cube takes the size of one face.
  TextureDimension dimension = TextureDimension::two;
  u32 levels = 1;
  u32 samples = 1;  ///< With 4, it is multisampled. Such a texture can only be cleared, drawn into and resolved.
  std::string_view label{};
};

namespace detail {

struct TextureState;

/// Some levels of some layers of a texture.
struct RawTexture {
  std::shared_ptr<const TextureState> state;
  TextureDimension dimension = TextureDimension::two;
  u32 level = 0;
  u32 levels = 1;
  u32 layer = 0;
  u32 layers = 1;  ///< A 3D texture has one.

  friend bool operator==(const RawTexture&, const RawTexture&) = default;
};

RawTexture make_texture(const Device& device, TextureFormat format, TextureSize size, const TextureOptions& options);
RawTexture levels_of(const RawTexture& texture, u32 first, u32 count);
RawTexture layer_of(const RawTexture& texture, u32 layer);
vec3u size_of(const RawTexture& texture);
u32 samples_of(const RawTexture& texture);
Device device_of(const RawTexture& texture);
std::string_view label_of(const RawTexture& texture);

void write_now(const RawTexture& texture, std::span<const std::byte> bytes, bool fills_further_levels);
void read_now(const RawTexture& texture, std::span<std::byte> bytes);

void record_copy(Commands& commands, const RawView& from, const RawTexture& to);
void record_copy(Commands& commands, const RawTexture& from, const RawView& to);
void record_copy(Commands& commands, const RawTexture& from, const RawTexture& to);
void record_clear(Commands& commands, const RawTexture& texture, std::span<const std::byte> value, u8 stencil);
void record_mips(Commands& commands, const RawTexture& texture);
void record_resolve(Commands& commands, const RawTexture& from, const RawTexture& to);

template <class Texel>
constexpr void check_copy_from() {
  static_assert(!holds_stencil(format_of<Texel>), "WebGPU cannot copy from Depth24Stencil8: load it in a kernel");
}

template <class Texel>
constexpr void check_copy_to() {
  static_assert(!holds_depth(format_of<Texel>) || format_of<Texel> == TextureFormat::depth16,
                "WebGPU cannot copy to this depth format: clear it, or draw into it");
}

}  // namespace detail

/// A shared handle to a texture, or to some of its levels or one of its layers. `Texel` is its format, such as `Rgba8`.
///
/// Texels are in the order of x, then of y from the top, and then of z or the layer. A handle with several levels
/// stands for its first wherever texels are moved.
template <class Texel>
class Texture {
 public:
  static constexpr TextureFormat format = format_of<Texel>;

  /// All its bytes start as zero.
  Texture(const Device& device, TextureSize size, const TextureOptions& options = {})
      : state_(detail::make_texture(device, format, size, options)) {}

  /// The texels fill the first level, and `generate_mips` fills any others.
  template <RangeOf<Texel> Range>
  Texture(const Device& device, TextureSize size, const Range& texels, const TextureOptions& options = {})
      : Texture(device, size, options) {
    detail::check_copy_to<Texel>();
    detail::write_now(state_, detail::bytes_of(texels), true);
  }

  // A move copies, so that no handle is ever empty.
  Texture(const Texture&) = default;
  Texture& operator=(const Texture&) = default;

  /// The width, the height, and the depth or the number of layers.
  vec3u size() const { return detail::size_of(state_); }
  u32 width() const { return size().x; }
  u32 height() const { return size().y; }
  std::size_t texel_count() const { return std::size_t{width()} * height() * size().z; }
  TextureDimension dimension() const { return state_.dimension; }
  u32 levels() const { return state_.levels; }
  u32 samples() const { return detail::samples_of(state_); }
  Device device() const { return detail::device_of(state_); }
  std::string_view label() const { return detail::label_of(state_); }

  /// These throw if there is no such part. A layer of an array or a face of a cube is a 2D texture.
  Texture level(u32 number) const { return levels(number, 1); }
  Texture levels(u32 first, u32 count) const { return Texture(detail::levels_of(state_, first, count)); }
  Texture layer(u32 number) const { return Texture(detail::layer_of(state_, number)); }

  /// Replaces the texels of one level, after the work that has been submitted.
  template <RangeOf<Texel> Range>
  void write(const Range& texels) const {
    detail::check_copy_to<Texel>();
    detail::write_now(state_, detail::bytes_of(texels), false);
  }

  /// Waits for the work that has been submitted, and throws as `View::read` does.
  std::vector<Texel> read() const {
    detail::check_copy_from<Texel>();
    std::vector<Texel> texels = detail::blank_elements<Texel>(texel_count());
    detail::read_now(state_, std::as_writable_bytes(std::span(texels)));
    return texels;
  }

 private:
  friend struct detail::Internals;
  explicit Texture(detail::RawTexture state) : state_(std::move(state)) {}

  detail::RawTexture state_;
};

namespace detail {

template <class Texel>
const RawTexture& raw(const Texture<Texel>& texture) {
  return Internals::state(texture);
}

}  // namespace detail

// None of the calls below may be inside `Commands::only_if`.

/// The view has one element for each texel, and no count on the device.
template <class Texel>
void copy(Commands& commands, const View<Texel>& from, const Texture<Texel>& to) {
  detail::check_copy_to<Texel>();
  detail::record_copy(commands, detail::raw(from), detail::raw(to));
}

template <class Texel>
void copy(Commands& commands, const Texture<Texel>& from, const View<Texel>& to) {
  detail::check_copy_from<Texel>();
  detail::record_copy(commands, detail::raw(from), detail::raw(to));
}

/// The two have one size.
template <class Texel>
void copy(Commands& commands, const Texture<Texel>& from, const Texture<Texel>& to) {
  detail::check_copy_to<Texel>();
  detail::record_copy(commands, detail::raw(from), detail::raw(to));
}

/// Sets every texel of every level to `value`, as a kernel's `store` would.
template <class Texel>
void clear(Commands& commands, const Texture<Texel>& texture, const TexelValue<Texel>& value) {
  detail::record_clear(commands, detail::raw(texture), std::as_bytes(std::span(&value, 1)), 0);
}

inline void clear(Commands& commands, const Texture<Depth24Stencil8>& texture, f32 depth, u8 stencil) {
  detail::record_clear(commands, detail::raw(texture), std::as_bytes(std::span(&depth, 1)), stencil);
}

/// Fills each level after the first with the means of the one before. sRGB colours are averaged as linear light.
template <class Texel>
void generate_mips(Commands& commands, const Texture<Texel>& texture) {
  static_assert(!detail::holds_integers(format_of<Texel>) && !detail::holds_depth(format_of<Texel>),
                "integers and depths have no mean: write each level in a kernel");
  detail::record_mips(commands, detail::raw(texture));
}

/// Sets each texel of `to` to the mean of the samples of the multisampled `from`.
template <class Texel>
void resolve(Commands& commands, const Texture<Texel>& from, const Texture<Texel>& to) {
  static_assert(!detail::holds_depth(format_of<Texel>), "WebGPU cannot resolve depths");
  detail::record_resolve(commands, detail::raw(from), detail::raw(to));
}

}  // namespace weft
