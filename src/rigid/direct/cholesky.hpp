// The sparse Cholesky factorisation H = L Lᵀ of an island, and the solution of H d = −g with it. It is left-looking:
// each block gathers what the earlier levels owe it, so one invocation writes it, and its sums always have the same
// order.
#pragma once

#include "rigid/direct/direct_data.hpp"
#include "rigid/direct/team.hpp"

namespace weft::rigid {

/// Adds Jᵀ G J to `matrix` for all of a link's groups, where the two J are the parts for the given sides.
inline void add_link_hessian(const IslandView& view, const DirectLink& link, u32 row_side, u32 column_side,
                             Matrix6& matrix) {
  for (u32 i = link.first_group; i < link.first_group + link.group_count; ++i) {
    const RowGroup& group = view.group(i);
    if (group.size == 0 || group.weight == 0) continue;
    Vector6 along_row;
    Vector6 along_column;
    for (u32 r = 0; r < group.size; ++r) {
      const Vector6 u = group.part(r, row_side);
      const Vector6 v = group.part(r, column_side);
      matrix.add_outer(u, group.weight * v);
      along_row = along_row + vec3f(group.direction)[r] * u;
      along_column = along_column + vec3f(group.direction)[r] * v;
    }
    if (vec3f(group.direction) != vec3f()) matrix.add_outer(along_row, -group.weight * along_column);
  }
}

template <u32 Lanes>
void assemble(const IslandView& view, const Team<Lanes>& team) {
  const u32 nodes = view.island.node_count;
  team.for_each(0, nodes + view.island.block_count, [&](u32 i) {
    const bool is_diagonal = i < nodes;
    const u32 row = is_diagonal ? i : view.block(i - nodes).row;
    Matrix6 matrix = is_diagonal ? Matrix6::identity() : Matrix6();
    view.for_each_end(is_diagonal ? i : view.block(i - nodes).column, [&](const DirectLink& link, u32 side) {
      const u32 row_side = link.side_at(row);
      if (row_side < 4) add_link_hessian(view, link, row_side, side, matrix);
    });
    if (is_diagonal) {
      view.node(i).diagonal = matrix;
    } else {
      view.block(i - nodes).entries = matrix;
    }
  });
}

inline vec2u level_begin(const IslandView& view, u32 level) {
  return level == 0 ? vec2u() : view.node(level - 1).level_end;
}

inline void factor_diagonal(const IslandView& view, DirectNode& node) {
  const Matrix6 original = node.diagonal;
  Matrix6 matrix = original;
  for (u32 i = node.first_in_row; i != none; i = view.block(i).next_in_row) {
    const Matrix6 entries = view.block(i).entries;
    matrix.add_product(-1, entries, entries);
  }
  node.diagonal = inverse_cholesky(matrix, original);
}

inline void factor_block(const IslandView& view, DirectBlock& block) {
  const DirectNode& column = view.node(block.column);
  Matrix6 matrix = block.entries;
  for (u32 i = column.first_in_row; i != none; i = view.block(i).next_in_row) {
    const u32 partner = view.find_block(block.row, view.block(i).column);
    if (partner != none) matrix.add_product(-1, view.block(partner).entries, view.block(i).entries);
  }
  Matrix6 product;
  product.add_product(1, matrix, column.diagonal);
  block.entries = product;
}

template <u32 Lanes>
void factor(const IslandView& view, const Team<Lanes>& team) {
  assemble(view, team);
  for (u32 level = 0; level < view.island.levels; ++level) {
    const vec2u begin = level_begin(view, level);
    const vec2u end = view.node(level).level_end;
    team.for_each(begin.x, end.x, [&](u32 i) { factor_diagonal(view, view.node(view.node(i).eliminated)); });
    team.for_each(begin.y, end.y, [&](u32 i) { factor_block(view, view.block(i)); });
  }
}

/// Sets each node's `step` from the `gradient`s.
template <u32 Lanes>
void solve_factored(const IslandView& view, const Team<Lanes>& team) {
  for (u32 level = 0; level < view.island.levels; ++level) {
    team.for_each(level_begin(view, level).x, view.node(level).level_end.x, [&](u32 place) {
      DirectNode& node = view.node(view.node(place).eliminated);
      Vector6 rest = -1 * node.gradient;
      for (u32 i = node.first_in_row; i != none; i = view.block(i).next_in_row)
        rest = rest - view.block(i).entries.times(view.node(view.block(i).column).step);
      node.step = node.diagonal.times(rest);
    });
  }
  for (u32 level = view.island.levels; level-- > 0;) {
    team.for_each(level_begin(view, level).x, view.node(level).level_end.x, [&](u32 place) {
      DirectNode& node = view.node(view.node(place).eliminated);
      Vector6 rest = node.step;
      for (u32 i = node.first_block; i < node.first_block + node.degree; ++i)
        rest = rest - view.block(i).entries.transpose_times(view.node(view.block(i).row).step);
      node.step = node.diagonal.transpose_times(rest);
    });
  }
}

}  // namespace weft::rigid
