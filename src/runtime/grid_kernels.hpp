// Kernels that turn numbers on the device into a `GridRecord`, just before an indirect dispatch.
#pragma once

#include <weft/kernel.hpp>

#include "ir/grid_record.hpp"

namespace weft::detail {

struct GridFromLength {
  Uniform<u32> items_per_group;
  Storage<u32> length;
  MutStorage<ir::GridRecord> record;
};

inline void write_grid_from_length(GridFromLength res, Invocation /*ctx*/) {
  res.record[0] = ir::fold_grid({ir::divide_rounding_up(res.length.size(), *res.items_per_group), 1, 1});
}

struct GridFromGroups {
  Storage<u32> groups;
  MutStorage<ir::GridRecord> record;
};

inline void write_grid_from_groups(GridFromGroups res, Invocation /*ctx*/) {
  const vec3u groups(res.groups[0], res.groups[1], res.groups[2]);
  const bool indirect_grid_has_at_most_65535_squared_groups = ir::grid_fits(groups);
  res.record[0] = ir::fold_grid(indirect_grid_has_at_most_65535_squared_groups ? groups : vec3u());
  WEFT_ASSERT(indirect_grid_has_at_most_65535_squared_groups);
}

struct GridIf {
  Storage<u32> flag;
  Uniform<vec3u> groups;
  Storage<ir::GridRecord> given;  ///< If there is one, it stands for `groups`.
  MutStorage<ir::GridRecord> record;
};

inline void write_grid_if(GridIf res, Invocation /*ctx*/) {
  const vec3u groups = res.given.empty() ? *res.groups : res.given[0].groups.xyz();
  res.record[0] = ir::fold_grid(res.flag[0] != 0 ? groups : vec3u());
}

inline constexpr Compute<write_grid_if, 1> grid_if;
inline constexpr Compute<write_grid_from_length, 1> grid_from_length;
inline constexpr Compute<write_grid_from_groups, 1> grid_from_groups;

}  // namespace weft::detail
