// Turns a force field's expressions into kernels.
#pragma once

#include <weft/effects/force_field.hpp>

#include "effects/fields/probe_kernels.hpp"
#include "effects/library/library.hpp"

namespace weft::effects {

/// A kernel with the bindings of `FieldLayout`, and the probes that it needs.
struct FieldProgram {
  EffectKernel kernel;
  ProbePlan plan;
};

/// Returns a program for the force and one for the torque, as far as the field has them.
std::vector<FieldProgram> compile_field(const ForceField& field);

}  // namespace weft::effects
