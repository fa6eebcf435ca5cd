// What the device reports about the fields as a whole.
#pragma once

#include <weft/kernel.hpp>

namespace weft::fdtd {

/// The energy of some quads, and where it is greatest.
struct EnergySum {
  f32 energy = 0;  ///< The sum of ε E² and μ h² over some quads.
  f32 peak = 0;    ///< The greatest energy of one quad.
  u32 quad = 0;    ///< The quad that has it.
};

/// The first step in which a value was not finite, and the first such quad. Both start as all ones.
struct Fault {
  u32 step = ~0U;
  u32 quad = ~0U;
  u32 overdriven_step = ~0U;  ///< It equals `step` if the fault is a field too strong for a nonlinear material.
};

}  // namespace weft::fdtd
