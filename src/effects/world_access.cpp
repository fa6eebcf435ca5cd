#include "effects/world_access.hpp"

#include <weft/transfer.hpp>

#include "base/contract.hpp"
#include "rewind_kernels.weft.hpp"

namespace weft::effects {

View<rigid::Body> WorldAccess::bodies() const {
  WEFT_EXPECTS(world_ != nullptr);
  return step != nullptr ? step->bodies : world_->bodies();
}

const View<rigid::Body>& WorldAccess::rewound(Commands& commands) {
  if (rewound_) return *rewound_;
  WEFT_EXPECTS(step == nullptr || &step->commands == &commands);
  const View<rigid::Body> now = bodies();
  const Buffer<rigid::Body> made = commands.scratch<rigid::Body>(now.size());
  const View<rigid::Body> starts = step != nullptr && starts_ != nullptr ? *starts_ : now.first(0);
  commands.dispatch_over(rewind_bodies, {seconds(), starts, now, made}, now);
  return rewound_.emplace(made);
}

const rigid::DeformableQueryViews& WorldAccess::deformables(Commands& commands) {
  WEFT_EXPECTS(world_ != nullptr);
  if (!deformables_) deformables_ = step != nullptr ? step->deformable_query() : world_->deformable_query(commands);
  return *deformables_;
}

void WorldAccess::keep_unpushed(Commands& commands) {
  if (!unpushed_) copy(commands, bodies(), unpushed_.emplace(commands.scratch<rigid::Body>(bodies().size())));
}

const WorldAccess::Colliders& WorldAccess::colliders(Commands& commands) {
  if (colliders_) return *colliders_;
  const View<rigid::Body>& moving = rewound(commands);
  return colliders_.emplace(Colliders{
      step != nullptr ? step->collision_query(moving, seconds()) : world_->collision_query(commands, moving, seconds()),
      bodies(), moving});
}

}  // namespace weft::effects
