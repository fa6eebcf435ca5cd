// The part of a convex shape that lies under a plane, n · x < level, in the shape's own frame.
//
// A polyhedron's faces are clipped, and each remaining triangle makes a signed tetrahedron with a point of the plane.
// The cut itself then adds no volume. A sphere's part is a cap. Any other solid of revolution is a stack of discs, each
// of which is cut along a chord. Their segments have closed forms, and Gauss's rule sums them between the heights at
// which the plane touches a disc's rim.
#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

struct Immersion {
  vec3f moment;  ///< ∫ x dV, which is the volume times the centre of buoyancy.
  /// It is ½ ∮ m mᵀ dA over the part's surface, whose normal is m. For a box, that holds the areas that face its axes.
  mat3x3f frontal_area;
  f32 volume = 0;
  f32 waterplane = 0;  ///< The area of the cut.
};

constexpr mat3x3f outer_product(vec3f a, vec3f b) { return {a * b.x, a * b.y, a * b.z}; }

/// Returns a tensor with one value along the unit vector `axis`, and another across it.
constexpr mat3x3f axial_tensor(vec3f axis, f32 along, f32 across) {
  return across * mat3x3f::identity() + (along - across) * outer_product(axis, axis);
}

/// Sums the triangles of a closed surface, whose corners run anticlockwise as seen from outside.
struct PolyhedronCut {
  vec3f normal;
  vec3f apex;  ///< A point of the plane.
  Immersion sum;

  void add(vec3f first, vec3f second, vec3f third) {
    const vec3f heights(dot(normal, first - apex), dot(normal, second - apex), dot(normal, third - apex));
    const vec3u is_wet(heights.x < 0 ? 1U : 0U, heights.y < 0 ? 1U : 0U, heights.z < 0 ? 1U : 0U);
    const u32 wet = is_wet.x + is_wet.y + is_wet.z;
    if (wet == 0) return;
    if (wet == 3) {
      add_wet(first, second, third);
      return;
    }
    // The corner that is alone on its side of the plane becomes a.
    const u32 lone = is_wet.y == is_wet.z ? 0 : is_wet.x == is_wet.z ? 1 : 2;
    const mat3x3f corners(first, second, third);
    const vec3f a = corners[lone];
    const vec3f b = corners[(lone + 1) % 3];
    const vec3f c = corners[(lone + 2) % 3];
    const vec3f ab = a + heights[lone] / (heights[lone] - heights[(lone + 1) % 3]) * (b - a);
    const vec3f ac = a + heights[lone] / (heights[lone] - heights[(lone + 2) % 3]) * (c - a);
    add_wet(wet == 1 ? a : c, wet == 1 ? ab : ac, wet == 1 ? ac : ab);
    if (wet == 2) add_wet(ab, b, c);
  }

  void add_wet(vec3f a, vec3f b, vec3f c) {
    const vec3f area = 0.5F * cross(b - a, c - a);
    const f32 volume = dot(area, a - apex) / 3;
    sum.volume += volume;
    sum.moment += 0.25F * volume * (a + b + c + apex);
    sum.waterplane -= dot(area, normal);
    sum.frontal_area += outer_product(0.5F * area, area / max(length(area), 1e-18F));
  }
};

inline Immersion immerse_box(vec3f half, vec3f normal, f32 level) {
  PolyhedronCut cut{normal, level * normal, {}};
  const mat3x3f axes(half.x, 0, 0, 0, half.y, 0, 0, 0, half.z);
  for (u32 triangle = 0; triangle < 12; ++triangle) {
    const u32 axis = triangle / 4;
    const f32 side = (triangle & 2) != 0 ? -1.0F : 1.0F;
    const f32 turn = (triangle & 1) != 0 ? -1.0F : 1.0F;
    const vec3f middle = side * axes[axis];
    const vec3f u = side * turn * axes[(axis + 1) % 3];
    const vec3f v = turn * axes[(axis + 2) % 3];
    cut.add(middle - u - v, middle + u - v, middle + u + v);
  }
  return cut.sum;
}

/// A face of many corners lists only some of them. This returns the one that follows `from` on the way to the listed
/// corner `to`, by gift wrapping among the vertices in the face's plane.
inline u32 next_corner(ShapePool pool, Geometry hull, vec4f plane, u32 from, u32 to) {
  // Hulls merge faces that are flat to 2·10⁻⁶ of their width, which is at most twice this radius.
  const f32 tolerance = 1e-5F * hull.outer_radius();
  const vec3f start = pool.vertex(hull, from);
  const vec3f chord = pool.vertex(hull, to) - start;
  u32 next = to;
  vec3f edge = chord;
  for (u32 i = 0; i < hull.vertices; ++i) {
    const vec3f vertex = pool.vertex(hull, i);
    const vec3f way = vertex - start;
    const bool is_between = i != from && i != to && dot(way, chord) > 0 && dot(chord - way, chord) > 0;
    if (is_between && abs(dot(plane.xyz(), vertex) - plane.w) < tolerance && dot(cross(way, edge), plane.xyz()) > 0) {
      next = i;
      edge = way;
    }
  }
  return next;
}

inline Immersion immerse_hull(ShapePool pool, Geometry hull, vec3f normal, f32 level) {
  PolyhedronCut cut{normal, level * normal, {}};
  for (u32 face = 0; face < hull.faces; ++face) {
    const vec4u packed = pool.face(hull, face, 1);
    const auto listed = [&](u32 i) { return (packed[i / 2 % 4] >> (i % 2 * 16)) & no_vertex; };
    const bool may_lack_corners = listed(max_face_vertices - 1) != no_vertex;
    const u32 first = listed(0);
    u32 corner = first;
    u32 place = 1;
    for (u32 edge = 0; edge < hull.vertices; ++edge) {
      const u32 goal = listed(place);
      if (goal == no_vertex) break;
      const u32 next = may_lack_corners ? next_corner(pool, hull, pool.plane(hull, face), corner, goal) : goal;
      if (next == first) break;
      if (corner != first) cut.add(pool.vertex(hull, first), pool.vertex(hull, corner), pool.vertex(hull, next));
      if (next == goal) ++place;
      corner = next;
    }
  }
  return cut.sum;
}

inline Immersion immerse_sphere(f32 radius, vec3f normal, f32 level) {
  constexpr f32 half_turn = std::numbers::pi_v<f32>;
  const f32 depth = clamp(level + radius, 0.0F, 2 * radius);
  const f32 rim_squared = depth * (2 * radius - depth);
  const f32 cosine = 1 - depth / radius;
  const f32 half_area = half_turn * radius * depth;
  const f32 along = half_area * (1 + cosine + cosine * cosine) / 3;
  return {-0.25F * half_turn * rim_squared * rim_squared * normal, axial_tensor(normal, along, (half_area - along) / 2),
          half_turn * depth * depth * (radius - depth / 3), half_turn * rim_squared};
}

/// A part of a solid of revolution. Its radius is given by r² = square · (1, y, y²), with y measured from `center`.
struct DiscStack {
  vec3f square;
  f32 center = 0;
  f32 bottom = 0;
  f32 top = 0;
};

/// The wet part of a disc.
struct DiscSegment {
  f32 half_angle = 0;
  f32 half_chord = 0;
  f32 area = 0;
};

/// Sums the discs of a solid of revolution about y. In it the plane is sine · x + cosine · y = level.
struct RevolutionCut {
  f32 sine = 0;
  f32 cosine = 0;
  f32 level = 0;
  f32 volume = 0;
  f32 waterplane = 0;
  vec2f moment;        ///< These two are along x and y.
  vec2f frontal_area;  ///< Its x is the mean over all directions across the axis.

  DiscSegment segment(f32 radius, f32 y) const {
    const f32 depth = level - cosine * y;
    const f32 rise = sine * radius;
    const f32 t = abs(depth) < rise ? clamp(depth / rise, -1.0F, 1.0F) : depth > 0 ? 1.0F : -1.0F;
    const f32 half_angle = acos(-t);
    const f32 chord = sqrt(max(1 - t * t, 0.0F));
    return {half_angle, radius * chord, radius * radius * (half_angle + t * chord)};
  }

  /// `side` is 1 for the flat top, and -1 for the flat bottom.
  void add_end(f32 radius, f32 y, f32 side) {
    const f32 area = segment(radius, y).area;
    waterplane -= side * cosine * area;
    frontal_area.y += area / 2;
  }

  /// The cut's area A comes from sine · A, which is the sum of the chords, and cosine · A, which balances the wet
  /// surface as seen along y. Neither alone would do for every tilt.
  void add_disc(DiscStack stack, f32 y, f32 thickness) {
    const f32 square = max(dot(stack.square, vec3f(1, y, y * y)), 0.0F);
    const f32 flare = stack.square.y / 2 + stack.square.z * y;  // It is r dr/dy.
    const DiscSegment wet = segment(sqrt(square), stack.center + y);
    volume += thickness * wet.area;
    moment +=
        thickness * vec2f(-2.0F / 3 * wet.half_chord * wet.half_chord * wet.half_chord, wet.area * (stack.center + y));
    waterplane += 2 * thickness * (sine * wet.half_chord + cosine * wet.half_angle * flare);
    frontal_area +=
        thickness * wet.half_angle / sqrt(max(square + flare * flare, 1e-30F)) * vec2f(square / 2, flare * flare);
  }

  /// Returns the two heights, in order, at which the plane touches a rim. If it touches none, any two will do.
  vec2f rim_heights(DiscStack stack) const {
    const vec3f q = stack.square;
    const f32 depth = level - cosine * stack.center;
    const f32 half_linear = cosine * depth + sine * sine * q.y / 2;
    // The terms that would cancel in b² − a c have been taken out.
    const f32 spread =
        dot(q, vec3f(cosine * cosine, cosine * depth, depth * depth)) + sine * sine * (q.y * q.y / 4 - q.x * q.z);
    const f32 sum = half_linear + (half_linear < 0 ? -sine : sine) * sqrt(max(spread, 0.0F));
    const vec2f divisors(cosine * cosine - sine * sine * q.z, sum);
    const vec2f roots = vec2f(sum, depth * depth - sine * sine * q.x) /
                        select(divisors, vec2f(1e-18F), less_than(abs(divisors), vec2f(1e-18F)));
    return clamp(vec2f(min(roots.x, roots.y), max(roots.x, roots.y)), stack.bottom, stack.top);
  }

  /// A segment's area rises from a rim as the power 3/2. The substitution y = (3u − u³) / 2 makes that smooth at both
  /// ends, and Gauss's rule of eight points is still exact for whole discs.
  void add(DiscStack stack) {
    const vec4f nodes(0.18343464F, 0.52553241F, 0.79666648F, 0.96028986F);
    const vec4f weights(0.36268378F, 0.31370665F, 0.22238103F, 0.10122854F);
    const vec4f bounds(stack.bottom, rim_heights(stack), stack.top);
    for (u32 piece = 0; piece < 3; ++piece) {
      const f32 half = (bounds[piece + 1] - bounds[piece]) / 2;
      for (u32 i = 0; half > 0 && i < 8; ++i) {
        const f32 u = i < 4 ? -nodes[i % 4] : nodes[i % 4];
        add_disc(stack, bounds[piece] + half * (1 + u * (3 - u * u) / 2), half * weights[i % 4] * 1.5F * (1 - u * u));
      }
    }
  }
};

/// Returns a capsule's lower cap, its cone or its upper cap. A cylinder has only the cone.
inline DiscStack stack_of(Geometry shape, u32 part) {
  const vec2f radii(shape.size.x, shape.size.z);
  const f32 half = shape.size.y;
  const f32 taper = shape.type == ShapeType::capsule ? (radii.x - radii.y) / (2 * half) : 0.0F;
  if (part == 0) return {{radii.x * radii.x, 0, -1}, -half, -radii.x, taper * radii.x};
  if (part == 2) return {{radii.y * radii.y, 0, -1}, half, taper * radii.y, radii.y};
  const vec2f rims = sqrt(max(1 - taper * taper, 0.0F)) * radii;
  const f32 half_height = max(half + taper * (radii.y - radii.x) / 2, 1e-7F * half);
  const f32 middle = (rims.x + rims.y) / 2;
  const f32 slope = (rims.y - rims.x) / (2 * half_height);
  return {
      {middle * middle, 2 * middle * slope, slope * slope}, taper * (radii.x + radii.y) / 2, -half_height, half_height};
}

inline Immersion immerse_round_shape(Geometry shape, vec3f normal, f32 level) {
  const vec3f across = normalize_or({normal.x, 0, normal.z}, {1, 0, 0});
  RevolutionCut cut{length(normal.xz()), normal.y, level, 0, 0, {}, {}};
  const bool has_caps = shape.type == ShapeType::capsule;
  for (u32 part = 0; part < 3; ++part) {
    if (has_caps || part == 1) cut.add(stack_of(shape, part));
  }
  if (!has_caps) {
    cut.add_end(shape.size.x, -shape.size.y, -1);
    cut.add_end(shape.size.z, shape.size.y, 1);
  }
  return {cut.moment.x * across + vec3f(0, cut.moment.y, 0),
          axial_tensor({0, 1, 0}, cut.frontal_area.y, cut.frontal_area.x), cut.volume, cut.waterplane};
}

inline f32 trace_of(mat3x3f m) { return m[0].x + m[1].y + m[2].z; }

/// `normal` has length 1. The result's volume is 0 for a shape that is dry.
inline Immersion immerse(ShapePool pool, Geometry shape, vec3f normal, f32 level) {
  const f32 extent = dot(abs(normal), shape.half_extents());
  if (level <= -extent) return {};
  // A plane that is far above the shape is brought down to it, so that the sums lose nothing to rounding.
  const f32 near_level = min(level, 1.01F * extent);
  Immersion wet;
  if (shape.type == ShapeType::sphere) {
    wet = immerse_sphere(shape.size.x, normal, near_level);
  } else if (shape.type == ShapeType::box) {
    wet = immerse_box(shape.size, normal, near_level);
  } else if (shape.type == ShapeType::hull) {
    wet = immerse_hull(pool, shape, normal, near_level);
    const f32 filled = pool.filled_part(shape);
    wet = {filled * wet.moment, wet.frontal_area, filled * wet.volume, filled * wet.waterplane};
  } else {
    wet = immerse_round_shape(shape, normal, near_level);
  }
  // A shape that is all under has no cut, and what its sums leave of one is rounding.
  if (wet.waterplane < 1e-5F * trace_of(wet.frontal_area)) wet.waterplane = 0;
  wet.frontal_area += outer_product(0.5F * wet.waterplane * normal, normal);
  return wet.volume > 1e-30F ? wet : Immersion();
}

}  // namespace weft::rigid
