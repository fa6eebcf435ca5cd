#pragma once

#include <weft/kernel.hpp>

namespace weft::render {

struct LinkBackLayout {
  Storage<u32> next;
  MutStorage<u32> previous;
};

inline void link_point_back(LinkBackLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.next.size() && res.next[i] < res.next.size()) res.previous[res.next[i]] = i;
}

inline constexpr Compute<link_point_back, 64> link_points_back;

}  // namespace weft::render
