#pragma once

#include "base/contract.hpp"
#include "fdtd/solver/accumulators.hpp"
#include "fdtd/solver/coupler.hpp"
#include "fdtd/solver/diagnostics.hpp"
#include "fdtd/solver/interface_driver.hpp"
#include "fdtd/solver/port_driver.hpp"
#include "fdtd/solver/updater.hpp"
#include "fdtd/solver/watchdog.hpp"

namespace weft::fdtd {

/// One subdomain on a device, with the parts of the sources and the monitors that it owns.
class Slab {
 public:
  /// What a batch sends back.
  struct Report {
    Readback<f32> traces;
    Readback<Fault> fault;
    Readback<vec2f> ports;
  };

  /// It refers to the model. `signals` has a row for each step of a batch.
  Slab(const Device& device, const Model& model, const SlabModel& own, const View<f32>& signals);
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  const YeeGrid& grid() const { return grid_; }

  /// Returns the layers at one end, for each component that must be exchanged. They are its ghost layers, or else the
  /// layers of its own that a neighbour has as ghosts.
  std::vector<View<vec4f>> end_layers(size_t side, bool are_ghosts) const;

  void start_batch(Commands& commands, Batch batch);

  /// The first records the step to `state`, which is the batch's `row`. The second records what the monitors read, and
  /// must follow the halo exchange.
  void record_step(Commands& commands, u64 state, u32 row);
  void record_reading(Commands& commands, u64 state);

  Report finish_batch(Commands& commands, u64 rows);
  void take(const Report& report);

  Readback<EnergySum> measure(Commands& commands) const;
  EnergyReading reading_of(const EnergySum& sum) const {
    return {sum.energy, sum.peak, grid_.position_of_quad(sum.quad)};
  }

  /// All reports must have been taken before any of these is called. Field values are in SI units.
  PartialRows<f32> sample(const std::vector<SamplePoints>& points) const;
  PartialRows<f32> traces() const;
  PartialRows<vec2f> port_history() const { return ports_.history(); }
  Accumulator& accumulator(size_t monitor) const {
    WEFT_EXPECTS(accumulators_.at(monitor) != nullptr);
    return *accumulators_[monitor];
  }
  void persist(Archive& archive, u64 state);

 private:
  /// It must be recorded after anything but a step has changed E.
  void record_refresh(Commands& commands) const;
  std::vector<f32> sample_now(const Sampler& sampler) const;

  Device device_;
  const Model& model_;
  YeeGrid grid_;
  View<f32> signals_;
  Buffer<Fault> fault_;
  Buffer<CellWidths> widths_;
  Sampler probes_;
  Buffer<f32> traces_;
  std::unique_ptr<Updater> updater_;
  Coupler coupler_;
  InterfaceDriver interfaces_;
  PortDriver ports_;
  /// There is one for each monitor, which is null for a time series.
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<Accumulator*> due_;  ///< These read a state in the present batch.
  std::vector<f32> trace_rows_;
};

}  // namespace weft::fdtd
