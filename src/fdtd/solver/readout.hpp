#pragma once

#include "fdtd/solver/accumulators.hpp"
#include "fdtd/solver/diagnostics.hpp"
#include "fdtd/solver/updater.hpp"
#include "fdtd/solver/watchdog.hpp"

namespace weft::fdtd {

/// Returns the points of a model's time series.
std::vector<SamplePoints> probe_points(const Model& model);

/// What reads the fields of one model in one slab: the parts of the monitors that the slab owns, and the energy.
class Readout {
 public:
  /// It refers to the model and to the updater.
  Readout(const Device& device, const Model& model, YeeGrid local_grid, const Updater& updater);

  /// Adds those accumulators to `due` that read a state in the batch.
  void start_batch(Commands& commands, Batch batch, std::vector<Accumulator*>& due) const;

  /// Keeps the probes' samples of one step. Returns how many it took from the start of `samples`.
  size_t take_row(std::span<const f32> samples);
  void collect() const;

  Readback<EnergySum> measure(Commands& commands) const;
  EnergyReading reading_of(const EnergySum& sum) const {
    return {sum.energy, sum.peak, grid_.position_of_quad(sum.quad)};
  }

  /// All reports must have been taken before any of these is called. Field values are in SI units.
  PartialRows<f32> sample(const std::vector<SamplePoints>& points) const;
  PartialRows<f32> traces() const;
  Accumulator& accumulator(size_t monitor) const {
    WEFT_EXPECTS(accumulators_.at(monitor) != nullptr);
    return *accumulators_[monitor];
  }
  void persist_traces(Archive& archive, u64 state);
  void persist_accumulators(Archive& archive, u64 state) const;

 private:
  std::vector<f32> sample_now(const Sampler& sampler) const;

  Device device_;
  const Model& model_;
  YeeGrid grid_;
  const Updater& updater_;
  Buffer<CellWidths> widths_;
  Sampler probes_;
  std::vector<f32> trace_rows_;
  /// There is one for each monitor, which is null for a time series.
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
};

}  // namespace weft::fdtd
