// The part of a step that force fields and buoyancy add. It keeps nothing from one step to the next.
#pragma once

#include <map>
#include <weft/rigid/world.hpp>

#include "rigid/fields/load_kernels.hpp"
#include "rigid/step_phases.hpp"

namespace weft::rigid {

struct FieldEntry {
  Field record;
  std::string description;  ///< For errors.
};

struct BuoyancyEntry {
  BuoyancyId id{};
  Buoyancy fluid;
};

void check_buoyancy(const Buoyancy& fluid);

/// It records nothing for a world that has neither fields nor buoyancy.
class FieldPhase {
 public:
  /// Records the loads, and puts them on the bodies that are moving. It comes before collision detection.
  FieldPhase(const Step& step, const StepInputs& in, const std::map<CallbackId, FieldEntry>& fields,
             std::span<const BuoyancyEntry> fluids);

  /// Puts the loads on the rest, once the graph has decided which bodies are awake.
  void record_waiting_loads() const;

  /// Gives the bodies their own masses back, straight after the solver.
  void record_unloading() const;

 private:
  struct Buffers {
    Buffer<FieldLoad> loads;
    Buffer<UnloadedBody> unloaded;
    Buffer<u32> is_held;  ///< Whether the body has a joint, or touched something in the last step.
  };

  void record_buoyancy(const Buoyancy& fluid) const;
  template <class Kernel>
  void record_loading(const Kernel& kernel) const;

  Commands& commands_;
  const StepInputs& in_;
  std::optional<Buffers> buffers_;
};

}  // namespace weft::rigid
