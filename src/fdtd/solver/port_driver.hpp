#pragma once

#include "fdtd/solver/sampler.hpp"

namespace weft::fdtd {

/// Steps the ports that a subdomain owns, and keeps their voltages and currents.
class PortDriver {
 public:
  PortDriver(const Device& device, const YeeGrid& local_grid, const std::vector<PortSite>& all, u64 max_batch);

  /// It must be recorded after the rest of the step. `row` is the step's place in its batch.
  void record_step(Commands& commands, const FieldViews& fields, const View<f32>& signals, u32 first_signal,
                   u32 row) const;

  Readback<vec2f> read(Commands& commands, u64 rows) const {
    return commands.read(history_.first(rows * ports_.size()));
  }
  void keep(const std::vector<vec2f>& rows) { kept_.insert(kept_.end(), rows.begin(), rows.end()); }

  /// Returns v and j at each of these ports after each step.
  PartialRows<vec2f> history() const { return {places_, kept_}; }

  void persist(Archive& archive, u64 state);

 private:
  std::vector<SampleRun> places_;
  Buffer<DrivenEdge> ports_;
  Buffer<LineState> lines_;
  Buffer<vec2f> history_;
  std::vector<vec2f> kept_;
};

}  // namespace weft::fdtd
