#include "rigid/collision/trees.hpp"

#include <weft/primitives/sort.hpp>

#include "base/contract.hpp"
#include "collision/proxy_kernels.weft.hpp"
#include "collision/tree_kernels.weft.hpp"
#include "rigid/collision/tree_builder.hpp"

namespace weft::rigid {
namespace {

struct LeafList {
  std::vector<BvhLeaf> leaves;
  double log_sizes = 0;

  void add(u32 index, const Geometry& shape) {
    if (!shape.has_triangles()) leaves.push_back({index});
    for (u32 t = 0; shape.has_triangles() && t < shape.faces; ++t) leaves.push_back({index, t});
    log_sizes +=
        shape.has_triangles() ? shape.faces * std::log(double{shape.inner_radius}) : std::log(shape.outer_radius());
  }

  u32 size() const { return static_cast<u32>(leaves.size()); }
  f32 leaf_size() const { return static_cast<f32>(std::exp(log_sizes / std::max(size(), 1U))); }
};

}  // namespace

Trees::Trees(const Device& device)
    : proxies_(device, 0, "rigid proxies"),
      leaves_(device, 0, "rigid leaves"),
      nodes_(device, 0, "rigid tree"),
      ranks_(device, 0, "rigid ranks") {}

void Trees::update(std::span<const ColliderData> colliders, const std::function<bool(const ColliderData&)>& is_fixed,
                   bool fixed_changed, const ModelViews& views) {
  LeafList fixed;
  LeafList moving;
  for (u32 i = 0; i < colliders.size(); ++i) {
    if (colliders[i].body == none) continue;
    if (!is_fixed(colliders[i])) {
      moving.add(i, colliders[i].geometry);
    } else if (fixed_changed) {
      fixed.add(i, colliders[i].geometry);
    }
  }
  if (fixed_changed) fixed_ = {0, fixed.size(), 0, fixed.leaf_size()};
  moving_ = {fixed_.leaves, moving.size(), fixed_.end_node(), moving.leaf_size()};
  reserve(proxies_, colliders.size());
  reserve(leaves_, fixed_.leaves + moving_.leaves, fixed_changed ? 0 : fixed_.leaves);
  reserve(nodes_, moving_.end_node(), fixed_changed ? 0 : fixed_.end_node());
  reserve(ranks_, moving_.end_node());
  leaves_.subspan(moving_.first_leaf, moving_.leaves).write(moving.leaves);
  if (!fixed_changed) return;

  leaves_.first(fixed_.leaves).write(fixed.leaves);
  Commands commands(nodes_.device());
  record_proxies(commands, views, {}, {});
  record_tree(commands, views, fixed_, none);
  commands.submit();
}

void Trees::record(Commands& commands, const ModelViews& views, const StepParams& step,
                   const std::optional<View<f32>>& drive_travels) const {
  record_proxies(commands, views, step, drive_travels);
  record_tree(commands, views, moving_, fixed_.root());
}

BroadPhaseViews Trees::broad_phase(const ModelViews& views) const {
  return {{moving_.root(), fixed_.root()}, nodes_, leaves_, proxies_, views.pool};
}

void Trees::record_proxies(Commands& commands, const ModelViews& views, const StepParams& step,
                           const std::optional<View<f32>>& drive_travels) const {
  WEFT_EXPECTS(views.colliders.size() <= proxies_.size());
  commands.dispatch_over(
      update_proxies,
      {step, views.colliders, views.bodies, drive_travels.value_or(ranks_.first(0).as<f32>()), proxies_},
      views.colliders);
}

void Trees::record_tree(Commands& commands, const ModelViews& views, const Tree& tree, u32 last_escape) const {
  WEFT_EXPECTS(tree.end_node() <= nodes_.size() && tree.first_leaf + tree.leaves <= leaves_.size());
  const u32 count = tree.leaves;
  if (count == 0) return;
  const auto boxes = commands.scratch<RankedAabb>(count);
  const auto codes = commands.scratch<u64>(count);
  const auto order = commands.scratch<u32>(count);
  commands.dispatch_threads(compute_morton_codes,
                            {tree.leaf_size,
                             leaves_.subspan(tree.first_leaf, count),
                             proxies_,
                             {views.pool},
                             boxes,
                             codes.as<vec2u>(),
                             order},
                            count);
  record_nodes(commands, {boxes, codes, order}, {tree.first_node, tree.first_leaf, last_escape}, nodes_, ranks_);
}

void record_nodes(Commands& commands, const TreeLeaves& leaves, TreeOffsets offsets, const View<BvhNode>& nodes,
                  const View<u32>& ranks) {
  const auto& [boxes, codes, order] = leaves;
  const auto count = static_cast<u32>(boxes.size());
  WEFT_EXPECTS(count > 0 && offsets.first_node + 2 * count - 1 <= std::min(nodes.size(), ranks.size()));
  const auto pyramid = commands.scratch<RankedAabb>(count + count / (pyramid_fan - 1));
  // Both sorts are stable. The radix sort takes 24 dispatches for any number of keys, and the merge sort far fewer.
  constexpr u32 most_merged = 1 << 17;
  if (count <= most_merged && commands.device().info().traits.is_wide)
    sort_by_key(commands, codes, order, morton_order);
  else
    sort_by_key(commands, codes, order);
  commands.dispatch_threads(build_pyramid_base, {boxes, order, pyramid.first(count)}, count);
  for (u32 start = 0, size = count; size >= pyramid_fan; start += size, size /= pyramid_fan)
    commands.dispatch_threads(build_pyramid_level, {vec2u(start, start + size), pyramid}, size / pyramid_fan);
  commands.dispatch_threads(build_nodes, {offsets, codes.as<vec2u>(), order, pyramid, nodes, ranks}, count);
}

}  // namespace weft::rigid
