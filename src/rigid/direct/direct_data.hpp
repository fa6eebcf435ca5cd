// What the direct solver keeps of its islands. It solves all the constraints of a small island together, which the
// batches need many iterations for: chains, machines, and light bodies under heavy ones. One workgroup has each island.
//
//   node     a dynamic body             group    one to three Jacobian rows of a link, with one bound on their impulses
//   link     a contact or a joint       block    6 × 6 entries of the Cholesky factor, below its diagonal
//
// Within an island, all indices count from the island's first element of that kind.
#pragma once

#include "rigid/direct/matrix6.hpp"
#include "rigid/solver/joint.hpp"

namespace weft::rigid {

/// The share of an error that the direct solver takes away in one substep.
inline constexpr f32 direct_bias = 0.5F;

/// Each of a contact's four points has a group for its normal and one for its friction. Those for rolling and spinning
/// follow.
inline constexpr u32 first_friction_group = 4;
inline constexpr u32 rolling_group = 8;
inline constexpr u32 spinning_group = 9;
constexpr u32 contact_group_count(const StepParams& step) { return step.has_rolling_friction ? 10 : 8; }

/// A joint has groups for its locked translations, its locked rotations, and its friction in each of those. Three that
/// steady it follow, and then one for each limit and drive. A coupling has a single group.
inline constexpr u32 first_steadying_group = 4;
inline constexpr u32 first_limit_group = 7;
constexpr u32 joint_group_count(const Joint& joint) {
  return joint.is_coupling() ? 1 : first_limit_group + joint.constraint_count;
}

struct DirectIsland {
  u32 root = 0;
  u32 node_count = 0;
  u32 link_count = 0;
  u32 group_count = 0;
  u32 first_node = 0;
  u32 first_link = 0;
  u32 first_group = 0;
  u32 first_word = 0;  ///< The words hold the graph of the nodes, as a matrix of bits.
  u32 first_block = 0;
  u32 block_count = 0;
  u32 levels = 0;  ///< The rounds of its elimination, or 0 if the direct solver has not taken it.
  u32 refinement = 0;
  f32 size = 0;           ///< The least inner radius of its bodies.
  f32 extent = 0;         ///< The longest lever that it has.
  f32 stiffness = 0;      ///< The impulse with which a row answers a unit of velocity along it, in kg.
  f32 typical_speed = 0;  ///< What gravity and forces give its heaviest body in one substep.

  constexpr u32 row_words() const { return (node_count + 31) / 32; }

  /// A tree needs one block for each node, and a net about three. An island that needs more is left to the batches.
  constexpr u32 max_blocks() const { return min(node_count * (node_count - 1) / 2, 4 * node_count + 64); }
};

/// Takes a body's velocities and impulses to coordinates in which its mass and its inertia are 1.
struct Whitening {
  Quat axes;
  packed_vec3f angular;  ///< The inverse square roots of the moments of inertia,
  f32 linear = 0;        ///< and that of the mass.

  constexpr Vector6 of_impulse(vec3f impulse, vec3f angular_impulse) const {
    return {linear * impulse, vec3f(angular) * (inverse(axes) * angular_impulse)};
  }

  constexpr Vector6 of_velocity(Velocity velocity) const {
    const vec3f inverse_angular(inverse_or_zero(angular.x), inverse_or_zero(angular.y), inverse_or_zero(angular.z));
    return {inverse_or_zero(linear) * velocity.linear, inverse_angular * (inverse(axes) * velocity.angular)};
  }

  constexpr Velocity to_velocity(Vector6 change) const {
    return {linear * change.linear, axes * (vec3f(angular) * change.angular)};
  }
};

/// newton.hpp has the symbols.
struct DirectNode {
  Whitening whitening;
  Velocity start;  ///< The velocity that x is a change of.
  Vector6 push;    ///< p
  Vector6 change;  ///< x
  Vector6 gradient;
  vec3f spin_lead;  ///< What the pass with bias is likely to add to its spin.
  Vector6 step;
  Matrix6 diagonal;  ///< Its block of H, and then the inverse of its block of the factor.

  u32 body = none;
  u32 first_end = none;     ///< The ends of links at it form a list. An end is 4 times its link's index, plus its side.
  u32 degree = 0;           ///< Its neighbours that are eliminated after it. It has a block for each.
  u32 level = none;         ///< The round in which it is eliminated.
  u32 first_block = 0;      ///< The first in its column.
  u32 first_in_row = none;  ///< The blocks in its row form a list.

  /// The rest belong to other arrays of the same length.
  u32 gathered_body = none;  ///< The bodies in the order in which they came.
  u32 eliminated = none;     ///< The nodes in the order of their levels.
  vec2u level_end;           ///< For each level, where its nodes end in that order, and where its blocks end.
};

struct DirectLink {
  static constexpr u32 joint_bit = 1U << 31;

  u32 source = 0;  ///< A joint's index with `joint_bit`, or that of a `GraphEdge`.
  u32 first_group = 0;
  u32 group_count = 0;
  u32 contact = none;  ///< The index that the edge has among the sorted contacts.
  vec4u nodes;         ///< One for each side. A body that is not dynamic has `none`, and only a coupling has over two.
  std::array<u32, 4> next_ends{};
  vec2u gathered;  ///< The sources and the group counts in the order in which they came.

  constexpr bool is_joint() const { return source >= joint_bit; }
  constexpr u32 joint() const { return source - joint_bit; }
  constexpr bool is_coupling() const { return group_count == 1; }

  /// Returns the side that has a node, or 4 if none does.
  constexpr u32 side_at(u32 node) const {
    return nodes.x == node ? 0 : nodes.y == node ? 1 : nodes.z == node ? 2 : nodes.w == node ? 3 : 4;
  }
};

struct DirectBlock {
  Matrix6 entries;
  u32 row = 0;
  u32 column = 0;
  u32 next_in_row = none;
};

/// The impulses λ of a group are the point nearest to `trial` that is within its bounds. One row lies between `lower`
/// and `upper`, and several rows lie in a ball of the radius `upper`.
struct RowGroup {
  /// Each row has a part for each of the two nodes. A coupling's only row goes on into the second, for two more nodes.
  std::array<Vector6, 6> parts;
  packed_vec3f trial;    ///< y
  f32 stiffness = 0;     ///< D
  packed_vec3f applied;  ///< The impulses that the starting velocities hold already.
  f32 lower = 0;
  packed_vec3f rate;  ///< J times the Newton step.
  f32 upper = 0;
  packed_vec3f direction;  ///< λ changes by `weight` times a change of the rows' velocity, except along this.
  f32 weight = 0;
  vec4u nodes;
  u32 size = 0;          ///< It is 0 for a group that is not in use.
  f32 last_impulse = 0;  ///< A contact point keeps here what it had before the last pass.

  const Vector6& part(u32 row, u32 side) const { return parts[2 * row + side]; }

  vec3f impulse_for(vec3f value) const {
    return size == 1 ? vec3f(clamp(value.x, lower, upper), 0, 0) : limited(value, upper);
  }
  vec3f impulse() const { return size == 0 ? vec3f() : impulse_for(trial); }
  bool is_within(vec3f value) const {
    return size == 1 ? value.x >= lower && value.x <= upper && lower < upper : length(value) < upper;
  }
};

struct DirectBuffers {
  MutStorage<DirectNode> nodes;
  MutStorage<DirectLink> links;
  MutStorage<DirectBlock> blocks;
  MutStorage<RowGroup> groups;
};

/// One island's part of the buffers.
struct IslandView {
  DirectBuffers buffers;
  DirectIsland island;

  DirectNode& node(u32 i) const { return buffers.nodes[island.first_node + i]; }
  DirectLink& link(u32 i) const { return buffers.links[island.first_link + i]; }
  DirectBlock& block(u32 i) const { return buffers.blocks[island.first_block + i]; }
  RowGroup& group(u32 i) const { return buffers.groups[island.first_group + i]; }

  /// Calls `visit(link, side)` for each link at a node, always in the same order.
  template <class Visit>
  void for_each_end(u32 index, const Visit& visit) const {
    for (u32 end = node(index).first_end; end != none; end = link(end / 4).next_ends[end % 4])
      visit(link(end / 4), end % 4);
  }

  /// Returns the block in a row and a column, or `none`.
  u32 find_block(u32 row, u32 column) const {
    u32 found = none;
    const u32 first = node(column).first_block;
    for (u32 i = first; i < first + node(column).degree; ++i) found = block(i).row == row ? i : found;
    return found;
  }
};

}  // namespace weft::rigid
