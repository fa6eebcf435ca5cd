// Shapes and colliders as a device holds them. Snapshots store `Geometry` and `ColliderData` member by member.
#pragma once

#include <bit>
#include <weft/rigid/collider_info.hpp>
#include <weft/rigid/ray.hpp>

namespace weft::rigid::detail {

/// This stands for infinity. It is beyond any checked input, and its square is still a finite float.
inline constexpr f32 large_float = 1e18F;

/// A shape in its own frame. A convex one has the origin inside it, and a plane's normal is y.
struct alignas(16) Geometry {
  /// It holds the half extents. For a capsule or a cylinder it holds the bottom radius, the half height and the top
  /// radius.
  packed_vec3f size;
  /// The radius of a ball that fits inside, or half of a mesh's mean edge. Tolerances scale with it.
  f32 inner_radius = 0;
  ShapeType type = ShapeType::sphere;
  u32 first = 0;  ///< The index of its first entry in the `ShapePool`.
  u32 vertices = 0;
  u32 faces = 0;

  constexpr bool has_triangles() const { return rigid::has_triangles(type); }
  constexpr bool is_convex_solid() const { return type < ShapeType::plane; }

  constexpr vec3f half_extents() const {
    const f32 widest = max(size.x, size.z);
    if (type == ShapeType::capsule) return {widest, size.y + widest, widest};
    return type == ShapeType::cylinder ? vec3f(widest, size.y, widest) : vec3f(size);
  }

  /// A sphere or a capsule is all points within this distance of a smaller core, which is what GJK works on.
  constexpr f32 convex_radius() const {
    return type == ShapeType::sphere || type == ShapeType::capsule ? min(size.x, size.z) : 0.0F;
  }

  f32 outer_radius() const { return type == ShapeType::sphere ? size.x : length(half_extents()); }
};

using Triangle = std::array<vec3f, 3>;

inline vec3f normal_of(Triangle corners) { return normalize(cross(corners[1] - corners[0], corners[2] - corners[0])); }

/// A hull's face lists at most this many vertices, because eight 16-bit indices fill one pool entry. Unused places hold
/// `no_vertex`.
inline constexpr u32 max_face_vertices = 8;
inline constexpr u32 no_vertex = 0xffff;

/// The vertices and faces of all hulls and meshes. A shape has one entry for each vertex, and then two for each face.
/// For a hull these two hold the face's plane and its vertices. For a triangle they hold its three vertices, and for
/// each of those the next triangle in the ring of all that share it.
///
/// A triangle's first entry has in w the place of its own `Surface`, or 0 if it has none. Such surfaces take two
/// entries each, which follow the vertices and are counted with them. Its second entry has in w the number of the
/// user's triangles before it that were left out for having no area.
///
/// A hull that is a piece of a moving mesh is followed by the mesh's triangles that run through it (see
/// piece_surface.hpp). Its first vertex has in w the number of those entries, and its second has 1 if it is of a sheet.
/// Its third has the mesh's volume over that of all the pieces.
struct ShapePool {
  Storage<vec4u> entries;

  vec3f vertex(Geometry shape, u32 i) const { return std::bit_cast<vec4f>(entries[shape.first + i]).xyz(); }
  vec4u face(Geometry shape, u32 i, u32 entry) const { return entries[shape.first + shape.vertices + 2 * i + entry]; }

  /// Returns a face's outward normal in xyz, and its distance from the origin in w.
  vec4f plane(Geometry hull, u32 i) const { return std::bit_cast<vec4f>(face(hull, i, 0)); }

  /// Returns the number of entries that follow a piece of a moving mesh, or 0 for any other shape.
  u32 piece_entries(Geometry shape) const { return shape.type == ShapeType::hull ? entries[shape.first].w : 0; }
  vec4u piece_entry(Geometry piece, u32 i) const { return face(piece, piece.faces, i); }
  bool is_sheet(Geometry piece) const { return entries[piece.first + 1].w != 0; }

  /// Returns the part of a shape's volume that is really filled, which is below 1 where pieces stand out of their mesh.
  f32 filled_part(Geometry shape) const {
    return piece_entries(shape) == 0 ? 1 : std::bit_cast<f32>(entries[shape.first + 2].w);
  }

  /// Returns the index in the user's mesh of a triangle that a `BvhLeaf` names.
  u32 triangle_number(Geometry shape, u32 triangle) const {
    if (triangle == none) return none;
    return shape.has_triangles() ? triangle + face(shape, triangle, 1).w : piece_entry(shape, triangle + 3).w;
  }

  Triangle triangle(Geometry mesh, u32 i) const {
    const vec4u corners = face(mesh, i, 0);
    return {vertex(mesh, corners.x), vertex(mesh, corners.y), vertex(mesh, corners.z)};
  }
};

/// What a `Material` says about contacts.
struct Surface {
  f32 friction = 0;
  f32 static_friction = 0;
  f32 restitution = 0;
  u32 combine_modes = 0;  ///< The low byte is friction's `Combine`, and the next is restitution's.
  f32 rolling_friction = 0;
  f32 spinning_friction = 0;

  /// Returns its entries in a `ShapePool`. The last word tells them from vertices, where it is 0.
  std::array<vec4u, 2> packed() const {
    const vec4u a = std::bit_cast<vec4u>(vec4f(friction, static_friction, restitution, 0));
    const vec4u b = std::bit_cast<vec4u>(vec4f(rolling_friction, spinning_friction, 0, 0));
    return {vec4u(a.xyz(), combine_modes), vec4u(b.xyz(), 1)};
  }

  static Surface unpacked(vec4u first, vec4u second) {
    const vec4f a = std::bit_cast<vec4f>(first);
    const vec4f b = std::bit_cast<vec4f>(second);
    return {a.x, a.y, a.z, first.w, b.x, b.y};
  }
};

/// A collider in its body's frame.
struct ColliderData {
  enum Flag : u32 {
    sensor = 1,
    reports_contacts = 2,
    has_color = 4,
    hidden = 8,
    one_sided = 64,
    reports_each_step = 1024,  ///< The host needs the impulses of its contacts in each step for which they touch.
  };

  Pose pose;
  Geometry geometry;
  Surface surface;
  Filter filter;
  u32 body = none;
  u32 next = none;        ///< The index of the body's next collider.
  u32 index_in_body = 0;  ///< Its index in `BodyDef::colliders`, which all the pieces of a moving mesh share.
  u32 flags = 0;
  u32 color = 0;
  u32 serial = 0;  ///< The serial number of its body.

  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }

  /// Returns the surface at one of its triangles, or that of a collider that has none.
  Surface surface_at(ShapePool pool, u32 triangle) const {
    const u32 place = triangle == none ? 0 : pool.face(geometry, triangle, 0).w;
    if (place == 0) return surface;
    return Surface::unpacked(pool.entries[geometry.first + place], pool.entries[geometry.first + place + 1]);
  }

  /// Returns a hit on this collider, which names it as users do.
  Hit hit_at(ShapePool pool, u32 triangle, vec3f point, vec3f normal, f32 fraction) const {
    return {point, normal, {body, serial}, index_in_body, fraction, pool.triangle_number(geometry, triangle)};
  }
};

/// A collider as it stands in the world at the start of a step, with all that collision detection needs of it.
struct Proxy {
  enum Flag : u32 {
    sensor = ColliderData::sensor,
    reports_contacts = ColliderData::reports_contacts,
    dynamic = 8,
    fixed = 16,
    at_rest = 32,
    one_sided = ColliderData::one_sided,
    bouncy = 1U << 16,
  };

  packed_vec3f position;
  f32 margin = 0;  ///< How far its surface might stray from `displacement` within the step.
  Quat rotation;
  packed_vec3f displacement;  ///< How far its body would move in the step at its present velocity.
  f32 skin = 0;               ///< The part of the margin that it has even at rest.
  Geometry geometry;
  Filter filter;
  u32 body = none;
  u32 flags = 0;

  constexpr Pose pose() const { return {position, rotation}; }
  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }

  /// Returns the direction that a one-sided collider faces.
  constexpr vec3f front() const { return rotation * vec3f(0, 1, 0); }

  /// Returns whether the collider is one-sided and `point` lies behind it.
  constexpr bool faces_away_from(vec3f point) const {
    return has(one_sided) && dot(point - vec3f(position), front()) < 0;
  }
};

}  // namespace weft::rigid::detail
