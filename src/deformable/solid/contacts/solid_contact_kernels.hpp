// The narrow phase of solids against solids. It makes the contacts of vertices with triangles, and of edges with edges.
#pragma once

#include "deformable/solid/contacts/contact_pool.hpp"
#include "deformable/solid/contacts/crossing.hpp"
#include "deformable/solid/contacts/local_minima.hpp"

namespace weft::deformable::solid {

struct SolidContactsLayout {
  Features features;
  LastRound last_round;
  Storage<vec2u> pairs;  ///< As `FeaturePair` takes them.
  ContactPool pool;
};

inline FourPoints rest_points_of(const Features& features, vec4u vertices) {
  FourPoints points{};
  for (u32 k = 1; k < 4; ++k)
    points[k] = vec3f(features.rest[vertices[k]].position) - vec3f(features.rest[vertices.x].position);
  return points;
}

inline void make_solid_contact(SolidContactsLayout res, FeaturePair pair) {
  const Features& features = res.features;
  const Material& a = features.materials[features.member_of(pair.first)];
  const Material& b = features.materials[features.member_of(pair.second)];
  const vec4u vertices = pair.vertices();
  const vec3f outward_a = a.is_soft ? features.outward_of(pair.first) : vec3f();
  const vec3f outward_b = b.is_soft ? features.outward_of(pair.second) : vec3f();
  if (dot(outward_a, outward_b) > 0.5F) return;

  FourPoints points{};
  FourPoints paths{};
  const vec3f own_path = features.path_of(vertices.x);
  for (u32 k = 1; k < 4; ++k) {
    points[k] = features.between(vertices.x, vertices[k], 0);
    paths[k] = features.path_of(vertices[k]) - own_path;
  }

  // A soft body's triangle has an inside, so it needs no memory and no thickness to tell the side.
  const bool is_face = pair.is_vertex() && b.is_soft;
  const auto measure = [&](f32 fraction, vec3f side) {
    FourPoints now{};
    for (u32 k = 1; k < 4; ++k) now[k] = points[k] + fraction * paths[k];
    Nearest found = is_face            ? foot_on_triangle(now)
                    : pair.is_vertex() ? nearest_on_triangle(now, side)
                                       : nearest_on_edges(now, side);
    found.closing = -dot(found.normal, weighted_sum(paths, found.weights));
    return found;
  };
  const ContactMemory memory = res.pool.memories.recall(pair.owner, vec2u(pair.other));
  vec3f side = memory.is_there() ? memory.direction() : rigid::normalize_or(outward_b - outward_a, {});
  if (side == vec3f()) side = res.last_round.side_before_crossing(features, pair, points, min(a.edge, b.edge));
  const bool is_side_known = memory.is_there() || (side != vec3f() && !a.is_soft && !b.is_soft);
  f32 reach = a.radius + b.radius;
  const Nearest nearest = sweep(measure, side, reach, max(reach, a.skin + b.skin));
  const vec3f normal = nearest.normal;
  const f32 least = min(nearest.at_start(), nearest.at_end());
  if (features.member_of(pair.first) == features.member_of(pair.second)) {
    const f32 at_rest = length(weighted_sum(rest_points_of(features, vertices), nearest.weights));
    if (least > 0.6F * at_rest) return;
    // The two sides of a soft body that is pressed thin lie just behind each other, and must stay so.
    if (a.is_soft && !memory.is_there() &&
        (nearest.at_start() < -3 * a.skin || (features.is_crushed(pair.first) && features.is_crushed(pair.second))))
      return;
    reach = min(reach, 0.4F * at_rest);
  }
  // Either may be stopped at once by something else.
  const f32 travel = max(abs(dot(normal, own_path)), abs(dot(normal, own_path + paths[3])));
  if (!(least - reach < solid_margin * (a.edge + b.edge) + travel) || normal == vec3f()) return;
  if (!is_side_known && nearest.at_start() < -0.3F * min(a.edge, b.edge)) return;
  if ((a.is_soft && dot(normal, outward_a) > -0.1F) || (b.is_soft && !is_face && dot(normal, outward_b) < 0.1F)) return;
  const bool is_wanted = is_face            ? bears_vertex(features, pair, nearest, memory.is_there())
                         : pair.is_vertex() ? holds_vertex(features, pair, nearest)
                                            : do_edges_touch(features, pair, nearest, is_side_known);
  if (!is_wanted) return;

  Contact contact;
  contact.vertices = vertices;
  contact.weights = nearest.weights;
  contact.normal = normal;
  contact.friction = 0.5F * (a.friction + b.friction);
  if (nearest.at_start() < 0 && !a.is_soft && !b.is_soft) contact.flags = Contact::crossed;
  contact.give = a.give + b.give;
  set_separation(contact, nearest.at_start() - reach, -nearest.closing / features.clock->round, memory,
                 features.clock->substep);
  res.pool.add(pair.owner, {contact, {.arm = {}, .key = vec2u(pair.other)}});
}

inline void find_solid_contact(SolidContactsLayout res, Invocation ctx) {
  if (ctx.global_id.x < res.pairs.size())
    make_solid_contact(res, FeaturePair(res.features, res.pairs[ctx.global_id.x]));
}

inline constexpr Compute<find_solid_contact, 64> find_solid_contacts;

}  // namespace weft::deformable::solid
