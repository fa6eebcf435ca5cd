#include "render/atlas.hpp"

#include "base/contract.hpp"

namespace weft::render {
namespace {

using effects::Look;
using effects::Texture;

/// Frames of one size, in linear colours that are multiplied by their alpha.
struct Frames {
  vec2u size;
  u32 count;
  std::vector<vec4f> texels{};

  template <class Texel>
  void fill(const Texel& texel) {
    for (u32 i = 0; i < count * size.x * size.y; ++i)
      texels.push_back(texel(i / (size.x * size.y), vec2u(i % size.x, i / size.x % size.y)));
  }
};

Look::Opacity opacity_of(const Look& look) {
  if (look.opacity != Look::Opacity::automatic) return look.opacity;
  const auto is_solid_grey = [](u32 pixel) { return pixel == (0xff000000U | (pixel & 0xff) * 0x010101U); };
  const bool needs_one = look.blend == Look::Blend::alpha || look.blend == Look::Blend::masked;
  return needs_one && std::ranges::all_of(look.texture.pixels, is_solid_grey) ? Look::Opacity::red
                                                                              : Look::Opacity::alpha;
}

Frames frames_of(const Look& look) {
  const Texture& texture = look.texture;
  const Look::Opacity opacity = opacity_of(look);
  WEFT_EXPECTS(texture.frames.x != 0 && texture.frames.y != 0);
  Frames frames{vec2u(texture.width, texture.height) / texture.frames, texture.frames.x * texture.frames.y};
  frames.fill([&](u32 frame, vec2u at) {
    const vec2u pixel = vec2u(frame % texture.frames.x, frame / texture.frames.x) * frames.size + at;
    const vec4f color = unpack4x8unorm(texture.pixels[pixel.y * texture.width + pixel.x]);
    if (opacity != Look::Opacity::alpha)
      return vec4f(color[static_cast<u32>(opacity) - static_cast<u32>(Look::Opacity::red)]);
    if (look.blend == Look::Blend::premultiplied) return vec4f(from_srgb(color.xyz()), color.w);
    return (look.blend == Look::Blend::opaque ? 1 : color.w) * vec4f(from_srgb(color.xyz()), 1);
  });
  return frames;
}

Frames next_mip_level(const Frames& fine) {
  Frames coarse{(fine.size + 1U) / 2U, fine.count};
  coarse.fill([&](u32 frame, vec2u at) {
    vec4f sum;
    for (u32 corner = 0; corner < 4; ++corner) {
      const vec2u part = min(2U * at + vec2u(corner % 2, corner / 2), fine.size - 1U);
      sum += fine.texels[(frame * fine.size.y + part.y) * fine.size.x + part.x];
    }
    return sum / 4;
  });
  return coarse;
}

void add_levels(const Look& look, std::vector<MipLevel>& levels, std::vector<vec2u>& texels) {
  for (Frames frames = frames_of(look);; frames = next_mip_level(frames)) {
    levels.push_back({frames.size, static_cast<u32>(texels.size())});
    for (const vec4f texel : frames.texels) texels.emplace_back(pack2x16float(texel.xy()), pack2x16float(texel.zw()));
    if (frames.size == vec2u(1)) return;
  }
}

}  // namespace

std::vector<vec3f> triangle_corners(const Mesh& mesh) {
  std::vector<vec3f> corners;
  for (const auto& triangle : mesh.triangles) {
    for (const u32 vertex : triangle) {
      const auto [x, y, z] = mesh.vertices[vertex];
      corners.emplace_back(x, y, z);
    }
  }
  return corners;
}

f32 reach_of(const Look& look) {
  f32 reach = look.mesh.triangles.empty() ? 0.5F : 0;
  for (const auto& [x, y, z] : look.mesh.vertices) reach = max(reach, length(vec3f(x, y, z)));
  return reach;
}

std::vector<Style> Atlas::styles_of(const std::vector<const effects::Look*>& looks) {
  const auto has_same_texels = [](const Look* look, const Look& last) {
    return look->texture == last.texture && look->blend == last.blend && look->opacity == last.opacity;
  };
  if (!std::ranges::equal(looks, looks_, has_same_texels)) {
    std::vector<MipLevel> all_levels;
    std::vector<vec2u> all_texels;
    looks_.clear();
    first_levels_ = {0};
    for (const effects::Look* look : looks) {
      if (!look->texture.pixels.empty()) add_levels(*look, all_levels, all_texels);
      first_levels_.push_back(static_cast<u32>(all_levels.size()));
    }
    levels = Buffer(levels.device(), all_levels);
    texels = Buffer(texels.device(), all_texels, "textures");
    for (const effects::Look* look : looks) looks_.push_back(*look);
  }
  std::vector<Style> styles;
  for (const effects::Look* look : looks) {
    const u32 first = first_levels_[styles.size()];
    styles.push_back({look->softness, look->shading, static_cast<SplatBlend>(look->blend), look->is_ribbon, first,
                      first_levels_[styles.size() + 1] - first, look->texture.frames.x * look->texture.frames.y,
                      look->cutoff, look->light, look->casts_shadows, !look->mesh.triangles.empty(), reach_of(*look)});
  }
  return styles;
}

}  // namespace weft::render
