// Finds what has passed through a cloth in spite of the contacts. That can happen where a vertex is thrown aside within
// a round, or where a thin cloth turns under a contact's plane.
#pragma once

#include "deformable/solid/contacts/nearest_points.hpp"

namespace weft::deformable::solid {

struct LastRound {
  Storage<vec4f> paths;  ///< How each vertex moved.
  Storage<Crease> creases;

  /// Returns the side on which the first feature belongs if it passed through the second in the last round, or else
  /// zero.
  vec3f side_before_crossing(const Features& features, FeaturePair pair, const FourPoints& points, f32 edge) const {
    constexpr u32 halvings = 7;
    const vec4u vertices = pair.vertices();
    const auto earlier = [&](f32 fraction) {
      FourPoints then{};
      for (u32 k = 1; k < 4; ++k) then[k] = points[k] - fraction * (paths[vertices[k]].xyz() - paths[vertices.x].xyz());
      return then;
    };
    const auto normal_of = [&](const FourPoints& p) {
      return cross(pair.is_vertex() ? p[2] - p[1] : p[1], p[3] - p[2]);
    };
    const auto is_above = [&](const FourPoints& p) { return dot(normal_of(p), p[2]) < 0; };
    const bool is_above_now = is_above(points);
    if (is_above(earlier(1)) == is_above_now) return {};

    vec2f bounds(0, 1);
    WEFT_NO_UNROLL
    for (u32 halving = 0; halving < halvings; ++halving) {
      const f32 middle = 0.5F * (bounds.x + bounds.y);
      bounds = is_above(earlier(middle)) == is_above_now ? vec2f(middle, bounds.y) : vec2f(bounds.x, middle);
    }
    // A vertex may have come through the next triangle, unless the cloth ends or folds there.
    const FourPoints then = earlier(bounds.x);
    const Nearest met = pair.is_vertex() ? foot_on_triangle(then) : nearest_on_edges(then, {});
    bool has_crossed =
        pair.is_vertex() || (abs(met.distance) < 0.02F * edge && all(greater_than(abs(met.weights), vec4f())));
    for (u32 k = 0; k < 3 && pair.is_vertex(); ++k) {
      const bool is_smooth = creases[features.triangle_edges[pair.other][k]].sine < 0.5F;
      has_crossed = has_crossed && met.weights[k + 1] < (is_smooth ? 0.3F : 0.0F);
    }
    return has_crossed ? rigid::normalize_or(is_above_now ? -normal_of(points) : normal_of(points), {}) : vec3f();
  }
};

}  // namespace weft::deformable::solid
