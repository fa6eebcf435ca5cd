// The calls by which deformables join a world, and by which kernels reach them.
#include <weft/rigid/deformable_query_views.hpp>

#include "rigid/world/world_state.hpp"

namespace weft::rigid {
namespace {

DeformableGeometry geometry_of(const DeformableSources& sources, u32 mask, bool is_in_step) {
  DeformableGeometry geometry;
  for (const auto& [id, source] : sources) source.add_geometry(geometry, mask, is_in_step);
  return geometry;
}

}  // namespace

CallbackId World::add_deformables(DeformableSource source) {
  WEFT_EXPECTS(source.add_geometry && source.before_step && source.after_step);
  wait();
  Callbacks& callbacks = state().callbacks;
  const CallbackId id{++callbacks.deformables_count};
  callbacks.before[id] = source.before_step;
  callbacks.after[id] = source.after_step;
  callbacks.deformables[id] = std::move(source);
  return id;
}

DeformableQueryViews World::deformable_query(Commands& commands, u32 mask) {
  // Within a callback, waiting for the step would never end.
  const bool is_in_step = state_ && state_->is_in_step;
  if (!is_in_step) wait();
  return record_deformable_tree(commands, geometry_of(state_->callbacks.deformables, mask, is_in_step));
}

DeformableQueryViews Step::deformable_query() const {
  if (context == nullptr) fail("deformable_query needs a Step that a world has made");
  DeformableGeometry geometry = geometry_of(context->deformables, ~0U, true);
  geometry.seconds = seconds;
  return record_deformable_tree(commands, geometry);
}

}  // namespace weft::rigid
