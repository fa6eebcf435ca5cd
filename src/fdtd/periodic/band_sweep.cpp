// At each wave vector, dipoles ring the cell, and harmonic inversion finds what goes on ringing. The dipoles and the
// probes lie at scattered points of no symmetry, so no mode has a node at all of them.
#include "fdtd/periodic/band_sweep.hpp"

#include "fdtd/checker.hpp"
#include "fdtd/periodic/bloch.hpp"
#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {
namespace {

constexpr size_t max_wave_vectors = 10'000;

/// A run with no duration listens for so many periods of the band's highest frequency.
constexpr double default_band_periods = 300;

class BandSweep : public RunSequence {
 public:
  explicit BandSweep(Discretization& discretization)
      : bands_(discretization.scene().bands.value()), vectors_(bands_.wave_vectors()) {
    const Scene& scene = discretization.scene();
    const Waveform pulse = Waveform::pulse(bands_.band);
    sources_ = scene.sources;
    duration_ = scene.duration.value_or(pulse.end + default_band_periods / bands_.band.high);
    const Band heard{std::max(bands_.band.low, 1e-3 * bands_.band.high), bands_.band.high};
    const int points_each = discretization.grid().mode == Mode::tmz ? 4 : 2;
    for (const Component component : scene.components()) {
      for (int i = 0; i < points_each && is_electric(component); ++i) {
        monitors_.emplace_back(Resonances{fmt::format("bands {}", monitors_.size()), component,
                                          next_point(discretization.structure()), heard});
        if (scene.sources.empty()) add_dipole(discretization, component, pulse);
      }
    }
  }

  size_t count() const override { return vectors_.size(); }

  void prepare(size_t run, Scene& working) const override {
    working.bands.reset();
    working.bloch = vectors_[run];
    working.sources = sources_;
    working.monitors = monitors_;
    working.duration = duration_;
    working.decay.reset();
  }

  void join(std::vector<Results> runs, Results& all) const override {
    // The probes are not the user's, and it is enough if one of them has resolved all that it hears.
    const auto is_of_probe = [](const Note& note) { return note.place.starts_with("monitors"); };
    const auto is_unresolved = [&](const Note& note) {
      return is_of_probe(note) && note.text.ends_with("run for longer");
    };
    std::erase_if(all.notes, is_of_probe);
    Table table{{{"kx"}, {"ky"}, {"kz"}, {"frequency_hz"}, {"q"}}};
    for (size_t run = 0; run < runs.size(); ++run) {
      if (std::ranges::count_if(runs[run].notes, is_unresolved) == std::ssize(monitors_)) {
        all.notes.push_back(
            {"bands", fmt::format("at the wave vector ({:g}), some modes cannot be told apart and are left "
                                  "out; give a duration above {:.2g} s",
                                  fmt::join(vectors_[run], ", "), duration_)});
      }
      for (const auto& [frequency, q] : distinct_modes(runs[run]))
        table.add_row({vectors_[run][0], vectors_[run][1], vectors_[run][2], frequency, q});
    }
    all.monitors.emplace(Bands::result_name, std::move(table));
  }

 private:
  /// The points follow Roberts's sequence, which fills a box evenly. On an open axis they keep to the shapes.
  Point next_point(const Structure& structure) {
    constexpr Point steps{0.8191725134, 0.6710436067, 0.5497004779};
    const YeeGrid& grid = structure.grid;
    const Subject subject{"bands", "the band diagram"};
    const Box open = inflated(grid.interior_part(everywhere, subject), grid, -0.25);
    for (int attempt = 0; attempt < 2000; ++attempt) {
      ++drawn_;
      Node node{grid.mode == Mode::tmz ? Component::ez : Component::ex, {}};
      Point point{};
      for (u32 a = 0; a < grid.dimensions(); ++a) {
        point[a] = std::lerp(open.min[a], open.max[a], std::fmod(0.5 + real(drawn_) * steps[a], 1.0));
        node.index[a] = std::min(grid.axes[a].nearest_plane(point[a]), grid.axes[a].cells - 1);
      }
      const bool is_open =
          std::ranges::any_of(grid.axes, [](const GridAxis& axis) { return axis.pml[0] + axis.pml[1] != 0; });
      const EffectiveMedium medium = effective_medium_at(structure, node);
      const bool guides = medium.eps_or_mu > 1.01 * structure.materials[0].permittivity;
      if (!structure.is_good_conductor(medium.conductivity) && (guides || !is_open || attempt > 1000)) return point;
    }
    subject.refuse("finds no room for its sources outside the conductors");
  }

  /// Under mirrors, it adds the dipole's images too.
  void add_dipole(Discretization& discretization, Component component, const Waveform& pulse) {
    const Point point = next_point(discretization.structure());
    std::vector<Current> dipoles{{"", component, {point, point}, 1, pulse}};
    for (u32 a = 0; a < 3; ++a) {
      const GridAxis& axis = discretization.grid().axes[a];
      for (size_t i = axis.is_mirrored() ? dipoles.size() : 0; i-- > 0;) {
        Current image = dipoles[i];
        image.region.min[a] = image.region.max[a] = axis.length - image.region.min[a];
        image.amplitude *= axis.parity(is_staggered(component, a));
        dipoles.push_back(image);
      }
    }
    sources_.insert(sources_.end(), dipoles.begin(), dipoles.end());
  }

  /// Several probes hear most modes. The one that hears a mode loudest gives its frequency and its Q.
  std::map<double, double> distinct_modes(const Results& results) const {
    std::vector<Point> heard;
    for (const Monitor& monitor : monitors_) {
      const Table& table = results.table(name_of(monitor));
      for (size_t i = 0; i < table.rows(); ++i)
        heard.push_back({table["amplitude"][i], table["frequency_hz"][i], table["q"][i]});
    }
    std::ranges::sort(heard, std::greater());
    std::map<double, double> modes;
    for (const auto& [amplitude, frequency, q] : heard) {
      const double width = std::max(0.05 / duration_, 0.25 * frequency / q);
      if (modes.lower_bound(frequency - width) == modes.upper_bound(frequency + width)) modes[frequency] = q;
    }
    return modes;
  }

  Bands bands_;
  std::vector<Point> vectors_;
  std::vector<Source> sources_;
  std::vector<Monitor> monitors_;
  double duration_;
  size_t drawn_ = 0;
};

}  // namespace

std::vector<Point> Bands::wave_vectors() const {
  std::vector<Point> all;
  for (size_t corner = 0; corner < path.size(); ++corner) {
    for (size_t i = 1; corner > 0 && i + 1 < points; ++i)
      all.push_back(path[corner - 1] + real(i) / real(points - 1) * (path[corner] - path[corner - 1]));
    all.push_back(path[corner]);
  }
  return all;
}

void check_bands(const Scene& scene, const Bands& bands) {
  const Checker check{{"bands", "the band diagram"}};
  check.not_empty(bands.path, "path");
  check.within(real(bands.points), {2, max_wave_vectors}, "a count of points of");
  check.within(real(bands.path.size() - 1) * real(bands.points - 1) + 1, {1, max_wave_vectors},
               "a count of wave vectors of");
  check.within(bands.band.low, {0, max_magnitude}, "a band from");
  check.positive(bands.band.high - bands.band.low, "a band of width");
  for (const Point& corner : bands.path) check_bloch(scene, corner, "bands");
  if (has_bloch_phase(scene)) check.subject.refuse("sets the Bloch vector itself, so the scene can have none");
  if (scene.s_parameters || !scene.monitors.empty() || !scene.ports.empty())
    check.subject.refuse("takes the place of monitors and ports. For a mode's fields, run its Bloch vector on its own");
  if (scene.decay) refuse_input("decay", "the modes of a band diagram may never decay: give a duration, or no end");
}

std::unique_ptr<RunSequence> make_band_sweep(Discretization& discretization) {
  return std::make_unique<BandSweep>(discretization);
}

}  // namespace weft::fdtd
