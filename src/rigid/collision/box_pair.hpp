// The contact of two boxes, by the separating axis test of Gottschalk, Lin and Manocha, "OBBTree" (1996).
//
// All is in the large box's frame. With half extents A and B, the small box at p and its axes the columns of R, the
// separation along a unit axis n that points toward p is
//
//   s(n) = n · p − |n| · A − |Rᵀ n| · B
//
// where |·| acts on each component. Fifteen axes suffice: three of each box, and the nine cross products of their
// edges. The manifold comes from clipping the two faces that look most nearly along the chosen axis.
#pragma once

#include "rigid/collision/clipping.hpp"
#include "rigid/collision/shape_pair.hpp"

namespace weft::rigid {

class BoxPair {
 public:
  /// Boxes that stay farther apart than `margin` are of no interest. A move may sink `slop` deep into a box and still
  /// count as passing it.
  BoxPair(ShapePair shapes, f32 margin, f32 slop) : shapes_(shapes), margin_(margin), slop_(slop) {}

  void place(ShapePair shapes) { shapes_ = shapes; }

  /// Returns the separation with the small box at `fraction` of its path. The axis is that of the greatest separation,
  /// unless the rest of the move would close that one and leave another open. So a box slides over the seam between two
  /// tiles.
  Separation separate(f32 fraction) {
    const vec3f position = shapes_.position + fraction * shapes_.path;
    const vec3f rest = shapes_.look_ahead(fraction);
    AxisCandidate widest;
    AxisCandidate clearest;
    const auto consider = [&](vec3f axis, f32 bias) {
      const AxisCandidate candidate = along(axis, position, rest);
      if (candidate.distance - bias > widest.distance) widest = candidate;
      if (candidate.least - bias > clearest.least) clearest = candidate;
    };
    // A later axis must be better by a bias, so that rounding cannot make resting boxes change theirs. Edges have twice
    // the bias of faces, because a face gives more points.
    const mat3x3f own = mat3x3f::identity();
    const f32 bias = 0.1F * shapes_.tolerance();
    WEFT_UNROLL for (u32 i = 0; i < 3; ++i) consider(own[i], 0);
    WEFT_UNROLL for (u32 i = 0; i < 3; ++i) consider(shapes_.axes[i], bias);
    if (clearest.least <= margin_) {
      WEFT_UNROLL for (u32 i = 0; i < 9; ++i) {
        const vec3f axis = cross(own[i / 3], shapes_.axes[i % 3]);
        // Edges within 0.6° of parallel give an axis that is mostly rounding, and a face's axis serves for them.
        if (dot(axis, axis) > 1e-4F) consider(normalize(axis), 2 * bias);
      }
    }
    const AxisCandidate chosen = widest.least < -slop_ && clearest.least >= -slop_ ? clearest : widest;
    is_hit_ = chosen.least < -slop_;
    return found_ = {chosen.normal, position, chosen.distance};
  }

  Separation found() const { return found_; }

  /// Returns whether the boxes only pass each other's edges: neither runs into the other along the last normal, and a
  /// face across that normal separates them too. Their points would lie in a sliver, which holds nothing up.
  bool only_grazes(vec3f /*look_ahead*/, f32 slop) const {
    bool is_clear_across = false;
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
      const vec3f axis = i < 3 ? mat3x3f::identity()[i % 3] : shapes_.axes[i % 3];
      is_clear_across = is_clear_across ||
                        (abs(dot(axis, found_.normal)) < 0.5F && along(axis, found_.witness, {}).distance >= -slop);
    }
    return is_clear_across && !is_hit_ && found_.distance <= slop;
  }

  /// Returns the points for the last separation, without those whose own is above `max_separation`.
  LocalManifold<4> manifold(f32 max_separation) const {
    const vec3f normal = found_.normal;
    const vec3f position = found_.witness;
    const vec3f inward = -(normal * shapes_.axes);
    Polygon<4> small = box_face<4>(shapes_.small.size, dominant_axis(abs(inward), inward));
    for (vec3f& corner : small.corners) corner = position + shapes_.axes * corner;
    LocalManifold<8> all =
        clip(small, box_face<4>(shapes_.large.size, dominant_axis(abs(normal), normal)), normal, shapes_.tolerance());
    if (all.count == 0 && is_hit_) {
      const vec3f corner = position + shapes_.axes * box_support(shapes_.small.size, inward);
      all.add(clamp(corner, -vec3f(shapes_.large.size), vec3f(shapes_.large.size)), found_.distance);
    }
    return reduce_manifold(all, normal, max_separation, 4 * shapes_.tolerance());
  }

 private:
  struct AxisCandidate {
    vec3f normal{0, 1, 0};
    f32 distance = -large_float;
    f32 least = -large_float;  ///< The least separation on the rest of the path.
  };

  AxisCandidate along(vec3f axis, vec3f position, vec3f rest) const {
    const vec3f normal = dot(axis, position) < 0 ? -axis : axis;
    const f32 distance = dot(normal, position) - dot(abs(normal), vec3f(shapes_.large.size)) -
                         dot(abs(normal * shapes_.axes), vec3f(shapes_.small.size));
    return {normal, distance, distance + min(dot(normal, rest), 0.0F)};
  }

  ShapePair shapes_;
  Separation found_;  ///< Its witness point is the small box's centre.
  f32 margin_;
  f32 slop_;
  bool is_hit_ = false;
};

}  // namespace weft::rigid
