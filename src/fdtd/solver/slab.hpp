#pragma once

#include "fdtd/blocking/blocked_updater.hpp"
#include "fdtd/solver/coupler.hpp"
#include "fdtd/solver/interface_driver.hpp"
#include "fdtd/solver/layer_spans.hpp"
#include "fdtd/solver/nonlinear_driver.hpp"
#include "fdtd/solver/port_driver.hpp"
#include "fdtd/solver/readout.hpp"

namespace weft::fdtd {

/// One subdomain on a device, with the parts of the sources and the monitors that it owns. It may
/// also be a stack of whole grids (stack.hpp).
class Slab {
 public:
  /// What a batch sends back.
  struct Report {
    Readback<f32> traces;
    Readback<Fault> fault;
    Readback<vec2f> ports;
  };

  /// It refers to the members' models. `signals` has a row for each step of a batch. If it `may_block`, it prepares for
  /// steps in blocks where those are likely to be faster.
  Slab(const Device& device, std::span<const Model* const> members, const SlabModel& own, const View<f32>& signals,
       bool may_block);
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  const YeeGrid& grid() const { return grid_; }
  const BlockSize& blocks() const { return blocks_; }

  /// Returns what must be exchanged of the layers at one end. They are its ghost layers, or else the
  /// layers of its own that a neighbour has as ghosts.
  std::vector<View<vec4f>> end_layers(size_t side, bool are_ghosts) const;

  void start_batch(Commands& commands, Batch batch, bool may_block);

  /// The first records the step to `state`, which is the batch's `row`. The second records what the monitors read, and
  /// must follow the halo exchange.
  void record_step(Commands& commands, u64 state, u32 row);
  void record_reading(Commands& commands, u64 state);

  /// These two are the parts of `record_step`, and the rest are for what acts between them.
  void record_update(Commands& commands, u64 state, u32 row);
  void record_corrections(Commands& commands, u64 state, u32 row);
  FieldViews fields() const { return updater_->fields(); }
  const Sampler& probes() const { return probes_; }
  View<f32> trace_row(u32 row) const { return traces_.subspan(size_t{row} * probes_.count(), probes_.count()); }
  View<f32> coupled_changes() const { return coupler_.changes(); }

  /// It must be recorded after anything but a step has changed E.
  void record_refresh(Commands& commands) const;

  Report finish_batch(Commands& commands, u64 rows);
  void take(const Report& report);

  Readout& readout(size_t place) { return readouts_.at(place); }

  /// All reports must have been taken before either of these is called. A member is saved as a slab of its own would
  /// be.
  PartialRows<vec2f> port_history() const { return ports_.history(); }
  void persist(Archive& archive, u64 state, size_t place);

 private:
  std::unique_ptr<Updater> make_updater(const SlabModel& own, bool may_block);
  std::array<View<vec4f>, 3> buffers() const;
  View<vec4f> member_part(size_t place, LayerSpan::Buffer buffer) const;

  Device device_;
  const Model& model_;  ///< That of the first member.
  YeeGrid grid_;
  View<f32> signals_;
  Buffer<Fault> fault_;
  Sampler probes_;  ///< Those of all members.
  Buffer<f32> traces_;
  BlockSize blocks_;
  std::unique_ptr<Updater> updater_;
  Coupler coupler_;
  InterfaceDriver interfaces_;
  PortDriver ports_;
  NonlinearDriver nonlinear_;
  std::array<std::array<std::vector<LayerSpan>, 2>, 2> end_spans_;  ///< By side: its own layers, and then its ghosts.
  std::vector<std::vector<LayerSpan>> member_spans_;                ///< It is empty but in a stack.
  std::deque<Readout> readouts_;
  std::vector<Accumulator*> due_;  ///< These read a state in the present batch.
  u64 batch_end_ = 0;
  bool batch_may_block_ = true;
};

}  // namespace weft::fdtd
