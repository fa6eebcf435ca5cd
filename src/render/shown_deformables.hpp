#pragma once

#include <weft/deformable/system.hpp>
#include <weft/rigid/deformable_query_views.hpp>

#include "render/deformable_scene.hpp"

namespace weft::render {

/// The memory of a `DeformableScene` for one picture.
struct ShownDeformables {
  rigid::DeformableQueryViews solids;
  rigid::DeformableQueryViews fluids;
  View<CornerNormals> normals;
  View<DeformableMaterial> materials;

  template <std::same_as<DeformableScene> Layout>
  operator weft::detail::Arguments<Layout>() const {
    return {!solids.empty(), !fluids.empty(), solids, fluids, normals, materials};
  }
};

/// It includes the ropes of the pulleys in `world`. That and `system` may be null. It waits for the device if there are
/// fluids. The result takes scratch memory, unless it has to outlast a submit.
ShownDeformables record_shown_deformables(Commands& commands, deformable::System* system, rigid::World* world,
                                          bool outlasts_submit);

}  // namespace weft::render
