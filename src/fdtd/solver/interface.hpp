// The edges that the surface of a lossy or dispersive material cuts. The kernels and the host both read this file, and
// src/fdtd/structure/interfaces.cpp derives the scheme.
#pragma once

#include "fdtd/grid/packing.hpp"
#include "fdtd/solver/coupling.hpp"

namespace weft::fdtd {

/// In a step, such a material's D grows by `permittivity` ΔE + `loss` E + ΔP.
struct InterfaceMedium {
  f32 permittivity;        ///< It includes the parts of the loss and of the poles that come within the same step.
  f32 plain_permittivity;  ///< It is the same without the PML's damping, and gives the main step's Cb.
  f32 loss;
  u32 first_pole;
  u32 pole_end;
  u32 states;  ///< The number of its poles' states.
};

/// Four cut edges of a patch. A lane that has no edge has a normal of 0.
struct CutQuad {
  vec4u edges;
  vec4f fill;    ///< The share of each edge that the first material has.
  vec4f normal;  ///< The component of the surface's normal along each edge.
};

/// The edges of one cell that one surface cuts. Each quad has these states: E in the two materials, and then the states
/// of their poles.
struct InterfacePatch {
  vec2u media;
  u32 first_quad;
  u32 quad_end;
  u32 first_state;
  bool32 is_series;  ///< If it is set, it has one quad of separate edges, each of which is normal to a surface.
};

}  // namespace weft::fdtd
