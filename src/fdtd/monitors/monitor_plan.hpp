// Each monitor becomes a plan: the points that the device must sample, and a function that makes the result from those
// samples.
#pragma once

#include "fdtd/math/complex.hpp"
#include "fdtd/sources/excitation.hpp"

namespace weft::fdtd {

/// One component at each combination of coordinates, with x running fastest.
struct SamplePoints {
  Component component;
  std::array<std::vector<double>, 3> coordinates;

  Index size() const { return {coordinates[0].size(), coordinates[1].size(), coordinates[2].size()}; }
  size_t count() const { return Lattice{.size = size()}.count(); }
  Point point(const Index& i) const { return {coordinates[0][i[0]], coordinates[1][i[1]], coordinates[2][i[2]]}; }
};

using Spectrum = std::vector<std::complex<float>>;

/// What was recorded for a monitor, in SI units. Each row has all its samples.
struct MonitorData {
  std::vector<float> rows;              ///< There is a row for each step, or for each snapshot so far.
  Spectrum spectrum;                    ///< There is a row for each frequency.
  const Spectrum* reference = nullptr;  ///< The spectrum of the normalising run, if the monitor needs it.

  std::span<const std::complex<float>> row(size_t frequency, size_t width) const {
    return std::span(spectrum).subspan(frequency * width, width);
  }
};

/// A value that is linear in some of a row's phasors.
struct LinearForm {
  size_t first_sample = 0;
  ComplexVector weights{};
  Complex constant{};

  Complex operator()(std::span<const std::complex<float>> row) const {
    return constant + weighted_sum(weights, row.subspan(first_sample));
  }

  /// Adds `factor` times its derivative by each phasor.
  void add_to(std::span<Complex> row, Complex factor) const { add_scaled(row.subspan(first_sample), factor, weights); }
};

using MonitorResult = std::variant<Table, Frames, Phasors>;

struct MonitorPlan {
  enum class Kind { time_series, snapshots, dft };

  Kind kind;
  std::vector<SamplePoints> points;
  std::vector<u64> steps;  ///< The steps of the snapshots, in rising order.
  std::vector<double> frequencies;
  u64 first_step = 0;  ///< The step from which a spectrum accumulates.
  /// Whether a spectrum weighs its steps by a Hann window, from the first step to the run's end.
  bool has_hann_window = false;
  bool needs_reference = false;
  /// If it is set, the whole spectrum is divided by the source's at this one frequency (nonlinear_spectra.cpp).
  std::optional<double> carrier{};
  bool gives_result = true;  ///< If it is not set, `finish` is called only for what it does.
  std::function<MonitorResult(MonitorData, std::vector<Note>&)> finish;
  /// Takes the derivatives of an objective by the result, in that result's shape. It adds to `by_sample` the g of each
  /// phasor F, such that the objective changes by Re Σ g δF. A plan that has no gradient leaves it empty.
  std::function<void(const MonitorData&, const MonitorResult& sensitivity, std::span<Complex> by_sample)> pull_back;
  std::string name;
  Subject subject;

  size_t samples() const {
    size_t count = 0;
    for (const SamplePoints& each : points) count += each.count();
    return count;
  }
};

/// What the code for each kind of monitor works with.
struct MonitorContext {
  const Scene& scene;
  const Structure& structure;
  const Excitation& excitation;
  const YeeGrid& grid;
  Clock clock;
  Subject subject;
  u32 threads;
  std::vector<Note>& notes;
};

MonitorPlan plan_monitor(const MonitorContext& context, const Probe& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const Resonances& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const Snapshots& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const FrequencyFields& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const Flux& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const Transmission& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const Scattering& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const FarField& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const Modes& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const ModeFields& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const ModeAmplitudes& monitor);
MonitorPlan plan_monitor(const MonitorContext& context, const Diffraction& monitor);

Lattice lattice_in(const YeeGrid& grid, const Region& region, const Subject& subject);

std::vector<SamplePoints> points_on(const YeeGrid& grid, const Lattice& lattice,
                                    const std::vector<Component>& components, const Subject& subject);

}  // namespace weft::fdtd
