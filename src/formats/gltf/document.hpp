#pragma once

#include <tiny_gltf.h>

#include <weft/mesh.hpp>

#include "formats/gltf/property.hpp"

namespace weft::formats {

/// Where a node is: its own space is stretched, and then posed.
struct NodeFrame {
  rigid::Pose pose;
  mat3x3f stretch = mat3x3f::identity();

  vec3f operator*(vec3f point) const { return pose * (stretch * point); }
  NodeFrame operator*(const NodeFrame& inner) const;
};

/// A glTF file, with every index and range checked before it is used. Places are `file#/json/pointer`.
class GltfDocument {
 public:
  struct Visit {
    size_t node;
    std::optional<size_t> parent;
    NodeFrame frame;
  };

  explicit GltfDocument(const Path& file);
  ~GltfDocument();

  std::string place() const { return file_.string() + '#'; }
  std::string place(std::string_view list, size_t index) const { return fmt::format("{}/{}/{}", place(), list, index); }
  std::string name_of(size_t node) const;

  /// Of a node, or else of the whole file.
  Property extension(const std::string& name, std::optional<size_t> node = {}) const;

  /// The nodes of the scene, parents first.
  std::vector<Visit> scene() const;

  /// The triangles of a node and all below it, in the node's own space.
  Mesh triangles_of_node(size_t node) const;
  Mesh triangles_of_mesh(size_t mesh) const;

  /// In sRGB, if its mesh has a material of one plain colour.
  std::optional<vec3f> color_of(size_t node) const;

  tinygltf::Model model;
  std::vector<Path> inputs;

 private:
  template <class T>
  const T& element(const std::vector<T>& list, int index, std::string_view name, const std::string& from) const {
    if (index < 0 || index >= std::ssize(list))
      refuse_input(from, "it names {} {}, and the file has {}", name, index, list.size());
    return list[static_cast<size_t>(index)];
  }

  NodeFrame frame_of(size_t node) const;
  std::vector<Visit> descend(std::vector<Visit> visits) const;
  std::vector<double> numbers_of(int accessor, int type, const std::string& from) const;
  std::vector<double> unpack(int view, size_t offset, int component, size_t width, size_t count,
                             const std::string& from) const;
  void add_triangles(int mesh, const std::vector<double>& weights, const NodeFrame& frame, const std::string& from,
                     Mesh& all) const;

  Path file_;
  /// Each node's, and then the file's. The loader's own form drops empty objects, which here have a meaning.
  std::vector<nlohmann::json> extensions_;
};

}  // namespace weft::formats
