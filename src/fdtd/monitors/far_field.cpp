// The near-to-far-field transformation (Taflove and Hagness, Computational Electrodynamics, 3rd edition, chapter 8). A
// box with the outward normal n carries the equivalent currents J = n × H and M = -n × E. With N and L the integrals of
// J and M times exp(-ik r̂·r') over its points r', the far field in the direction r̂ is
//
//   E_θ = C (η N_θ + L_φ)      E_φ = C (η N_φ - L_θ)      C = ik / 4π in 3D, and -√(k / 8π) exp(-iπ/4) in 2D
//
// where k and η are the background's wavenumber and impedance.
#include "base/contract.hpp"
#include "fdtd/lossless_medium.hpp"
#include "fdtd/monitors/surface.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

using Complex = std::complex<double>;

/// A table of this many rows takes 800 MB.
constexpr double max_rows = 1e7;

struct NearToFarField {
  HuygensBox box;
  u32 dimensions;
  double index;
  double impedance;

  /// Returns E_θ and E_φ.
  std::array<Complex, 2> field(const Spectrum& fields, double frequency, double theta, double phi) const {
    const double k = two_pi * frequency * index / speed_of_light;
    const Point out{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)};
    const Point around{-std::sin(phi), std::cos(phi), 0};
    const Point down = cross(around, out);
    std::array<Complex, 2> sum;
    for (const Surface::Piece& piece : box.surface.pieces) {
      const auto [e, h] = integrals(piece, fields, -k * out);
      const Complex n = -piece.sign * impedance * h;
      const Complex l = -piece.sign * e;
      sum[0] += n * down[axis_of(piece.e.component)] + l * around[axis_of(piece.h)];
      sum[1] += n * around[axis_of(piece.e.component)] - l * down[axis_of(piece.h)];
    }
    const Complex factor = dimensions == 3 ? Complex(0, k / (2 * two_pi))
                                           : -std::polar(std::sqrt(k / (4 * two_pi)), -std::numbers::pi / 4);
    return {factor * sum[0], factor * sum[1]};
  }

  /// Returns the integrals of E and of H times `exp(i wave·r')` over a piece. That factor is a product over the axes.
  std::array<Complex, 2> integrals(const Surface::Piece& piece, const Spectrum& fields, const Point& wave) const {
    const Point center = center_of(box.surface.box);
    std::array<std::vector<Complex>, 3> factors;
    for (u32 a = 0; a < 3; ++a) {
      for (size_t i = 0; i < piece.widths[a].size(); ++i)
        factors[a].push_back(std::polar(piece.widths[a][i], wave[a] * (piece.e.coordinates[a][i] - center[a])));
    }
    std::array<Complex, 2> sums;
    size_t sample = piece.first_sample;
    for (Complex& sum : sums) {
      for (const Complex& z : factors[2]) {
        Complex layer;
        for (const Complex& y : factors[1]) {
          Complex row;
          for (const Complex& x : factors[0]) row += x * Complex(fields[sample++]);
          layer += y * row;
        }
        sum += z * layer;
      }
    }
    return sums;
  }
};

Table far_field_table(const NearToFarField& transform, const FarField& monitor, const Spectrum& spectrum, u32 threads) {
  WEFT_EXPECTS(spectrum.size() == monitor.frequencies.size() * transform.box.surface.samples);
  const bool is_3d = transform.dimensions == 3;
  const std::optional<IncidentWave>& wave = transform.box.wave;
  Table table{{{"frequency_hz"},
               {"theta_deg"},
               {"phi_deg"},
               {"e_theta_re"},
               {"e_theta_im"},
               {"e_phi_re"},
               {"e_phi_im"},
               {is_3d ? "intensity_w_per_sr" : "intensity_w_per_m_rad"},
               {"directivity"},
               {is_3d ? "cross_section_m2" : "cross_section_m"}}};
  const double all_around = is_3d ? 2 * two_pi : two_pi;
  const size_t samples = transform.box.surface.samples;
  const size_t phis = monitor.phi.size();
  detail::ThreadPool pool(threads);
  std::vector<std::array<Complex, 2>> far(monitor.theta.size() * phis);
  for (size_t f = 0; f < monitor.frequencies.size(); ++f) {
    const double frequency = monitor.frequencies[f];
    const Spectrum near = transform.box.scattered(std::span(spectrum).subspan(f * samples, samples), frequency);
    pool.run(static_cast<u32>(far.size()), [&](u32 first, u32 end) {
      for (size_t i = first; i < end; ++i)
        far[i] = transform.field(near, frequency, monitor.theta[i / phis] * two_pi / 360,
                                 monitor.phi[i % phis] * two_pi / 360);
    });
    const double power = transform.box.surface.flux(near);
    for (size_t i = 0; i < far.size(); ++i) {
      const auto [theta, phi] = far[i];
      const double square = std::norm(theta) + std::norm(phi);
      const double intensity = square / (2 * transform.impedance);
      table.add_row({frequency, monitor.theta[i / phis], monitor.phi[i % phis], theta.real(), theta.imag(), phi.real(),
                     phi.imag(), intensity, power > 0 ? all_around * intensity / power : 0,
                     wave ? all_around * square / squared(wave->amplitude) : 0});
    }
  }
  if (!wave) table.columns.pop_back();
  if (!is_3d) table.columns.erase(table.columns.begin() + 1);
  return table;
}

}  // namespace

MonitorPlan plan_monitor(const MonitorContext& context, const FarField& given) {
  const YeeGrid& grid = context.grid;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    if (grid.axes[a].pml[0] == 0 || grid.axes[a].pml[1] == 0)
      context.subject.refuse("needs open space all around, but a face on {} has no PML", "xyz"[a]);
  }
  FarField monitor = given;
  if (monitor.phi.empty()) monitor.phi = FarField::all_phi(grid.dimensions());
  if (monitor.theta.empty()) monitor.theta = FarField::all_theta();
  if (grid.dimensions() == 2) monitor.theta = {90};
  if (const double rows = real(monitor.frequencies.size()) * real(monitor.phi.size()) * real(monitor.theta.size());
      rows > max_rows)
    context.subject.refuse("asks for {:g} combinations of frequency and direction, and the most is {:g}", rows,
                           max_rows);

  const Material& background = context.scene.background;
  const NearToFarField transform{HuygensBox(context, monitor.surface), grid.dimensions(), refractive_index(background),
                                 wave_impedance(background)};
  require_lossless(background, context.subject);
  if (transform.box.has_layers)
    context.subject.refuse("needs a uniform background, but the plane wave falls on layers");
  MonitorPlan plan{.kind = MonitorPlan::Kind::dft, .frequencies = monitor.frequencies};
  transform.box.surface.add_points(plan.points);
  plan.finish = [=, threads = context.threads](const MonitorData& data, std::vector<Note>&) {
    return far_field_table(transform, monitor, data.spectrum, threads);
  };
  return plan;
}

}  // namespace weft::fdtd
