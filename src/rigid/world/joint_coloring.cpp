#include "rigid/world/joint_coloring.hpp"

#include "base/contract.hpp"

namespace weft::rigid {
namespace {

/// A body's first 16 joints get colours, and the rest go to a split batch. Only the colours in use cost a dispatch.
constexpr u32 joint_colors = 16;

/// Joints to the ground come first, so a body with thousands has colours left for what holds it up.
std::vector<u32> coloring_order(const Registry& registry) {
  std::vector<u32> order;
  for (u32 i = 0; i < registry.joints.size(); ++i) {
    const JointEntry& joint = registry.joints[i];
    if (joint.serial != 0 && (registry.is_dynamic(joint.a) || registry.is_dynamic(joint.b))) order.push_back(i);
  }
  std::ranges::stable_partition(order, [&](u32 i) {
    return !registry.is_dynamic(registry.joints[i].a) || !registry.is_dynamic(registry.joints[i].b);
  });
  return order;
}

}  // namespace

JointViews color_joints(const Registry& registry, const View<Joint>& joints) {
  WEFT_EXPECTS(joints.size() == registry.joints.size());
  struct Use {
    u32 colors = 0;
    f32 in_split = 0;
  };
  std::vector<Use> uses(registry.joints.empty() ? 0 : registry.bodies.size());
  std::array<std::vector<BatchedJoint>, joint_colors + 1> batches;
  for (const u32 i : coloring_order(registry)) {
    std::array<Use, 2> unshared;
    Use& a = registry.is_dynamic(registry.joints[i].a) ? uses[registry.joints[i].a] : unshared[0];
    Use& b = registry.is_dynamic(registry.joints[i].b) ? uses[registry.joints[i].b] : unshared[1];
    const u32 color = min(static_cast<u32>(std::countr_one(a.colors | b.colors)), joint_colors);
    batches[color].push_back({i});
    for (Use* use : {&a, &b}) {
      use->colors |= 1U << color;
      use->in_split += color == joint_colors ? 1 : 0;
    }
  }
  for (BatchedJoint& batched : batches.back()) {
    const JointEntry& joint = registry.joints[batched.joint];
    if (registry.is_dynamic(joint.a)) batched.split_a = uses[joint.a].in_split;
    if (registry.is_dynamic(joint.b)) batched.split_b = uses[joint.b].in_split;
  }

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
  JointViews views{
      joints,    Buffer(device, exclusions, "rigid exclusions"),
      {},        Buffer(device, batches.back(), "rigid joint batches"),
      breakable, std::ranges::any_of(registry.joints, [](const JointEntry& joint) { return joint.drives != 0; })};
  for (u32 color = joint_colors; color-- > 0;) {
    if (!batches[color].empty()) views.colors.push_back(Buffer(device, batches[color], "rigid joint batches"));
  }
  return views;
}

}  // namespace weft::rigid
