#pragma once

#include <weft/render/model.hpp>

#include "scenes/gltf/document.hpp"
#include "scenes/motion/motion_file.hpp"

namespace weft::formats {

/// Reads the meshes of a file's nodes, with their materials. Nodes that have the same mesh share one model. Looks never
/// stop a run, so what cannot be read is left out with a warning.
class GltfModels {
 public:
  GltfModels(const GltfDocument& document, std::vector<MotionFile::Warning>& warnings)
      : document_(document), warnings_(warnings) {}

  /// Returns the node's own mesh in the world, with no body. Its model is null if it has none.
  render::PlacedModel of(const GltfDocument::Visit& visit);

 private:
  render::Model read_model(const Property& node);
  render::Material read_material(const Property& material);
  render::MaterialMap read_map(const Property& info);
  std::shared_ptr<const render::Picture> picture_of(const Property& image);

  const GltfDocument& document_;
  std::vector<MotionFile::Warning>& warnings_;
  std::map<std::string, std::shared_ptr<const render::Model>> models_;  ///< These two are by their places.
  std::map<std::string, std::shared_ptr<const render::Picture>> pictures_;
};

/// Returns the meshes of a file's scene, and adds its warnings and its inputs to `file`. It throws if there are none.
std::vector<render::PlacedModel> import_models(const Path& path, MotionFile& file);

}  // namespace weft::formats
