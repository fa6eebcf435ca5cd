// The surface of a fluid as a mesh, for drawing it.
#pragma once

#include <weft/deformable/views.hpp>

namespace weft::deformable {

/// Closed, smooth surfaces around a fluid's particles, and a ball for each particle that is on its own.
struct FluidSurface {
  View<vec4f> positions;  ///< In xyz, here and below.
  View<vec4f> normals;    ///< One for each position. They point outward, and w is the mean curvature in 1/m.
  View<vec4u> triangles;  ///< Three indices, anticlockwise as seen from outside, and then a 0.
  View<vec4f> droplets;
  f32 droplet_radius = 0;
};

/// Works on the particles' device, and waits for it. The same particles in the same order give the same bits.
FluidSurface mesh_surface(const Particles& fluid);

}  // namespace weft::deformable
