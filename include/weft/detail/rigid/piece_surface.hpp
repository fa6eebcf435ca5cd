// The triangles of a moving mesh, as rays meet them. Contacts see the mesh as convex pieces, and each piece is followed
// in the `ShapePool` by a bounding volume hierarchy over the triangles that run through it, in depth-first order:
//
//   node        Two entries hold the corners of its box. Their w are the place that follows its subtree, and the number
//               of triangles that follow at once, which is 0 unless it is a leaf.
//   triangle    Three entries hold its corners. A fourth has their shading normals, and its index in the user's mesh.
//
// Places count from the root.
#pragma once

#include <weft/detail/rigid/ray_cast.hpp>

namespace weft::rigid::detail {

inline constexpr u32 piece_node_entries = 2;
inline constexpr u32 piece_triangle_entries = 4;

struct PieceHit {
  RayEntry entry;
  u32 triangle = none;  ///< Its place.
};

inline vec3f piece_point(ShapePool pool, Geometry piece, u32 place) {
  return std::bit_cast<vec4f>(pool.piece_entry(piece, place)).xyz();
}

inline Triangle piece_triangle(ShapePool pool, Geometry piece, u32 place) {
  return {piece_point(pool, piece, place), piece_point(pool, piece, place + 1), piece_point(pool, piece, place + 2)};
}

/// Returns the first triangle that a ray meets within `reach` of its path. A solid's triangles are met only from
/// outside. `enters(low, high)` gives the fraction at which the ray enters a box.
template <class Enters>
PieceHit intersect_piece(ShapePool pool, Geometry piece, vec3f origin, vec3f path, f32 reach, const Enters& enters) {
  const bool is_sheet = pool.is_sheet(piece);
  const u32 end = pool.piece_entries(piece);
  PieceHit first;
  for (u32 node = 0; node < end;) {
    if (enters(piece_point(pool, piece, node), piece_point(pool, piece, node + 1)) > min(reach, first.entry.t)) {
      node = pool.piece_entry(piece, node).w;
      continue;
    }
    const u32 next = node + piece_node_entries + piece_triangle_entries * pool.piece_entry(piece, node + 1).w;
    for (u32 place = node + piece_node_entries; place < next; place += piece_triangle_entries) {
      const Triangle corners = piece_triangle(pool, piece, place);
      if (!is_sheet && dot(cross(corners[1] - corners[0], corners[2] - corners[0]), path) >= 0) continue;
      const RayEntry entry = intersect_triangle(origin, path, corners);
      if (entry.t >= 0 && entry.t < first.entry.t) first = {entry, place};
    }
    node = next;
  }
  return first;
}

/// Blends the shading normals of a triangle's corners by the barycentric coordinates of `point`.
inline vec3f piece_normal(ShapePool pool, Geometry piece, u32 triangle, vec3f point) {
  const Triangle corners = piece_triangle(pool, piece, triangle);
  const vec4u normals = pool.piece_entry(piece, triangle + 3);
  vec3f blend;
  for (u32 i = 0; i < 3; ++i) {
    const f32 weight = length(cross(corners[(i + 1) % 3] - point, corners[(i + 2) % 3] - point));
    blend += weight * unpack4x8snorm(normals[i]).xyz();
  }
  return normalize_or(blend, normal_of(corners));
}

}  // namespace weft::rigid::detail
