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

  /// Calls `visit(its direction, its φ̂, the factors on its E_θ and E_φ)` for the box and each of its images. The angles
  /// are in degrees.
  template <class Visit>
  void for_images(double k, double theta, double phi, const Visit& visit) const {
    theta = theta * two_pi / 360;
    phi = phi * two_pi / 360;
    const Point out{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)};
    const Point around{-std::sin(phi), std::cos(phi), 0};
    const auto hides = [&](const GroundPlane& ground) { return ground.height_of(out[ground.axis]) < -horizon_margin; };
    if (std::ranges::any_of(box.grounds, hides)) return;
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
      visit(its_out, its_around, std::array{factor * handedness, factor});
    }
  }

  /// Returns what the integrals of a piece's E and of its H give to E_θ and to E_φ, in free space.
  std::array<std::array<Complex, 2>, 2> weights(const Surface::Piece& piece, double k, const Point& out,
                                                const Point& around) const {
    const Point down = cross(around, out);
    const Complex factor =
        -piece.sign * (dimensions == 3 ? Complex(0, k / (2 * two_pi))
                                       : -std::polar(std::sqrt(k / (4 * two_pi)), -std::numbers::pi / 4));
    const u32 e = axis_of(piece.e.component);
    const u32 h = axis_of(piece.h);
    return {{{factor * around[h], -factor * down[h]}, {factor * impedance * down[e], factor * impedance * around[e]}}};
  }

  /// Returns E_θ and E_φ.
  std::array<Complex, 2> field(const NearField& near, double frequency, double theta, double phi) const {
    const double k = wavenumber(frequency);
    std::array<Complex, 2> sum;
    for_images(k, theta, phi, [&](const Point& out, const Point& around, const std::array<Complex, 2>& factors) {
      for (size_t i = 0; i < near.size(); ++i) {
        const Complex integral = near[i](-k * out);
        const std::array<Complex, 2> weight = weights(box.surface.pieces[i / 2], k, out, around)[i % 2];
        for (size_t c = 0; c < 2; ++c) sum[c] += factors[c] * weight[c] * integral;
      }
    });
    return sum;
  }

  /// Adds the derivatives of Re (by[0] E_θ + by[1] E_φ).
  void pull_back(const PatternPoint& point, const std::array<Complex, 2>& by, std::span<Complex> by_sample) const {
    const double k = wavenumber(point.frequency);
    for_images(k, point.theta, point.phi,
               [&](const Point& out, const Point& around, const std::array<Complex, 2>& factors) {
                 for (const Surface::Piece& piece : box.surface.pieces) {
                   std::array<Complex, 2> by_integral;
                   const auto all = weights(piece, k, out, around);
                   for (size_t i = 0; i < 2; ++i)
                     by_integral[i] = by[0] * factors[0] * all[i][0] + by[1] * factors[1] * all[i][1];
                   size_t sample = piece.first_sample;
                   for_each_index({}, piece.e.size(), [&](const Index& i) {
                     const Complex phase =
                         std::polar(piece.area_at(i), -k * dot(out, piece.e.point(i) - center_of(box.surface.box)));
                     by_sample[sample] += by_integral[0] * phase;
                     by_sample[sample++ + piece.e.count()] += by_integral[1] * phase;
                   });
                 }
               });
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

/// A far field's monitor, once it is laid on the grid.
struct RadiationPattern {
  NearToFarField transform;
  std::optional<PortPowerMeter> meter;
  FarField monitor;
  u32 threads;

  PatternTable::Setting setting() const {
    const std::optional<IncidentWave>& wave = transform.box.wave;
    return {transform.dimensions == 3, transform.impedance, wave ? std::optional(wave->amplitude) : std::nullopt,
            meter.has_value()};
  }

  /// Calls `visit(index of the frequency, its phasors, the scattered ones, the points of the pattern)`.
  template <class Visit>
  void for_frequencies(const MonitorData& data, const Visit& visit) const {
    const size_t samples = transform.box.surface.samples;
    const size_t width = data.spectrum.size() / monitor.frequencies.size();
    WEFT_EXPECTS(meter ? width > samples : width == samples);
    const size_t phis = monitor.phi.size();
    detail::ThreadPool pool(threads);
    std::vector<PatternPoint> points(monitor.theta.size() * phis);
    for (size_t f = 0; f < monitor.frequencies.size(); ++f) {
      const double frequency = monitor.frequencies[f];
      const auto row = data.row(f, width);
      const Spectrum scattered = transform.box.scattered(row.first(samples), frequency);
      const NearField near = transform.prepare(scattered, frequency, points.size(), pool);
      const PortPower fed = meter ? meter->power(frequency, row) : PortPower();
      const double power = transform.box.surface.flux(scattered);
      pool.run(static_cast<u32>(points.size()), [&](u32 first, u32 end) {
        for (size_t i = first; i < end; ++i) {
          const double theta = monitor.theta[i / phis];
          const double phi = monitor.phi[i % phis];
          const auto [e_theta, e_phi] = transform.field(near, frequency, theta, phi);
          points[i] = {frequency, theta, phi, e_theta, e_phi, power, fed.accepted, fed.incident};
        }
      });
      visit(f, row, scattered, points);
    }
  }

  Table table(const MonitorData& data) const {
    PatternTable all(setting());
    for_frequencies(data, [&](size_t, auto, const Spectrum&, const std::vector<PatternPoint>& points) {
      for (const PatternPoint& point : points) all.add_row(point);
    });
    return all.take();
  }

  void pull_back(const MonitorData& data, const Table& sensitivity, std::span<Complex> by_sample) const {
    for_frequencies(data, [&](size_t f, auto row, const Spectrum& scattered, const std::vector<PatternPoint>& points) {
      const std::span<Complex> out = by_sample.subspan(f * row.size());
      PatternPoint sum{};
      for (size_t i = 0; i < points.size(); ++i) {
        const std::optional<PatternPoint> by =
            PatternTable::derivatives(setting(), points[i], sensitivity, f * points.size() + i);
        if (!by) continue;
        transform.pull_back(points[i], {std::conj(by->e_theta), std::conj(by->e_phi)}, out);
        sum.radiated_power += by->radiated_power;
        sum.accepted_power += by->accepted_power;
      }
      transform.box.surface.pull_back_flux(scattered, sum.radiated_power, out);
      if (meter) meter->power(monitor.frequencies[f], row, sum.accepted_power, out);
    });
  }
};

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
  const auto pattern =
      std::make_shared<const RadiationPattern>(RadiationPattern{transform, meter, monitor, context.threads});
  plan.finish = [=](const MonitorData& data, std::vector<Note>&) { return pattern->table(data); };
  plan.pull_back = [=](const MonitorData& data, const MonitorResult& sensitivity, std::span<Complex> by_sample) {
    pattern->pull_back(data, std::get<Table>(sensitivity), by_sample);
  };
  return plan;
}

}  // namespace weft::fdtd
