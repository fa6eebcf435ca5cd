#pragma once

#include <cstdint>
#include <optional>
#include <weft/kernel.hpp>

namespace weft::rigid {

/// A fluid that fills all the space under a plane. It lifts each dynamic body by the weight that the body's solid
/// colliders displace, and resists the body's motion through it. The defaults are those of still water.
struct Buoyancy {
  f32 level = 0;                ///< The surface's distance from the origin, along `normal`.
  std::optional<vec3f> normal;  ///< It points out of the fluid. By default it is opposite to gravity.
  f32 density = 1000;
  vec3f flow;  ///< The fluid's velocity.
  /// The drag coefficient of a flat face. A sphere has two thirds of it, and a cylinder π/4 across its axis.
  f32 drag = 1;
  f32 viscosity = 1e-3F;  ///< In Pa s.
  /// The damping ratio of a floating body's bobbing. It stands for the waves that the body would make.
  f32 wave_damping = 0.2F;
  u32 groups = ~0U;  ///< It acts on the colliders that are in one of these.

  friend bool operator==(const Buoyancy&, const Buoyancy&) = default;
};

enum class BuoyancyId : std::uint64_t {};

}  // namespace weft::rigid
