// A wall acts as a mirror. If two particles lie r apart and at the distances dᵢ and dⱼ from a plane, each lies at
// √(r² + 4 dᵢ dⱼ) from the other's image. A fluid beside a plane is then half of one that has no wall, so no layer
// sticks to it. The same formula serves for any shape. With eᵤ = 4 dᵢᵤ dⱼᵤ, two particles that both have walls share
//
//   W̃ᵢⱼ = bᵢ bⱼ [W(r²) + W(r² + e₀) + W(r² + e₁) + W(r² + e₀ + e₁)]
//
// where d₀ is the distance from what is static or kinematic, and d₁ from what can give way. Those are two mirrors, so
// that the gap under a body has no false images. A thin body that lies flat on the first is a part of it. Where several
// walls k make up one mirror, as in a corner,
//
//   d = D / (1 + √Σ aₖ (D / dₖ − 1)²)            ln b = λ [Σ aₖ β(dₖ) − β(d₀) − β(d₁)]
//
// Here D is the walls' reach, and b makes up for the images that one mirror lacks. β is a fit to the ln b with which a
// wall would need no mirror at all. A wall that meets a nearer wall n at the angle θ counts by
//
//   aₖ = 1 − cos θ (dₖ / dₙ)^1.5
//
// which ends before its nearest point goes behind the other. With this power, d has hardly any kink where a particle
// passes from one facet of a hollow to the next.
//
// W̃ is symmetric, and the forces are its exact gradient. Any other force would keep still water stirring.
#pragma once

#include "deformable/fluid/walls.hpp"

namespace weft::deformable {

/// D, in spacings. From there, a particle's image is out of every other's support.
inline constexpr f32 mirror_spacings = 1.75F;

/// Returns 1 − a of a wall beside an earlier one. `ratio` is dₖ / dₙ.
inline f32 hidden_share(f32 cosine, f32 ratio) { return cosine * ratio * fast::sqrt(ratio); }

/// What a particle's neighbours need to know of its walls.
struct alignas(16) Mirrors {
  vec2f distances;  ///< d₀ and d₁.
  f32 gain = 0;     ///< b, or 0 if it has no walls.
};

/// V W̃ of two particles, and its derivatives.
struct PairWeight {
  PairWeight(Smoothing smoothing, f32 square, Mirrors own, Mirrors other) {
    vec2f sum = smoothing.at(square);
    if (own.gain > 0 && other.gain > 0) {
      const f32 gain = own.gain * other.gain;
      const vec2f extras = 4 * own.distances * other.distances;
      const vec2f first = smoothing.at(square + min(extras.x, extras.y));
      vec2f slopes = extras.x < extras.y ? vec2f(first.y, 0) : vec2f(0, first.y);
      sum += first;
      if ((square + max(extras.x, extras.y)) * smoothing.inverse_square < 1) {
        const vec2f second = smoothing.at(square + max(extras.x, extras.y));
        const vec2f both = smoothing.at(square + extras.x + extras.y);
        slopes += (extras.x < extras.y ? vec2f(0, second.y) : vec2f(second.y, 0)) + both.y;
        sum += second + both;
      }
      sum *= gain;
      by_walls = {2 * gain * other.distances * slopes, sum.x};
    }
    weight = sum.x;
    slope = sum.y;
  }

  f32 weight = 0;
  f32 slope = 0;   ///< Its gradient at fixed walls is minus this times the offset from the other particle.
  vec3f by_walls;  ///< Its derivatives by the own −d₀, −d₁ and ln b.
};

/// The walls of one particle at one time.
class WallSet {
 public:
  WallSet(Walls walls, u32 particle, u32 count, vec3f point, f32 spacing, f32 time) : count_(count), spacing_(spacing) {
    WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
      if (k >= count) continue;
      contacts[k] = walls.contact(particle, k, point, time);
      least_distance_ = min(least_distance_, contacts[k].distance);
      shares[k] = 1;
      hiding_[k] = most_walls;
      WEFT_UNROLL for (u32 nearer = 0; nearer < most_walls; ++nearer) {
        if (nearer >= k) continue;
        const f32 hidden =
            hidden_share(dot(contacts[k].normal, contacts[nearer].normal), spacings(k) / spacings(nearer));
        if (1 - hidden >= shares[k]) continue;
        shares[k] = max(1 - hidden, 0.0F);
        share_slopes_[k] = hidden < 1 ? 1.5F * hidden / vec2f(spacings(nearer), -spacings(k)) : vec2f();
        hiding_[k] = nearer;
      }
      const f32 near = shares[k] * nearness(spacings(k)).x;
      nearnesses_ += contacts[k].in_second_mirror() ? vec2f(0, near) : vec2f(near, 0);
      lack_ += shares[k] * lack(spacings(k)).x;
    }
  }

  Mirrors mirrors() const {
    // No image of a particle that is so many spacings away is within any support.
    constexpr f32 absent = 1000;
    const vec2f distances = mirror_distances();
    return {spacing_ * select(vec2f(absent), distances, greater_than(nearnesses_, vec2f())),
            fast::exp(lack_share * (lack_ - lack(distances.x).x - lack(distances.y).x))};
  }

  /// Takes a sum of `PairWeight::by_walls`, and returns its derivatives by the distance from each wall, negated.
  std::array<f32, most_walls> pushes(vec3f by_walls) const {
    // A particle that is crushed into a wall holds nothing up.
    by_walls *= clamp(2.5F * least_distance_ / (clearance_spacings * spacing_) - 1.25F, 0.0F, 1.0F);
    const vec2f distances = mirror_distances();
    const f32 by_lack = lack_share * by_walls.z / spacing_;
    const vec2f by_distances = by_walls.xy() - by_lack * vec2f(lack(distances.x).y, lack(distances.y).y);
    const vec2f by_nearnesses =
        by_distances * distances * distances / (2 * mirror_spacings * max(sqrt(nearnesses_), 1e-6F));
    std::array<f32, most_walls> each{};
    WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
      if (k >= count_) continue;
      const f32 by_nearness = contacts[k].in_second_mirror() ? by_nearnesses.y : by_nearnesses.x;
      const vec2f own = by_nearness * nearness(spacings(k)) + by_lack * lack(spacings(k));
      each[k] += shares[k] * own.y - own.x * share_slopes_[k].y;
      WEFT_UNROLL for (u32 nearer = 0; nearer < most_walls; ++nearer) {
        if (nearer == hiding_[k]) each[nearer] -= own.x * share_slopes_[k].x;
      }
    }
    return each;
  }

  /// Returns 1 for a particle that rests on the wall, more for one that is nearer, and 0 from one spacing on.
  f32 touch(u32 k) const {
    const f32 left = max(1 - spacings(k), 0.0F);
    return 4 * shares[k] * left * left;
  }

  std::array<WallContact, most_walls> contacts{};
  std::array<f32, most_walls> shares{};  ///< a.

 private:
  /// λ. It was tuned on the levels in narrow tanks.
  static constexpr f32 lack_share = 0.93F;

  /// These two return a function of a distance in spacings, and its negated slope. This is (D / d − 1)²,
  static vec2f nearness(f32 distance) {
    const f32 ratio = mirror_spacings / distance;
    const f32 root = max(ratio - 1, 0.0F);
    return {root * root, 2 * root * ratio / distance};
  }

  /// and this is β.
  static vec2f lack(f32 distance) {
    constexpr f32 at_wall = 0.475F;
    constexpr f32 reach = 1.15F;
    const f32 left = max(1 - distance / reach, 0.0F);
    return at_wall * left * fast::sqrt(left) * vec2f(left, 2.5F / reach);
  }

  f32 spacings(u32 k) const { return max(contacts[k].distance / spacing_, clearance_spacings); }
  vec2f mirror_distances() const { return mirror_spacings / (1 + sqrt(nearnesses_)); }

  u32 count_;
  f32 spacing_;
  f32 least_distance_ = spacing_;
  std::array<u32, most_walls> hiding_{};          ///< n.
  std::array<vec2f, most_walls> share_slopes_{};  ///< Those of a by dₙ and by dₖ.
  vec2f nearnesses_;                              ///< The sums under the roots.
  f32 lack_ = 0;                                  ///< Σ a β.
};

}  // namespace weft::deformable
