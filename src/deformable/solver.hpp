#pragma once

#include <weft/deformable/system.hpp>

namespace weft::deformable {

/// What a `System` needs of the solver of cloths and soft bodies, and of that of fluids.
class Solver {
 public:
  virtual ~Solver() = default;

  /// These three record a step's parts, in this order: before the world's solver, among its force fields, and after its
  /// solver. The rules of `rigid::Callback` and `rigid::Field` hold for them.
  virtual void record_start(const rigid::Step& step) = 0;
  virtual void record_loads(const rigid::Step& step, const View<rigid::FieldLoad>& loads) = 0;
  virtual void record_end(const rigid::Step& step) = 0;

  /// The rest are called only when no step is queued, and with handles that the solver has.
  virtual void remove(Id id) = 0;
  virtual Vertices read(Id id) = 0;
  virtual std::vector<Id> ids() const = 0;

  /// Throws an `Error` that names the vertex and the step, if one has stopped being finite.
  virtual void check() = 0;

  /// Returns its part of a snapshot.
  virtual std::string save() = 0;
};

}  // namespace weft::deformable
