// A convex shape against any other, or against one triangle of a mesh.
//
// GJK alone measures an overlap too, with no polytope to expand: lift the small shape clear along a guess, take the
// direction between them as the next guess, and repeat. The depth falls with each round (Gao, "Efficient Incremental
// Penetration Depth Estimation between Convex Geometries", 2024). The first guess comes from a shrunken small shape.
#pragma once

#include "rigid/collision/pairing.hpp"
#include "rigid/collision/patch.hpp"

namespace weft::rigid {

class ConvexPair {
 public:
  ConvexPair(ShapePool pool, Pairing pairing, u32 triangle) : pool_(pool), pairing_(pairing), triangle_(triangle) {
    if (triangle != none) corners_ = pool.triangle(pairing.large, triangle);
  }

  /// The true separation, with the small shape at `share` of its path.
  Separation measure(f32 share) {
    position_ = pairing_.position + share * pairing_.path;
    if (pairing_.large.form == Form::plane) {
      found_ = along({0, 1, 0});
    } else {
      found_ = separate_cores();
      found_.witness -= pairing_.small.rounding() * found_.normal;
      found_.distance -= pairing_.small.rounding() + pairing_.large.rounding();
    }
    least_gap_ = found_.distance;
    return found_;
  }

  /// As `measure`, but an edge that the mesh's next triangle covers gives way to the face, so nothing catches on it.
  Separation separate(f32 share) {
    measure(share);
    is_face_only_ = false;
    if (triangle_ == none) return found_;
    const vec3f face = facing();
    const bool is_under = pairing_.large.form == Form::ground && dot(found_.normal, face) < 0;
    is_face_only_ = is_under || is_covered(found_.normal);
    if (is_face_only_) found_ = along(face);
    if (is_under) least_gap_ = found_.distance;
    if (dot(found_.normal, face) > nearly_one) found_.normal = face;
    return found_;
  }

  Separation found() const { return found_; }

  /// For the last separation, whose normal it may straighten to a face's.
  Patch<4> patch(f32 reach) {
    const Facet small_facet = facet_of(pool_, pairing_.small, -(found_.normal * pairing_.axes));
    const Facet large_facet = facet_of(pool_, pairing_.large, found_.normal);
    if (pairing_.large.is_convex_solid()) straighten(-(pairing_.axes * small_facet.normal), large_facet.normal);
    const vec3f normal = found_.normal;

    Polygon<most_corners> small = polygon_of(pool_, pairing_.small, small_facet, -(normal * pairing_.axes));
    for (u32 i = 0; i < small.count; ++i) small.corners[i] = position_ + pairing_.axes * small.corners[i];
    small.normal = pairing_.axes * small.normal;
    Polygon<most_corners> large;
    large.normal = normal;
    if (triangle_ != none) large = triangle_face(corners_, normal);
    if (pairing_.large.is_convex_solid()) large = polygon_of(pool_, pairing_.large, large_facet, normal);

    Patch<2 * most_corners> all;
    if (is_face_only_ || can_clip(small, large)) {
      const bool turns = large.count == 2 && small.count > 2;
      const Polygon<most_corners> subject = turns ? large : small;
      const Polygon<most_corners> window = turns ? small : large;
      all = clip(subject, window, turns ? -normal : normal, pairing_.slack());
      for (u32 i = 0; i < all.count; ++i) {
        const vec4f point = all.points[i];
        all.points[i] = vec4f(point.xyz() + (turns ? point.w : 0.0F) * normal, max(point.w, least_gap_));
      }
    }
    f32 deepest = far;
    for (u32 i = 0; i < all.count; ++i) deepest = min(deepest, all.points[i].w);
    if (!is_face_only_ && deepest > found_.distance + 4 * pairing_.slack())
      all.add(small.count == 1 ? small.corners[0] : found_.witness, found_.distance);
    return best_four(all, normal, reach, 4 * pairing_.slack());
  }

 private:
  static constexpr f32 nearly_one = 0.9995F;  ///< The cosine of 1.8°.

  DifferencePoint support(vec3f normal, f32 scale) const {
    const vec3f on_small =
        position_ + scale * (pairing_.axes * core_support(pool_, pairing_.small, -(normal * pairing_.axes)));
    const vec3f on_large =
        triangle_ != none ? triangle_support(corners_, normal) : core_support(pool_, pairing_.large, normal);
    return {on_small - on_large, on_small};
  }

  Separation along(vec3f normal) const {
    const DifferencePoint point = support(normal, 1);
    return {normal, point.on_small - pairing_.small.rounding() * normal,
            dot(normal, point.difference) - pairing_.small.rounding() - pairing_.large.rounding()};
  }

  vec3f facing() const {
    if (triangle_ == none) return normal_toward(pool_, pairing_.large, position_);
    const vec3f normal = normal_of(corners_);
    return pairing_.large.form == Form::mesh && dot(position_ - corners_[0], normal) < 0 ? -normal : normal;
  }

  Separation separate_cores() const {
    constexpr u32 most_rounds = 12;
    const f32 clearance = 0.1F * pairing_.small.inner_radius;
    const vec3f first_guess = facing();
    Separation best{first_guess};
    f32 scale = 1;
    bool lifts = false;
    for (u32 round = 0; round < most_rounds; ++round) {
      const Separation next =
          gjk([&](vec3f normal) { return support(normal, scale); }, best.normal, lifts ? clearance : -far);
      const bool is_clear = next.distance > 0.25F * clearance;
      if (lifts || (is_clear && scale == 1)) {
        const bool is_settled = !lifts || next.distance - best.distance < 1e-4F * clearance;
        if (next.distance >= best.distance) best = next;
        if (is_settled) break;
      } else if (is_clear || scale == 0) {
        if (is_clear) best.normal = next.normal;
        scale = 1;
        lifts = true;
      } else {
        scale = scale == 1 ? 0.8F : scale > 0.5F ? 0.4F : 0.0F;
      }
    }
    return best;
  }

  /// Whether another triangle at the leading corner or edge of this one reaches farther along `normal`.
  bool is_covered(vec3f normal) const {
    constexpr u32 longest_ring = 64;
    const Geometry mesh = pairing_.large;
    const vec3f top = triangle_support(corners_, normal);
    const auto rise = [&](vec3f point) { return dot(normal, unit_or(point - top, vec3f())); };
    const vec4u own = pool_.face(mesh, triangle_, 0);
    u32 corner = 0;
    u32 other_end = none;
    for (u32 i = 0; i < 3; ++i) {
      if (corners_[i] == top) {
        corner = own[i];
      } else if (rise(corners_[i]) > -0.02F) {
        other_end = own[i];
      }
    }
    bool covered = false;
    u32 next = triangle_;
    for (u32 seen = 0; seen < longest_ring && !covered && (seen == 0 || next != triangle_); ++seen) {
      const vec4u corners = pool_.face(mesh, next, 0);
      const vec4u ring = pool_.face(mesh, next, 1);
      const bool counts = other_end == none || any(equal(corners.xyz(), vec3u(other_end)));
      for (u32 i = 0; i < 3; ++i) {
        if (corners[i] == corner) next = ring[i];
        covered = covered || (counts && rise(pool_.vertex(mesh, corners[i])) > 2e-3F);
      }
    }
    return covered;
  }

  /// GJK's normal is good to about a thousandth, and a face's is exact. The large shape's has the last word.
  void straighten(vec3f small_normal, vec3f large_normal) {
    const Separation rough = found_;
    for (u32 side = 0; side < 2; ++side) {
      const vec3f normal = side == 0 ? small_normal : large_normal;
      if (dot(normal, rough.normal) < nearly_one) continue;
      const f32 distance = along(normal).distance;
      if (distance > rough.distance - pairing_.slack()) found_ = {normal, rough.witness, distance};
    }
    least_gap_ = found_.distance;
  }

  static bool can_clip(const Polygon<most_corners>& small, const Polygon<most_corners>& large) {
    if (small.count == 1 || large.count == 1) return false;
    if (small.count != 2 || large.count != 2) return true;
    const vec3f crossing =
        cross(normalize(small.corners[1] - small.corners[0]), normalize(large.corners[1] - large.corners[0]));
    return dot(crossing, crossing) < 0.0025F;
  }

  ShapePool pool_;
  Pairing pairing_;
  u32 triangle_;
  Triangle corners_;
  vec3f position_;
  Separation found_;
  f32 least_gap_ = 0;  ///< The true distance, which no point's gap is below.
  bool is_face_only_ = false;
};

}  // namespace weft::rigid
