// Makes a manifold for each pair that may touch within the step. It follows the bodies' translations alone, and leaves
// their rotations to the margins. solver/fast_contact_kernels.hpp finds the points of fast pairs again in each substep.
#pragma once

#include "rigid/collision/contact_cache.hpp"
#include "rigid/collision/guided_proxy.hpp"
#include "rigid/collision/narrow_phase.hpp"

namespace weft::rigid {

struct CollideLayout {
  Storage<ContactKey> pairs;
  Storage<Proxy> proxies;
  Storage<Body> bodies;
  ShapePool pool;
  ContactCache cache;
  MutStorage<u32> is_kept;
  MutStorage<Counters> counters;
  MutStorage<Manifold> manifolds;  ///< They are in no particular order.
  MutStorage<u32> slots;           ///< Each pair gets its manifold's index plus 1, or 0 for none.
};

template <bool Boxes>
void find_step_points(const CollideLayout& res, const Proxy& a, const Proxy& b, Manifold& manifold) {
  const auto sweep_of = [&](const Proxy& proxy) {
    const Body& body = res.bodies[proxy.body];
    const vec3f lever_arm = (vec3f(proxy.position) - body.position) - body.rotation * body.local_center;
    return ColliderSweep{proxy.geometry, proxy.pose(), lever_arm, proxy.displacement, {}};
  };
  const bool is_sensor = (manifold.flags & Contact::sensing) != 0;
  const vec3f path = vec3f(a.displacement) - vec3f(b.displacement);
  // If two colliders move together, the one in front may be stopped within the step, so the margin covers that too.
  const f32 margin = a.margin + b.margin + min(length(vec3f(a.displacement)), length(vec3f(b.displacement)));
  const Meeting meeting = find_points<Boxes, false>(res.pool, sweep_of(a), sweep_of(b),
                                                    {is_sensor ? 0 : margin, slop_of(a, b), is_sensor}, manifold);
  if (!meeting.is_near) return;
  const f32 closed = meeting.fraction * dot(path, vec3f(manifold.normal));
  for (u32 k = 0; k < 4; ++k) manifold.points[k].arm_and_separation.w += closed;
  if (is_sensor) return;

  const f32 travel = length(path) + (a.margin - a.skin) + (b.margin - b.skin);
  const f32 size = min(a.has(Proxy::dynamic) ? a.geometry.inner_radius : large_float,
                       b.has(Proxy::dynamic) ? b.geometry.inner_radius : large_float);
  // A pair that may become fast keeps a contact even if it has no points yet, so that a substep can find them.
  if (travel > tracking_travel * size && ((a.flags | b.flags) & guided_proxy) == 0)
    manifold.point_count = max(manifold.point_count, 1U);
  manifold.travel = length(path) / size;
  if ((a.has(Proxy::bouncy) || b.has(Proxy::bouncy)) && meeting.distance < travel + slop_of(a, b))
    manifold.flags |= Contact::bouncy;
}

/// Returns whether `sheet` is one-sided and lets `other` through. `push` is the direction in which the contact would
/// push `other`. A new contact is also left out if `other` has its centre behind the sheet, or is on its way out of it
/// toward the front.
inline bool lets_through(const Proxy& sheet, const Proxy& other, vec3f push, f32 separation, bool is_new) {
  if (!sheet.has(Proxy::one_sided)) return false;
  const bool is_emerging =
      separation < -other.skin && dot(vec3f(other.displacement) - vec3f(sheet.displacement), sheet.front()) > 0;
  return pushes_backward(sheet, push) || (is_new && (is_emerging || sheet.faces_away_from(other.position)));
}

inline bool passes_one_side(const Proxy& a, const Proxy& b, const Manifold& manifold, bool is_new) {
  f32 separation = large_float;
  for (u32 k = 0; k < 4; ++k) {
    if (k < manifold.point_count) separation = min(separation, manifold.points[k].arm_and_separation.w);
  }
  const vec3f normal = manifold.normal;
  return lets_through(a, b, normal, separation, is_new) || lets_through(b, a, -normal, separation, is_new);
}

/// Pairs of boxes have a kernel to themselves, because it needs far fewer registers than GJK.
template <bool Boxes>
void collide_pair(CollideLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.pairs.size()) return;
  const ContactKey key = res.pairs[i];
  if (Boxes !=
      (res.proxies[key.a].geometry.type == ShapeType::box && res.proxies[key.b].geometry.type == ShapeType::box))
    return;
  const Proxy a = res.proxies[key.a];
  const Proxy b = res.proxies[key.b];
  Manifold manifold{.key = key};
  if (a.has(Proxy::sensor) || b.has(Proxy::sensor)) manifold.flags = Contact::sensing | Contact::reporting;
  if (a.has(Proxy::reports_contacts) || b.has(Proxy::reports_contacts)) manifold.flags |= Contact::reporting;

  const bool both_at_rest = a.has(Proxy::at_rest) && b.has(Proxy::at_rest);
  if (!both_at_rest) find_step_points<Boxes>(res, a, b, manifold);
  u32 old = both_at_rest || manifold.point_count != 0 ? res.cache.find(key) : none;
  if (((a.flags | b.flags) & Proxy::one_sided) != 0 && !both_at_rest && passes_one_side(a, b, manifold, old == none)) {
    manifold.point_count = 0;
    old = none;
  }
  if (old != none) {
    if (both_at_rest) res.cache.copy_points(old, manifold);
    res.cache.warm_start(old, manifold);
    res.is_kept[old] = 1;
  }
  const u32 slot = manifold.point_count == 0 ? none : res.counters[0].manifolds.fetch_add(1);
  const bool fits = slot < res.manifolds.size();
  if (fits) res.manifolds[slot] = manifold;
  res.slots[i] = fits ? slot + 1 : 0;
}

inline constexpr Compute<collide_pair<true>, 64> collide_boxes;
inline constexpr Compute<collide_pair<false>, 64> collide_others;

}  // namespace weft::rigid
