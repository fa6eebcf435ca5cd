#include "scenes/gltf/model_builder.hpp"

#include <weft/srgb.hpp>

#include "base/contract.hpp"

namespace weft::formats {

GltfBuilder::GltfBuilder() {
  model.asset.version = "2.0";
  model.asset.generator = "Weft " WEFT_VERSION;
  model.buffers.emplace_back();
  model.scenes.emplace_back();
  model.defaultScene = 0;
}

int GltfBuilder::add_view(std::span<const std::byte> bytes, int target) {
  std::vector<unsigned char>& data = model.buffers[0].data;
  tinygltf::BufferView view;
  view.buffer = 0;
  view.byteOffset = data.size();
  view.byteLength = bytes.size();
  view.target = target;
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  data.insert(data.end(), first, first + bytes.size());
  return add(model.bufferViews, view);
}

int GltfBuilder::add_accessor(std::span<const float> values, size_t width, int target) {
  WEFT_EXPECTS((width == 1 || width == 3 || width == 4) && values.size() % width == 0);
  tinygltf::Accessor accessor;
  accessor.bufferView = add_view(std::as_bytes(values), target);
  accessor.componentType = TINYGLTF_COMPONENT_TYPE_FLOAT;
  accessor.type = width == 1 ? TINYGLTF_TYPE_SCALAR : width == 3 ? TINYGLTF_TYPE_VEC3 : TINYGLTF_TYPE_VEC4;
  accessor.count = values.size() / width;
  if (width == 1 || target != 0) {
    accessor.minValues.assign(width, HUGE_VAL);
    accessor.maxValues.assign(width, -HUGE_VAL);
    for (size_t i = 0; i < values.size(); ++i) {
      accessor.minValues[i % width] = std::min<double>(accessor.minValues[i % width], values[i]);
      accessor.maxValues[i % width] = std::max<double>(accessor.maxValues[i % width], values[i]);
    }
  }
  return add(model.accessors, accessor);
}

int GltfBuilder::add_indices(std::span<const u32> indices) {
  tinygltf::Accessor accessor;
  accessor.bufferView = add_view(std::as_bytes(indices), TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER);
  accessor.componentType = TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
  accessor.type = TINYGLTF_TYPE_SCALAR;
  accessor.count = indices.size();
  return add(model.accessors, accessor);
}

int GltfBuilder::add_root(tinygltf::Node node) {
  return model.scenes[0].nodes.emplace_back(add(model.nodes, std::move(node)));
}

int GltfBuilder::material_for(vec4f color) {
  const auto [found, is_new] = materials_.emplace(pack4x8unorm(color), std::ssize(model.materials));
  if (!is_new) return found->second;
  tinygltf::Material& material = model.materials.emplace_back();
  const vec3f linear = saturate(from_srgb(color.xyz()));
  material.pbrMetallicRoughness.baseColorFactor = {linear.x, linear.y, linear.z, color.w};
  material.pbrMetallicRoughness.metallicFactor = 0;
  material.pbrMetallicRoughness.roughnessFactor = 0.5;
  material.doubleSided = true;
  if (color.w < 1) material.alphaMode = "BLEND";
  return found->second;
}

void GltfBuilder::add_channel(int node, const std::string& path, int times, int values,
                              const std::string& interpolation) {
  if (model.animations.empty()) model.animations.emplace_back().name = "simulation";
  tinygltf::Animation& animation = model.animations[0];
  tinygltf::AnimationSampler sampler;
  sampler.input = times;
  sampler.output = values;
  sampler.interpolation = interpolation;
  tinygltf::AnimationChannel& channel = animation.channels.emplace_back();
  channel.sampler = add(animation.samplers, sampler);
  channel.target_node = node;
  channel.target_path = path;
}

}  // namespace weft::formats
