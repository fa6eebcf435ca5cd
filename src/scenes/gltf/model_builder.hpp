#pragma once

#include <tiny_gltf.h>

#include <span>
#include <weft/kernel.hpp>

namespace weft::formats {

/// A glTF file as it is made, with one buffer and one scene. Its calls return the index of what they have added.
class GltfBuilder {
 public:
  GltfBuilder();

  template <class T>
  static int add(std::vector<T>& list, T item) {
    list.push_back(std::move(item));
    return static_cast<int>(list.size() - 1);
  }

  /// `width` is 1, 3 or 4.
  int add_accessor(std::span<const float> values, size_t width, int target = 0);
  int add_indices(std::span<const u32> indices);
  int add_root(tinygltf::Node node);

  /// Equal colours, which are sRGB, share one.
  int material_for(vec4f color);

  /// Animates a property of a node by the values of one accessor, at the times of another.
  void add_channel(int node, const std::string& path, int times, int values,
                   const std::string& interpolation = "LINEAR");

  tinygltf::Model model;

 private:
  int add_view(std::span<const std::byte> bytes, int target);

  std::map<u32, int> materials_;
};

inline void append(std::vector<float>& floats, vec3f v) { floats.insert(floats.end(), {v.x, v.y, v.z}); }

}  // namespace weft::formats
