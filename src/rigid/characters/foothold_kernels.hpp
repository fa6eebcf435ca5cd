// Makes a character's contacts those of a walker, where a bare capsule would roll over kerbs and up steep slopes. Each
// contact is one of three kinds, by its normal n, the character's up axis u, and the shape that it touches:
//
//   face    It is not too steep. It keeps n while the character rests on it. Until then its normal is u, so a character
//           that lands on it or walks onto it is not deflected.
//   step    It is an edge or a riser that is no higher than a step, with room to stand on it. Its normal becomes u. So
//           the solver lifts the character as it goes on, and does not slow it.
//   wall    It is any other. While the character stands, its normal is made level, so that no push can climb it.
//
// Where the normal becomes u, the separation is the height over the shape at the place that the character will reach
// in this step. Faces and steps are footholds, and are linked into a list for each character.
#pragma once

#include <weft/detail/rigid/sphere_cast.hpp>

#include "rigid/characters/foothold.hpp"
#include "rigid/collision/guided_proxy.hpp"
#include "rigid/step_data.hpp"

namespace weft::rigid {

struct CharacterMarkLayout {
  Storage<Character> characters;
  Storage<Body> bodies;
  MutStorage<Proxy> proxies;
};

inline void mark_character(CharacterMarkLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.characters.size() || res.characters[i].body == none) return;
  const Body& body = res.bodies[res.characters[i].body];
  if (body.motion == Motion::dynamic && body.first_collider != none)
    res.proxies[body.first_collider].flags |= guided_proxy;
}

struct FootholdLayout {
  Uniform<StepParams> step;
  BroadPhase broad_phase;
  Storage<Body> bodies;
  Storage<u32> character_of_body;
  Storage<Character> characters;
  Storage<GraphEdge> edges;
  MutStorage<Manifold> manifolds;
  MutStorage<Foothold> footholds;          ///< There is one for each edge.
  MutStorage<Atomic<u32>> last_footholds;  ///< For each character, 1 more than the index of the head of its list.

  u32 character_of(const Proxy& proxy) const {
    return proxy.body < character_of_body.size() && proxy.has(Proxy::dynamic) ? character_of_body[proxy.body] : none;
  }
};

/// A contact as the character sees it. Points are in the world's axes, from its feet.
struct Touch {
  vec3f up;
  vec3f normal;  ///< It points toward the character.
  vec3f point;   ///< It is on the other shape, or near it.
  f32 separation = large_float;
  BvhLeaf leaf;

  f32 upward() const { return dot(normal, up); }
  vec3f ahead() const { return -normalize_or(level_part(normal, up), vec3f()); }
};

/// Its point is the highest of the manifold's.
inline Touch touch_of(const Manifold& manifold, const Body& body, const Body& other, bool is_first) {
  Touch touch{.up = up_of(body),
              .normal = is_first ? -vec3f(manifold.normal) : vec3f(manifold.normal),
              .leaf = is_first ? BvhLeaf{manifold.key.b, manifold.key.triangle} : BvhLeaf{manifold.key.a, none}};
  const vec3f origin = (other.position - body.position) + other.rotation * other.local_center +
                       (is_first ? vec3f(manifold.arm_offset) : vec3f());
  for (u32 k = 0; k < manifold.point_count; ++k) {
    const vec4f found = manifold.points[k].arm_and_separation;
    if (k == 0 || dot(origin + found.xyz() - touch.point, touch.up) > 0) touch.point = origin + found.xyz();
    touch.separation = min(touch.separation, found.w);
  }
  return touch;
}

/// Returns the point of the other shape that is nearest to the capsule's lower sphere, where the two meet on the
/// character's `path`. A manifold's points may lie on the capsule instead, or along its side.
inline vec3f nearest_to_feet(const BroadPhase& broad_phase, const Touch& touch, vec3f feet, vec3f path, f32 radius) {
  const Proxy& proxy = broad_phase.proxies[touch.leaf.collider];
  const f32 closing = -dot(path, touch.normal);
  const f32 fraction = touch.separation <= 0 || closing <= 0 ? 0 : min(touch.separation, closing) / closing;
  const vec3f center = radius * touch.up + fraction * path;
  const Separation found =
      separation_of_point(broad_phase.pool, proxy.geometry, touch.leaf.triangle,
                          inverse(proxy.rotation) * (feet - vec3f(proxy.position) + center), 0.01F * radius);
  return center - found.distance * (proxy.rotation * found.normal);
}

/// Returns whether the normal is that of the surface itself, to within 2.5°, and not that of an edge or a corner.
inline bool is_on_face(const BroadPhase& broad_phase, const Touch& touch, vec3f feet) {
  const Proxy& proxy = broad_phase.proxies[touch.leaf.collider];
  if (proxy.geometry.type == ShapeType::plane) return true;
  const Quat back = inverse(proxy.rotation);
  const vec3f face =
      touch.leaf.triangle != none
          ? normal_of(broad_phase.pool.triangle(proxy.geometry, touch.leaf.triangle))
          : normal_toward(broad_phase.pool, proxy.geometry, back * (feet - vec3f(proxy.position) + touch.point));
  return abs(dot(face, back * touch.normal)) > 0.999F;
}

/// Returns the greatest height over its feet that a character may step onto at `point`. It counts from where the
/// character stands, and from the plane of that ground if that rises. 0.3% of the radius covers the solver's overlap.
inline f32 step_limit(const Character& character, vec3f up, vec3f point) {
  const vec3f support = character.support_point;
  const vec3f normal = character.support_normal;
  const f32 rise = -dot(level_part(point - support, up), normal) / max(dot(normal, up), 0.1F);
  return min(dot(support, up), character.step_height + character.radius) + max(rise, 0.0F) + character.step_height +
         0.003F * character.radius;
}

/// A step's top may be this many radii below the point of its contact, where that is near the sphere's equator.
inline constexpr f32 riser_tolerance = 0.1F;

/// Returns the height of a step's top over the feet, or nothing if the touch is no step. It looks for the top just
/// behind the edge, and then half a radius behind it for an edge that is bevelled or round. A thin fence has no top.
inline std::optional<f32> find_step_top(const BroadPhase& broad_phase, const Character& character, const Proxy& own,
                                        vec3f feet, const Touch& touch, f32 limit) {
  enum Probe : u32 { way_there, top, room_there, room_here, done };
  const vec3f up = touch.up;
  const f32 r = character.radius;
  f32 height = min(dot(touch.point, up), limit);
  bool is_first_try = true;
  // The rays share one call, which is long.
  WEFT_NO_UNROLL for (Probe probe = way_there; probe != done;) {
    const vec3f there = level_part(touch.point, up) + (is_first_try ? 0.02F : 0.5F) * r * touch.ahead();
    const vec3f origin = probe == room_here ? r * up : limit * up + (probe == way_there ? vec3f() : there);
    const f32 end = probe == top ? height - riser_tolerance * r : height + character.height - 0.01F * r;
    const vec3f path = probe == way_there ? there : (end - dot(origin, up)) * up;
    const LeafHit hit = cast_for_character(broad_phase, own, feet + origin, path);
    const bool is_too_steep = hit.is_hit() && !character.can_stand_on(dot(hit.normal, up));
    if (probe == top ? is_too_steep && !is_first_try : hit.is_hit()) return {};
    if (hit.is_hit() && !is_too_steep && is_first_try) height = limit + hit.fraction * dot(path, up);
    is_first_try = is_first_try && !is_too_steep;
    probe = is_too_steep ? way_there : static_cast<Probe>(probe + 1);
  }
  return height;
}

/// Returns how far the capsule's lower sphere is above an edge at `height`, which is `distance` from its axis.
inline f32 gap_over_edge(const Character& character, f32 height, f32 distance) {
  const f32 r = character.radius;
  return distance < r ? r - height - sqrt(r * r - distance * distance) : r;
}

/// Gives a manifold another normal, and one point with another separation.
inline void redirect(Manifold& manifold, vec3f normal, f32 separation) {
  manifold.normal = normal;
  manifold.point_count = 1;
  manifold.points[0].arm_and_separation.w = separation;
}

/// `travel` is the character's level way over the other body in this step.
inline Foothold face_foothold(const Character& character, const Touch& touch, vec3f travel) {
  const f32 gap = touch.separation / touch.upward();
  return {.point = touch.point,
          .normal = touch.normal,
          .gap = gap,
          .end_gap = gap + dot(travel, touch.normal) / touch.upward(),
          .kind = Foothold::face,
          .is_upright = abs(touch.separation) > 0.003F * character.radius};
}

inline Foothold step_foothold(const Character& character, const Touch& touch, vec3f travel, f32 height) {
  const f32 distance = dot(touch.point, touch.ahead());
  const f32 end_gap = gap_over_edge(character, height, abs(distance - dot(travel, touch.ahead())));
  return {.point = level_part(touch.point, touch.up) + height * touch.up,
          .normal = touch.up,
          .gap = min(gap_over_edge(character, height, distance), end_gap),
          .end_gap = end_gap,
          .kind = Foothold::step,
          .is_upright = true};
}

inline void shape_character_contact(FootholdLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.edges.size()) return;
  Manifold& manifold = res.manifolds[res.edges[i].manifold];
  const Proxy& a = res.broad_phase.proxies[manifold.key.a];
  const Proxy& b = res.broad_phase.proxies[manifold.key.b];
  const u32 first = res.character_of(a);
  const u32 second = res.character_of(b);
  if ((first == none && second == none) || (manifold.flags & Contact::sensing) != 0) return;
  manifold.flags |= Contact::guided;
  if (manifold.is_placeholder() || (a.has(Proxy::at_rest) && b.has(Proxy::at_rest))) return;

  // Between two characters, the contact belongs to the upper one.
  const bool is_first = second == none || (first != none && dot(vec3f(manifold.normal), up_of(res.bodies[a.body])) < 0);
  const u32 index = is_first ? first : second;
  const Character& character = res.characters[index];
  const Proxy own = res.broad_phase.proxies[is_first ? manifold.key.a : manifold.key.b];
  const Body& body = res.bodies[own.body];
  const u32 other_index = is_first ? b.body : a.body;
  const Body& other = res.bodies[other_index];
  Touch touch = touch_of(manifold, body, other, is_first);
  const vec3f up = touch.up;
  const f32 upward = touch.upward();
  if (upward < -0.05F) return;

  const f32 sense = is_first ? -1 : 1;
  const f32 r = character.radius;
  const vec3f path = res.step->seconds * (body.velocity - other.velocity_at(body.position));
  const vec3f travel = level_part(path, up);
  const bool stands = character.may_be_standing();
  // What is less than half as heavy as the character is pushed, not climbed. If it is small, it is not even trodden on.
  const bool is_light = other.inverse_mass > 2 * body.inverse_mass && other_index != character.ground;
  const bool is_flat = upward > 0.9999F;
  const bool is_flat_enough = is_flat || (character.can_stand_on(upward) && !(stands && is_light && other.reach < r));
  const f32 limit = stands ? step_limit(character, up, touch.point) : large_float;
  const bool may_climb = stands && !is_light && (first == none || second == none) && dot(touch.point, up) <= limit + r;
  if (!is_flat && (is_flat_enough || may_climb))
    touch.point = nearest_to_feet(res.broad_phase, touch, body.position, path, r);
  const f32 height = dot(touch.point, up);
  Foothold foothold{.normal = touch.normal, .gap = touch.separation, .kind = Foothold::steep};
  if (is_flat || (is_flat_enough && is_on_face(res.broad_phase, touch, body.position))) {
    foothold = face_foothold(character, touch, travel);
  } else if (is_flat_enough && height <= limit) {
    foothold = step_foothold(character, touch, travel, height);
  } else if (stands) {
    const std::optional<f32> top = may_climb && height <= limit + riser_tolerance * r
                                       ? find_step_top(res.broad_phase, character, own, body.position, touch, limit)
                                       : std::nullopt;
    if (!top && upward > 1e-3F)
      redirect(manifold, -sense * touch.ahead(), touch.separation * inverse_sqrt(max(1 - upward * upward, 1e-4F)));
    if (!top) return;
    foothold = step_foothold(character, touch, travel, *top);
  } else if (upward < 0.05F) {
    return;
  }
  if (foothold.is_upright) redirect(manifold, sense * up, foothold.end_gap);
  foothold.body = other_index;
  foothold.previous = res.last_footholds[index].exchange(i + 1);
  res.footholds[i] = foothold;
}

inline constexpr Compute<mark_character, 64> mark_characters;
inline constexpr Compute<shape_character_contact, 64> shape_character_contacts;

}  // namespace weft::rigid
