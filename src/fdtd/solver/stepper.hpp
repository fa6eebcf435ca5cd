#pragma once

#include "fdtd/solver/coupler.hpp"
#include "fdtd/solver/gatherers.hpp"
#include "fdtd/solver/port_driver.hpp"
#include "fdtd/solver/updater.hpp"
#include "fdtd/solver/watchdog.hpp"

namespace weft::fdtd {

/// The spectra of a normalising run, by the monitors' names.
using References = std::map<std::string, Spectrum>;

/// Steps a model on a device in batches. It records one batch while the device runs the one before.
class Stepper {
 public:
  /// Throws `TooLarge` if the device has no room.
  static std::unique_ptr<Stepper> make(const Device& device, Model model);

  Stepper(const Device& device, Model model);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;

  const Model& model() const { return model_; }
  u64 steps() const { return state_; }

  void step(u64 count);

  /// To the scene's end.
  Ending run(const Observer& observer, Pass pass);

  Frames fields(const std::vector<Component>& components, const Region& region);
  References references();

  /// Leaves out the monitors whose references are missing.
  Results results(const References& references);

 private:
  /// What a batch sends back.
  struct Report {
    u64 end;
    double loudest;
    Readback<f32> traces;
    Readback<Fault> fault;
    std::optional<Readback<vec2f>> ports;
    std::optional<Readback<Level>> level;
  };

  void submit_batch(u64 last);
  void write_signals(Commands& commands, Batch batch);
  void take_report();
  void drain();
  std::vector<f32> sample_now(const Sampler& sampler);

  Device device_;
  Model model_;
  Buffer<f32> signals_;
  Buffer<Fault> fault_;
  Sampler probes_;
  Buffer<f32> traces_;
  std::unique_ptr<Updater> updater_;
  Coupler coupler_;
  std::optional<PortDriver> ports_;
  std::vector<std::unique_ptr<Gatherer>> gatherers_;  ///< For each instrument; a trace has none.
  Watchdog watchdog_{model_};

  u64 state_ = 0;        ///< The steps that have been submitted.
  u64 batch_steps_ = 1;  ///< As many as take about a tenth of a second.
  double loudest_ = 0;
  double seconds_ = 0;
  std::deque<Report> reports_;
  std::vector<f32> trace_rows_;
};

}  // namespace weft::fdtd
