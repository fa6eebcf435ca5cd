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

/// How a surface bends at an edge, at the most in a round.
struct Crease {
  f32 sine = 0;  ///< It is 1 beyond a right angle, and at a border.
  bool32 is_sharp;
};

/// Features are numbered with the vertices first, then the edges, and then the triangles.
struct Features {
  Uniform<Clock> clock;
  Motions motions;
  Storage<RestVertex> rest;
  Storage<Material> materials;
  Storage<vec4u> edges;  ///< Two vertices, and the triangles on its two sides. At a border they are the same.
  Storage<vec4u> triangles;
  Storage<vec4u> triangle_edges;  ///< The edges that are opposite each triangle's corners.
  Storage<vec4f> normals;  ///< A soft body's outward normal at each vertex, and the share of its volume that is left.

  u32 first_edge() const { return rest.size(); }
  u32 first_triangle() const { return rest.size() + edges.size(); }
  u32 size() const { return first_triangle() + triangles.size(); }

  /// Returns the first of an edge's triangles that has not been torn out, or `none`.
  u32 keeper_of(u32 edge) const {
    const vec4u own = edges[edge];
    return triangles[own.z].w != none ? own.z : triangles[own.w].w != none ? own.w : none;
  }

  /// Returns the third vertices of an edge's two triangles, with `none` for one that it lacks.
  vec2u wings_of(u32 edge) const {
    const vec4u own = edges[edge];
    const auto wing = [&](vec4u corners) {
      return corners.w != none ? corners.x ^ corners.y ^ corners.z ^ own.x ^ own.y : none;
    };
    return {wing(triangles[own.z]), own.w != own.z ? wing(triangles[own.w]) : none};
  }

  Feature edge(u32 i) const { return {edges[i].xyy(), keeper_of(i) != none ? 2U : 0U}; }
  Feature triangle(u32 i) const { return {triangles[i].xyz(), triangles[i].w != none ? 3U : 0U}; }

  Feature at(u32 i) const {
    if (i < first_edge()) return {vec3u(i), 1};
    return i < first_triangle() ? edge(i - first_edge()) : triangle(i - first_triangle());
  }

  u32 member_of(Feature feature) const { return rest[feature.vertices.x].member; }
  vec3f start_of(u32 vertex) const { return motions.positions[vertex].xyz(); }
  vec3f path_of(u32 vertex) const { return clock->round * motions.velocities[vertex].xyz(); }

  /// Returns the way from one vertex to another after a fraction of the round, if their velocities stay.
  vec3f between(u32 from, u32 to, f32 fraction) const {
    const vec3f start = start_of(to) - start_of(from);
    return fraction == 0 ? start : start + fraction * (path_of(to) - path_of(from));
  }

  vec3f outward_of(Feature feature) const {
    vec3f sum;
    for (u32 k = 0; k < feature.count; ++k) sum += normals[feature.vertices[k]].xyz();
    return rigid::normalize_or(sum, {});
  }

  /// Returns whether a feature of a soft body has so little volume around it that it may be inside out.
  bool is_crushed(Feature feature) const {
    return min(normals[feature.vertices.x].w, min(normals[feature.vertices.y].w, normals[feature.vertices.z].w)) < 0.1F;
  }

  /// Returns a box around all the round's motion, with room for `edges_around` times the mean edge.
  TreeBox swept_box(Feature feature, f32 edges_around) const {
    const Material& material = materials[member_of(feature)];
    const f32 margin = material.skin + edges_around * material.edge;
    TreeBox box;
    for (u32 k = 0; k < feature.count; ++k) {
      const vec3f position = start_of(feature.vertices[k]);
      box.include(position, margin);
      box.include(position + path_of(feature.vertices[k]), margin);
    }
    return box;
  }
};

/// A vertex and a triangle, or two edges of which the first has the lower index.
struct FeaturePair {
  u32 owner = 0;  ///< The first's index among all features.
  u32 other = 0;  ///< The second's among the triangles or the edges.
  Feature first;
  Feature second;

  /// Takes the owner and the other.
  FeaturePair(const Features& features, vec2u indices) : owner(indices.x), other(indices.y) {
    const bool is_edge = owner >= features.first_edge();
    first = is_edge ? Feature{features.edges[owner - features.first_edge()].xyy(), 2} : Feature{vec3u(owner), 1};
    second = is_edge ? Feature{features.edges[other].xyy(), 2} : Feature{features.triangles[other].xyz(), 3};
  }

  bool is_vertex() const { return first.count == 1; }

  vec4u vertices() const {
    return is_vertex() ? vec4u(first.vertices.x, second.vertices.x, second.vertices.y, second.vertices.z)
                       : vec4u(first.vertices.x, first.vertices.y, second.vertices.x, second.vertices.y);
  }

  bool shares_a_vertex() const {
    return any(equal(second.vertices, vec3u(first.vertices.x)) | equal(second.vertices, vec3u(first.vertices.y)));
  }
};

/// A list that a kernel appends to.
struct PairList {
  Uniform<u32> step;
  MutStorage<Atomic<u32>> size;
  MutStorage<vec2u> items;
  MutStorage<Faults> faults;

  /// Returns the first of so many new places.
  u32 take(u32 count) const {
    const u32 first = size[0].fetch_add(count);
    if (first + count > items.size()) faults[0].crowded_step.fetch_max(~*step);
    return first;
  }

  void put(u32 place, vec2u pair) const {
    if (place < items.size()) items[place] = pair;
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
