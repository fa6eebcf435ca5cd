#include "render/model_textures.hpp"

#include "base/fail.hpp"

namespace weft::render {
namespace {

/// They are in the order of `MaterialData::Map`.
std::array<const MaterialMap*, MaterialData::map_count> maps_of(const Material& material) {
  return {&material.color_map, &material.emission_map, &material.metallic_roughness_map, &material.normal_map};
}

Picture halved(const Picture& fine, bool is_srgb) {
  std::array<f32, 256> linear{};
  for (u32 value = 0; value < linear.size(); ++value) {
    const vec3f level(static_cast<f32>(value) / 255);
    linear[value] = is_srgb ? from_srgb(level).x : level.x;
  }
  Picture coarse{(fine.width + 1) / 2, (fine.height + 1) / 2};
  for (u32 i = 0; i < coarse.width * coarse.height; ++i) {
    vec4f mean;
    for (u32 corner = 0; corner < 4; ++corner) {
      const u32 x = min(2 * (i % coarse.width) + corner % 2, fine.width - 1);
      const u32 texel = fine.pixels[min(2 * (i / coarse.width) + corner / 2, fine.height - 1) * fine.width + x];
      mean +=
          vec4f(linear[texel & 0xff], linear[texel >> 8 & 0xff], linear[texel >> 16 & 0xff], unpack4x8unorm(texel).w) /
          4;
    }
    coarse.pixels.push_back(pack4x8unorm(is_srgb ? vec4f(to_srgb(mean.xyz()), mean.w) : mean));
  }
  return coarse;
}

}  // namespace

ModelTextures::ModelTextures(std::span<const Material* const> materials, std::uint64_t most_texels) {
  std::vector<std::pair<const Picture*, bool>> pictures;
  std::uint64_t total = 0;
  for (const Material* material : materials) {
    for (u32 index = 0; const MaterialMap* map : maps_of(*material)) {
      const std::pair key(map->picture.get(), MaterialData::holds_srgb(index++));
      if (key.first == nullptr || !places_.emplace(key, vec2u()).second) continue;
      const Picture& picture = *key.first;
      if (picture.pixels.empty() || picture.pixels.size() != std::uint64_t{picture.width} * picture.height)
        refuse_input("a model's texture", "it is {} x {}, and has {} pixels", picture.width, picture.height,
                     picture.pixels.size());
      pictures.push_back(key);
      total += 2 * picture.pixels.size();
    }
  }
  u32 skipped = 0;
  while (total >> 2 * skipped > most_texels) ++skipped;
  for (const auto& key : pictures) {
    const auto first = static_cast<u32>(levels.size());
    Picture level = *key.first;
    for (u32 halvings = 0;; ++halvings, level = halved(level, key.second)) {
      const bool is_last = level.pixels.size() == 1;
      if (halvings < skipped && !is_last) continue;
      levels.push_back({{level.width, level.height}, static_cast<u32>(texels.size())});
      texels.insert(texels.end(), level.pixels.begin(), level.pixels.end());
      if (is_last) break;
    }
    places_[key] = {first, static_cast<u32>(levels.size()) - first};
  }
}

MaterialData ModelTextures::data_of(const Material& material) const {
  using enum Material::Alpha;
  MaterialData data{.color = saturate(material.color),
                    .emission = max(material.emission, 0.0F),
                    .metallic = saturate(material.metallic),
                    .roughness = saturate(material.roughness),
                    .normal_scale = material.normal_scale,
                    .cutoff = material.alpha == blended  ? -1
                              : material.alpha == masked ? max(material.cutoff, 0.0F)
                                                         : 0};
  for (u32 index = 0; index < MaterialData::map_count; ++index) {
    const MaterialMap& map = *maps_of(material)[index];
    if (!map.picture) continue;
    const vec2u place = places_.at({map.picture.get(), MaterialData::holds_srgb(index)});
    data.maps[index] = {map.u_axis,
                        map.v_axis,
                        map.offset,
                        place.x,
                        place.y,
                        static_cast<TexelWrap>(map.wrap_u),
                        static_cast<TexelWrap>(map.wrap_v),
                        map.is_nearest,
                        map.coordinates != 0};
  }
  return data;
}

}  // namespace weft::render
