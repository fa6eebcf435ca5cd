// Power waves (Kurokawa, IEEE Trans. Microw. Theory Tech. 13(2), 1965). At a port of resistance R with the voltage V
// and the current I, the incident and the outgoing wave have the voltages
//
//   V⁺ = (V + R I) / 2      V⁻ = (V - R I) / 2      and      S = (V⁻ / √R) at one port / (V⁺ / √R) at another
//
// A port's own update makes R I = Vₛ - V exactly, for its generator's voltage Vₛ. So V⁺ = Vₛ / 2 and V⁻ = V - V⁺, and H
// need not be sampled. That holds half-way through a step, where V is the mean of two states: its phasor times cos φ,
// with φ = ω dt / 2. Taken so, a lossless structure has a unitary S at any time step.
//
// On a transmission line with the Courant number C, a wave advances by 2θ in a cell, where sin θ = sin φ / C. It
// carries the power |V⁺|² cos θ cos φ / 2R.
#include "fdtd/monitors/port_waves.hpp"

#include "fdtd/sources/inactive_sources.hpp"

namespace weft::fdtd {
namespace {

using PhasorRow = std::span<const std::complex<float>>;

/// Returns the voltage across a port, and takes the samples of its edges off the front of `samples`.
template <class Sum, class Sample>
Sum take_voltage(const Feed& feed, std::span<const Sample>& samples) {
  Sum voltage{};
  for (size_t i = 0; i < feed.edges.size(); ++i) voltage += feed.edges[i].voltage_weight * static_cast<Sum>(samples[i]);
  samples = samples.subspan(feed.edges.size());
  return voltage;
}

std::complex<double> take_mid_step_voltage(const Feed& feed, PhasorRow& samples, double frequency, const Clock& clock) {
  return take_voltage<std::complex<double>>(feed, samples) * std::cos(two_pi * frequency * clock.step / 2);
}

/// Returns the wave that reaches the end of a line whose source has the amplitude 1. The source adds to a current and
/// to a voltage, half a cell apart.
std::complex<double> wave_at_line_end(double theta, double phi) {
  return (std::polar(1.0, theta - phi) + std::polar(1.0, phi)) / (2 * std::cos(theta)) *
         std::polar(1.0, 2 * theta * (line_end - line_source));
}

MonitorPlan received_in_time(const Feed& load, const Clock& clock) {
  const auto finish = [=](const MonitorData& data, std::vector<Note>&) {
    Table table{{{"time_s"}, {"voltage_v"}, {"current_a"}}};
    for (std::span<const float> rows = data.rows; !rows.empty();) {
      const auto voltage = take_voltage<double>(load, rows);
      table.add_row({clock.time(table.rows()), voltage, voltage / load.resistance});
    }
    return table;
  };
  return {.kind = MonitorPlan::Kind::time_series, .finish = finish};
}

MonitorPlan received_spectrum(const MonitorContext& context, const Feed& load, const std::vector<double>& frequencies) {
  const Table empty{{{"frequency_hz"},
                     {"voltage_re"},
                     {"voltage_im"},
                     {context.grid.dimensions() == 3 ? "power_w" : "power_w_per_m"}}};
  const double depth = slab_depth(context.scene, context.grid);
  const auto finish = [=, clock = context.clock](const MonitorData& data, std::vector<Note>&) {
    Table table = empty;
    PhasorRow rows = data.spectrum;
    for (const double frequency : frequencies) {
      const std::complex<double> voltage = take_mid_step_voltage(load, rows, frequency, clock);
      table.add_row({frequency, voltage.real(), voltage.imag(), std::norm(voltage) / (2 * load.resistance * depth)});
    }
    return table;
  };
  return {.kind = MonitorPlan::Kind::dft, .frequencies = frequencies, .finish = finish};
}

}  // namespace

void append_edges(std::vector<SamplePoints>& points, const YeeGrid& grid, const Feed& feed) {
  for (const LumpedEdge& edge : feed.edges) {
    const Point at = grid.position(edge.node);
    points.push_back({edge.node.component, {std::vector{at[0]}, std::vector{at[1]}, std::vector{at[2]}}});
  }
}

std::optional<PortPowerMeter> PortPowerMeter::append_to(std::vector<SamplePoints>& points,
                                                        const MonitorContext& context) {
  const std::vector<Feed>& feeds = context.excitation.feeds;
  const std::vector<Source>& sources = context.scene.sources;
  if (feeds.empty() || std::ssize(feeds) < std::ssize(sources) - std::ranges::count_if(sources, is_switched_off))
    return {};
  PortPowerMeter meter;
  meter.feeds_ = feeds;
  meter.first_waveform_ = context.excitation.first_waveform;
  meter.clock_ = context.clock;
  meter.depth_ = slab_depth(context.scene, context.grid);
  for (const SamplePoints& each : points) meter.first_sample_ += each.count();
  for (const Feed& feed : feeds) append_edges(points, context.grid, feed);
  return meter;
}

/// Returns the spectrum of a generator's waveform over that by which all spectra are divided. Waveforms that never end
/// are compared under a Hann window over the second half of the run, as their fields are.
std::complex<double> PortPowerMeter::relative_spectrum(const Feed& feed, double frequency) const {
  if (!feed.waveform.value) return 1;
  const double end = std::max(feed.waveform.end, first_waveform_.end);
  const auto steps = static_cast<u64>(std::min(end / clock_.step + 1, real(clock_.steps)));
  std::complex<double> own;
  std::complex<double> first;
  for (u64 n = end == infinity ? steps / 2 : 0; n < steps; ++n) {
    const double time = clock_.time(n) + clock_.step / 2;
    const double weight = end == infinity ? squared(std::sin(two_pi * real(n) / real(steps))) : 1;
    const std::complex<double> phase = std::polar(weight, two_pi * frequency * time);
    own += feed.waveform.value(time) * phase;
    first += first_waveform_.value(time) * phase;
  }
  return first == 0.0 ? 0 : own / first;
}

PortPower PortPowerMeter::power(double frequency, PhasorRow row, double by_accepted,
                                std::span<Complex> by_sample) const {
  size_t sample = first_sample_;
  row = row.subspan(first_sample_);
  const double phi = two_pi * frequency * clock_.step / 2;
  const double theta = std::asin(std::min(std::sin(phi) / line_courant, 1.0));
  PortPower sum;
  for (const Feed& feed : feeds_) {
    const auto voltage = take_voltage<std::complex<double>>(feed, row) * (feed.is_line ? 1 : std::cos(phi));
    const std::complex<double> incident =
        feed.incident_voltage * relative_spectrum(feed, frequency) * (feed.is_line ? wave_at_line_end(theta, phi) : 1);
    const double factor = (feed.is_line ? std::cos(theta) * std::cos(phi) : 1) / (2 * feed.resistance * depth_);
    sum.incident += factor * std::norm(incident);
    sum.accepted += factor * (std::norm(incident) - std::norm(voltage - incident));
    for (size_t i = 0; by_accepted != 0 && i < feed.edges.size(); ++i) {
      by_sample[sample++] -= 2 * by_accepted * factor * feed.edges[i].voltage_weight *
                             (feed.is_line ? 1 : std::cos(phi)) * std::conj(voltage - incident);
    }
  }
  return sum;
}

MonitorPlan plan_receiver(const MonitorContext& context, size_t port) {
  const Feed& load = context.excitation.lumped_ports.at(port);
  const std::vector<double>& frequencies = std::get<LumpedPort>(context.scene.ports[port]).frequencies;
  MonitorPlan plan =
      frequencies.empty() ? received_in_time(load, context.clock) : received_spectrum(context, load, frequencies);
  append_edges(plan.points, context.grid, load);
  return plan;
}

}  // namespace weft::fdtd
