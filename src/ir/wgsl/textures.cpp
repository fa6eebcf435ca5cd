#include "ir/wgsl/textures.hpp"

#include <fmt/format.h>

#include "ir/texture.hpp"

namespace weft::ir {
namespace {

ExprRef first_two(const ExprRef& vector) {
  if (vector->op == Op::construct && vector->args[0]->type->count == 2) return vector->args[0];
  return swizzle(vector, {0, 1});
}

std::string coordinates(TextureDimension dimension, const ExprRef& at, const WgslExpressions& print) {
  if (dimension == TextureDimension::three || dimension == TextureDimension::cube) return print(*at);
  std::string flat = print(*first_two(at));
  if (dimension == TextureDimension::two) return flat;
  const ExprRef layer = member(at, 2);
  return flat + ", " + print(*(at->type->of_floats() ? convert(i32_type(), make(Op::round_even, {layer})) : layer));
}

std::string size_call(const Expr& call, const WgslExpressions& print) {
  const Variable& texture = *call.args[0]->variable;
  const std::string name = print(*call.args[0]);
  std::string size = fmt::format("textureDimensions({})", name);
  switch (texture_dimension(texture.type)) {
    case TextureDimension::two: return fmt::format("vec3u({}, 1u)", size);
    case TextureDimension::array: return fmt::format("vec3u({}, textureNumLayers({}))", size, name);
    case TextureDimension::cube: return fmt::format("vec3u({}, 6u)", size);
    case TextureDimension::three: break;
  }
  return size;
}

}  // namespace

std::string wgsl_handle_type(const Variable& handle, bool is_read) {
  if (handle.type->kind == TypeKind::sampler) return sampler_compares(handle.type) ? "sampler_comparison" : "sampler";
  const TextureFormat format = texture_format(handle.type);
  std::string shape(webgpu_name(texture_dimension(handle.type)));
  std::ranges::replace(shape, '-', '_');
  if (handle.space == Space::mut_texture)
    return fmt::format("texture_storage_{}<{}, {}>", shape, webgpu_name(format), is_read ? "read_write" : "write");
  if (detail::holds_depth(format)) return "texture_depth_" + shape;
  return fmt::format("texture_{}<{}>", shape, short_name(channel_type(format)));
}

std::string wgsl_texture_call(const Expr& call, const WgslExpressions& print) {
  if (call.op == Op::texture_size) return size_call(call, print);
  const Variable& texture = *call.args[0]->variable;
  const TextureDimension dimension = texture_dimension(texture.type);
  const bool is_flat = dimension == TextureDimension::two || dimension == TextureDimension::array;
  std::vector<std::string> args;
  bool has_coordinates = false;
  for (const ExprRef& arg : call.args) {
    if (arg->type->is_vector() && arg->type->count == 3) {
      const bool is_step = std::exchange(has_coordinates, true);
      args.push_back(is_step ? print(*(is_flat ? first_two(arg) : arg)) : coordinates(dimension, arg, print));
    } else {
      args.push_back(print(*arg));
    }
  }
  if (call.op == Op::texture_load && texture.space == Space::mut_texture) args.pop_back();  // It has no levels.
  std::string text = fmt::format("{}({})", info(call.op).wgsl, fmt::join(args, ", "));
  if (call.op == Op::texture_load && detail::holds_depth(texture_format(texture.type)))
    return fmt::format("vec4f({}, 0.0f, 0.0f, 1.0f)", text);
  return text;
}

}  // namespace weft::ir
