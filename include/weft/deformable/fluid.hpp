// The definition of a fluid. All values are SI.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include <weft/rigid/body.hpp>
#include <weft/rigid/shapes.hpp>

namespace weft::deformable {

/// A round nozzle, from which the fluid flows at `velocity`, across the nozzle's disc.
struct Emitter {
  vec3f position;
  vec3f velocity;
  f32 radius = 0;
  f32 start = 0;            ///< In seconds from when the fluid was added.
  std::optional<f32> stop;  ///< Likewise.
};

/// A box in the world's frame, whose corners may be infinite. The fluid that enters it is gone.
struct Drain {
  vec3f low;
  vec3f high;
};

struct FluidDef {
  std::string name;                   ///< For errors and result files.
  std::optional<rigid::Shape> shape;  ///< It is filled at the start, but for what lies within bodies.
  vec3f position;
  rigid::Quat rotation;
  vec3f velocity;
  f32 spacing = 0;  ///< Between particles at rest. Each has the volume of a cube with this edge.
  f32 density = 1000;
  f32 viscosity = 1e-3F;    ///< In Pa s.
  f32 surface_tension = 0;  ///< In N/m.
  std::vector<Emitter> emitters;
  std::vector<Drain> drains;
  rigid::Filter filter;
  std::optional<vec3f> color;  ///< In pictures: sRGB from 0 to 1.
};

}  // namespace weft::deformable
