// Finds the contacts of solids with the world's colliders, and makes those of their pins. Edges and triangles have
// contacts of their own where their inside is nearest, so nothing small or sharp slips between the vertices.
#pragma once

#include <weft/detail/rigid/combine.hpp>
#include <weft/rigid/collision_query.hpp>

#include "deformable/solid/contacts/contact_pool.hpp"
#include "deformable/solid/contacts/features.hpp"
#include "deformable/solid/contacts/shortlist.hpp"

namespace weft::deformable::solid {

/// A collider, or one triangle of it, in its own frame.
struct Obstacle {
  rigid::detail::ShapePool pool;
  rigid::detail::Geometry shape;
  u32 triangle = none;

  /// Returns the point of the corners' hull less the obstacle's core that is least along `normal`, with its weights.
  rigid::detail::MinkowskiPoint support(const rigid::detail::Triangle& corners, vec3f normal) const {
    rigid::detail::MinkowskiPoint least{corners[0], {1, 0, 0}};
    if (dot(corners[1] - least.difference, normal) < 0) least = {corners[1], {0, 1, 0}};
    if (dot(corners[2] - least.difference, normal) < 0) least = {corners[2], {0, 0, 1}};
    least.difference -= shape.has_triangles() ? rigid::detail::triangle_support(pool.triangle(shape, triangle), normal)
                                              : rigid::detail::core_support(pool, shape, normal);
    return least;
  }

  f32 separation_along(const rigid::detail::Triangle& corners, vec3f normal) const {
    return dot(normal, support(corners, normal).difference) - shape.convex_radius();
  }

  vec3f normal_toward(vec3f point) const {
    if (shape.type == rigid::ShapeType::plane) return {0, 1, 0};
    if (!shape.has_triangles()) return rigid::detail::normal_toward(pool, shape, point);
    const rigid::detail::Triangle own = pool.triangle(shape, triangle);
    const vec3f normal = rigid::detail::normal_of(own);
    const f32 side = shape.type == rigid::ShapeType::height_field ? normal.y : dot(normal, point - own[0]);
    return side < 0 ? -normal : normal;
  }

  /// Returns whether the normal is that of a flat face which all the corners lie over.
  bool is_under(const rigid::detail::Triangle& corners, vec3f normal) const {
    if (shape.type != rigid::ShapeType::box) return shape.type == rigid::ShapeType::plane;
    const vec3f beyond = max(abs(corners[0]), max(abs(corners[1]), abs(corners[2]))) - vec3f(shape.size);
    return all(less_than(beyond, vec3f()) | greater_than(abs(normal), vec3f(0.9999F))) &&
           any(greater_than(abs(normal), vec3f(0.9999F)));
  }

  /// Returns the greatest separation near the direction `guess`. So what has sunk in comes out the way it went in.
  rigid::detail::Separation separation(const rigid::detail::Triangle& corners, vec3f guess, f32 clearance) const {
    if (is_under(corners, guess)) {
      const vec3f face = round(guess);
      return {face, support(corners, face).on_small, separation_along(corners, face)};
    }
    rigid::detail::Separation found{guess, {}};
    WEFT_NO_UNROLL
    for (u32 attempt = 0; attempt < 3; ++attempt) {
      const vec3f from = found.normal;
      found = rigid::detail::gjk([&](vec3f normal) { return support(corners, normal); }, from, clearance);
      if (dot(from, found.normal) > 0.9999F || dot(from, support(corners, from).difference) > clearance) break;
    }
    found.distance -= shape.convex_radius();
    return found;
  }
};

struct BodyContactsLayout {
  Features features;
  rigid::CollisionQuery world;
  Storage<rigid::Body> bodies;
  Storage<Follower> followers;
  Storage<rigid::BodyId> pinned_to;  ///< For each vertex.
  MutStorage<vec2u> runs;            ///< The start and the end of each vertex's contacts.
  ContactPool pool;
};

/// A contact that may be wanted.
struct Candidate {
  NewContact made;
  f32 nearest = 1e30F;  ///< The least separation that it will have, if the velocities stay.
};

/// Within this share of its mean edge, a solid gets a contact with a body that it is not approaching.
inline constexpr f32 body_margin = 0.25F;

inline bool may_touch(BodyContactsLayout res, Feature feature, u32 collider) {
  const rigid::detail::Proxy& proxy = res.world.broad_phase.proxies[collider];
  if (proxy.has(rigid::detail::Proxy::sensor) ||
      (feature.count > 1 && proxy.geometry.type == rigid::ShapeType::plane) ||
      !proxy.filter.meets(res.features.materials[res.features.member_of(feature)].filter))
    return false;
  const rigid::BodyId body{proxy.body, res.world.colliders[collider].serial};
  bool is_free = false;
  for (u32 k = 0; k < feature.count; ++k) {
    if (res.pinned_to[feature.vertices[k]] == body) return false;
    is_free = is_free || res.features.motions.shifts[feature.vertices[k]].w > 0;
  }
  return is_free || proxy.has(rigid::detail::Proxy::dynamic);
}

/// `key` is a collider and its triangle.
inline Candidate body_candidate(BodyContactsLayout res, u32 owner, Feature feature, vec2u key) {
  const Clock& clock = *res.features.clock;
  const Material& material = res.features.materials[res.features.member_of(feature)];
  const rigid::detail::Proxy& proxy = res.world.broad_phase.proxies[key.x];
  const rigid::Body& body = res.bodies[proxy.body];
  const bool is_static = proxy.has(rigid::detail::Proxy::fixed);
  const Obstacle obstacle{res.world.broad_phase.pool, proxy.geometry, key.y};
  const rigid::Quat back = inverse(proxy.rotation);
  rigid::detail::Triangle corners;
  rigid::detail::Triangle paths;
  f32 travel = 0;
  for (u32 k = 0; k < 3; ++k) {
    const u32 vertex = feature.vertices[k];
    const vec3f position = res.features.motions.positions[vertex].xyz();
    const vec3f own = res.features.path_of(vertex);
    corners[k] = back * (position - vec3f(proxy.position));
    paths[k] = back * (is_static ? own : own - clock.round * body.velocity_at(position));
    travel = max(travel, max(dot(own, own), dot(paths[k], paths[k])));
  }
  // A vertex that lay right on the ground would slip under a wall that stands there.
  const f32 reach = proxy.geometry.has_triangles() ? material.skin : max(material.radius, 0.1F * material.skin);
  const f32 margin = body_margin * material.edge + sqrt(travel);

  const ContactMemory memory = res.pool.memories.recall(owner, key);
  const vec3f center = (corners[0] + corners[1] + corners[2]) / 3;
  vec3f guess = memory.is_there() ? back * memory.direction() : obstacle.normal_toward(center);
  const f32 least = obstacle.separation_along(corners, guess);
  if (least > reach + margin || (feature.count > 1 && obstacle.is_under(corners, guess))) return {};
  if (!memory.is_there() && material.is_soft && feature.count > 1) {
    const vec3f inward = back * -res.features.outward_of(feature);
    if (inward != vec3f() && obstacle.separation_along(corners, inward) > least) guess = inward;
  }

  // Where a feature lies flat against the border of a face, its nearest point would jump between that border and its
  // vertices with each slight tilt. The vertices have their own contacts, so those over the face are lifted a little.
  vec3f face;
  vec3f lifts;
  for (u32 k = 0; k < 3 && feature.count > 1 && !proxy.geometry.has_triangles(); ++k) {
    const vec3f normal = obstacle.normal_toward(corners[k]);
    if (dot(normal, guess) < 0.9995F) continue;
    face = normal;
    lifts[k] = 0.002F * material.edge;
  }
  const auto measure = [&](f32 fraction, vec3f side) {
    rigid::detail::Triangle now;
    for (u32 k = 0; k < 3; ++k) now[k] = corners[k] + fraction * paths[k] + lifts[k] * face;
    rigid::detail::Separation found = obstacle.separation(now, side, 0.5F * material.skin);
    found.distance -= dot(found.witness, lifts) * dot(found.normal, face);
    if (dot(found.normal, face) > 0.99995F) found.normal = face;
    const vec3f path = found.witness.x * paths[0] + found.witness.y * paths[1] + found.witness.z * paths[2];
    return Nearest{found.normal, vec4f(found.witness, 0), found.distance, -dot(found.normal, path)};
  };
  const Nearest nearest = sweep(measure, guess, reach, material.skin);
  const f32 separation = nearest.at_start() - reach;
  const vec3f weights = nearest.weights.xyz();
  const f32 least_weight = min(weights.x, feature.count == 3 ? min(weights.y, weights.z) : weights.y + weights.z);
  if (!(min(separation, nearest.at_end() - reach) < margin) || (feature.count > 1 && least_weight < 0.002F)) return {};
  if (!memory.is_there() && feature.count > 1 && separation < -0.5F * material.edge - reach) return {};
  if (proxy.has(rigid::detail::Proxy::one_sided) && !memory.is_there() &&
      (nearest.normal.y < 0.5F || nearest.at_start() < -material.skin))
    return {};

  Contact contact;
  contact.vertices = vec4u(feature.vertices, feature.vertices.z);
  contact.weights =
      feature.count == 3 ? nearest.weights : vec4f(feature.count == 1 ? 1 : weights.x, 1 - weights.x, 0, 0);
  contact.normal = proxy.rotation * nearest.normal;
  const rigid::detail::Surface surface = res.world.colliders[key.x].surface_at(obstacle.pool, key.y);
  contact.friction = rigid::combined(surface.friction, material.friction, surface.combine_modes & 255);
  ContactSource source{.arm = {}, .key = key};
  if (is_static && feature.count == 1) {
    contact.flags = Contact::firm;
  } else {
    contact.give = 2 * material.give;
  }
  if (!is_static) {
    vec3f point = -nearest.distance * nearest.normal;
    for (u32 k = 0; k < 3; ++k) point += weights[k] * (corners[k] + nearest.fraction * paths[k]);
    const vec3f arm = proxy.pose() * point - body.center_of_mass();
    contact.body = proxy.body;
    source.arm = arm;
    source.body_mobility = res.followers[proxy.body].contact_mobility(arm);
  }
  set_separation(contact, separation, -nearest.closing / clock.round, memory, clock.substep);
  return {{contact, source}, min(separation, nearest.at_end() - reach)};
}

inline void find_body_contact(BodyContactsLayout res, Invocation ctx) {
  const u32 owner = ctx.global_id.x;
  if (owner >= res.features.size()) return;
  const Feature feature = res.features.at(owner);
  Shortlist list;
  if (feature.count > 0) {
    const TreeBox box = res.features.swept_box(feature, body_margin);
    const rigid::detail::Aabb bounds{box.low, box.high};
    res.world.broad_phase.traverse(
        res.world.broad_phase.first_node(),
        [&](u32 /*node*/, rigid::detail::Aabb other) { return bounds.overlaps(other); },
        [&](rigid::BvhLeaf leaf) {
          const vec2u key(leaf.collider, leaf.triangle);
          if (!may_touch(res, feature, leaf.collider)) return;
          const f32 nearest = body_candidate(res, owner, feature, key).nearest;
          if (nearest < Candidate().nearest) list.offer(key, nearest);
        });
  }
  const vec2u run = list.size() > 0 ? res.pool.take(list.size()) : vec2u();
  WEFT_NO_UNROLL
  for (u32 place = run.x; place < run.y; ++place)
    res.pool.put(place, owner, body_candidate(res, owner, feature, list.key(place - run.x)).made);
  if (owner < res.runs.size()) res.runs[owner] = run;
}

struct PinContactsLayout {
  Storage<vec4f> positions;
  Storage<BodyPin> pins;
  Storage<rigid::Body> bodies;
  Storage<Follower> followers;
  ContactPool pool;
};

/// A pin whose body has been removed lets go.
inline void make_pin_contact(PinContactsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.pins.size()) return;
  const BodyPin pin = res.pins[i];
  if (pin.body.index >= res.bodies.size()) return;
  const rigid::Body& body = res.bodies[pin.body.index];
  if (body.serial != pin.body.serial || body.motion == rigid::Motion::absent) return;
  const vec3f apart = (res.positions[pin.vertex].xyz() - body.position) - body.rotation * pin.anchor;
  const vec3f jump = vec3f(res.pool.memories.recall(i, {}).offset) - apart;
  const vec3f arm = body.rotation * (pin.anchor - body.local_center);
  Contact contact;
  contact.vertices = vec4u(pin.vertex);
  contact.weights.x = 1;
  contact.normal = rigid::normalize_or(jump, {0, 1, 0});
  contact.flags = Contact::counted | Contact::pinning;
  contact.offset = apart;
  contact.excused = length(jump);
  contact.body = pin.body.index;
  res.pool.add(i, {contact, {arm, res.followers[pin.body.index].contact_mobility(arm), {}}});
}

inline constexpr Compute<find_body_contact, 64> find_body_contacts;
inline constexpr Compute<make_pin_contact, 64> make_pin_contacts;

}  // namespace weft::deformable::solid
