#pragma once

#include <weft/effects/effect.hpp>

#include "render/splat.hpp"

namespace weft::render {

/// Returns the radius of a particle of size 1.
f32 reach_of(const effects::Look& look);

/// Returns three for each triangle.
std::vector<vec3f> triangle_corners(const Mesh& mesh);

/// The looks of some effects on a device, with each texture at sizes that halve down to one texel.
class Atlas {
 public:
  explicit Atlas(const Device& device) : levels(device, 0), texels(device, 0, "textures") {}

  /// Returns a style for each look. Textures are laid out again only if they have changed.
  std::vector<Style> styles_of(const std::vector<const effects::Look*>& looks);

  Buffer<MipLevel> levels;
  Buffer<vec2u> texels;

 private:
  std::vector<effects::Look> looks_;
  std::vector<u32> first_levels_;  ///< Each texture's first level, and then the number of all levels.
};

}  // namespace weft::render
