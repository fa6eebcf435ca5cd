#pragma once

#include <weft/buffer.hpp>
#include <weft/detail/compiled.hpp>
#include <weft/rigid/deformable_query.hpp>

namespace weft::rigid {

/// What the host passes for a kernel's `DeformableQuery`. It holds for the commands that are recorded after it in the
/// same list.
class DeformableQueryViews {
 public:
  /// Only a world makes one.
  DeformableQueryViews(View<detail::BvhNode> nodes, View<detail::DeformableLeaf> leaves,
                       View<detail::CornerVelocities> velocities)
      : nodes_(std::move(nodes)), leaves_(std::move(leaves)), velocities_(std::move(velocities)) {}

  /// Returns whether there is nothing to hit, so that a kernel can be skipped.
  bool empty() const { return leaves_.empty(); }

  template <std::same_as<DeformableQuery> Layout>
  operator weft::detail::Arguments<Layout>() const {
    return {nodes_, leaves_, velocities_};
  }

 private:
  View<detail::BvhNode> nodes_;
  View<detail::DeformableLeaf> leaves_;
  View<detail::CornerVelocities> velocities_;
};

}  // namespace weft::rigid
