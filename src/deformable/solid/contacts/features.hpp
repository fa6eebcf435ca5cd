// The vertices, edges and triangles that collide, and how two things that move through a round come nearest.
#pragma once

#include "deformable/neighbours/box_tree.hpp"
#include "deformable/solid/device_data.hpp"

namespace weft::deformable::solid {

/// A vertex, an edge or a triangle. Its last vertex also fills the places that it does not need.
struct Feature {
  vec3u vertices;
  u32 count = 0;  ///< Of its vertices, or 0 if it has been torn out.
};

/// Features are numbered with the vertices first, then the edges, and then the triangles.
struct Features {
  Uniform<Clock> clock;
  Motions motions;
  Storage<RestVertex> rest;
  Storage<Material> materials;
  Storage<vec4u> edges;  ///< Two vertices, and the triangles on its two sides. At a border they are the same.
  Storage<vec4u> triangles;
  Storage<vec4f> normals;  ///< A soft body's outward normal at each vertex.

  u32 first_edge() const { return rest.size(); }
  u32 first_triangle() const { return rest.size() + edges.size(); }
  u32 size() const { return first_triangle() + triangles.size(); }

  /// Returns the first of an edge's triangles that has not been torn out, or `none`.
  u32 keeper_of(u32 edge) const {
    const vec4u own = edges[edge];
    return triangles[own.z].w != none ? own.z : triangles[own.w].w != none ? own.w : none;
  }

  Feature edge(u32 i) const { return {vec3u(edges[i].x, edges[i].y, edges[i].y), keeper_of(i) != none ? 2U : 0U}; }
  Feature triangle(u32 i) const { return {triangles[i].xyz(), triangles[i].w != none ? 3U : 0U}; }

  Feature at(u32 i) const {
    if (i < first_edge()) return {vec3u(i), 1};
    return i < first_triangle() ? edge(i - first_edge()) : triangle(i - first_triangle());
  }

  u32 member_of(Feature feature) const { return rest[feature.vertices.x].member; }
  vec3f path_of(u32 vertex) const { return clock->round * motions.velocities[vertex].xyz(); }

  vec3f outward_of(Feature feature) const {
    vec3f sum;
    for (u32 k = 0; k < feature.count; ++k) sum += normals[feature.vertices[k]].xyz();
    return rigid::normalize_or(sum, {});
  }

  /// Returns a box around all the round's motion, with room for `edges_around` times the mean edge.
  TreeBox swept_box(Feature feature, f32 edges_around) const {
    const Material& material = materials[member_of(feature)];
    const f32 margin = material.skin + edges_around * material.edge;
    TreeBox box;
    for (u32 k = 0; k < feature.count; ++k) {
      const vec3f position = motions.positions[feature.vertices[k]].xyz();
      box.include(position, margin);
      box.include(position + path_of(feature.vertices[k]), margin);
    }
    return box;
  }
};

/// The nearest points of two things at some moment of the round.
struct Nearest {
  vec3f normal;
  vec4f weights;
  f32 distance = 0;
  f32 closing = 0;   ///< How much of that they would lose in a whole round.
  f32 fraction = 0;  ///< Of the round.

  f32 at_start() const { return distance + fraction * closing; }
  f32 at_end() const { return at_start() - closing; }
};

/// Returns the plane that is to keep two things `reach` apart through a round. `measure(fraction, normal)` gives their
/// nearest points, on the side that the normal says. It is found where they meet, by conservative advancement
/// (Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems", 1996). One that was taken at the start would
/// stop what only passes a corner or a seam. If they pass and no plane holds throughout, its distance is huge.
template <class Measure>
Nearest sweep(const Measure& measure, vec3f side, f32 reach, f32 skin) {
  constexpr u32 most_iterations = 8;
  const f32 hit = reach - 0.5F * skin;
  Nearest nearest{.normal = side, .weights = {}};
  f32 fraction = 0;
  WEFT_NO_UNROLL
  for (u32 iteration = 0; iteration < most_iterations; ++iteration) {
    nearest = measure(fraction, nearest.normal);
    nearest.fraction = fraction;
    const bool has_met = nearest.distance < hit + 0.25F * skin;
    if (has_met || fraction == 1 || nearest.at_end() > min(reach, nearest.distance) - 0.005F * skin) break;
    fraction = min(fraction + (nearest.distance - hit) / nearest.closing, 1.0F);
  }
  if (nearest.at_start() < min(reach, nearest.distance) - 0.02F * skin) nearest.distance = 1e20F;
  return nearest;
}

}  // namespace weft::deformable::solid
