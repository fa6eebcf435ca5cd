// Decides which bodies are awake in this step. An island sleeps and wakes as a whole, as in Box2D: it is awake if any
// of its bodies is active or has been disturbed. sleep.hpp has the thresholds.
#pragma once

#include "rigid/forced_sleep.hpp"
#include "rigid/solver/islands.hpp"

namespace weft::rigid {

struct LostLayout {
  Storage<Contact> contacts;
  Storage<u32> is_kept;
  Storage<Body> bodies;
  Islands islands;
  MutStorage<Counters> counters;
};

/// A body that has lost what it touched must not stay asleep in the air.
inline void note_lost_contact(LostLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size() || res.is_kept[i] != 0 || !res.contacts[i].has(Contact::touching)) return;
  const Contact& contact = res.contacts[i];
  if (contact.has(Contact::reporting)) res.counters[0].possible_events.fetch_add(1);
  if (contact.has(Contact::sensing)) return;
  if (wakes_on_parting(res.bodies[contact.body_a], res.bodies[contact.body_b])) res.islands.disturb(contact.body_a);
  if (wakes_on_parting(res.bodies[contact.body_b], res.bodies[contact.body_a])) res.islands.disturb(contact.body_b);
}

struct WakeLayout {
  /// The first dispatch marks the active islands' roots, and the second wakes their members.
  Constant<bool> wakes_members;
  Uniform<StepParams> step;
  Storage<Body> bodies;
  Islands islands;
};

inline void wake_body(WakeLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || res.bodies[i].motion != Motion::dynamic) return;
  GraphNode& root = res.islands.graph_nodes[res.islands.root_of(i)];
  if (res.wakes_members) {
    if (root.has(GraphNode::island_active)) res.islands.graph_nodes[i].flags.fetch_or(GraphNode::awake);
  } else if (!res.step->sleeps || res.step->wakes_all || res.islands.graph_nodes[i].has(GraphNode::disturbed) ||
             is_active(res.bodies[i])) {
    if (!root.has(GraphNode::island_active)) root.flags.fetch_or(GraphNode::island_active);
  }
}

inline constexpr Compute<note_lost_contact, 64> note_lost_contacts;
inline constexpr Compute<wake_body, 64> wake_bodies;

}  // namespace weft::rigid
