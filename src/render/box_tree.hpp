#pragma once

#include <span>
#include <vector>

#include "render/model_query.hpp"

namespace weft::render {

/// Appends a bounding volume hierarchy to `nodes`, with its root first. The leaf of box i has the index `first_leaf` +
/// i.
void append_tree(std::span<const Aabb> boxes, u32 first_leaf, std::vector<BvhNode>& nodes);

}  // namespace weft::render
