// Gives each texture the type that WGSL needs for what is bound to it.
//
// A storage texture names its format. A cube that the device cannot filter is read texel by texel, and WGSL allows that
// only of an array.
#include <weft/detail/texture/texels.hpp>

#include "ir/texture.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {

void bind_textures(Module& module, const Target& target) {
  Substitutions retyped;
  std::vector<VariableRef> replaced;
  for (std::size_t i = 0; i < module.bindings.size(); ++i) {
    VariableRef& binding = module.bindings[i];
    if (binding->type->kind != TypeKind::texture) continue;
    const u32 traits = unit_traits(module, i, target);
    TextureDimension dimension = texture_dimension(binding->type);
    TextureFormat format = texture_format(binding->type);
    if (binding->space == Space::mut_texture) {
      format = static_cast<TextureFormat>(traits & detail::format_bits);
      if (format == TextureFormat::rgba8_srgb) format = TextureFormat::rgba8_unorm;
    }
    if (dimension == TextureDimension::cube && !detail::holds_depth(format) &&
        (traits & detail::unit_filters_flag) == 0)
      dimension = TextureDimension::array;
    replaced.push_back(binding);
    binding = make_variable(binding->name, texture_type(dimension, format), binding->space);
    retyped[replaced.back().get()] = use(binding);
  }
  if (retyped.empty()) return;
  rewrite_exprs(module.entry.body,
                [&](const ExprRef& expr, Block&) { return expr->variable ? substitute(expr, retyped) : nullptr; });
}

}  // namespace weft::ir
