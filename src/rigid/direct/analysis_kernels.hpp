// The symbolic analysis of each candidate: it sorts the nodes and links, chooses the order of elimination, and lays out
// the blocks of the Cholesky factor. An island whose factor would cost too much is left to the batches.
//
// The order is that of multiple minimum degree (Liu, "Modification of the Minimum-Degree Algorithm by Multiple
// Elimination", 1985). Each round eliminates nodes of nearly the least degree, no two of which are neighbours. So a
// round can be factored in parallel, and a chain of n bodies takes about log₂ n rounds.
#pragma once

#include "rigid/direct/direct_data.hpp"
#include "rigid/direct/team.hpp"
#include "rigid/solver/island_survey.hpp"

namespace weft::rigid {

struct AnalysisLayout {
  Uniform<DirectSizes> room;
  Storage<Body> bodies;
  Storage<GraphEdge> edges;
  Storage<Joint> joints;
  IslandSurveys surveys;
  MutStorage<Counters> counters;
  MutStorage<DirectIsland> islands;
  MutStorage<u32> words;
  DirectBuffers buffers;
};

/// The nodes that are not yet eliminated, and which of them are neighbours.
struct EliminationGraph {
  IslandView view;
  MutStorage<u32> words;

  u32& word(u32 node, u32 i) const { return words[view.island.first_word + node * view.island.row_words() + i]; }

  /// `visit` may add neighbours, and those may or may not be visited.
  template <class Visit>
  void for_each_neighbour(u32 node, const Visit& visit) const {
    for (u32 i = 0; i < view.island.row_words(); ++i) {
      for (u32 bits = word(node, i); bits != 0; bits &= bits - 1)
        visit(32 * i + static_cast<u32>(std::countr_zero(bits)));
    }
  }

  u32 degree(u32 node) const {
    u32 count = 0;
    for (u32 i = 0; i < view.island.row_words(); ++i) count += static_cast<u32>(std::popcount(word(node, i)));
    return count;
  }

  /// The lower goes first. Reversing the index's bits takes every other node of a chain.
  u32 priority(u32 node) const { return max(view.node(node).degree, 2U) << 16 | reverse_bits(node) >> 16; }

  /// Joins `node` to the neighbours of `gone`, and puts the block that they share into its row.
  void absorb(u32 node, u32 gone) const {
    for (u32 i = 0; i < view.island.row_words(); ++i) word(node, i) |= word(gone, i);
    word(node, node / 32) &= ~(1U << node % 32);
    word(node, gone / 32) &= ~(1U << gone % 32);
    const u32 block = view.find_block(node, gone);
    view.block(block).next_in_row = view.node(node).first_in_row;
    view.node(node).first_in_row = block;
  }
};

inline u32 node_of(const IslandView& view, u32 body) {
  u32 first = 0;
  for (u32 end = view.island.node_count; end - first > 1;) {
    const u32 middle = (first + end) / 2;
    const bool is_after = view.node(middle).body > body;
    first = is_after ? first : middle;
    end = is_after ? middle : end;
  }
  return view.node(first).body == body ? first : none;
}

/// Sorts by counting the lesser elements, which makes all that follows the same on every run.
template <u32 Lanes>
void sort_members(const AnalysisLayout& res, const IslandView& view, const Team<Lanes>& team) {
  team.for_each(0, view.island.node_count, [&](u32 i) {
    const u32 body = view.node(i).gathered_body;
    u32 rank = 0;
    for (u32 j = 0; j < view.island.node_count; ++j) rank += view.node(j).gathered_body < body ? 1 : 0;
    view.node(rank).body = body;
  });
  team.for_each(0, view.island.link_count, [&](u32 i) {
    const vec2u gathered = view.link(i).gathered;
    vec2u before;
    for (u32 j = 0; j < view.island.link_count; ++j) {
      const vec2u other = view.link(j).gathered;
      if (other.x < gathered.x) before += vec2u(1, other.y);
    }
    DirectLink& link = view.link(before.x);
    link.source = gathered.x;
    link.first_group = before.y;
    link.group_count = gathered.y;
    link.contact = none;
    const vec4u bodies = link.is_joint() ? res.joints[link.joint()].bodies()
                                         : vec4u(res.edges[link.source].a, res.edges[link.source].b, none, none);
    vec4u nodes;
    for (u32 side = 0; side < 4; ++side) nodes[side] = bodies[side] == none ? none : node_of(view, bodies[side]);
    link.nodes = nodes;
  });
}

inline void connect_node(const EliminationGraph& graph, u32 i) {
  const IslandView& view = graph.view;
  for (u32 w = 0; w < view.island.row_words(); ++w) graph.word(i, w) = 0;
  u32 first_end = none;
  for (u32 j = 0; j < view.island.link_count; ++j) {
    const vec4u nodes = view.link(j).nodes;
    if (nodes.x != i && nodes.y != i && nodes.z != i && nodes.w != i) continue;
    const u32 side = view.link(j).side_at(i);
    view.link(j).next_ends[side] = first_end;
    first_end = 4 * j + side;
    for (u32 k = 0; k < 4; ++k) {
      if (k != side && nodes[k] != none) graph.word(i, nodes[k] / 32) |= 1U << nodes[k] % 32;
    }
  }
  view.node(i).first_end = first_end;
  view.node(i).level = none;
  view.node(i).first_in_row = none;
}

/// Eliminates a node in this round if it comes before all its neighbours. Returns the block products that it will cost.
template <u32 Lanes>
u32 try_to_eliminate(const EliminationGraph& graph, const Team<Lanes>& team, u32 i, u32 level, u32 max_degree) {
  const IslandView& view = graph.view;
  DirectNode& node = view.node(i);
  if (node.level != none || node.degree > max_degree) return 0;
  bool is_first = true;
  graph.for_each_neighbour(i, [&](u32 other) { is_first = is_first && graph.priority(i) < graph.priority(other); });
  if (!is_first) return 0;
  node.level = level;
  const u32 place = team.memory->nodes.fetch_add(1);
  view.node(place).eliminated = i;
  u32 block = team.memory->blocks.fetch_add(node.degree);
  node.first_block = block;
  if (block + node.degree > view.island.max_blocks()) return 1U << 20;
  graph.for_each_neighbour(i, [&](u32 other) {
    view.block(block).row = other;
    view.block(block).column = i;
    ++block;
  });
  return node.degree * (node.degree + 1) / 2;
}

/// Returns the number of rounds, or 0 if the factor costs too much. A tree costs about 3 products for each node, a net
/// about 20, and a dense heap over 100.
template <u32 Lanes>
u32 eliminate(const EliminationGraph& graph, const Team<Lanes>& team, u32 node_count) {
  const IslandView& view = graph.view;
  const auto budget = static_cast<f32>(8 * node_count + 800);
  f32 cost = 0;
  u32 level = 0;
  for (; cost <= budget; ++level) {
    f32 least = large_float;
    team.share(0, node_count, [&](u32 i) {
      if (view.node(i).level != none) return;
      view.node(i).degree = graph.degree(i);
      least = min(least, static_cast<f32>(view.node(i).degree));
    });
    const f32 least_degree = -team.greatest(-least);
    if (least_degree == large_float) break;
    u32 products = 0;
    team.share(0, node_count,
               [&](u32 i) { products += try_to_eliminate(graph, team, i, level, static_cast<u32>(least_degree) + 1); });
    cost += team.combine({{static_cast<f32>(products), 0}}).sums.x;
    if (team.lane == 0) view.node(level).level_end = {team.memory->nodes.load(), team.memory->blocks.load()};
    team.for_each(0, cost <= budget ? node_count : 0, [&](u32 i) {
      if (view.node(i).level != none) return;
      graph.for_each_neighbour(i, [&](u32 other) {
        if (view.node(other).level == level) graph.absorb(i, other);
      });
    });
  }
  return cost <= budget ? level : 0;
}

template <u32 Lanes>
void analyse_island(AnalysisLayout res, Invocation ctx, Workgroup<TeamMemory<Lanes>> memory) {
  const Team<Lanes> team{memory, ctx.local_index};
  const u32 index = ctx.workgroup_id.x;
  const DirectSizes wanted = res.counters[0].direct_sizes();
  if (team.any(index >= wanted.islands || !fits(wanted, *res.room))) return;
  const IslandView view{res.buffers, res.islands[index]};
  const EliminationGraph graph{view, res.words};
  sort_members(res, view, team);
  f32 extent = 0;
  team.for_each(0, view.island.node_count, [&](u32 i) {
    connect_node(graph, i);
    const Body& body = res.bodies[view.node(i).body];
    extent = max(extent, distance(body.center_of_mass(), res.bodies[view.island.root].center_of_mass()) + body.reach);
  });
  extent = team.greatest(extent);
  const u32 levels = eliminate(graph, team, static_cast<u32>(team.greatest(static_cast<f32>(view.island.node_count))));

  team.share(0, levels != 0 ? view.island.node_count : 0,
             [&](u32 i) { res.surveys.islands.graph_nodes[view.node(i).body].flags.fetch_or(GraphNode::direct); });
  if (team.lane != 0) return;
  const IslandSurvey& survey = res.surveys.surveys[view.island.root];
  DirectIsland& island = res.islands[index];
  island.levels = levels;
  island.block_count = memory->blocks.load();
  island.refinement = survey.direct_refinement;
  island.extent = extent;
  if (levels == 0) res.counters[0].batch_refinement.fetch_max(survey.batch_refinement);
  if (levels != 0) res.counters[0].direct_refinement.fetch_max(survey.direct_refinement);
  if (levels != 0) res.counters[0].accepted_islands.fetch_add(1);
}

inline constexpr Compute<analyse_island<gpu_team>, gpu_team> analyse_islands;
inline constexpr Compute<analyse_island<1>, 1> analyse_islands_serially;

}  // namespace weft::rigid
