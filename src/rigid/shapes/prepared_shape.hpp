#pragma once

#include <span>
#include <weft/rigid/shapes.hpp>

#include "base/checksum.hpp"
#include "base/input_checker.hpp"
#include "rigid/device_types.hpp"

namespace weft::rigid {

/// A shape that has been checked, in the form that a device takes.
struct PreparedShape {
  Geometry geometry;  ///< Its `first` is 0, as if `entries` were at the start of the pool.
  Pose pose;          ///< The geometry's pose in the frame of the user's shape.
  std::vector<vec4u> entries;
  u64 hash = 0;  ///< The checksum of `entries`.
  MassProperties mass;

  void update_hash() { hash = weft::detail::checksum_of(std::as_bytes(std::span(entries))); }
};

struct ShapeInternals {
  /// The result lives as long as the shape. `checker` names the owner in the error for a bad shape. With `as_hull`
  /// a mesh gives its convex hull.
  static const PreparedShape& prepare(const Shape& shape, bool as_hull, const InputChecker& checker);

  /// Returns what stands for the shape on a body: one prepared shape, or the convex pieces of a mesh that moves.
  static std::span<const PreparedShape> pieces(const Shape& shape, bool moves, const InputChecker& checker);

  /// Returns the shape's mass at a density of 1.
  static MassProperties mass(const Shape& shape, const InputChecker& checker);
};

inline vec4u entry_of(vec3f xyz, f32 w = 0) { return std::bit_cast<vec4u>(vec4f(xyz, w)); }

}  // namespace weft::rigid
