#pragma once

#include <functional>
#include <weft/detail/rigid/broad_phase_views.hpp>

#include "rigid/device_array.hpp"
#include "rigid/device_types.hpp"
#include "rigid/step_data.hpp"

namespace weft::rigid {

/// The bodies and their colliders, on the device.
struct ModelViews {
  View<Body> bodies;
  View<ColliderData> colliders;
  View<vec4u> pool;
};

/// The two trees of the broad phase. That of the static colliders is built when they change, and that of the rest for
/// each step and each batch of queries. They share their buffers, with the static one first.
class Trees {
 public:
  explicit Trees(const Device& device);

  /// Lists the leaves again, after colliders have come or gone.
  void update(std::span<const ColliderData> colliders, const std::function<bool(const ColliderData&)>& is_fixed,
              bool fixed_changed, const ModelViews& views);

  /// Places all colliders, with margins for their motion in `step`, and builds the moving tree. `drive_travels` adds
  /// to the margins of each body.
  void record(Commands& commands, const ModelViews& views, const StepParams& step,
              const std::optional<View<f32>>& drive_travels = {}) const;

  BroadPhaseViews broad_phase(const ModelViews& views) const;
  View<u32> ranks() const { return ranks_; }
  u32 moving_leaves() const { return moving_.leaves; }
  u32 first_moving_leaf_node() const { return moving_.first_node + moving_.leaves - 1; }

 private:
  struct Tree {
    u32 first_leaf = 0;
    u32 leaves = 0;
    u32 first_node = 0;
    f32 leaf_size = 1;  ///< The geometric mean of the leaves' radii.

    u32 root() const { return leaves == 0 ? none : first_node; }
    u32 end_node() const { return first_node + (leaves == 0 ? 0 : 2 * leaves - 1); }
  };

  void record_proxies(Commands& commands, const ModelViews& views, const StepParams& step,
                      const std::optional<View<f32>>& drive_travels) const;
  void record_tree(Commands& commands, const ModelViews& views, const Tree& tree, u32 last_escape) const;

  Tree fixed_;
  Tree moving_;
  Buffer<Proxy> proxies_;
  Buffer<BvhLeaf> leaves_;
  Buffer<BvhNode> nodes_;
  Buffer<u32> ranks_;
};

}  // namespace weft::rigid
