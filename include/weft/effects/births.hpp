// When an effect's particles are born, and where.
#pragma once

#include <variant>
#include <weft/effects/varying.hpp>
#include <weft/infinity.hpp>
#include <weft/mesh.hpp>
#include <weft/rigid/pose.hpp>

namespace weft::effects {

using rigid::Pose;
using weft::infinity;

/// Birth k of each cycle falls when the integral of `per_second` from the cycle's start reaches k.
struct Rate {
  Varying per_second = 0;
  Varying start = 0;  ///< From the instance's start or restart.
  Varying duration = infinity;
  Varying every = infinity;  ///< From one cycle's start to the next.
  double cycles = infinity;
  Pose pose{};  ///< In the instance.
};

struct Burst {
  Varying count = 0;  ///< It is rounded down.
  Varying start = 0;
  Varying every = infinity;
  double cycles = infinity;
  Pose pose{};
};

/// Births are evenly spaced along the way that `pose` takes through the world.
struct OverDistance {
  Varying per_meter = 0;
  Pose pose{};
};

/// These three are for a child, and their expressions may read `parent`. A count is rounded down.
struct OnDeath {
  Expr<f32> count = 1;
};

/// For the first hit in each step.
struct OnCollision {
  Expr<f32> count = 1;
};

/// Along the parent's way, from its birth on.
struct Trail {
  Expr<f32> per_second = 60;
};

/// Where two colliders of the world begin to touch. Such an effect has one instance at most.
struct OnContact {
  Expr<f32> count = 1;
  f32 min_speed = 0.5F;  ///< At which they close.
  u32 groups = ~0U;      ///< One of the two must be in one of these.
};

/// An effect has any number of `Rate`, `Burst` and `OverDistance`, or one of the others.
using Spawner = std::variant<Rate, Burst, OnDeath, OnCollision, Trail, OnContact, OverDistance>;

/// What births are spread evenly over. A circle lies in the xz plane. A cone starts at the origin, and has its
/// `radius` at `height` along y.
struct Emitter {
  enum class Shape { point, circle, sphere, cone, box, mesh };

  Shape shape = Shape::point;
  bool on_surface = false;  ///< The rim of a circle, or the side of a cone. A mesh always has it.
  Expr<f32> radius = 1;
  Expr<f32> height = 1;
  Expr<vec3f> size = 1;  ///< A box's whole edges, or a mesh's scale.
  Mesh mesh{};
  Expr<f32> start_radius = 0;  ///< A cone's radius at the origin.
  Expr<vec3f> axis{0, 1, 0};   ///< The shape is turned the shortest way that takes y to this.
};

}  // namespace weft::effects
