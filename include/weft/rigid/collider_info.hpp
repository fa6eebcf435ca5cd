// What a world tells about one of its colliders, on the host or in a kernel.
#pragma once

#include <weft/rigid/body.hpp>

namespace weft::rigid {

/// How the engine holds a shape. A `Cone` is a cylinder, and a `Mesh` on a body that moves is one or more hulls.
/// Snapshots store these numbers, so a new type goes at the end.
enum class ShapeType : u32 { sphere, box, capsule, cylinder, hull, plane, mesh, height_field };

constexpr bool has_triangles(ShapeType type) { return type == ShapeType::mesh || type == ShapeType::height_field; }

struct ColliderInfo {
  /// The shape's frame in the world. A hull has its centre of mass at the origin, and a plane's normal is y.
  Pose pose;
  vec3f half_extents;    ///< The shape lies within these of the origin, unless it is a plane.
  vec3f color;           ///< It is in sRGB, and counts only if `has_color`.
  f32 inner_radius = 0;  ///< The radius of a ball that a convex shape holds, or half of a mesh's mean edge.
  ShapeType type = ShapeType::sphere;
  Filter filter;
  BodyId body;  ///< It names no body if this index holds no collider.
  bool is_static = false;
  bool is_sensor = false;
  bool is_visible = false;
  bool has_color = false;
};

}  // namespace weft::rigid
