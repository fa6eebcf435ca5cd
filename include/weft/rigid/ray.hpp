// Rays and their hits, on the host or in buffers.
#pragma once

#include <weft/rigid/body.hpp>

namespace weft::rigid {

/// From `origin` to `origin + path`. It passes through sensors, and through a convex collider that it starts in.
struct Ray {
  vec3f origin;
  vec3f path;
  u32 mask = ~0U;  ///< Of the groups that stop it.
};

struct Hit {
  vec3f point;
  vec3f normal;      ///< Out of what was hit.
  BodyId body;       ///< None for a miss.
  u32 collider = 0;  ///< Its place among the body's.
  f32 fraction = 1;  ///< Of the path.
};

}  // namespace weft::rigid
