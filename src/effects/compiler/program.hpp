// The kernels that an effect is compiled to.
#pragma once

#include "effects/compiler/kernel_writer.hpp"

namespace weft::effects {

/// The updates up to one that is a kernel of its own.
struct Stage {
  const KernelInfo* kernel;
  const Update* then;  ///< `CollideWithBodies`, `RunKernel`, or null for the last.
};

struct Program {
  const KernelInfo* count = nullptr;  ///< For each parent or contact, its births, into `results`. Null with no trigger.
  const KernelInfo* birth = nullptr;  ///< Appends to `settled`.
  std::vector<Stage> stages;          ///< The first copies `settled` to `moving`, and the others work there.
  const KernelInfo* settle = nullptr;  ///< Moves the survivors back.
  const KernelInfo* depths = nullptr;  ///< Into `results`.
  const KernelInfo* sprites = nullptr;
};

Program compile_program(Blueprint& blueprint);

const KernelInfo& compile_count(Blueprint& blueprint);
const KernelInfo& compile_birth(Blueprint& blueprint);
std::vector<Stage> compile_stages(Blueprint& blueprint);

}  // namespace weft::effects
