// The host's side of library/in_place_kernels.hpp.
#pragma once

#include "effects/compiler/program.hpp"
#include "effects/in_place_plan.hpp"
#include "effects/library/in_place_kernels.hpp"

namespace weft::effects {

class InPlaceStep {
 public:
  InPlaceStep(const Device& device, ParticleLayout& layout, const InPlacePlan& plan);

  /// Records all of a round that follows its births. `shared` is the arguments of any kernel of the effect, and
  /// `present` has an element for each particle that is present.
  void record(Commands& commands, const weft::detail::ArgumentList& shared, const View<u32>& present, StepEnd end,
              const View<StepCounts>& counts, const View<Counters>& counters) const;

 private:
  InPlacePlan plan_;
  InPlaceProgram program_;
  Buffer<TileCounters> tile_counters_;
  Buffer<Hooks> no_hooks_;
};

}  // namespace weft::effects
