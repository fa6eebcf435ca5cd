#pragma once

#include "deformable/solver.hpp"

namespace weft::deformable {

/// Steps cloths and soft bodies.
class SolidSolver : public Solver {
 public:
  /// A definition that is refused changes nothing.
  virtual void add(Id id, const ClothDef& cloth, rigid::World& world) = 0;
  virtual void add(Id id, const SoftBodyDef& body, rigid::World& world) = 0;

  /// Takes the loads for the next `record_end`. Each vertex of `surfaces` has a force in xyz and an added mass in w,
  /// which has no weight. Those beyond the view's end have none.
  virtual void take_loads(const View<vec4f>& loads) = 0;

  /// It does not wait, so it may be called while a step is recorded.
  virtual Surfaces surfaces() const = 0;
  /// Those of the vertices of `surfaces`. The same holds for it.
  virtual View<f32> masses() const = 0;
};

std::unique_ptr<SolidSolver> make_solid_solver(const Device& device);

/// Takes what `save` gave in that version of the format. It throws an `InputError` at `place` for bytes that do not fit
/// together.
std::unique_ptr<SolidSolver> open_solid_solver(const Device& device, std::string_view bytes, u32 version,
                                               const std::string& place,
                                               const rigid::SnapshotPart::HandleMap& handle_of);

}  // namespace weft::deformable
