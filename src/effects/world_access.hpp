#pragma once

#include <optional>
#include <weft/rigid/deformable_query_views.hpp>
#include <weft/rigid/world.hpp>

namespace weft::effects {

/// What one list of commands knows of the rigid-body world. The world's trees are updated when they are first needed.
class WorldAccess {
 public:
  struct Colliders {
    rigid::CollisionQueryViews query;  ///< Its bounding boxes hold the bodies all through the step.
    View<rigid::Body> bodies;
    View<rigid::Body> rewound;  ///< The same bodies, with the velocities that lead back to the step's start.
  };

  /// Any pointer may be null. `given_step` is the step that the world is recording, and `starts` holds the bodies as
  /// that step found them. Outside a step, the bodies are taken to have moved for `prewarm_seconds`.
  WorldAccess(rigid::World* world, const rigid::Step* given_step, const View<rigid::Body>* starts, f32 prewarm_seconds)
      : step(given_step), world_(world), starts_(starts), prewarm_seconds_(prewarm_seconds) {}

  const Colliders& colliders(Commands& commands);
  const View<rigid::Body>& rewound(Commands& commands);
  /// Outside a step, the cloths and soft bodies are taken to stand still.
  const rigid::DeformableQueryViews& deformables(Commands& commands);

  /// Call the first before particles push the bodies. The second returns the bodies as they were before all pushes.
  void keep_unpushed(Commands& commands);
  View<rigid::Body> unpushed() const { return unpushed_ ? *unpushed_ : bodies(); }

  /// Returns the bodies as the world's step found them.
  View<rigid::Body> starts() const { return starts_ != nullptr ? *starts_ : bodies(); }

  const rigid::Step* step;

 private:
  f32 seconds() const { return step != nullptr ? step->seconds : prewarm_seconds_; }
  View<rigid::Body> bodies() const;

  rigid::World* world_;
  const View<rigid::Body>* starts_;
  f32 prewarm_seconds_;
  std::optional<View<rigid::Body>> rewound_;
  std::optional<View<rigid::Body>> unpushed_;
  std::optional<Colliders> colliders_;
  std::optional<rigid::DeformableQueryViews> deformables_;
};

}  // namespace weft::effects
