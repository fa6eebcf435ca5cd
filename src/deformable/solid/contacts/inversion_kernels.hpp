// Keeps tetrahedra from turning inside out. Their material would allow it under a sharp load, and a corner that has
// been folded in may stay so.
//
// For any direction n, the volume is V = Σ (∇ᵢV · n) (xᵢ · n). So V ≥ 0 is a contact without friction between a
// tetrahedron's own vertices, whose weights go with ∇ᵢV · n. Its normal is that of the largest face.
#pragma once

#include "deformable/solid/contacts/contact_pool.hpp"
#include "deformable/solid/contacts/nearest_points.hpp"

namespace weft::deformable::solid {

struct InversionLayout {
  Features features;
  Storage<vec4u> tetrahedra;
  ContactPool pool;
};

inline void guard_tetrahedron(InversionLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.tetrahedra.size()) return;
  const Features& features = res.features;
  const vec4u vertices = res.tetrahedra[i];
  FourPoints points{};
  FourPoints paths{};
  for (u32 k = 1; k < 4; ++k) {
    points[k] = features.between(vertices.x, vertices[k], 0);
    paths[k] = features.path_of(vertices[k]) - features.path_of(vertices.x);
  }
  FourPoints gradients{vec3f(), cross(points[2], points[3]), cross(points[3], points[1]), cross(points[1], points[2])};
  gradients[0] = -gradients[1] - gradients[2] - gradients[3];
  vec3f largest;
  for (const vec3f gradient : gradients)
    if (dot(gradient, gradient) > dot(largest, largest)) largest = gradient;
  if (!(dot(largest, largest) > 1e-36F)) return;

  const vec3f normal = normalize(largest);
  vec4f weights;
  for (u32 k = 0; k < 4; ++k) weights[k] = dot(gradients[k], normal);
  weights *= 2 / dot(abs(weights), vec4f(1));
  const f32 height = dot(weighted_sum(points, weights), normal);
  const f32 change = dot(weighted_sum(paths, weights), normal);
  const Material& material = features.materials[features.rest[vertices.x].member];
  if (!(height + min(2 * change, 0.0F) < material.range())) return;

  // One that is inside out already is left to its material, as it may have to get worse before it gets better.
  const vec2u key(i, none);
  const ContactMemory memory = res.pool.memories.recall(vertices.x, key);
  if (height < (memory.is_there() ? -0.3F * material.edge : -material.range())) return;
  Contact contact;
  contact.vertices = vertices;
  contact.weights = weights;
  contact.normal = normal;
  contact.give = material.give;
  set_separation(contact, height - material.skin, change / features.clock->round, memory, features.clock->substep);
  res.pool.add(vertices.x, {contact, {.arm = {}, .key = key}});
}

inline constexpr Compute<guard_tetrahedron, 128> guard_tetrahedra;

}  // namespace weft::deformable::solid
