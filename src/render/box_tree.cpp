// Each node is split at the median of its boxes' centres, along the axis on which those spread most.
#include "render/box_tree.hpp"

#include <algorithm>
#include <numeric>

#include "base/contract.hpp"

namespace weft::render {
namespace {

struct TreeBuilder {
  std::span<const Aabb> boxes;
  u32 first_leaf;
  std::vector<BvhNode>& nodes;

  vec3f center(u32 box) const { return 0.5F * boxes[box].low + 0.5F * boxes[box].high; }

  void fill(u32 node, u32 escape, std::span<u32> own) {
    Aabb bounds;
    Aabb centers;
    for (const u32 box : own) {
      bounds = merge(bounds, boxes[box]);
      centers = merge(centers, {center(box), center(box)});
    }
    const auto child = static_cast<u32>(nodes.size());
    nodes[node] = {bounds.low, own.size() == 1 ? BvhNode::leaf_bit + first_leaf + own[0] : child, bounds.high, escape};
    if (own.size() == 1) return;
    const vec3f spread = centers.high - centers.low;
    const u32 axis = spread.x >= max(spread.y, spread.z) ? 0 : spread.y >= spread.z ? 1 : 2;
    const std::size_t half = own.size() / 2;
    std::ranges::nth_element(own, own.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](u32 box) { return std::pair(center(box)[axis], box); });
    nodes.resize(child + 2);
    fill(child, child + 1, own.first(half));
    fill(child + 1, escape, own.subspan(half));
  }
};

}  // namespace

void append_tree(std::span<const Aabb> boxes, u32 first_leaf, std::vector<BvhNode>& nodes) {
  WEFT_EXPECTS(!boxes.empty());
  std::vector<u32> order(boxes.size());
  std::iota(order.begin(), order.end(), 0U);
  nodes.emplace_back();
  TreeBuilder{boxes, first_leaf, nodes}.fill(static_cast<u32>(nodes.size() - 1), rigid::none, order);
}

}  // namespace weft::render
