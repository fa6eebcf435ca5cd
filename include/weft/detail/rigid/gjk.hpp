// The distance between two convex sets, from Gilbert, Johnson and Keerthi, "A Fast Procedure for Computing the Distance
// Between Complex Objects in Three-Dimensional Space" (1988).
//
// D is the Minkowski difference: all points of the small shape minus all points of the large one. For a unit vector n,
//
//   s(n) = min { n · d : d in D }
//
// is how far apart the shapes are along n, and is negative for an overlap. It is greatest along v, the point of D that
// is nearest to the origin, where it equals |v|. Each iteration takes the point v of the simplex that is nearest to the
// origin, and adds the support point of D along n = v / |v|. The distance lies between s(n) and |v|, and the search
// ends when the two meet. Callers keep the origin outside D, so the simplex never needs to be a tetrahedron.
#pragma once

#include <weft/detail/rigid/geometry.hpp>

namespace weft::rigid::detail {

struct MinkowskiPoint {
  vec3f difference;
  vec3f on_small;
};

/// Three points of D, which need not differ, and the point of their hull that is nearest to the origin.
struct Simplex {
  MinkowskiPoint a;
  MinkowskiPoint b;
  MinkowskiPoint c;
  MinkowskiPoint nearest;

  constexpr f32 square() const { return dot(nearest.difference, nearest.difference); }
};

/// Returns the triangle's nearest point to the origin if that is in its interior, and otherwise the nearest point of
/// the edge ab.
inline Simplex nearest_from(MinkowskiPoint a, MinkowskiPoint b, MinkowskiPoint c) {
  const vec3f ab = b.difference - a.difference;
  const vec3f ac = c.difference - a.difference;
  const vec3f normal = cross(ab, ac);
  const f32 area = dot(normal, normal);
  const f32 of_b = dot(cross(ac, a.difference), normal);
  const f32 of_c = dot(cross(a.difference, ab), normal);
  // A triangle whose angle at a is below 10⁻⁵ has a normal that is mostly rounding, so it counts as an edge.
  if (area > 1e-10F * dot(ab, ab) * dot(ac, ac) && of_b >= 0 && of_c >= 0 && of_b + of_c <= area) {
    return {a,
            b,
            c,
            {dot(normal, a.difference) / area * normal,
             a.on_small + (of_b * (b.on_small - a.on_small) + of_c * (c.on_small - a.on_small)) / area}};
  }
  const f32 fraction = saturate(-dot(a.difference, ab) / max(dot(ab, ab), 1e-30F));
  return {a, b, c, {a.difference + fraction * ab, mix(a.on_small, b.on_small, fraction)}};
}

/// Returns the nearest of the three triangles that the new point makes with the old edges.
inline Simplex with_point(Simplex old, MinkowskiPoint point) {
  Simplex best = nearest_from(point, old.a, old.b);
  const Simplex second = nearest_from(point, old.b, old.c);
  if (second.square() < best.square()) best = second;
  const Simplex third = nearest_from(point, old.c, old.a);
  return third.square() < best.square() ? third : best;
}

/// How far apart two shapes are along a direction.
struct Separation {
  vec3f normal;   ///< It points from the large shape to the small one.
  vec3f witness;  ///< The small shape's nearest point.
  f32 distance = -large_float;
};

/// Returns the greatest separation that it finds, starting along `guess`. `support(n)` is the point of D with the least
/// n · d. The small shape is first lifted along `guess` until it is `clearance` away, and the result is for its place
/// before that.
template <class Support>
Separation gjk(const Support& support, vec3f guess, f32 clearance) {
  // Polytopes end in a few iterations. The limit is for curved shapes, which GJK only approaches.
  constexpr u32 max_iterations = 32;
  Separation best;
  Simplex simplex;
  vec3f normal = guess;
  vec3f lift;
  f32 distance = large_float;
  for (u32 iteration = 0; iteration < max_iterations; ++iteration) {
    MinkowskiPoint point = support(normal);
    if (iteration == 0) lift = max(clearance - dot(guess, point.difference), 0.0F) * guess;
    point.difference += lift;
    const f32 bound = dot(normal, point.difference);
    if (bound > best.distance) {
      best.normal = normal;
      best.distance = bound;
    }
    // The bounds agree to about a hundred units of rounding, and a float's dot products allow little better.
    if (iteration > 0 && distance - bound <= 1e-5F * distance) break;

    const Simplex next = iteration == 0 ? Simplex{point, point, point, point} : with_point(simplex, point);
    const f32 nearer = sqrt(next.square());
    if (nearer >= distance) break;
    simplex = next;
    distance = nearer;
    // The origin is in D, and there is no direction to go on in. The smallest shape is a thousand times this size.
    if (distance < 1e-9F) break;
    normal = simplex.nearest.difference / distance;
  }
  return {best.normal, simplex.nearest.on_small, best.distance - dot(best.normal, lift)};
}

}  // namespace weft::rigid::detail
