#pragma once

#include "fdtd/solver/communicator.hpp"
#include "fdtd/solver/slab.hpp"

namespace weft::fdtd {

/// The spectra of a normalising run, with one for each of its monitors.
using References = std::vector<Spectrum>;

/// The host's side of one model that a `Stepper` steps: its signals, its energy and its results.
class Member {
 public:
  /// It has this `place` in each of the slabs, to which it refers.
  Member(Model model, std::deque<Slab>& slabs, size_t place, Communicator communicator)
      : model(std::move(model)), slabs_(slabs), place_(place), communicator_(communicator) {}
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;

  Model model;

  double level() const { return watchdog_.level(); }

  /// Returns why the run should end at this state, if it should.
  std::optional<Ending> ending(u64 state) const;

  /// Computes its signals for the step from state `n`.
  void evaluate(u64 n, std::span<f32> signals);

  /// The first records a measurement of the energy. The second assesses the one before, once that list is submitted. So
  /// the device never waits, and all devices stop at the same step.
  void record_check(Commands& commands, u64 state);
  void assess_earlier_check();
  void assess_last_check();

  /// It saves or loads what stands between the run's time and its slabs in a checkpoint, and returns false if its
  /// sources are not those that were saved.
  bool persist(Archive& archive, u64 state);

  /// The slabs' reports must have been taken before any of these is called.
  Frames fields(const std::vector<Component>& components, const Region& region, u64 state);
  References references();

  /// Returns whether there is a reference of the right size for each monitor that needs one.
  bool fits(const References& references) const;

  /// Leaves out the monitors whose references are missing.
  Results results(const References& references, u64 state, double seconds);

 private:
  struct Check {
    u64 state = 0;
    double peak_signal = 0;
    std::vector<EnergyReading> parts{};
    std::vector<Readback<EnergySum>> pending{};

    void persist(Archive& archive) { archive(state, peak_signal, parts); }
  };

  void complete(Check& check) const;
  void assess(std::optional<Check> check);
  void add_line_results(Results& results);

  /// Calls `take` for each slab of each rank, and merges the results into whole rows of `width`. Complex fields give
  /// all rows of the real part, and then those of the imaginary part.
  template <class Take>
  auto gather_rows(size_t width, const Take& take);

  std::deque<Slab>& slabs_;
  size_t place_;
  Communicator communicator_;
  Watchdog watchdog_{model};
  double peak_signal_ = 0;
  Checksum signals_so_far_;
  std::optional<Check> check_;
  std::optional<Check> earlier_check_;
};

}  // namespace weft::fdtd
