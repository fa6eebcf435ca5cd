// The types of textures and samplers. Only bindings have them, and only the operations of `Form::texture` take them.
#pragma once

#include <string_view>
#include <weft/kernel/texel.hpp>

#include "ir/module.hpp"

namespace weft::ir {

/// `format` is that of the binding's `T`. Unless the binding is written, only its scalar counts, and whether it is
/// depth.
TypeRef texture_type(TextureDimension dimension, TextureFormat format);
TypeRef sampler_type(bool compares);

inline TextureDimension texture_dimension(TypeRef texture) { return static_cast<TextureDimension>(texture->count); }
inline TextureFormat texture_format(TypeRef texture) { return static_cast<TextureFormat>(texture->format); }
inline bool sampler_compares(TypeRef sampler) { return sampler->count != 0; }

/// Returns `f32`, `u32` or `i32`.
TypeRef channel_type(TextureFormat format);

/// Returns WebGPU's name for it, such as `rgba8unorm`.
std::string_view webgpu_name(TextureFormat format);

/// Returns WebGPU's name for a view of it, such as `2d-array`.
std::string_view webgpu_name(TextureDimension dimension);

/// Each texture of a layout is followed by two bindings for the devices that have no texture units: its words, and its
/// shape. The user knows nothing of them.
bool is_part_of_texture(const Module& module, std::size_t binding);

bool has_textures(const Module& module);

}  // namespace weft::ir
