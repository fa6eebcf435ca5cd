// The contact of a convex shape with any other, or with one triangle of a mesh. All is in the large shape's frame.
//
// GJK gives the distance between shapes that are apart. It also measures an overlap, with no polytope to expand as in
// EPA: lift the small shape clear along a guess at the normal, take the direction between the two as the next guess,
// and repeat. The depth falls with each iteration (Gao, "Efficient Incremental Penetration Depth Estimation between
// Convex Geometries", 2024). `separate_cores` runs this as a machine of three states, which `scale` and `lifts` encode:
//
//   State     scale          lifts   One run of GJK, and what follows it
//   measure   1              no      If the cores are clear of each other, that is the answer. Otherwise shrink.
//   shrink    0.8, 0.4, 0    no      The small core is scaled about its centre. Once it is clear, its direction is the
//                                    first guess, and lifting starts. If even its centre is inside, the guess is the
//                                    normal of the large shape's nearest surface.
//   lift      1              yes     The small core is moved along the guess until it is `clearance` away. The result,
//                                    less that move, is the next guess. It ends when the separation stops improving.
//
// A `ConvexPair` also keeps state between calls. `measure` or `separate` places the small shape on its path and stores
// the separation, and may be called many times. `found` and `manifold` then refer to the last of those calls.
#pragma once

#include "rigid/collision/clipping.hpp"
#include "rigid/collision/shape_pair.hpp"

namespace weft::rigid {

class ConvexPair {
 public:
  ConvexPair(ShapePool pool, ShapePair shapes, u32 triangle) : pool_(pool), shapes_(shapes), triangle_(triangle) {
    if (triangle != none) corners_ = pool.triangle(shapes.large, triangle);
  }

  /// This triangle is in no pool, so the pair can only `measure`. It counts if the large shape is a mesh.
  ConvexPair(ShapePool pool, ShapePair shapes, Triangle corners)
      : pool_(pool), shapes_(shapes), triangle_(shapes.large.has_triangles() ? 0 : none), corners_(corners) {}

  void place(ShapePair shapes) { shapes_ = shapes; }

  /// Returns the true separation, with the small shape at `fraction` of its path.
  Separation measure(f32 fraction) {
    position_ = shapes_.position + fraction * shapes_.path;
    if (shapes_.large.type == ShapeType::plane) {
      found_ = along({0, 1, 0});
    } else {
      found_ = separate_cores();
      found_.witness -= shapes_.small.convex_radius() * found_.normal;
      found_.distance -= shapes_.small.convex_radius() + shapes_.large.convex_radius();
    }
    min_separation_ = found_.distance;
    return found_;
  }

  /// This is `measure`, except that a mesh's internal edge gives way to the triangle's face, so nothing catches on it.
  /// What is under a height field is also pushed out along the face.
  Separation separate(f32 fraction) {
    measure(fraction);
    is_face_only_ = false;
    if (triangle_ == none) return found_;
    const vec3f face = facing();
    const bool is_under = shapes_.large.type == ShapeType::height_field && dot(found_.normal, face) < 0;
    is_face_only_ = is_under || is_internal_edge(found_.normal);
    if (is_face_only_) found_ = along(face);
    if (is_under) min_separation_ = found_.distance;
    if (dot(found_.normal, face) > parallel_cosine) found_.normal = face;
    return found_;
  }

  Separation found() const { return found_; }

  /// Returns whether the last separation is that of an edge which the small shape only passes, as at the seam of two
  /// floors. That is so if a flat face through that edge keeps the shapes within `slop` of apart all along
  /// `look_ahead`, while the last normal would either stop that move or lies across the face's.
  bool only_grazes(vec3f look_ahead, f32 slop) const {
    if (is_face_only_ || shapes_.large.type == ShapeType::plane) return false;
    const f32 closing = min(dot(found_.normal, look_ahead), 0.0F);
    const bool is_hit = found_.distance + closing < -slop || closing < -2 * slop;
    const vec3f on_large = found_.witness - found_.distance * found_.normal;
    const u32 large_faces = triangle_ != none ? 1 : flat_face_count(shapes_.large);
    bool grazes = false;
    for (u32 i = 0; i < large_faces + flat_face_count(shapes_.small) && !grazes; ++i) {
      vec3f normal;
      f32 depth = 0;
      if (i >= large_faces) {
        const vec4f face = flat_face(pool_, shapes_.small, i - large_faces);
        normal = -(shapes_.axes * face.xyz());
        depth = face.w + dot(normal, found_.witness - position_);
      } else if (triangle_ != none) {
        normal = facing();
      } else {
        const vec4f face = flat_face(pool_, shapes_.large, i);
        normal = face.xyz();
        depth = face.w - dot(normal, on_large);
      }
      const f32 cosine = dot(normal, found_.normal);
      if (depth > 2 * slop || cosine > parallel_cosine || (!is_hit && cosine > 0.5F)) continue;
      const f32 distance = along(normal).distance;
      grazes = distance <= slop && distance + (is_hit ? min(dot(normal, look_ahead), 0.0F) : 0.0F) >= -slop;
    }
    return grazes;
  }

  /// Returns the points for the last separation, whose normal it may snap to a face's.
  LocalManifold<4> manifold(f32 max_separation) {
    const SupportFace small_face = support_face(pool_, shapes_.small, -(found_.normal * shapes_.axes));
    const SupportFace large_face = support_face(pool_, shapes_.large, found_.normal);
    if (shapes_.large.is_convex_solid()) snap_to_face_normal(-(shapes_.axes * small_face.normal), large_face.normal);
    const vec3f normal = found_.normal;

    Polygon<max_face_vertices> small = polygon_of(pool_, shapes_.small, small_face, -(normal * shapes_.axes));
    for (u32 i = 0; i < small.count; ++i) small.corners[i] = position_ + shapes_.axes * small.corners[i];
    small.normal = shapes_.axes * small.normal;
    Polygon<max_face_vertices> large;
    large.normal = normal;
    if (triangle_ != none) large = triangle_face(corners_, normal);
    if (shapes_.large.is_convex_solid()) large = polygon_of(pool_, shapes_.large, large_face, normal);

    LocalManifold<2 * max_face_vertices> all;
    if (is_face_only_ || can_clip(small, large)) {
      const bool swaps = large.count == 2 && small.count > 2;
      const Polygon<max_face_vertices> subject = swaps ? large : small;
      const Polygon<max_face_vertices> window = swaps ? small : large;
      // A normal that has snapped to a face leaves the lowest line of a round shape up to 1.8° beyond that face's edge.
      const f32 overhang = small.count == 2 && large.count > 2 && !is_face_only_ ? 50 : 1;
      all = clip(subject, window, swaps ? -normal : normal, overhang * shapes_.tolerance());
      for (u32 i = 0; i < all.count; ++i) {
        const vec4f point = all.points[i];
        all.points[i] = vec4f(point.xyz() + (swaps ? point.w : 0.0F) * normal, max(point.w, min_separation_));
      }
    }
    f32 deepest = large_float;
    for (u32 i = 0; i < all.count; ++i) deepest = min(deepest, all.points[i].w);
    // Clipping misses the deepest point of a curved surface or of two crossed edges, so GJK's own point is added.
    if (!is_face_only_ && deepest > found_.distance + 4 * shapes_.tolerance())
      all.add(small.count == 1 ? small.corners[0] : found_.witness, found_.distance);
    return reduce_manifold(all, normal, max_separation, 4 * shapes_.tolerance());
  }

 private:
  /// Normals within 1.8° count as the same. That is thirty times GJK's error, and too small a turn to see.
  static constexpr f32 parallel_cosine = 0.9995F;

  MinkowskiPoint support(vec3f normal, f32 scale) const {
    const vec3f on_small =
        position_ + scale * (shapes_.axes * core_support(pool_, shapes_.small, -(normal * shapes_.axes)));
    const vec3f on_large =
        triangle_ != none ? triangle_support(corners_, normal) : core_support(pool_, shapes_.large, normal);
    return {on_small - on_large, on_small};
  }

  Separation along(vec3f normal) const {
    const MinkowskiPoint point = support(normal, 1);
    return {normal, point.on_small - shapes_.small.convex_radius() * normal,
            dot(normal, point.difference) - shapes_.small.convex_radius() - shapes_.large.convex_radius()};
  }

  vec3f facing() const {
    if (triangle_ == none) return normal_toward(pool_, shapes_.large, position_);
    const vec3f normal = normal_of(corners_);
    return shapes_.large.type == ShapeType::mesh && dot(position_ - corners_[0], normal) < 0 ? -normal : normal;
  }

  Separation separate_cores() const {
    // Up to four go to measuring and shrinking. The best result so far is used if lifting needs more than the rest.
    constexpr u32 max_iterations = 12;
    // GJK's direction is poor when the shapes almost touch, so they are kept a tenth of the small one's radius apart.
    const f32 clearance = 0.1F * shapes_.small.inner_radius;
    const vec3f first_guess = facing();
    Separation best{first_guess};
    f32 scale = 1;
    bool lifts = false;
    for (u32 iteration = 0; iteration < max_iterations; ++iteration) {
      const Separation next =
          gjk([&](vec3f normal) { return support(normal, scale); }, best.normal, lifts ? clearance : -large_float);
      const bool is_clear = next.distance > 0.25F * clearance;
      if (lifts || (is_clear && scale == 1)) {
        // An improvement below 10⁻⁵ of the small shape's radius is a hundredth of the manifold's tolerance.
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

  /// Returns whether a neighbour at this triangle's leading corner or edge reaches farther along `normal`. If so, the
  /// contact belongs to that neighbour. A `rise` is the sine of a vertex's angle above the leading corner: one above
  /// −0.02 (about 1°) is level with it and makes an edge, and one above 0.002, twice GJK's error, is truly higher.
  bool is_internal_edge(vec3f normal) const {
    // The limit bounds the work at the pole of a fan of triangles.
    constexpr u32 max_ring_size = 64;
    const Geometry mesh = shapes_.large;
    const vec3f top = triangle_support(corners_, normal);
    const auto rise = [&](vec3f point) { return dot(normal, normalize_or(point - top, vec3f())); };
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
    for (u32 seen = 0; seen < max_ring_size && !covered && (seen == 0 || next != triangle_); ++seen) {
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

  /// GJK's normal is good to about a thousandth, and a face's is exact. So a face's normal replaces it if that
  /// separates the shapes as well. If both shapes have such a face, the large one's is used.
  void snap_to_face_normal(vec3f small_normal, vec3f large_normal) {
    const Separation rough = found_;
    for (u32 side = 0; side < 2; ++side) {
      const vec3f normal = side == 0 ? small_normal : large_normal;
      if (dot(normal, rough.normal) < parallel_cosine) continue;
      const f32 distance = along(normal).distance;
      if (distance > rough.distance - shapes_.tolerance()) found_ = {normal, rough.witness, distance};
    }
    min_separation_ = found_.distance;
  }

  /// A point cannot be clipped, and two segments only if they are within 3° of parallel, where the squared sine is
  /// 0.0025.
  static bool can_clip(const Polygon<max_face_vertices>& small, const Polygon<max_face_vertices>& large) {
    if (small.count == 1 || large.count == 1) return false;
    if (small.count != 2 || large.count != 2) return true;
    const vec3f crossing =
        cross(normalize(small.corners[1] - small.corners[0]), normalize(large.corners[1] - large.corners[0]));
    return dot(crossing, crossing) < 0.0025F;
  }

  ShapePool pool_;
  ShapePair shapes_;
  u32 triangle_;
  Triangle corners_;
  vec3f position_;
  Separation found_;
  f32 min_separation_ = 0;  ///< The true distance, which no point's separation is below.
  bool is_face_only_ = false;
};

}  // namespace weft::rigid
