// The definitions of cloths and soft bodies. All values are SI.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include <weft/rigid/body.hpp>
#include <weft/rigid/shapes.hpp>

namespace weft::deformable {

/// Holds the vertices that start in a box, whose corners are in the world's frame and may be infinite.
struct Pin {
  vec3f low;
  vec3f high;
  rigid::BodyId body{};  ///< They move with this body and pull on it. With none, the world holds them.
};

struct ClothDef {
  std::string name;  ///< For errors and result files.
  Mesh mesh;         ///< Its shape at rest, in its own frame. `cloth_grid` makes a rectangle.
  vec3f position;
  rigid::Quat rotation;
  vec3f velocity;
  f32 density = 0.2F;            ///< In kg/m².
  f32 stretch_stiffness = 3e4F;  ///< In N/m: Young's modulus times the thickness.
  f32 bend_stiffness = 1e-5F;    ///< In N m: the flexural rigidity.
  f32 damping = 0;               ///< In 1/s: the rate at which all velocity decays.
  f32 friction = 0.5F;
  std::optional<f32> thickness;    ///< The distance that it keeps from itself. By default it goes by the mesh.
  std::optional<f32> tear_strain;  ///< It tears where it is stretched by more than this share of its length.
  bool self_collision = true;
  std::optional<vec3f> wind;  ///< The velocity of the air. With none, the cloth is in a vacuum.
  std::vector<Pin> pins;
  rigid::Filter filter;
  std::optional<vec3f> color;  ///< In pictures: sRGB from 0 to 1.
};

struct SoftBodyDef {
  std::string name;  ///< For errors and result files.
  rigid::Shape shape = rigid::Box{};
  std::optional<f32> cell;  ///< About the length of a tetrahedron's edge. By default it goes by the shape.
  vec3f position;
  rigid::Quat rotation;
  vec3f velocity;
  f32 density = 1000;
  f32 youngs_modulus = 1e5F;
  f32 poisson_ratio = 0.3F;
  f32 damping = 0;  ///< In 1/s: the rate at which all velocity decays.
  f32 friction = 0.5F;
  std::vector<Pin> pins;
  rigid::Filter filter;
  std::optional<vec3f> color;  ///< In pictures: sRGB from 0 to 1.
};

}  // namespace weft::deformable
