// The near-to-far-field transformation (Taflove and Hagness, Computational Electrodynamics, 3rd edition, chapter 8). A
// box with the outward normal n carries the equivalent currents J = n × H and M = -n × E. With N and L the integrals of
// J and M times exp(-ik r̂·r') over its points r', the far field in the direction r̂ is
//
//   E_θ = C (η N_θ + L_φ)      E_φ = C (η N_φ - L_θ)      C = ik / 4π in 3D, and -√(k / 8π) exp(-iπ/4) in 2D
//
// where k and η are the background's wavenumber and impedance.
//
// A ground plane adds an image of those currents (Balanis, Antenna Theory, chapter 4). If R reflects a vector in the
// plane and c is the box's centre, the image's far field is ∓R E(R r̂) exp(-ik r̂·(c' - c)), where c' is the centre's
// image and the minus sign is for an electric ground. A corner of two or three planes has three or seven images.
#include "base/contract.hpp"
#include "fdtd/lossless_medium.hpp"
#include "fdtd/monitors/pattern_table.hpp"
#include "fdtd/monitors/port_waves.hpp"
#include "fdtd/monitors/radiation_integral.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

using Complex = std::complex<double>;

/// A table of this many rows takes 80 MB for each column.
constexpr double max_rows = 1e7;

/// A direction that dips below a ground by less than this many radians is on its horizon, but for rounding.
constexpr double horizon_margin = 1e-9;

/// The integrals of E and then of H, for each piece of a box at one frequency.
using NearField = std::vector<RadiationIntegral>;

struct NearToFarField {
  HuygensBox box;
  u32 dimensions;
  double index;
  double impedance;

  /// Returns E_θ and E_φ of the box and its images. The angles are in radians.
  std::array<Complex, 2> field(const NearField& near, double frequency, double theta, double phi) const {
    const double k = wavenumber(frequency);
    const Point out{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)};
    const Point around{-std::sin(phi), std::cos(phi), 0};
    const auto hides = [&](const GroundPlane& ground) { return ground.height_of(out[ground.axis]) < -horizon_margin; };
    if (std::ranges::any_of(box.grounds, hides)) return {};
    std::array<Complex, 2> sum;
    for (u32 image = 0; image < 1U << box.grounds.size(); ++image) {
      Point its_out = out;
      Point its_around = around;
      Complex factor = 1;
      double handedness = 1;
      for (size_t i = 0; i < box.grounds.size(); ++i) {
        if ((image >> i & 1) == 0) continue;
        const GroundPlane& ground = box.grounds[i];
        const u32 a = ground.axis;
        its_out[a] = -out[a];
        its_around[a] = -around[a];
        handedness = -handedness;
        factor *= (ground.is_magnetic ? 1.0 : -1.0) *
                  std::polar(1.0, -2 * k * out[a] * (ground.coordinate - center_of(box.surface.box)[a]));
      }
      const auto [e_down, e_around] = field_in_free_space(near, k, its_out, its_around);
      sum[0] += factor * handedness * e_down;
      sum[1] += factor * e_around;
    }
    return sum;
  }

  /// Returns the components of the box's own field along `around × out` and along `around`.
  std::array<Complex, 2> field_in_free_space(const NearField& near, double k, const Point& out,
                                             const Point& around) const {
    const Point down = cross(around, out);
    std::array<Complex, 2> sum;
    for (size_t i = 0; i < box.surface.pieces.size(); ++i) {
      const Surface::Piece& piece = box.surface.pieces[i];
      const Complex n = -piece.sign * impedance * near[2 * i + 1](-k * out);
      const Complex l = -piece.sign * near[2 * i](-k * out);
      sum[0] += n * down[axis_of(piece.e.component)] + l * around[axis_of(piece.h)];
      sum[1] += n * around[axis_of(piece.e.component)] - l * down[axis_of(piece.h)];
    }
    const Complex factor = dimensions == 3 ? Complex(0, k / (2 * two_pi))
                                           : -std::polar(std::sqrt(k / (4 * two_pi)), -std::numbers::pi / 4);
    return {factor * sum[0], factor * sum[1]};
  }

  double wavenumber(double frequency) const { return two_pi * frequency * index / speed_of_light; }

  NearField prepare(const Spectrum& fields, double frequency, size_t directions, detail::ThreadPool& pool) const {
    NearField near(2 * box.surface.pieces.size());
    pool.run(static_cast<u32>(near.size()), [&](u32 first, u32 end) {
      for (size_t i = first; i < end; ++i) {
        const Surface::Piece& piece = box.surface.pieces[i / 2];
        const size_t count = piece.e.count();
        near[i] = {piece, std::span(fields).subspan(piece.first_sample + i % 2 * count, count),
                   center_of(box.surface.box), wavenumber(frequency), directions << box.grounds.size()};
      }
    });
    return near;
  }
};

Table far_field_table(const NearToFarField& transform, const std::optional<PortPowerMeter>& meter,
                      const FarField& monitor, const Spectrum& spectrum, u32 threads) {
  const size_t samples = transform.box.surface.samples;
  const size_t width = spectrum.size() / monitor.frequencies.size();
  WEFT_EXPECTS(meter ? width > samples : width == samples);
  const std::optional<IncidentWave>& wave = transform.box.wave;
  PatternTable table({transform.dimensions == 3, transform.impedance,
                      wave ? std::optional(wave->amplitude) : std::nullopt, meter.has_value()});
  const size_t phis = monitor.phi.size();
  detail::ThreadPool pool(threads);
  std::vector<std::array<Complex, 2>> far(monitor.theta.size() * phis);
  for (size_t f = 0; f < monitor.frequencies.size(); ++f) {
    const double frequency = monitor.frequencies[f];
    const auto row = std::span(spectrum).subspan(f * width, width);
    const Spectrum scattered = transform.box.scattered(row.first(samples), frequency);
    const NearField near = transform.prepare(scattered, frequency, far.size(), pool);
    const PortPower fed = meter ? meter->power(frequency, row) : PortPower();
    pool.run(static_cast<u32>(far.size()), [&](u32 first, u32 end) {
      for (size_t i = first; i < end; ++i)
        far[i] = transform.field(near, frequency, monitor.theta[i / phis] * two_pi / 360,
                                 monitor.phi[i % phis] * two_pi / 360);
    });
    const double power = transform.box.surface.flux(scattered);
    for (size_t i = 0; i < far.size(); ++i)
      table.add_row({frequency, monitor.theta[i / phis], monitor.phi[i % phis], far[i][0], far[i][1], power,
                     fed.accepted, fed.incident});
  }
  return table.take();
}

}  // namespace

MonitorPlan plan_monitor(const MonitorContext& context, const FarField& given) {
  const YeeGrid& grid = context.grid;
  FarField monitor = given;
  if (monitor.phi.empty()) monitor.phi = FarField::all_phi(grid.dimensions());
  if (monitor.theta.empty()) monitor.theta = FarField::all_theta();
  if (grid.dimensions() == 2) monitor.theta = {90};
  if (const double rows = real(monitor.frequencies.size()) * real(monitor.phi.size()) * real(monitor.theta.size());
      rows > max_rows)
    context.subject.refuse("asks for {:g} combinations of frequency and direction, and the most is {:g}", rows,
                           max_rows);

  const Material& background = context.scene.background;
  const Surface surface(grid, monitor.surface, context.subject);
  if (surface.normal) context.subject.refuse("needs a box, and is flat on {}", "xyz"[*surface.normal]);
  const NearToFarField transform{HuygensBox(context, monitor.surface, find_ground_planes(context, surface.box)),
                                 grid.dimensions(), refractive_index(background), wave_impedance(background)};
  require_lossless(background, context.subject);
  if (transform.box.has_layers)
    context.subject.refuse("needs a uniform background, but the plane wave falls on layers");
  MonitorPlan plan{.kind = MonitorPlan::Kind::dft, .frequencies = monitor.frequencies};
  transform.box.surface.add_points(plan.points);
  // The first release's checkpoints hold no spectra of the ports' edges.
  const std::optional<PortPowerMeter> meter =
      grid.rules == Rules::first_release ? std::nullopt : PortPowerMeter::append_to(plan.points, context);
  plan.finish = [=, threads = context.threads](const MonitorData& data, std::vector<Note>&) {
    return far_field_table(transform, meter, monitor, data.spectrum, threads);
  };
  return plan;
}

}  // namespace weft::fdtd
