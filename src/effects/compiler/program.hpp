// The kernels that an effect is compiled to.
#pragma once

#include "effects/compiler/kernel_writer.hpp"

namespace weft::effects {

/// The updates up to one that is a kernel of its own.
struct Stage {
  EffectKernel kernel;
  const Update* ended_by;  ///< `CollideWithBodies`, `RunKernel`, or null for the last.
};

struct Program {
  /// Counts the births of each parent or contact into `results`. It is null for an effect with no such spawner.
  EffectKernel count;
  EffectKernel birth;         ///< Writes the newborn into `working`, after the places of the old.
  std::vector<Stage> stages;  ///< The first copies the old from `persistent` to `working`, and the others work there.
  EffectKernel compact;       ///< Moves the survivors back.
  EffectKernel depths;        ///< Writes the depths into `results`, and the indices into `order`.
  EffectKernel sprites;
};

Program compile_program(ParticleLayout& layout);

EffectKernel compile_count(ParticleLayout& layout);
EffectKernel compile_birth(ParticleLayout& layout);
std::vector<Stage> compile_stages(ParticleLayout& layout);

/// Whether nothing needs the effect's particles in `working`, so that one kernel can both update and compact them.
bool can_update_in_place(const Effect& effect);

struct InPlaceProgram {
  EffectKernel update;
  EffectKernel move_set_aside;
};

/// An invocation of the update holds so many particles. The layout must be complete.
InPlaceProgram compile_in_place(ParticleLayout& layout, u32 held_each);

/// Writes the one stage of such an effect, for a particle in the buffer "held".
void write_held_updates(KernelWriter& k);

}  // namespace weft::effects
