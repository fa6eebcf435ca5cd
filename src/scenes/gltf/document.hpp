#pragma once

#include <map>
#include <memory>

#include "scenes/gltf/node_frame.hpp"

namespace weft::formats {

inline const std::string physics_extension = "KHR_physics_rigid_bodies";
inline const std::string shapes_extension = "KHR_implicit_shapes";

/// A `.gltf` or `.glb` file: its JSON, its buffers and its tree of nodes.
class GltfDocument {
 public:
  struct Visit {
    size_t node;
    std::optional<size_t> parent;
    NodeFrame frame;
  };

  explicit GltfDocument(Path file);
  ~GltfDocument();

  /// The whole JSON. Places are `file#/json/pointer`.
  Property root() const;
  Property node(size_t index) const { return root()["nodes"].item(index); }
  std::string name_of(size_t node) const;

  /// The node that a property names.
  size_t node_index(const Property& index) const { return index.index(root()["nodes"].size()); }

  /// The nodes of the scene, parents first, with their frames in the world.
  std::vector<Visit> scene() const;

  /// A node and all below it, with their frames in that node's own space.
  std::vector<Visit> subtree(size_t node) const { return descend({{node}}); }

  /// For any node, also one that is not in the scene.
  const NodeFrame& frame_in_world(size_t node) const;

  /// The bytes of the buffer that a property names. Its file is read when it is first needed.
  std::span<const unsigned char> buffer(const Property& index) const;

  /// The file of one of its `images`.
  std::vector<unsigned char> image_bytes(const Property& image) const;

  /// The file itself, and those that it names.
  std::vector<Path> files() const;

 private:
  /// Keeps a `.glb` file's binary chunk, and gives its JSON.
  std::string_view split_chunks(std::string_view bytes);
  Path file_at(const Property& uri) const;
  std::vector<unsigned char> load(const Property& buffer) const;
  std::vector<Visit> descend(std::vector<Visit> visits) const;
  std::vector<Visit> all_nodes() const;

  Path file_;
  std::unique_ptr<nlohmann::json> json_;
  std::optional<std::vector<unsigned char>> binary_chunk_;
  mutable std::map<std::string, std::vector<unsigned char>> buffers_;  ///< By their places.
  mutable std::map<size_t, NodeFrame> frames_in_world_;
};

}  // namespace weft::formats
