// A system's state on its device, to read in your own kernels. Ask again after a step or any change.
#pragma once

#include <optional>
#include <vector>
#include <weft/buffer.hpp>
#include <weft/deformable/id.hpp>

namespace weft::deformable {

/// One cloth or soft body among `Surfaces`.
struct SurfaceRange {
  Id id;
  Kind kind = Kind::cloth;
  u32 first_vertex = 0;
  u32 vertices = 0;
  u32 first_triangle = 0;
  u32 triangles = 0;
  f32 thickness = 0;  ///< A cloth's, of which half lies on each side of its triangles.
  rigid::Filter filter;
  std::optional<vec3f> color;
};

/// All cloths, and the skins of all soft bodies.
struct Surfaces {
  View<vec4f> positions;   ///< In xyz.
  View<vec4f> velocities;  ///< In xyz.
  /// Three indices into `positions`, anticlockwise as seen from outside, and then an index into `ranges`. A triangle
  /// that has been torn out has `rigid::none` there.
  View<vec4u> triangles;
  std::vector<SurfaceRange> ranges;
};

/// The particles of one fluid, in no lasting order.
struct Particles {
  Id id;
  View<vec4f> positions;   ///< In xyz.
  View<vec4f> velocities;  ///< In xyz.
  f32 spacing = 0;
  rigid::Filter filter;
  std::optional<vec3f> color;
  View<u32> indices;  ///< The lasting number of each, as in `Vertices::indices`.
};

}  // namespace weft::deformable
