// What the host passes for the bindings of textures, samplers, and vertex and instance buffers.
#pragma once

#include <weft/detail/compiled.hpp>
#include <weft/kernel/texture.hpp>
#include <weft/texture.hpp>

namespace weft::detail {

/// The arguments for the three bindings of a `Texels`.
class TextureArgument {
 public:
  explicit TextureArgument(RawTexture texture);

  void weft_collect(ArgumentList& list) const {
    list.push_back({nullptr, std::as_bytes(std::span(&traits_, 1)), ArgumentUse::plain, &texture_});
    list.push_back({&words_, {}, ArgumentUse::texels});
    list.push_back({nullptr, std::as_bytes(std::span(&shape_, 1))});
  }

 protected:
  template <class Texels>
  static Texels bind_texels(const HostBinding*& next) {
    const HostBinding* bound = std::exchange(next, next + 3);
    return {decltype(Texels::unit)(*static_cast<const u32*>(bound[0].data)),
            {static_cast<u32*>(bound[1].data), bound[1].size},
            Uniform(static_cast<const TextureShape*>(bound[2].data))};
  }

 private:
  RawTexture texture_;
  u32 traits_;
  RawView words_;
  TextureShape shape_;
};

/// A binding of a value such as `vec4f` takes each format that reads as that, and any other only its own format.
template <class Given, class Declared>
concept ReadsAs = std::same_as<Given, Declared> || std::same_as<TexelValue<Given>, Declared>;

template <TextureDimension Dimension, class T>
struct Arguments<SampledTexture<Dimension, T>> : TextureArgument {
  using Binding = SampledTexture<Dimension, T>;

  template <ReadsAs<T> Texel>
  Arguments(const Texture<Texel>& texture) : TextureArgument(raw(texture)) {}

  /// The library's own kernels take a texture of any format.
  explicit Arguments(RawTexture texture) : TextureArgument(std::move(texture)) {}

  static Binding weft_bind(const HostBinding*& next) { return Binding(bind_texels<typename Binding::Texels>(next)); }
};

template <TextureDimension Dimension, class T>
struct Arguments<StorageTexture<Dimension, T>> : TextureArgument {
  using Binding = StorageTexture<Dimension, T>;

  template <ReadsAs<T> Texel>
  Arguments(const Texture<Texel>& texture) : TextureArgument(raw(texture)) {
    static_assert(kernels_can_store(format_of<Texel>),
                  "WebGPU lets a kernel write only to texels of four channels, such as Rgba8 or vec4h, or of 32-bit "
                  "channels: take one of those, or draw into this texture");
  }

  static Binding weft_bind(const HostBinding*& next) { return Binding(bind_texels<typename Binding::Texels>(next)); }
};

template <bool Compares>
struct Arguments<SamplerUnit<Compares>> {
  Arguments(const Sampling& sampling) : modes(SamplerModes::of(sampling).bits) {}

  void weft_collect(ArgumentList& list) const { list.push_back({nullptr, std::as_bytes(std::span(&modes, 1))}); }
  static SamplerUnit<Compares> weft_bind(const HostBinding*& next) {
    return SamplerUnit<Compares>(*static_cast<const u32*>(next++->data));
  }

  u32 modes;
};

template <class T>
struct Arguments<PerVertex<T>> : ViewArgument<PerVertex<T>, ArgumentUse::per_vertex> {
  using ViewArgument<PerVertex<T>, ArgumentUse::per_vertex>::ViewArgument;
};

template <class T>
struct Arguments<PerInstance<T>> : ViewArgument<PerInstance<T>, ArgumentUse::per_instance> {
  using ViewArgument<PerInstance<T>, ArgumentUse::per_instance>::ViewArgument;
};

}  // namespace weft::detail
