// Finds the contacts of solids with each other and with themselves: of vertices with triangles, and of edges with
// edges. Both search one tree of the triangles, in which each edge is met through the triangle that keeps it.
#pragma once

#include "deformable/solid/contacts/contact_pool.hpp"
#include "deformable/solid/contacts/nearest_points.hpp"
#include "deformable/solid/elements/rest_shapes.hpp"

namespace weft::deformable::solid {

/// Each of two solids looks this share of its mean edge beyond its thickness and its motion.
inline constexpr f32 solid_margin = 0.08F;

/// A soft body that has less than this of its volume anywhere may be inside out, and passes through itself to recover.
inline constexpr f32 crushed_volume_ratio = 0.1F;

struct NormalsLayout {
  Uniform<u32> first;  ///< The first soft body's first vertex.
  VertexCorners vertices;
  Storage<vec4f> positions;
  Storage<vec4u> triangles;
  Storage<Node> nodes;
  Storage<f32> volume_ratios;
  MutStorage<vec4f> normals;
  MutStorage<Atomic<u32>> is_crushed;  ///< For each solid.
};

/// Each triangle counts by its angle at the vertex, so a box's edge has the same normal however its faces are cut.
inline void find_normal(NormalsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.volume_ratios.size()) return;
  const u32 vertex = *res.first + i;
  vec3f sum;
  for (u32 k = res.vertices.offsets[vertex]; k < res.vertices.offsets[vertex + 1]; ++k) {
    const u32 corner = res.vertices.corners[k];
    const vec4u triangle = res.triangles[corner / 3];
    const vec3f u = res.positions[triangle[(corner + 1) % 3]].xyz() - res.positions[vertex].xyz();
    const vec3f v = res.positions[triangle[(corner + 2) % 3]].xyz() - res.positions[vertex].xyz();
    sum += atan2(length(cross(u, v)), dot(u, v)) * rigid::normalize_or(cross(u, v), {});
  }
  res.normals[vertex] = vec4f(rigid::normalize_or(sum, {}), 0);
  if (res.volume_ratios[i] < crushed_volume_ratio) res.is_crushed[res.nodes[i].member].store(1);
}

struct TriangleKeysLayout {
  Uniform<f32> cell;
  Storage<vec4f> positions;
  Storage<vec4u> triangles;
  MutStorage<u32> keys;
  MutStorage<u32> order;
};

inline void key_triangle(TriangleKeysLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.triangles.size()) return;
  const vec4u corners = res.triangles[i];
  const vec3f center = (res.positions[corners.x] + res.positions[corners.y] + res.positions[corners.z]).xyz() / 3;
  res.keys[i] = all(isfinite(center)) ? morton_key(center / *res.cell) : 0;
  res.order[i] = i;
}

/// The means over a feature's vertices. They rule out most pairs, which are neighbours on a smooth part of one surface.
struct FeatureSummary {
  packed_vec3f start;
  u32 member = 0;
  vec3f end;    ///< Of the round.
  vec3f other;  ///< A cloth's place at rest, or a soft body's outward normal.

  static FeatureSummary of(const Features& features, Feature feature) {
    const u32 member = features.member_of(feature);
    const f32 share = 1 / static_cast<f32>(max(feature.count, 1U));
    vec3f start;
    vec3f path;
    vec3f rest;
    for (u32 k = 0; k < feature.count; ++k) {
      start += share * features.motions.positions[feature.vertices[k]].xyz();
      path += share * features.path_of(feature.vertices[k]);
      rest += share * vec3f(features.rest[feature.vertices[k]].position);
    }
    return {start, member, start + path, features.materials[member].is_soft ? features.outward_of(feature) : rest};
  }

  /// Two parts of a soft body cannot meet while they face the same way, nor two of a flat cloth while they keep 85% of
  /// their distance at rest.
  bool may_meet_own(const FeatureSummary& part, const Material& material) const {
    if (material.is_soft) return dot(other, part.other) < 0.7F;
    const vec3f apart = vec3f(part.start) - vec3f(start);
    const f32 least = 0.72F * dot(part.other - other, part.other - other);
    return !material.is_flat || dot(apart, apart) < least || dot(apart, part.end - end) < least;
  }
};

struct TriangleBoxesLayout {
  Features features;
  Storage<u32> order;
  MutStorage<TreeBox> leaves;
  MutStorage<FeatureSummary> summaries;
};

inline void box_triangle(TriangleBoxesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.leaves.size()) return;
  TreeBox box;
  if (i < res.order.size()) {
    const u32 triangle = res.order[i];
    box = res.features.swept_box(res.features.triangle(triangle), solid_margin);
    box.item = triangle;
    res.summaries[triangle] = FeatureSummary::of(res.features, res.features.triangle(triangle));
  }
  res.leaves[i] = box;
}

struct SolidContactsLayout {
  Features features;
  BoxTree tree;
  Storage<FeatureSummary> summaries;  ///< Of the triangles.
  Storage<u32> is_crushed;
  Storage<vec4u> triangle_edges;  ///< The edges that are opposite each triangle's corners.
  ContactPool pool;
};

/// A vertex and a triangle, or two edges.
struct FeaturePair {
  Feature first;
  Feature second;

  vec4u vertices() const {
    return first.count == 1 ? vec4u(first.vertices.x, second.vertices.x, second.vertices.y, second.vertices.z)
                            : vec4u(first.vertices.x, first.vertices.y, second.vertices.x, second.vertices.y);
  }

  bool shares_a_vertex() const {
    return any(equal(second.vertices, vec3u(first.vertices.x)) | equal(second.vertices, vec3u(first.vertices.y)));
  }
};

inline FourPoints rest_points_of(const Features& features, vec4u vertices) {
  FourPoints points{};
  for (u32 k = 1; k < 4; ++k)
    points[k] = vec3f(features.rest[vertices[k]].position) - vec3f(features.rest[vertices.x].position);
  return points;
}

/// Returns whether a triangle is the one to hold a vertex that is nearest to its border, which its neighbours share.
inline bool keeps_nearest_point(SolidContactsLayout res, u32 triangle, vec4f weights) {
  bool is_inside = true;
  for (u32 k = 0; k < 3; ++k) {
    if (weights[k + 1] != 0) continue;
    if (res.features.keeper_of(res.triangle_edges[triangle][k]) == triangle) return true;
    is_inside = false;
  }
  return is_inside;
}

/// `other` is the index of a triangle for a vertex, and that of an edge for an edge.
inline Candidate solid_candidate(SolidContactsLayout res, u32 owner, FeaturePair pair, u32 other) {
  const Features& features = res.features;
  const Material& a = features.materials[features.member_of(pair.first)];
  const Material& b = features.materials[features.member_of(pair.second)];
  const bool is_self = features.member_of(pair.first) == features.member_of(pair.second);
  const bool is_vertex = pair.first.count == 1;
  const vec4u vertices = pair.vertices();
  const vec3f outward_a = a.is_soft ? features.outward_of(pair.first) : vec3f();
  const vec3f outward_b = b.is_soft ? features.outward_of(pair.second) : vec3f();
  if (dot(outward_a, outward_b) > 0.5F) return {};

  FourPoints points{};
  FourPoints paths{};
  const vec3f own_path = features.path_of(vertices.x);
  for (u32 k = 1; k < 4; ++k) {
    points[k] = features.motions.positions[vertices[k]].xyz() - features.motions.positions[vertices.x].xyz();
    paths[k] = features.path_of(vertices[k]) - own_path;
  }

  // A soft body's triangle has an inside, so it needs no memory and no thickness to tell the side.
  const bool is_face = is_vertex && b.is_soft;
  const auto measure = [&](f32 fraction, vec3f side) {
    FourPoints now{};
    for (u32 k = 1; k < 4; ++k) now[k] = points[k] + fraction * paths[k];
    Nearest found = is_face     ? foot_on_triangle(now)
                    : is_vertex ? nearest_on_triangle(now, side)
                                : nearest_on_edges(now, side);
    found.closing = -dot(found.normal, weighted_sum(paths, found.weights));
    return found;
  };
  const ContactMemory memory = res.pool.recall(owner, vec2u(other));
  const vec3f side = memory.is_there() ? vec3f(memory.normal) : rigid::normalize_or(outward_b - outward_a, {});
  f32 reach = a.radius + b.radius;
  const Nearest nearest = sweep(measure, side, reach, max(reach, a.skin + b.skin));
  const vec3f normal = nearest.normal;
  const vec4f weights = nearest.weights;
  const f32 least = min(nearest.at_start(), nearest.at_end());
  if (is_self) {
    const f32 at_rest = length(weighted_sum(rest_points_of(features, vertices), weights));
    if (least > 0.6F * at_rest) return {};
    reach = min(reach, 0.4F * at_rest);
  }
  // Either may be stopped at once by something else.
  const f32 travel = max(abs(dot(normal, own_path)), abs(dot(normal, own_path + paths[3])));
  if (!(least - reach < solid_margin * (a.edge + b.edge) + travel) || normal == vec3f()) return {};
  if (!memory.is_there() && nearest.at_start() < -0.3F * min(a.edge, b.edge)) return {};
  if ((a.is_soft && dot(normal, outward_a) > -0.1F) || (b.is_soft && !is_face && dot(normal, outward_b) < 0.1F))
    return {};
  const bool is_wanted = is_face     ? max(weights.y, max(weights.z, weights.w)) < 0.02F
                         : is_vertex ? keeps_nearest_point(res, other, weights)
                                     : min(min(weights.x, weights.y), -max(weights.z, weights.w)) > 0.01F;
  if (!is_wanted) return {};

  Contact contact;
  contact.vertices = vertices;
  contact.weights = weights;
  contact.count = 4;
  contact.normal = normal;
  contact.friction = 0.5F * (a.friction + b.friction);
  contact.key = vec2u(other);
  set_separation(contact, nearest.at_start() - reach, -nearest.closing / features.clock->round, memory,
                 features.clock->substep);
  return {contact, least - reach};
}

inline void find_solid_contact(SolidContactsLayout res, Invocation ctx) {
  const Features& features = res.features;
  const u32 owner = ctx.global_id.x;
  if (owner >= features.first_triangle()) return;
  const Feature feature = features.at(owner);
  const bool is_vertex = owner < features.first_edge();
  const Material& material = features.materials[features.member_of(feature)];
  const auto pair_with = [&](u32 other) {
    return FeaturePair{feature, is_vertex ? features.triangle(other) : features.edge(other)};
  };
  Shortlist list;
  const bool is_within = material.is_soft && features.normals[feature.vertices.x].xyz() == vec3f();
  if (feature.count > 0 && !is_within) {
    const TreeBox box = features.swept_box(feature, solid_margin);
    const bool meets_itself = material.self_collision && res.is_crushed[features.member_of(feature)] == 0;
    const FeatureSummary own = FeatureSummary::of(features, feature);
    res.tree.for_each_overlap(box, [&](u32 triangle) {
      const FeatureSummary& found = res.summaries[triangle];
      const bool may_meet = found.member == own.member ? meets_itself && own.may_meet_own(found, material)
                                                       : material.filter.meets(features.materials[found.member].filter);
      if (!may_meet) return;
      WEFT_NO_UNROLL
      for (u32 k = 0; k < (is_vertex ? 1U : 3U); ++k) {
        const u32 other = is_vertex ? triangle : res.triangle_edges[triangle][k];
        if (!is_vertex && (other <= owner - features.first_edge() || features.keeper_of(other) != triangle)) continue;
        const FeaturePair pair = pair_with(other);
        if (pair.shares_a_vertex() || (!is_vertex && !box.overlaps(features.swept_box(pair.second, solid_margin))))
          continue;
        list.offer(vec2u(other), solid_candidate(res, owner, pair, other));
      }
    });
  }
  res.pool.replace(owner, list.size(),
                   [&](u32 k) { return solid_candidate(res, owner, pair_with(list.key(k).x), list.key(k).x).contact; });
}

inline constexpr Compute<find_normal, 64> find_normals;
inline constexpr Compute<key_triangle, 128> key_triangles;
inline constexpr Compute<box_triangle, 128> box_triangles;
inline constexpr Compute<find_solid_contact, 64> find_solid_contacts;

}  // namespace weft::deformable::solid
