#pragma once

#include <map>
#include <weft/render.hpp>

#include "render/model_query.hpp"

namespace weft::render {

/// A model that is in the world at one moment.
struct ShownModel {
  ModelInstance instance;
  Aabb bounds;  ///< In the model's own frame.
  bool is_static = true;

  std::array<vec3f, 8> corners() const;
};

struct ModelsOnDevice {
  /// It is null if the subject has no models.
  static const ModelsOnDevice* of(const Subject& subject) {
    return subject.models != nullptr ? subject.models->state_.get() : nullptr;
  }

  struct Tree {
    u32 root = 0;
    Aabb bounds;
  };

  /// Returns the models that are in a world with these bodies, and which of those have a model.
  std::pair<std::vector<ShownModel>, std::vector<u32>> shown_among(std::span<const rigid::Body> bodies) const;

  std::vector<PlacedModel> placed;
  std::map<const Model*, Tree> trees;  ///< A model with no triangles has none.
  Buffer<BvhNode> nodes;
  Buffer<ModelTriangle> triangles;
  Buffer<ModelVertex> vertices;
  Buffer<MaterialData> materials;
  Buffer<MipLevel> levels;
  Buffer<u32> texels;
};

/// The memory of a `ModelQuery` for one picture.
struct ModelViews {
  /// It waits for the device if the subject has models.
  ModelViews(const Device& device, const Subject& subject);

  /// `Query` is the bindings of a `ModelQuery`.
  template <class Query>
  Query as() const {
    if (all == nullptr)
      return {false,
              top,
              instances,
              has_model,
              top,
              has_model.as<ModelTriangle>(),
              has_model.as<ModelVertex>(),
              has_model.as<MaterialData>(),
              has_model.as<MipLevel>(),
              has_model};
    return {true,           top,           instances,      has_model,   all->nodes,
            all->triangles, all->vertices, all->materials, all->levels, all->texels};
  }

  const ModelsOnDevice* all;
  Buffer<BvhNode> top;
  Buffer<ModelInstance> instances;
  Buffer<u32> has_model;
};

}  // namespace weft::render
