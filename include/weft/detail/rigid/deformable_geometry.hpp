// What a world knows of cloths, soft bodies and fluids: triangles and balls, which its queries meet.
#pragma once

#include <weft/detail/rigid/deformable_leaf.hpp>
#include <weft/rigid/world.hpp>

namespace weft::rigid::detail {

struct DeformableMesh {
  View<vec4f> positions;
  View<vec4u>
      triangles;  ///< Each has three vertices and then an index into `parts`, or `none` if it is to be left out.
  std::vector<DeformablePart> parts;
  std::optional<View<vec4f>> starts{};  ///< The positions at the start of the step.
};

struct DeformableBalls {
  DeformablePart part;
  View<vec4f> positions;
  f32 radius = 0;
  std::optional<View<u32>> numbers{};  ///< By default each has its index.
};

struct DeformableGeometry {
  std::vector<DeformableMesh> meshes;
  std::vector<DeformableBalls> balls;
  f32 seconds = 0;  ///< The length of the step in which the meshes have moved from their starts, or 0 outside one.
};

/// Records the building of a tree, whose leaves are the meshes' triangles and then the balls, in their order. It takes
/// scratch memory, unless it has to outlast a submit.
DeformableQueryViews record_deformable_tree(Commands& commands, const DeformableGeometry& geometry,
                                            bool outlasts_submit = false);

struct DeformableSource {
  /// Adds what it has in the groups of `mask`. It adds fluids only outside a step, when none is queued.
  std::function<void(DeformableGeometry& geometry, u32 mask, bool is_in_step)> add_geometry;
  /// These come first among the callbacks before a step, and among those after it.
  Callback before_step;
  Callback after_step;
};

}  // namespace weft::rigid::detail
