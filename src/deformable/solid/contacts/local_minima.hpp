// Two features have a contact only where the surfaces are nearer than at the features beside them. Any other contact
// would cost time, and would catch what slides over a seam.
#pragma once

#include "deformable/solid/contacts/features.hpp"

namespace weft::deformable::solid {

/// Returns whether one of the triangles at an edge rises along `normal` by more than the sine `most`, all through the
/// round. It is seen from the point that is `along` of the way from the edge's first vertex to its second.
inline bool has_rising_wing(const Features& features, u32 edge, f32 along, vec3f normal, f32 most) {
  const vec2u wings = features.wings_of(edge);
  const vec2u ends = features.edges[edge].xy();
  bool has = false;
  for (u32 k = 0; k < 2; ++k) {
    if (wings[k] == none) continue;
    const auto rises_at = [&](f32 fraction) {
      const vec3f toward =
          features.between(ends.x, wings[k], fraction) - along * features.between(ends.x, ends.y, fraction);
      const f32 height = dot(toward, normal);
      return height > 0 && height * height > most * most * dot(toward, toward);
    };
    has = has || (rises_at(0) && rises_at(1));
  }
  return has;
}

/// Returns whether a cloth's triangle is the one to hold a vertex. Of those that share the nearest point, one does.
inline bool holds_vertex(const Features& features, FeaturePair pair, const Nearest& nearest) {
  bool is_inside = true;
  bool is_kept = false;
  WEFT_NO_UNROLL
  for (u32 k = 0; k < 3; ++k) {
    if (nearest.weights[k + 1] != 0) continue;
    const u32 edge = features.triangle_edges[pair.other][k];
    const u32 second = pair.second.vertices[(k + 1) % 3] == features.edges[edge].y ? (k + 1) % 3 : (k + 2) % 3;
    if (has_rising_wing(features, edge, -nearest.weights[second + 1], nearest.normal, 0.1F)) return false;
    is_inside = false;
    is_kept = is_kept || features.keeper_of(edge) == pair.other;
  }
  return is_inside || is_kept;
}

/// Returns whether a soft body's triangle is one to hold a vertex, whose foot on its plane is `foot`. A vertex that has
/// sunk in under a valley lies beside both its triangles. One that has sunk in by a ridge leaves by the nearer face.
inline bool bears_vertex(const Features& features, FeaturePair pair, const Nearest& foot, bool is_remembered) {
  constexpr f32 tolerance = 0.02F;
  const f32 depth = -foot.at_start();
  if (depth <= 0) return max(foot.weights.y, max(foot.weights.z, foot.weights.w)) < tolerance;
  const Material& material = features.materials[features.member_of(pair.second)];
  bool bears = true;
  WEFT_NO_UNROLL
  for (u32 k = 0; k < 3; ++k) {
    const u32 start = pair.second.vertices[(k + 1) % 3];
    const vec2u wings = features.wings_of(features.triangle_edges[pair.other][k]);
    const u32 apex = wings.x == pair.second.vertices[k] ? wings.y : wings.x;
    if (apex == none) continue;
    const vec3f wing = features.between(start, apex, 0);
    const vec3f normal =
        rigid::normalize_or(cross(wing, features.between(start, pair.second.vertices[(k + 2) % 3], 0)), {});
    const f32 other_depth = -dot(normal, features.between(start, pair.first.vertices.x, 0));
    const bool is_valley = dot(wing, foot.normal) > 0;
    const f32 beside = is_valley ? 2 * depth * length(cross(normal, foot.normal)) / material.edge : 0;
    bears = bears && foot.weights[k + 1] < tolerance + beside &&
            (is_valley || is_remembered || dot(normal, foot.normal) > 0.5F || depth < other_depth + material.skin);
  }
  return bears;
}

inline bool do_edges_touch(const Features& features, FeaturePair pair, const Nearest& nearest, bool is_remembered) {
  const vec4f weights = nearest.weights;
  const f32 most_rise = is_remembered ? 0.6F : 0.3F;
  return min(min(weights.x, weights.y), -max(weights.z, weights.w)) > 0.01F &&
         !has_rising_wing(features, pair.owner - features.first_edge(), weights.y, -nearest.normal, most_rise) &&
         !has_rising_wing(features, pair.other, -weights.w, nearest.normal, most_rise);
}

}  // namespace weft::deformable::solid
