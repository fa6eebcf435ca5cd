// Turns the broad phase's pairs into pairs of features. Where two surfaces are smooth, their vertices keep them apart,
// so one of two edges is always sharp.
#pragma once

#include "deformable/solid/contacts/features.hpp"

namespace weft::deformable::solid {

struct FeaturePairsLayout {
  Features features;
  Storage<Crease> creases;
  Storage<vec2u> found;  ///< Each is a vertex or an edge, and a triangle.
  PairList pairs;        ///< As `FeaturePair` takes them.
};

/// Returns false for two edges of which one stays beyond an end of the other all through the round.
inline bool may_edges_meet(const Features& features, FeaturePair pair) {
  constexpr f32 tolerance = 0.1F;
  const vec4u vertices = pair.vertices();
  vec4b is_beyond(true);
  for (u32 fraction = 0; fraction < 2; ++fraction) {
    const auto between = [&](u32 from, u32 to) { return features.between(from, to, static_cast<f32>(fraction)); };
    const vec3f u = between(vertices.x, vertices.y);
    const vec3f v = between(vertices.z, vertices.w);
    const vec3f across = cross(u, v);
    const vec3f turned = cross(across, between(vertices.x, vertices.z));
    const vec2f along(dot(turned, v), dot(turned, u));
    const f32 square = dot(across, across);
    is_beyond = is_beyond & less_than(vec4f(along, square - along), vec4f(-tolerance * square));
  }
  return !any(is_beyond);
}

/// An edge meets another through the triangle that keeps that, and of two sharp ones the lower does.
inline void list_feature_pair(FeaturePairsLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.found.size()) return;
  const Features& features = res.features;
  const vec2u found = res.found[ctx.global_id.x];
  const bool is_vertex = found.x < features.first_edge();
  std::array<vec2u, 3> pairs{found};
  vec3u is_wanted(is_vertex ? 1 : 0, 0, 0);
  for (u32 k = 0; k < 3 && !is_vertex; ++k) {
    const u32 own = found.x - features.first_edge();
    const u32 other = features.triangle_edges[found.y][k];
    if (features.keeper_of(other) != found.y || (other < own && res.creases[other].is_sharp)) continue;
    pairs[k] = {features.first_edge() + min(own, other), max(own, other)};
    const FeaturePair pair(features, pairs[k]);
    is_wanted[k] = !pair.shares_a_vertex() && may_edges_meet(features, pair) ? 1 : 0;
  }
  u32 place = res.pairs.take(is_wanted.x + is_wanted.y + is_wanted.z);
  for (u32 k = 0; k < 3; ++k)
    if (is_wanted[k] != 0) res.pairs.put(place++, pairs[k]);
}

inline constexpr Compute<list_feature_pair, 128> list_feature_pairs;

}  // namespace weft::deformable::solid
