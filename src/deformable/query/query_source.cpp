#include "deformable/query/query_source.hpp"

#include <weft/transfer.hpp>

#include "deformable/system_state.hpp"

namespace weft::deformable {
namespace {

rigid::detail::DeformableMesh query_mesh_of(const Surfaces& surfaces) {
  rigid::detail::DeformableMesh mesh{surfaces.positions, surfaces.triangles, {}};
  for (const SurfaceRange& range : surfaces.ranges)
    mesh.parts.push_back({range.id, range.filter.groups, range.first_triangle, range.kind == Kind::soft_body});
  return mesh;
}

rigid::detail::DeformableBalls query_balls_of(const Particles& fluid) {
  // This is just over half of a square's diagonal, so no ray slips between the rows of a lattice.
  constexpr f32 radius_in_spacings = 0.72F;
  return {{fluid.id, fluid.filter.groups}, fluid.positions, radius_in_spacings * fluid.spacing, fluid.indices};
}

}  // namespace

void QuerySource::record_start(const Contents& contents, const rigid::Step& step) {
  const View<vec4f> positions = contents.solids->surfaces().positions;
  if (positions.empty()) return starts_.reset();
  if (!starts_ || starts_->size() != positions.size())
    starts_.emplace(step.commands.device(), positions.size(), "surfaces before a step");
  copy(step.commands, positions, *starts_);
}

void QuerySource::add_geometry(const Contents& contents, rigid::detail::DeformableGeometry& geometry, u32 mask,
                               bool is_in_step) const {
  const auto is_wanted = [&](const auto& each) { return (each.filter.groups & mask) != 0; };
  if (const Surfaces surfaces = contents.solids->surfaces(); std::ranges::any_of(surfaces.ranges, is_wanted)) {
    geometry.meshes.push_back(query_mesh_of(surfaces));
    if (is_in_step && starts_) geometry.meshes.back().starts = *starts_;
  }
  if (is_in_step) return;
  for (const Particles& fluid : contents.fluids->particles()) {
    if (is_wanted(fluid)) geometry.balls.push_back(query_balls_of(fluid));
  }
}

}  // namespace weft::deformable
