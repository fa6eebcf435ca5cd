#include "rigid/world/joint_coloring.hpp"

#include "base/contract.hpp"

namespace weft::rigid {
namespace {

/// A body's first 16 joints get colours, and the rest go to a split batch. Only the colours in use cost a dispatch.
constexpr u32 joint_colors = 16;

/// Joints to the ground come first, so a body with thousands has colours left for what holds it up.
std::vector<u32> coloring_order(const Registry& registry, bool of_couplings) {
  std::vector<u32> order;
  for (u32 i = 0; i < registry.joints.size(); ++i) {
    const JointEntry& joint = registry.joints[i];
    if (joint.serial != 0 && (joint.kind != Joint::plain) == of_couplings && registry.is_solved(joint))
      order.push_back(i);
  }
  std::ranges::stable_partition(order, [&](u32 i) {
    return !registry.is_dynamic(registry.joints[i].a) || !registry.is_dynamic(registry.joints[i].b);
  });
  return order;
}

void set_splits(BatchedJoint& batched, vec4f splits) { batched = {batched.joint, splits.x, splits.y}; }
void set_splits(BatchedCoupling& batched, vec4f splits) { batched.splits = splits; }

template <class Batched>
JointBatches<Batched> batches_of(const Device& device, const Registry& registry, const std::vector<u32>& order) {
  struct Use {
    u32 colors = 0;
    f32 in_split = 0;
  };
  std::vector<Use> uses(order.empty() ? 0 : registry.bodies.size());
  const auto for_each_use = [&](u32 joint, const auto& visit) {
    const vec4u bodies = registry.joints[joint].bodies();
    for (u32 k = 0; k < 4; ++k) {
      if (registry.is_dynamic(bodies[k])) visit(uses[bodies[k]], k);
    }
  };
  std::array<std::vector<Batched>, joint_colors + 1> batches;
  for (const u32 i : order) {
    u32 taken = 0;
    for_each_use(i, [&](const Use& use, u32) { taken |= use.colors; });
    const u32 color = min(static_cast<u32>(std::countr_one(taken)), joint_colors);
    batches[color].push_back({.joint = i});
    for_each_use(i, [&](Use& use, u32) {
      use.colors |= 1U << color;
      use.in_split += color == joint_colors ? 1 : 0;
    });
  }
  for (Batched& batched : batches.back()) {
    vec4f splits(1);
    for_each_use(batched.joint, [&](const Use& use, u32 k) { splits[k] = use.in_split; });
    set_splits(batched, splits);
  }
  JointBatches<Batched> views{{}, Buffer(device, batches.back(), "rigid joint batches")};
  for (u32 color = joint_colors; color-- > 0;) {
    if (!batches[color].empty()) views.colors.push_back(Buffer(device, batches[color], "rigid joint batches"));
  }
  return views;
}

}  // namespace

JointViews color_joints(const Registry& registry, const View<Joint>& joints) {
  WEFT_EXPECTS(joints.size() == registry.joints.size());
  std::vector<Exclusion> exclusions;
  u32 breakable = 0;
  for (u32 i = 0; i < registry.joints.size(); ++i) {
    const JointEntry& joint = registry.joints[i];
    if (joint.serial == 0) continue;
    breakable += joint.can_break ? 1 : 0;
    if (!joint.bodies_collide && joint.a != none && joint.b != none)
      exclusions.push_back({min(joint.a, joint.b), max(joint.a, joint.b), i});
  }
  std::ranges::sort(exclusions, {}, [](const Exclusion& each) { return std::pair(each.low, each.high); });

  const Device device = joints.device();
  return {joints,
          Buffer(device, exclusions, "rigid exclusions"),
          batches_of<BatchedJoint>(device, registry, coloring_order(registry, false)),
          batches_of<BatchedCoupling>(device, registry, coloring_order(registry, true)),
          breakable,
          std::ranges::any_of(registry.joints, [](const JointEntry& joint) { return joint.drives != 0; })};
}

}  // namespace weft::rigid
