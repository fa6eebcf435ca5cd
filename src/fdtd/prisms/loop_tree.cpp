// The winding number at a point is the sum of the directions in which edges cross a line before it. For a chain of
// edges that lies wholly before the point, that sum depends only on the sides of the line on which the chain's two ends
// lie, and for a whole loop it is zero. So each loop is halved into chains again and again, and only those near the
// point are opened.
#include "fdtd/prisms/loop_tree.hpp"

#include <numeric>

#include "base/contract.hpp"

namespace weft::fdtd {

LoopTree::LoopTree(const std::vector<Outline::Loop>& loops) {
  std::vector<Box> boxes;
  for (const Outline::Loop& loop : loops) {
    WEFT_EXPECTS(!loop.empty());
    const size_t first = vertices_.size();
    for (const auto& [x, y] : loop) vertices_.push_back({x, y, 0});
    vertices_.push_back({loop[0][0], loop[0][1], 0});
    roots_.push_back(chains_.size());
    boxes.push_back(add_chain(first, vertices_.size() - 1));
  }
  loops_ = BoxTree(boxes);
}

Box LoopTree::add_chain(size_t first, size_t last) {
  constexpr size_t edges_in_leaf = 4;
  const size_t index = chains_.size();
  chains_.emplace_back();
  Box bounds = empty_box;
  if (last - first <= edges_in_leaf) {
    for (size_t i = first; i <= last; ++i) expand(bounds, vertices_[i]);
  } else {
    bounds = add_chain(first, std::midpoint(first, last));
    const Box rest = add_chain(std::midpoint(first, last), last);
    expand(bounds, rest.min);
    expand(bounds, rest.max);
  }
  chains_[index] = {bounds, first, last, chains_.size() - index};
  return bounds;
}

int LoopTree::add_crossings(const Segment& segment, std::vector<LineCrossing>& crossings) const {
  WEFT_EXPECTS(segment.axis < 2 && segment.through[2] == 0);
  const u32 along = segment.axis;
  const u32 across = 1 - along;
  const double level = segment.through[across];
  // The inside is on an edge's left, so a line along x enters where the edge runs down.
  const auto change_between = [&](size_t first, size_t last) {
    const int rise = int{vertices_[last][across] > level} - int{vertices_[first][across] > level};
    return along == 0 ? -rise : rise;
  };
  int winding = 0;
  const auto add_edge = [&](size_t i) {
    const int change = change_between(i, i + 1);
    if (change == 0) return;
    const Point& a = vertices_[i];
    const Point& b = vertices_[i + 1];
    const double place = std::lerp(a[along], b[along], (level - a[across]) / (b[across] - a[across]));
    if (place < segment.range.from) {
      winding += change;
    } else if (place <= segment.range.to) {
      crossings.push_back({place, change});
    }
  };
  loops_.each(segment.box(), [&](u32 loop) {
    for (size_t i = roots_[loop], end = i + chains_[i].size; i < end;) {
      const auto& [bounds, first, last, size] = chains_[i];
      const bool is_before = bounds.max[along] < segment.range.from;
      const bool is_near = !is_before && bounds.min[along] <= segment.range.to && bounds.min[across] <= level &&
                           level < bounds.max[across];
      if (is_before) winding += change_between(first, last);
      for (size_t edge = first; is_near && size == 1 && edge < last; ++edge) add_edge(edge);
      i += is_near ? 1 : size;
    }
  });
  return winding;
}

bool LoopTree::cuts(const Box& box) const {
  return loops_.any(box, [&](u32 loop) {
    for (size_t i = roots_[loop], end = i + chains_[i].size; i < end;) {
      const auto& [bounds, first, last, size] = chains_[i];
      const bool is_near = intersects(bounds, box);
      for (size_t edge = first; is_near && size == 1 && edge < last; ++edge) {
        Box around{vertices_[edge], vertices_[edge]};
        expand(around, vertices_[edge + 1]);
        if (intersects(around, box) && line_meets(vertices_[edge], vertices_[edge + 1], box)) return true;
      }
      i += is_near ? 1 : size;
    }
    return false;
  });
}

bool line_meets(const Point& from, const Point& to, const Box& box) {
  const Point along = to - from;
  const Point half = 0.5 * (box.max - box.min);
  return std::abs(cross(along, center_of(box) - from)[2]) <=
         (std::abs(along[1]) * half[0] + std::abs(along[0]) * half[1]) * (1 + tolerance);
}

}  // namespace weft::fdtd
