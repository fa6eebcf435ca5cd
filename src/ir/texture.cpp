#include "ir/texture.hpp"

#include <algorithm>

#include "base/contract.hpp"

namespace weft::ir {

TypeRef channel_type(TextureFormat format) {
  if (!detail::holds_integers(format)) return f32_type();
  return detail::encoding_of(format) == detail::Encoding::uint ? u32_type() : i32_type();
}

std::string_view webgpu_name(TextureFormat format) {
  switch (format) {
#define WEFT_FORMAT(Type, name, text, ...) \
  case TextureFormat::name: return text;
    WEFT_TEXTURE_FORMATS(WEFT_FORMAT)
#undef WEFT_FORMAT
  }
  internal_error("there is no texture format {:#x}", static_cast<u32>(format));
}

std::string_view webgpu_name(TextureDimension dimension) {
  constexpr std::array<std::string_view, 4> names{"2d", "3d", "2d-array", "cube"};
  return names.at(static_cast<std::size_t>(dimension));
}

bool is_part_of_texture(const Module& module, std::size_t binding) {
  const auto is_texture = [&](std::size_t back) {
    return binding >= back && module.bindings[binding - back]->type->kind == TypeKind::texture;
  };
  return is_texture(1) || is_texture(2);
}

bool has_textures(const Module& module) { return std::ranges::any_of(module.bindings, &Variable::is_handle); }

}  // namespace weft::ir
