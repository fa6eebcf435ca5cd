// All sources become weights on nodes, times signals that the host works out in doubles for each step.
#pragma once

#include <complex>

#include "fdtd/circuits/placement.hpp"
#include "fdtd/clock.hpp"
#include "fdtd/grid/cpml.hpp"
#include "fdtd/solver/port.hpp"
#include "fdtd/sources/incident_wave.hpp"
#include "fdtd/structure/couplings.hpp"
#include "fdtd/structure/pml_media.hpp"
#include "fdtd/symmetry/source_symmetry.hpp"

namespace weft::fdtd {

/// Computes a source's signals, in V/m, for the step from `n` to `n + 1`. It must be called for each step in order.
struct SignalGenerator {
  Subject subject;
  u32 count;
  std::function<void(u64 n, std::span<double> signals)> evaluate;
};

/// A port, with the nodes from which each subdomain computes its own offsets.
struct PortSite {
  DrivenEdge port;
  Node edge;
  std::array<std::optional<Node>, 4> loop{};
};

/// What is needed to make a transmission line's table of results.
struct LinePort {
  std::string name;
  size_t port;
  double length;
  double resistance;
  SignalGenerator signals;
  /// The edge's own capacitance over that of a cell of the line. It has no value if the line ends as gprMax's does.
  std::optional<double> edge_capacitance;
  double sign =
      1;  ///< The factor on the history of `port`, which may be the line's image. It is 0 if a mirror shorts it.
};

/// A resistance across some edges, behind which a generator may send a wave.
struct Feed {
  LumpedSite edges;
  double resistance;
  double incident_voltage = 0;  ///< The amplitude of that wave.
  bool is_line = false;
  Waveform waveform{};  ///< It is empty for the waveform by which spectra are divided.
};

class SourceBuilder;

class Excitation {
 public:
  /// `default_pulse` is the waveform of the sources that have none, and of the excited port, which is an index into
  /// `Scene::port_names`. `drive` may add a last source with that waveform.
  Excitation(const Scene& scene, const Structure& structure, const PmlMedia& pml_media, const Clock& clock,
             const Waveform& default_pulse, const CircuitLayout& circuit, std::optional<size_t> excited_port,
             u32 threads, const std::function<void(SourceBuilder&)>& drive = {});

  /// For each field, it maps a quad's number to the sources there.
  std::array<std::map<u64, QuadSources>, 2> quad_sources;
  /// Under a Bloch vector, these have the source terms of the imaginary part, and nothing else.
  std::array<std::map<u64, QuadSources>, 2> imaginary_sources;
  LumpedEdges lumped_edges;
  std::vector<PortSite> ports;
  std::vector<LinePort> lines;
  std::vector<Feed> lumped_ports;  ///< There is one for each of the scene's lumped ports.
  std::vector<Feed> feeds;         ///< These are the ports and the sources with a resistance that send a wave.
  std::vector<IncidentWave> waves;
  std::vector<Note> notes;
  SourceSymmetry symmetry;
  PmlSettings pml;  ///< It suits the sources' band.

  u32 signal_count = 0;
  double end = 0;  ///< The time at which the last waveform ends.
  double lowest = infinity;
  double highest = 0;
  double cutoff = 0;
  bool has_poles = false;  ///< Whether a lumped element has any.

  /// Whether all the sources that are switched on are sines, so that the fields settle to a steady state.
  bool is_steady = true;

  /// These are the first source that is switched on, its waveform, and the time at which it reads that waveform in the
  /// step that ends at time 0. Spectra are divided by the spectrum of that waveform.
  size_t first_source = 0;
  Waveform first_waveform;
  double first_offset = 0;

  /// Returns what 1 on the device is in V/m. It is a power of two near the strongest signal, so scaling rounds nothing.
  double scale() const { return peak_ > 0 ? std::exp2(std::round(std::log2(peak_))) : 1; }

  /// Refuses sources that lack the symmetry of the grid's mirrors, and then keeps only what lies on stepped nodes.
  void fold_at_mirrors(const YeeGrid& grid, const Clock& clock);

  /// Computes the signals of step `n` in the device's units. Throws if a waveform is not finite.
  void evaluate(u64 n, std::span<f32> signals);

 private:
  friend class SourceBuilder;

  void include_waveform(const Waveform& waveform, const Subject& subject, const Structure& structure,
                        const Clock& clock);

  u32 threads_;
  std::vector<SignalGenerator> generators_;
  std::vector<double> row_;
  double peak_ = 0;
};

/// What the code for each kind of source works with.
class SourceBuilder {
 public:
  SourceBuilder(Excitation& into, const Scene& of, const Structure& in, const Clock& by, Subject about, Waveform with)
      : excitation(into),
        scene(of),
        structure(in),
        grid(in.grid),
        clock(by),
        subject(std::move(about)),
        waveform(std::move(with)) {}

  Excitation& excitation;
  const Scene& scene;
  const Structure& structure;
  const YeeGrid& grid;
  const Clock& clock;
  const Subject subject;
  const Waveform waveform;

  /// If it is set, currents get the phase of the scene's Bloch vector, which is 0 at this point.
  std::optional<Point> bloch_origin;

  /// Adds `count` signals that peak near `unit` times the waveform, and returns the number of the first. `offset` is
  /// the time at which the source acts, counted from the end of a step.
  u32 add_signals(u32 count, double unit, double offset, std::function<void(u64, std::span<double>)> evaluate);

  /// Adds `weight × signal` to a node's curl.
  void add_current(const Node& node, double weight, u32 signal);
  void add_conductivity(const Node& node, double conductivity);
  void add_permittivity(const Node& node, double permittivity);
  void add_pole(const Node& node, const PoleTerm& term, double weight);

  /// Returns whether spectra are divided by the waveform of the next signals that are added.
  bool is_first() const { return excitation.generators_.size() == excitation.first_source; }

  u32 threads() const { return excitation.threads_; }

  /// Refuses the source if all these nodes lie in conductors.
  void require_free(const std::vector<Node>& nodes) const;
};

void add_source(SourceBuilder& builder, const Current& current);
void add_source(SourceBuilder& builder, const PlaneWave& wave);
void add_source(SourceBuilder& builder, const VoltageSource& source);
void add_source(SourceBuilder& builder, const TransmissionLine& line);
void add_source(SourceBuilder& builder, const ModeSource& source);
void add_source(SourceBuilder& builder, const Beam& beam);
void add_mode_port(SourceBuilder& builder, const ModePort& port, size_t excited_mode);
void add_element(SourceBuilder& builder, const LumpedSite& site, const LumpedElement& element);
void add_lumped_port(SourceBuilder& builder, const LumpedSite& site, const LumpedPort& port, bool is_excited);

/// `history` has v and j at the line's port after each step, in V/m.
Table line_table(const LinePort& line, const Clock& clock, const std::vector<std::array<double, 2>>& history);

}  // namespace weft::fdtd
