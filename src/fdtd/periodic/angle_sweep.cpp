#include "fdtd/periodic/angle_sweep.hpp"

#include "fdtd/monitored_frequencies.hpp"
#include "fdtd/periodic/bloch.hpp"
#include "fdtd/sources/default_pulse.hpp"
#include "fdtd/sources/oblique_wave.hpp"

namespace weft::fdtd {
namespace {

const PlaneWave* tilted_periodic_wave(const Scene& scene, const Source& source) {
  const auto* wave = std::get_if<PlaneWave>(&source);
  if (wave == nullptr || wave->angle == 0) return nullptr;
  for (size_t a = 0; a < scene.dimensions(); ++a) {
    const bool has_side = wave->region && (wave->region->min[a] > 0 || wave->region->max[a] < scene.size[a]);
    if (a != static_cast<size_t>(wave->axis) && (scene.faces[a][0].type != Boundary::periodic || has_side))
      return nullptr;
  }
  return wave;
}

/// Moves the values of one frequency from a run's result to the joined one. The run has `repeats` of that frequency.
void append_frequency(MonitorResult& all, const MonitorResult& own, size_t repeats) {
  if (const auto* phasors = std::get_if<Phasors>(&own)) {
    if (!std::holds_alternative<Phasors>(all)) all = Phasors{phasors->lattice, phasors->components};
    auto& joined = std::get<Phasors>(all);
    joined.at.push_back(phasors->at[0]);
    std::copy_n(phasors->values.begin(), phasors->values.size() / repeats, std::back_inserter(joined.values));
    return;
  }
  const auto& table = std::get<Table>(own);
  std::vector<Table::Column>& columns = std::get<Table>(all).columns;
  columns.resize(table.columns.size());
  for (size_t c = 0; c < columns.size(); ++c) {
    columns[c].name = table.columns[c].name;
    std::copy_n(table.columns[c].values.begin(), table.rows() / repeats, std::back_inserter(columns[c].values));
  }
}

class AngleSweep : public RunSequence {
 public:
  explicit AngleSweep(Discretization& discretization)
      : structure_(discretization.structure()),
        monitors_(discretization.scene().monitors),
        frequencies_(discretization.scene().monitored_frequencies()),
        duration_(discretization.scene().duration) {
    const Scene& scene = discretization.scene();
    const auto found =
        std::ranges::find_if(scene.sources, [&](const Source& each) { return tilted_periodic_wave(scene, each); });
    const Subject subject = subject_of(*found, static_cast<size_t>(found - scene.sources.begin()));
    wave_ = std::get<PlaneWave>(*found);
    if (scene.sources.size() > 1 || !scene.ports.empty())
      subject.refuse("has an angle between periodic faces, so the scene can have no other source and no port");
    if (has_bloch_phase(scene)) subject.refuse("has an angle, which sets the Bloch vector, so the scene can have none");
    const Waveform& waveform = wave_.waveform;
    if (frequencies_.empty() && waveform.end == infinity && waveform.band.low > 0 &&
        waveform.band.low == waveform.band.high)
      frequencies_ = {waveform.band.low};
    if (frequencies_.empty())
      subject.refuse(
          "has an angle between periodic faces, which holds at one frequency in each run. Give it a sine, or add "
          "a monitor with frequencies");
    for (size_t i = 0; i < monitors_.size(); ++i) {
      if (frequencies_of(monitors_[i]) != nullptr) continue;
      keeps_waveform_ = true;
      if (frequencies_.size() > 1)
        subject_of(monitors_[i], i)
            .refuse(
                "records in time, but the tilted wave takes a run for each of {} frequencies. "
                "Remove it, or keep one frequency",
                frequencies_.size());
    }
    keeps_waveform_ = waveform.value && (keeps_waveform_ || waveform.end == infinity);
    const CrossSection entry = periodic_entry(structure_.grid, wave_, subject);
    const Incidence incidence = Incidence::of(structure_.grid, wave_, entry.normal, subject);
    const WaveMedium medium(structure_, entry, discretization.clock(Rules::current).step, subject);
    for (const double frequency : frequencies_) {
      Point& turns = turns_.emplace_back(std::sin(incidence.angle) * frequency * medium.index(frequency) /
                                         speed_of_light * incidence.tilt);
      for (size_t a = 0; a < 3; ++a) turns[a] *= scene.size[a];
      check_bloch(scene, turns, subject.place);
    }
  }

  size_t count() const override { return frequencies_.size(); }

  void prepare(size_t run, Scene& working) const override {
    const double frequency = frequencies_[run];
    working.bloch = turns_[run];
    PlaneWave wave = wave_;
    wave.angle = 0;
    if (!keeps_waveform_) wave.waveform = pulse_for(working, structure_, {frequency, frequency});
    // A duration that was chosen for a short pulse must not cut this one off.
    if (!keeps_waveform_ && duration_) working.duration = *duration_ + wave.waveform.end;
    working.sources = {wave};
    working.monitors = monitors_;
    for (Monitor& monitor : working.monitors) {
      if (std::vector<double>* own = frequencies_of(monitor))
        std::erase_if(*own, [&](double each) { return each != frequency; });
    }
    std::erase_if(working.monitors,
                  [](const Monitor& each) { return frequencies_of(each) != nullptr && frequencies_of(each)->empty(); });
  }

  void join(std::vector<Results> runs, Results& all) const override {
    if (count() == 1 && runs.size() == 1) all.monitors = std::move(runs[0].monitors);
    for (const Monitor& monitor : count() > 1 ? monitors_ : std::vector<Monitor>()) {
      const std::vector<double>& own = *frequencies_of(monitor);
      for (const double frequency : own) {
        const auto run = static_cast<size_t>(std::ranges::lower_bound(frequencies_, frequency) - frequencies_.begin());
        if (run >= runs.size()) continue;
        append_frequency(all.monitors[name_of(monitor)], runs[run].monitors.at(name_of(monitor)),
                         static_cast<size_t>(std::ranges::count(own, frequency)));
      }
    }
  }

 private:
  const Structure& structure_;
  std::vector<Monitor> monitors_;
  std::vector<double> frequencies_;
  std::optional<double> duration_;
  PlaneWave wave_;
  bool keeps_waveform_ = false;
  std::vector<Point> turns_;
};

}  // namespace

bool needs_angle_sweep(const Scene& scene) {
  return std::ranges::any_of(scene.sources, [&](const Source& source) { return tilted_periodic_wave(scene, source); });
}

std::unique_ptr<RunSequence> make_angle_sweep(Discretization& discretization) {
  return std::make_unique<AngleSweep>(discretization);
}

}  // namespace weft::fdtd
