#pragma once

#include <map>
#include <weft/render/model.hpp>

#include "render/model_query.hpp"

namespace weft::render {

/// The maps of some materials, each at sizes that halve down to one texel.
class ModelTextures {
 public:
  /// If all maps together would have more texels than this, each starts at a smaller size.
  ModelTextures(std::span<const Material* const> materials, std::uint64_t most_texels);

  /// The material must be one of those.
  MaterialData data_of(const Material& material) const;

  std::vector<MipLevel> levels;
  std::vector<u32> texels;

 private:
  /// Each picture's first level and their number, by whether it holds sRGB.
  std::map<std::pair<const Picture*, bool>, vec2u> places_;
};

}  // namespace weft::render
