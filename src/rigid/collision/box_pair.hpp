// Two boxes, by the fifteen separating axes of Gottschalk, Lin and Manocha, "OBBTree" (1996).
#pragma once

#include "rigid/collision/pairing.hpp"
#include "rigid/collision/patch.hpp"

namespace weft::rigid {

class BoxPair {
 public:
  /// Boxes farther apart than `margin` are of no interest, and a move may sink `graze` into a box and still pass it.
  BoxPair(Pairing pairing, f32 margin, f32 graze) : pairing_(pairing), margin_(margin), graze_(graze) {}

  /// The axis of greatest separation, unless the move would cross that one and not another. So a box slides over the
  /// seam between two tiles.
  Separation separate(f32 share) {
    const vec3f position = pairing_.position + share * pairing_.path;
    // It looks a little past the step, as a seam just beyond would stop a box that arrives a little early.
    const vec3f rest = (1.25F - share) * pairing_.path;
    Choice widest;
    Choice clearest;
    const auto consider = [&](vec3f axis, f32 handicap) {
      const vec3f normal = dot(axis, position) < 0 ? -axis : axis;
      const f32 distance = dot(normal, position) - dot(abs(normal), vec3f(pairing_.large.size)) -
                           dot(abs(normal * pairing_.axes), vec3f(pairing_.small.size));
      const Choice choice{normal, distance, distance + min(dot(normal, rest), 0.0F)};
      if (choice.distance - handicap > widest.distance) widest = choice;
      if (choice.least - handicap > clearest.least) clearest = choice;
    };
    // A later axis must be clearly better, so that resting boxes keep theirs.
    const mat3x3f own = mat3x3f::identity();
    const f32 handicap = 0.1F * pairing_.slack();
    WEFT_UNROLL for (u32 i = 0; i < 3; ++i) consider(own[i], 0);
    WEFT_UNROLL for (u32 i = 0; i < 3; ++i) consider(pairing_.axes[i], handicap);
    if (clearest.least <= margin_) {
      WEFT_UNROLL for (u32 i = 0; i < 9; ++i) {
        const vec3f axis = cross(own[i / 3], pairing_.axes[i % 3]);
        if (dot(axis, axis) > 1e-4F) consider(normalize(axis), 2 * handicap);
      }
    }
    const Choice chosen = widest.least < -graze_ && clearest.least >= -graze_ ? clearest : widest;
    is_hit_ = chosen.least < -graze_;
    return found_ = {chosen.normal, position, chosen.distance};
  }

  Separation found() const { return found_; }

  /// For the last separation.
  Patch<4> patch(f32 reach) const {
    const vec3f normal = found_.normal;
    const vec3f position = found_.witness;
    const vec3f inward = -(normal * pairing_.axes);
    Polygon<4> small = box_face<4>(pairing_.small.size, leading_axis(abs(inward), inward));
    for (vec3f& corner : small.corners) corner = position + pairing_.axes * corner;
    Patch<8> all =
        clip(small, box_face<4>(pairing_.large.size, leading_axis(abs(normal), normal)), normal, pairing_.slack());
    if (all.count == 0 && is_hit_) {
      const vec3f corner = position + pairing_.axes * box_support(pairing_.small.size, inward);
      all.add(clamp(corner, -vec3f(pairing_.large.size), vec3f(pairing_.large.size)), found_.distance);
    }
    return best_four(all, normal, reach, 4 * pairing_.slack());
  }

 private:
  struct Choice {
    vec3f normal{0, 1, 0};
    f32 distance = -far;
    f32 least = -far;  ///< On the rest of the path.
  };

  Pairing pairing_;
  Separation found_;  ///< Its witness is the small box's centre.
  f32 margin_;
  f32 graze_;
  bool is_hit_ = false;
};

}  // namespace weft::rigid
