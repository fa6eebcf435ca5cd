// Ports are sources that set the field on an edge after the rest of a step: hard voltage sources and transmission
// lines. The kernel and the host both read this file.
//
// A transmission line is a short 1D grid (Maloney, Shlager and Smith, IEEE Trans. Antennas Propag. 42(2), 1994), with
// the sizes that gprMax gives it. It has a one-way source in its middle, an absorbing end, and the edge as its other
// end. With its Courant number S = 1/√3, it steps the telegrapher's equations:
//
//   jᵢ -= S (vᵢ₊₁ - vᵢ)      vᵢ -= S (jᵢ - jᵢ₋₁)
//
// Here v is the voltage over the edge's length, and j is the current times the resistance over that length. At the
// edge, j comes from the loop integral of h around it, and E = -v.
//
// A cell of the line has the capacitance C = dt / S R. The last node has another, C_end, so there S becomes S C /
// C_end. Physically it is half a cell's and the edge's own. Both grids are stable if it is at least S² C / 2 more than
// the capacitance that the edge needs for the time step. gprMax takes C_end = C, which a high resistance makes too
// small.
#pragma once

#include <weft/kernel.hpp>

namespace weft::fdtd {

inline constexpr u32 line_source = 5;
inline constexpr u32 line_end = 10;
inline constexpr f32 line_courant = 0.57735027F;

/// The offsets of a port's signals from its first one.
enum PortSignal : u32 { port_is_on, port_voltage, port_current, port_signal_count };

struct DrivenEdge {
  vec4u loop;         ///< The offsets of the four values of h around the edge.
  vec4f loop_weight;  ///< The weight of each of them in j.
  u32 edge;
  u32 first_signal;
  bool32 is_line;
  f32 end_courant = line_courant;  ///< It takes the place of S at the line's last node.
};

/// Mur's first-order absorbing boundary (IEEE Trans. Electromagn. Compat. 23(4), 1981). It returns the end's next value
/// from its present one, and from its neighbour's before and after the step.
template <class Real>
constexpr Real mur_boundary(Real end, Real old_second, Real second) {
  return old_second + (line_courant - 1) / (line_courant + 1) * (second - end);
}

struct LineState {
  std::array<f32, line_end + 1> v;
  std::array<f32, line_end + 1> j;
};

}  // namespace weft::fdtd
