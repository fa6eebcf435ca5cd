// Shapes, centred on their own origin. Those with an axis have it along y. Sizes are whole lengths in metres.
#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>
#include <weft/mesh.hpp>
#include <weft/rigid/pose.hpp>

namespace weft::rigid {

struct Sphere {
  f32 radius = 0;
};

struct Box {
  vec3f size;
};

/// The hull of two spheres whose centres are `height` apart.
struct Capsule {
  f32 radius = 0;
  f32 height = 0;
  std::optional<f32> top_radius;  ///< If it differs. One of the two may be 0.
};

struct Cylinder {
  f32 radius = 0;
  f32 height = 0;
  std::optional<f32> top_radius;  ///< If it differs. One of the two may be 0.
};

/// Its tip is up, and its origin at half its height.
struct Cone {
  f32 radius = 0;
  f32 height = 0;
};

/// The convex hull of points that do not lie in one plane.
struct Hull {
  std::vector<vec3f> points;
};

/// All that lies behind a plane through the origin. For static bodies only.
struct Plane {
  vec3f normal{0, 1, 0};
};

/// Ground that is solid from below. For static bodies only.
struct HeightField {
  u32 columns = 0;           ///< Samples along x: 2 or more, as along z.
  std::vector<f32> heights;  ///< Row after row, from the least z.
  vec2f size;                ///< Along x and z.
};

/// The solid's, at a density of 1.
struct MassProperties {
  f32 mass = 0;
  vec3f center;
  mat3x3f inertia;  ///< About `center`.
};

/// A handle that is cheap to copy. Copies share the work of preparing a hull or a mesh, and its memory on a device.
/// On a static body a `Mesh` is a surface with two sides. On a body that moves it is the solid that it encloses, or a
/// thin sheet where it is open, and is cut into convex pieces that follow it to about 1% of its size.
class Shape {
 public:
  using Form = std::variant<Sphere, Box, Capsule, Cylinder, Cone, Hull, Plane, Mesh, HeightField>;

  template <std::convertible_to<Form> Kind>
  Shape(Kind form) : state_(make(std::move(form))) {}

  // A move copies, so that no handle is ever empty.
  Shape(const Shape&) = default;
  Shape& operator=(const Shape&) = default;

  const Form& form() const;

  /// These two throw an `InputError` for a shape that `World::add` would refuse. A plane or a height field has no
  /// mass. A mesh has that of what it encloses, and where it is open, that of a sheet 0.5% of its size thick.
  MassProperties mass_properties() const;
  /// Triangles that face outward, to draw. A plane gives a square 200 m wide.
  Mesh surface() const;

  friend bool operator==(const Shape&, const Shape&) = default;

 private:
  friend struct ShapeInternals;
  struct State;
  static std::shared_ptr<State> make(Form form);

  std::shared_ptr<State> state_;
};

}  // namespace weft::rigid
