#pragma once

#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

inline bool is_design(const GeometricObject* object) { return std::holds_alternative<Design>(object->shape->geometry); }

/// Returns whether a design affects any edge that meets a vertex. Such edges have only their own medium: they are
/// neither coupled nor cut by a surface.
bool is_beside_design(const Structure& structure, const ObjectList& objects, const Index& vertex);

/// How a design's densities make the medium of one node.
class DesignNode {
 public:
  /// `objects` must hold all that may be present in the node's region. It refers to the shape.
  DesignNode(const Structure& structure, const ObjectList& objects, const Shape& design, const Node& node);

  /// The node's media if the whole design were of its low material, and of its high one.
  std::array<EffectiveMedium, 2> extremes;

  EffectiveMedium medium() const;

  /// Calls `visit(voxel, derivative)` with the derivative of the node's share of the high extreme by each density.
  template <class Visit>
  void for_derivatives(const Visit& visit) const {
    for (const VoxelShare& each : voxels_)
      visit(each.voxel, each.weight * squared(permittivity_ / layers_[each.layer]));
  }

 private:
  struct VoxelShare {
    size_t voxel;
    size_t layer;
    double weight;
  };

  std::vector<VoxelShare> voxels_;
  std::vector<double> layers_;  ///< The mean permittivity of each layer of voxels across the node's component.
  double permittivity_ = 0;
  double share_ = 0;
};

}  // namespace weft::fdtd
