// A spectrum is a running discrete Fourier transform of the field F at each point, divided by that of the first
// source's waveform s:
//
//   F(f) = Σ wₙ F(tₙ) exp(2πi f tₙ) / Σ wₙ s(tₙ + τ) exp(2πi f (tₙ + τ))
//
// Here tₙ are the times of the states that are read, wₙ is 1 or a Hann window, and τ is the time within a step at which
// the source acts. H is half a step behind E, and its phase is corrected for that.
#include "fdtd/solver/accumulators.hpp"

#include "base/contract.hpp"

namespace weft::fdtd {
namespace {

constexpr u64 never = ~u64{0};

class SnapshotAccumulator : public Accumulator {
 public:
  SnapshotAccumulator(const Device& device, const Model& model, const YeeGrid& local_grid, const MonitorPlan& monitor)
      : sampler_(device, local_grid, monitor.points),
        frame_(device, sampler_.count(), "frame"),
        steps_(monitor.steps),
        scale_(model.excitation.scale()) {
    WEFT_EXPECTS(!steps_.empty());
    if (steps_.front() == 0) rows_.resize(sampler_.count());
    taken_ = steps_.front() == 0 ? 1 : 0;
  }

  void start_batch(Commands& /*commands*/, Batch /*batch*/) override {}
  u64 next_state() const override { return taken_ < steps_.size() ? steps_[taken_] : never; }

  void read_state(Commands& commands, const FieldViews& fields) override {
    sampler_.gather(commands, fields, frame_);
    if (!frame_.empty()) pending_.push_back(commands.read(frame_));
    ++taken_;
  }

  void collect() override {
    for (; !pending_.empty() && pending_.front().ready(); pending_.pop_front()) keep(pending_.front().get());
  }

  PartialRows<f32> frames() override {
    collect_all();
    return {sampler_.places(), rows_};
  }

  void persist(Archive& archive, u64 state) override {
    collect_all();
    archive(taken_, rows_);
    const auto due = static_cast<u64>(std::ranges::upper_bound(steps_, state) - steps_.begin());
    archive.expect(taken_ == due && rows_.size() == due * sampler_.count());
  }

 private:
  void collect_all() {
    for (; !pending_.empty(); pending_.pop_front()) keep(pending_.front().get());
  }

  void keep(std::vector<f32> frame) {
    sampler_.to_units(frame, scale_);
    rows_.insert(rows_.end(), frame.begin(), frame.end());
  }

  Sampler sampler_;
  Buffer<f32> frame_;
  std::vector<u64> steps_;
  double scale_;
  u64 taken_;
  std::deque<Readback<f32>> pending_;
  std::vector<f32> rows_;
};

/// Accumulates the transforms of the fields on the device, and that of the first source's waveform on the host.
class DftAccumulator : public Accumulator {
 public:
  DftAccumulator(const Device& device, const Model& model, const YeeGrid& local_grid, const MonitorPlan& monitor)
      : model_(model),
        monitor_(monitor),
        count_(static_cast<u32>(monitor.frequencies.size())),
        sampler_(device, local_grid, monitor.points),
        phases_(device, model.max_batch * count_, "phases"),
        sums_(device, size_t{sampler_.count()} * count_, "spectra"),
        source_(count_ + (monitor.carrier ? 1 : 0)) {
    WEFT_EXPECTS(count_ != 0);
    // A frequency g aliases to rate - g. So at this rate, which has a tenth to spare, nothing below the sources' cutoff
    // lands on the monitor's frequencies.
    const double rate = 1.1 * (std::ranges::max(monitor.frequencies) + model.excitation.cutoff);
    every_ = static_cast<u64>(std::clamp(1 / (rate * model.clock.step), 1.0, 1e6));
    // The whole of a pulse counts in the divisor, even if the monitor starts later.
    if (model.excitation.first_waveform.end != infinity) {
      for (next_ = 1; next_ < monitor.first_step; next_ += every_) phases_at(next_);
    }
    next_ = std::max(next_, monitor.first_step);
  }

  void start_batch(Commands& commands, Batch batch) override {
    std::vector<vec2f> phases;
    for (u64 state = next_; state <= batch.end; state += every_) {
      for (const std::complex<double>& phase : phases_at(state)) phases.emplace_back(phase.real(), phase.imag());
    }
    if (!phases.empty()) commands.write(phases_.first(phases.size()), phases);
    first_phase_ = 0;
  }

  u64 next_state() const override { return next_; }

  void read_state(Commands& commands, const FieldViews& fields) override {
    sampler_.accumulate(commands, fields, phases_, first_phase_, count_, sums_);
    first_phase_ += count_;
    next_ += every_;
  }

  void persist(Archive& archive, u64 state) override {
    archive(source_, source_magnitude_, next_);
    archive.expect(source_.size() == count_ + (monitor_.carrier ? 1 : 0) && next_ > state &&
                   next_ >= monitor_.first_step);
    archive.buffer(sums_);
  }

  PartialRows<std::complex<f32>> spectrum(std::vector<Note>& notes) override {
    Spectrum spectrum = sums_.as<std::complex<f32>>().read();
    std::optional<double> unexcited;
    for (size_t f = 0; f < count_; ++f) {
      const double frequency = monitor_.frequencies[f];
      // Dividing by so weak a spectrum raises the fields' rounding noise of 1e-7 to a thousandth or more.
      const std::complex<double> source = divisor(f);
      if (std::abs(source) <= 1e-4 * source_magnitude_) unexcited = frequency;
      const std::complex<double> for_e =
          source == 0.0 ? 0
                        : model_.excitation.scale() /
                              (source * std::polar(1.0, two_pi * frequency * model_.excitation.first_offset));
      const std::complex<double> for_h =
          for_e * std::polar(1 / vacuum_impedance, -two_pi * frequency * model_.clock.step / 2);
      sampler_.for_each_run([&](u32 first, u32 end, bool is_electric) {
        for (size_t i = f * sampler_.count() + first; i < f * sampler_.count() + end; ++i) {
          const std::complex<double> value = std::complex<double>(spectrum[i]) * (is_electric ? for_e : for_h);
          spectrum[i] = {in_range(value.real()), in_range(value.imag())};
        }
      });
    }
    if (monitor_.carrier && model_.excitation.first_waveform.end != infinity) {
      notes.push_back(
          {monitor_.subject.place,
           fmt::format("the scene is nonlinear, so {} has the fields' Fourier transforms over one number, "
                       "{:.6g} s, which is that of the first waveform at {:g} Hz",
                       monitor_.subject.words, std::abs(source_.back()) * model_.clock.step, *monitor_.carrier)});
    }
    if (unexcited) {
      notes.push_back(
          {monitor_.subject.place,
           fmt::format("{} asks for {:g} Hz, where the first source has next to nothing, so its values there are noise",
                       monitor_.subject.words, *unexcited)});
    }
    return {sampler_.places(), std::move(spectrum)};
  }

 private:
  /// A carrier's phase is taken out as a shift in time, which keeps the harmonics in step with it.
  std::complex<double> divisor(size_t f) const {
    if (!monitor_.carrier) return source_[f];
    return std::polar(std::abs(source_.back()), std::arg(source_.back()) * monitor_.frequencies[f] / *monitor_.carrier);
  }

  /// The Hann window keeps a sine that is cut off in mid-period from leaking into other frequencies, and its negative
  /// frequency from leaking into its own. A harmonic may be a millionth of its pump, and needs the window's cube.
  double weight_at(u64 state) const {
    if (!monitor_.has_hann_window) return 1;
    const u64 first = monitor_.first_step;
    const double hann =
        squared(std::sin(std::numbers::pi * real(state + 1 - first) / real(model_.clock.steps + 2 - first)));
    return monitor_.carrier ? hann * hann * hann : hann;
  }

  /// Returns the weighted phase factors of a state, and adds the waveform at that state to its transform.
  std::vector<std::complex<double>> phases_at(u64 state) {
    const double time = model_.clock.time(state);
    const double value = model_.excitation.first_waveform.value(time + model_.excitation.first_offset);
    const double weight = weight_at(state);
    source_magnitude_ += weight * std::abs(value);
    std::vector<std::complex<double>> phases(count_);
    for (size_t f = 0; f < count_; ++f) {
      phases[f] = std::polar(weight, two_pi * monitor_.frequencies[f] * time);
      source_[f] += value * phases[f];
    }
    if (monitor_.carrier) source_.back() += value * std::polar(weight, two_pi * *monitor_.carrier * time);
    return phases;
  }

  const Model& model_;
  const MonitorPlan& monitor_;
  u32 count_;
  Sampler sampler_;
  Buffer<vec2f> phases_;
  Buffer<vec2f> sums_;
  std::vector<std::complex<double>> source_;  ///< It has a value for each frequency, and then one for a carrier.
  double source_magnitude_ = 0;
  u64 every_ = 1;
  u64 next_ = 1;
  u32 first_phase_ = 0;
};

}  // namespace

std::unique_ptr<Accumulator> Accumulator::make(const Device& device, const Model& model, const YeeGrid& local_grid,
                                               const MonitorPlan& monitor) {
  switch (monitor.kind) {
    case MonitorPlan::Kind::snapshots: return std::make_unique<SnapshotAccumulator>(device, model, local_grid, monitor);
    case MonitorPlan::Kind::dft: return std::make_unique<DftAccumulator>(device, model, local_grid, monitor);
    case MonitorPlan::Kind::time_series: break;
  }
  internal_error("a monitor of kind {} has no accumulator", static_cast<int>(monitor.kind));
}

}  // namespace weft::fdtd
