#pragma once

#include "deformable/solid/solid_solver.hpp"

namespace weft::deformable {

/// Steps fluids.
class FluidSolver : public Solver {
 public:
  /// A definition that is refused changes nothing.
  virtual void add(Id id, const FluidDef& fluid, rigid::World& world) = 0;

  /// Names the cloths and soft bodies that the fluids meet. They must outlive every later step.
  virtual void meet(SolidSolver& solids) = 0;

  /// It is called only when no step is queued.
  virtual std::vector<Particles> particles() = 0;
};

std::unique_ptr<FluidSolver> make_fluid_solver(const Device& device);

/// Takes what `save` gave. It throws an `InputError` at `place` for bytes that do not fit together.
std::unique_ptr<FluidSolver> open_fluid_solver(const Device& device, std::string_view bytes, const std::string& place,
                                               const rigid::SnapshotPart::HandleMap& handle_of);

}  // namespace weft::deformable
