#pragma once

#include "fdtd/model.hpp"
#include "fdtd/solver/sampler.hpp"

namespace weft::fdtd {

/// What a step reads and writes besides the fields and their media. The rows are for the steps of a batch.
struct StepBuffers {
  View<f32> signals;
  u32 signals_in_row;
  View<u32> fault;
  const Sampler& probes;
  View<f32> traces;
};

struct BatchStep {
  u32 number;
  u32 row;         ///< Its place in its batch.
  u32 horizon;     ///< After so many steps, this one included, something reads the fields anywhere.
  bool may_block;  ///< It is the same for all steps of a batch.
};

struct MediaViews {
  View<u32> codes;
  View<Medium> media;
};

/// The fields and their media on a device, and the dispatches that step them.
class Updater {
 public:
  /// Makes one that takes its steps one at a time. src/fdtd/blocking/ has one that takes several together.
  static std::unique_ptr<Updater> make(const Device& device, const Model& model, const SlabModel& slab,
                                       const StepBuffers& buffers);

  virtual ~Updater() = default;

  /// Reads the probes, and then takes a step.
  virtual void record_step(Commands& commands, BatchStep step) = 0;

  /// It must be recorded after a batch's steps, and completes their rows of the traces.
  virtual void finish_batch(Commands& /*commands*/, u32 /*rows*/) {}

  /// Returns the fields as they are after the steps that have been recorded. Before a step's `horizon` is reached,
  /// they may be right only in the stepwise region (blocking/stepwise_region.hpp).
  virtual FieldViews fields() const = 0;

  const MediaViews& media(Field field) const { return media_[static_cast<size_t>(field)]; }

  const View<vec4f>& pole_states() const { return pole_states_; }

 protected:
  Updater(const Device& device, const SlabModel& slab);

  const Mode mode_;
  const Packing packing_;

 private:
  std::array<MediaViews, 2> media_;
  Buffer<vec4f> pole_states_;
};

}  // namespace weft::fdtd
