// Colours the edges of the contact graph, so that no two contacts of one colour share a dynamic body.
//
// A contact keeps its colour while it lasts. New ones are coloured in rounds, as in Jones and Plassmann, "A Parallel
// Graph Coloring Heuristic" (1993). In each round an uncoloured edge draws a pseudo-random priority and offers it to
// both its bodies. An edge that has the highest at both takes the lowest colour that is free at both. No two such edges
// share a body, so the result does not depend on the order of the invocations.
#pragma once

#include <algorithm>
#include <weft/kernel/bucket_range.hpp>

#include "rigid/step_data.hpp"

namespace weft::rigid {

/// Each round is a dispatch, and colours at most one new contact of each body. Those that are left go to the split
/// batch and try again in the next step, so the number affects only how soon they get a colour.
inline constexpr u32 coloring_rounds = 8;

struct ColorLayout {
  Uniform<u32> round;
  MutStorage<GraphEdge> edges;
  MutStorage<GraphNode> graph_nodes;

  u32 taken(u32 body) const { return body == none ? 0 : graph_nodes[body].colors.load(); }
};

/// Returns a priority that differs for each edge, and is above all those of earlier rounds. From the top, its bits are
/// the round, two flags, and a one-to-one hash of the edge. The first flag puts contacts with static bodies first,
/// which gives them the lowest colours, and those are solved last. The second keeps contacts that are far from touching
/// from using up the colours.
constexpr u32 priority_of(u32 index, GraphEdge edge, u32 round) {
  constexpr u32 mask = (1U << 26) - 1;
  u32 mixed = (index + round * 0x1234567U) * 0x9e3779b1U & mask;
  mixed = (mixed ^ mixed >> 14) * 0x85ebca77U & mask;
  return (round + 1) << 28 | (edge.a == none || edge.b == none ? 1U << 27 : 0U) | (edge.color == none ? 1U << 26 : 0U) |
         (mixed ^ mixed >> 13);
}

/// Takes a colour if the edge won the last round, and otherwise offers its priority for this one.
inline void color_edge(ColorLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.edges.size() || res.edges[i].color < uncolored_far) return;
  const GraphEdge edge = res.edges[i];
  const u32 round = *res.round;
  const auto has_won = [&](u32 body) {
    return body == none || res.graph_nodes[body].priorities[(round - 1) % 2].load() == priority_of(i, edge, round - 1);
  };
  // Only a winner may read its bodies' colours, as others may be changing them. In round 0 nothing is changing yet.
  if (round == 0 || (has_won(edge.a) && has_won(edge.b))) {
    const u32 color = min(static_cast<u32>(std::countr_one(res.taken(edge.a) | res.taken(edge.b))), split_batch);
    if (round > 0 || color == split_batch) {
      res.edges[i].color = color;
      if (color != split_batch && edge.a != none) res.graph_nodes[edge.a].colors.fetch_or(1U << color);
      if (color != split_batch && edge.b != none) res.graph_nodes[edge.b].colors.fetch_or(1U << color);
      return;
    }
  }
  if (edge.a != none) res.graph_nodes[edge.a].priorities[round % 2].fetch_max(priority_of(i, edge, round));
  if (edge.b != none) res.graph_nodes[edge.b].priorities[round % 2].fetch_max(priority_of(i, edge, round));
}

struct BatchLayout {
  Storage<GraphEdge> edges;
  MutStorage<GraphNode> graph_nodes;
  MutStorage<u32> batches;
  MutStorage<u32> order;
  MutStorage<Counters> counters;
};

/// Gives each edge the bucket that it is sorted into, and notes whether any body is a hub. Each batch has two buckets,
/// of which the first is for refined islands.
inline void choose_batch(BatchLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.edges.size()) return;
  const GraphEdge edge = res.edges[i];
  const u32 body = min(edge.a, edge.b);
  const u32 refinement = body != none ? res.graph_nodes[body].refinement : 0;
  const u32 batch = refinement == 0                                ? idle_batch
                    : res.graph_nodes[body].has(GraphNode::direct) ? direct_batch
                                                                   : min(edge.color, split_batch);
  res.batches[i] = 2 * batch + (refinement > 1 || batch == direct_batch ? 0 : 1);
  res.order[i] = i;
  if (batch != split_batch) return;
  for (const u32 end : std::array{edge.a, edge.b}) {
    if (end != none && res.graph_nodes[end].split_contacts.fetch_add(1) == hub_contacts) res.counters[0].hubs.store(1);
  }
}

struct BatchRangesLayout {
  Storage<u32> batches;  ///< Of each edge, in rising order.
  MutStorage<BucketRange> ranges;
};

inline void find_batch_range(BatchRangesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.ranges.size()) return;
  const auto edges_below = [&](u32 batch) {
    return static_cast<u32>(std::lower_bound(res.batches.begin(), res.batches.end(), batch) - res.batches.begin());
  };
  res.ranges[i] = {edges_below(i), edges_below(i + 1)};
}

inline constexpr Compute<find_batch_range, 32> find_batch_ranges;
inline constexpr Compute<color_edge, 64> color_edges;
inline constexpr Compute<choose_batch, 64> choose_batches;

}  // namespace weft::rigid
