// Builds the contact graph and its islands. The nodes are the dynamic bodies, and the edges are the contacts and joints
// between them. A static or kinematic body joins no island, but one that moves disturbs the bodies that it touches.
// islands.hpp has the union-find.
#pragma once

#include "rigid/finiteness.hpp"
#include "rigid/forced_sleep.hpp"
#include "rigid/solver/island_survey.hpp"
#include "rigid/solver/joint.hpp"

namespace weft::rigid {

struct ResetLayout {
  Uniform<StepParams> step;
  Storage<Body> bodies;
  MutStorage<u32> graph_nodes;  ///< These two are bound as words.
  MutStorage<u32> surveys;
  MutStorage<SplitSums> sums;
  MutStorage<Counters> counters;
};

inline constexpr u32 reset_group = 64;

/// Zeroes the structs of a workgroup's bodies, but for one word of each, which gets `value_of(body)`. Neighbouring
/// invocations store neighbouring words, which a GPU does many times faster than a struct each.
template <class Struct, class Value>
void reset_words(MutStorage<u32> words, const Invocation& ctx, u32 bodies, u32 offset, const Value& value_of) {
  constexpr u32 size = sizeof(Struct) / sizeof(u32);
  const u32 first = ctx.workgroup_id.x * reset_group * size;
  for (u32 word = first + ctx.local_index; word < min(first + reset_group * size, bodies * size); word += reset_group)
    words[word] = word % size == offset / sizeof(u32) ? value_of(word / size) : 0;
}

/// It also checks each body before the step, as it is the first kernel that reads them all.
inline void reset_graph_node(ResetLayout res, Invocation ctx) {
  constexpr u32 parent = offsetof(GraphNode, parent);
  constexpr u32 direct_island = offsetof(IslandSurvey, direct_island);
  reset_words<GraphNode>(res.graph_nodes, ctx, res.bodies.size(), parent, [](u32 body) { return body; });
  reset_words<IslandSurvey>(res.surveys, ctx, res.bodies.size(), direct_island, [](u32) { return none; });
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size()) return;
  res.sums[i].load.clear();

  const Body& body = res.bodies[i];
  if (!is_finite(body)) res.counters[0].bad_body.fetch_max(~i);
  if (is_diverging(body, *res.step)) res.counters[0].diverging.store(1);
}

struct EdgeLayout {
  Uniform<StepParams> step;
  Storage<u32> slots;
  Storage<Manifold> manifolds;
  Storage<Proxy> proxies;
  Storage<Body> bodies;
  Islands islands;
  MutStorage<GraphEdge> edges;
  MutStorage<Counters> counters;
};

/// Makes a manifold's edge, reserves the colour that it had in the step before, and joins the islands of its bodies.
inline void make_edge(EdgeLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.slots.size()) return;
  const u32 slot = res.slots[i] - 1;
  const Manifold& manifold = res.manifolds[slot];
  if ((manifold.flags & (Contact::reporting | Contact::was_reporting)) != 0)
    res.counters[0].possible_events.fetch_add(1);
  if ((manifold.flags & Contact::sensing) != 0) {
    res.edges[i] = {none, none, idle_batch, slot};
    return;
  }
  const Proxy& a = res.proxies[manifold.key.a];
  const Proxy& b = res.proxies[manifold.key.b];
  const u32 uncolored = manifold.points[0].arm_and_separation.w < a.skin + b.skin ? none : uncolored_far;
  const GraphEdge edge{a.has(Proxy::dynamic) ? a.body : none, b.has(Proxy::dynamic) ? b.body : none,
                       manifold.color < color_count ? manifold.color : uncolored, slot};
  res.edges[i] = edge;
  if (edge.color < color_count && edge.a != none) res.islands.graph_nodes[edge.a].colors.fetch_or(1U << edge.color);
  if (edge.color < color_count && edge.b != none) res.islands.graph_nodes[edge.b].colors.fetch_or(1U << edge.color);

  if (edge.a != none && edge.b != none) res.islands.join(edge.a, edge.b);
  if (!res.step->sleeps) return;
  if (edge.a == none && !a.has(Proxy::at_rest) && disturbs(res.bodies[a.body], res.bodies[b.body]))
    res.islands.disturb(edge.b);
  if (edge.b == none && !b.has(Proxy::at_rest) && disturbs(res.bodies[b.body], res.bodies[a.body]))
    res.islands.disturb(edge.a);
}

struct JointIslandLayout {
  Storage<Joint> joints;
  Storage<Body> bodies;
  Islands islands;
};

/// A coupling has up to four bodies.
inline void merge_coupling_island(const JointIslandLayout& res, vec4u bodies) {
  const auto is_dynamic = [&](u32 body) { return body != none && res.bodies[body].motion == Motion::dynamic; };
  u32 first = none;
  for (u32 k = 0; k < 4; ++k) {
    if (!is_dynamic(bodies[k])) continue;
    if (first == none) first = bodies[k];
    res.islands.join(first, bodies[k]);
    res.islands.graph_nodes[bodies[k]].flags.fetch_or(GraphNode::jointed);
  }
  for (u32 k = 0; k < 4 && first != none; ++k) {
    if (bodies[k] != none && !is_dynamic(bodies[k]) && disturbs(res.bodies[bodies[k]], res.bodies[first]))
      res.islands.disturb(first);
  }
}

inline void merge_joint_island(JointIslandLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size() || res.joints[i].condition != Joint::intact) return;
  if (res.joints[i].is_coupling()) return merge_coupling_island(res, res.joints[i].bodies());
  // A motor may turn too slowly to count as motion, so a joint with a running one keeps its island awake.
  bool keeps_awake = false;
  for (u32 r = 0; r < res.joints[i].constraint_count; ++r)
    keeps_awake = keeps_awake || res.joints[i].constraints[r].keeps_awake();
  const auto if_dynamic = [&](u32 body, u32 other) {
    if (body == none || res.bodies[body].motion == Motion::dynamic) return body;
    keeps_awake = keeps_awake || (other != none && disturbs(res.bodies[body], res.bodies[other]));
    return none;
  };
  const u32 a = if_dynamic(res.joints[i].a, res.joints[i].b);
  const u32 b = if_dynamic(res.joints[i].b, res.joints[i].a);
  if (a != none && b != none) res.islands.join(a, b);
  if (a != none) res.islands.graph_nodes[a].flags.fetch_or(GraphNode::jointed);
  if (b != none) res.islands.graph_nodes[b].flags.fetch_or(GraphNode::jointed);
  if (keeps_awake) res.islands.disturb(min(a, b));
}

inline constexpr Compute<reset_graph_node, reset_group> reset_graph_nodes;
inline constexpr Compute<make_edge, 64> make_edges;
inline constexpr Compute<merge_joint_island, 64> merge_joint_islands;

}  // namespace weft::rigid
