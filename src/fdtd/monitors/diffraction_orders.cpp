// The plane waves of a periodic cell are orthogonal under the product that gives the power. So the amplitude of a wave
// (e, h) of unit power in the fields (E, H) is ¼ ∫ (E × h* + e* × H) · n dA, where n is the way that it crosses the
// plane. That ignores the waves that cross it the other way.
#include "fdtd/monitors/diffraction_orders.hpp"

#include "fdtd/periodic/bloch.hpp"

namespace weft::fdtd {
namespace {

/// Returns the power that the scene's plane wave sends through each unit of a plane across it.
std::function<double(double)> incident_intensity(const MonitorContext& context, const Surface& surface) {
  const Subject& subject = context.subject;
  if (context.excitation.waves.empty() || context.scene.sources.size() != 1)
    subject.refuse("needs a plane wave as the scene's only source");
  const IncidentWave& wave = context.excitation.waves[0];
  if (wave.axis != surface.normal) subject.refuse("needs its plane across the plane wave's axis, {}", "xyz"[wave.axis]);
  if (!wave.has_only_entry) subject.refuse("needs a plane wave that fills the cell, with no sides and no far end");
  if (std::abs(surface.box.min[wave.axis] - wave.entry) < context.grid.axes[wave.axis].smallest_width() / 2)
    subject.refuse("lies on the plane where the wave enters, at {:g} m; move it a cell or more", wave.entry);
  if (wave.oblique) return wave.oblique->intensity;
  return [line = IncidentLine(context.structure, wave, *wave.layers, context.clock.step)](double frequency) {
    return line.intensity(frequency);
  };
}

}  // namespace

DiffractionOrders::DiffractionOrders(const MonitorContext& context, const Box& plane)
    : surface(context.grid, plane, context.subject),
      medium_(context.structure, CrossSection(context.grid, plane, context.subject), context.clock.step,
              context.subject),
      bloch_(bloch_wave_vector(context.scene)),
      periods_(context.scene.size) {
  const YeeGrid& grid = context.grid;
  const u32 normal = surface.normal.value();
  cell_ = grid.axes[normal].width_around(surface.box.min[normal]);
  bloch_[normal] = 0;
  for (const u32 a : {(normal + 1) % 3, (normal + 2) % 3}) {
    const GridAxis& axis = grid.axes[a];
    if (grid.has(component_of(Field::electric, a))) polarizations_.push_back(unit_vector(a));
    if (axis.is_flat()) continue;
    if (!axis.is_periodic() || surface.box.max[a] - surface.box.min[a] < axis.length - axis.margin())
      context.subject.refuse("needs periodic faces on {}, and a plane that spans the whole period", "xyz"[a]);
    axes_.push_back(a);
    area *= axis.length;
  }
}

std::vector<DiffractionOrders::Order> DiffractionOrders::orders(double frequency) const {
  std::array<Order, 2> ranges{};
  // The grid's waves are a little shorter than the true ones.
  const double k = 1.6 * two_pi * frequency * medium_.index(frequency) / speed_of_light;
  for (size_t i = 0; i < axes_.size(); ++i) {
    const double step = two_pi / periods_[axes_[i]];
    ranges[i] = {static_cast<int>(std::floor((-k - bloch_[axes_[i]]) / step)),
                 static_cast<int>(std::ceil((k - bloch_[axes_[i]]) / step))};
  }
  std::vector<Order> all;
  for (int first = ranges[0][0]; first <= ranges[0][1]; ++first) {
    for (int second = ranges[1][0]; second <= ranges[1][1]; ++second) {
      if (!waves(frequency, 1, {first, second}).empty()) all.push_back({first, second});
    }
  }
  return all;
}

std::vector<GridWave> DiffractionOrders::waves(double frequency, double direction, const Order& order) const {
  Point along = bloch_;
  for (size_t i = 0; i < axes_.size(); ++i) along[axes_[i]] += two_pi * order[i] / periods_[axes_[i]];
  std::vector<GridWave> all;
  for (const Point& polarization : polarizations_) {
    if (const auto wave = medium_.wave(frequency, direction, along, polarization)) all.push_back(*wave);
  }
  return all;
}

ComplexVector DiffractionOrders::samples_of(const GridWave& wave) const {
  const u32 normal = surface.normal.value();
  const double unit = 1 / std::sqrt(area * wave.intensity);
  const double mean_of_h = std::cos(wave.k[normal] * cell_ / 2) / vacuum_impedance;
  ComplexVector samples(surface.samples);
  for (const Surface::Piece& piece : surface.pieces) {
    std::array<ComplexVector, 3> phases;
    for (u32 a = 0; a < 3; ++a) {
      for (const double coordinate : piece.e.coordinates[a])
        phases[a].push_back(std::polar(1.0, a == normal ? 0 : wave.k[a] * coordinate));
    }
    const size_t count = piece.e.count();
    size_t sample = piece.first_sample;
    for_each_index({}, piece.e.size(), [&](const Index& i) {
      const Complex phase = unit * phases[0][i[0]] * phases[1][i[1]] * phases[2][i[2]];
      samples[sample] = phase * wave.e[axis_of(piece.e.component)];
      samples[sample++ + count] = phase * (mean_of_h * wave.h[axis_of(piece.h)]);
    });
  }
  return samples;
}

LinearForm DiffractionOrders::amplitude(const GridWave& wave) const {
  const ComplexVector samples = samples_of(wave);
  const double quarter = std::copysign(0.25, wave.k[surface.normal.value()]);
  LinearForm form{0, ComplexVector(surface.samples)};
  surface.for_each([&](const Surface::Piece& piece, const Index&, double patch, size_t e, size_t h) {
    form.weights[e] = quarter * piece.sign * patch * std::conj(samples[h]);
    form.weights[h] = quarter * piece.sign * patch * std::conj(samples[e]);
  });
  return form;
}

Spectrum DiffractionOrders::straight_part(std::span<const std::complex<float>> fields, double frequency,
                                          double direction) const {
  ComplexVector sum(surface.samples);
  for (const GridWave& wave : waves(frequency, direction, {}))
    add_scaled(sum, amplitude(wave)(fields), samples_of(wave));
  return {sum.begin(), sum.end()};
}

MonitorPlan plan_monitor(const MonitorContext& context, const Diffraction& monitor) {
  const DiffractionOrders analysis(context, monitor.plane);
  MonitorPlan plan{.kind = MonitorPlan::Kind::dft, .frequencies = monitor.frequencies};
  analysis.surface.add_points(plan.points);
  const size_t width = plan.samples();
  // It calls `visit(index of the frequency, order, its waves, incident power)` for each row.
  const auto for_rows = [=, intensity = incident_intensity(context, analysis.surface)](const auto& visit) {
    for (size_t f = 0; f < monitor.frequencies.size(); ++f) {
      const double frequency = monitor.frequencies[f];
      const double incident = analysis.area * intensity(frequency);
      for (const DiffractionOrders::Order& order : analysis.orders(frequency))
        visit(f, order, analysis.waves(frequency, monitor.backward ? -1 : 1, order), incident);
    }
  };
  plan.finish = [=](const MonitorData& data, std::vector<Note>&) {
    Table table{{{"frequency_hz"}, {"order_1"}, {"order_2"}, {"efficiency"}}};
    for_rows([&](size_t f, const DiffractionOrders::Order& order, const std::vector<GridWave>& waves, double incident) {
      double power = 0;
      for (const GridWave& wave : waves) power += std::norm(analysis.amplitude(wave)(data.row(f, width)));
      table.add_row({monitor.frequencies[f], real(order[0]), real(order[1]), power / incident});
    });
    return table;
  };
  plan.pull_back = [=](const MonitorData& data, const MonitorResult& sensitivity, std::span<Complex> out) {
    auto by_efficiency = std::get<Table>(sensitivity)["efficiency"].begin();
    for_rows([&](size_t f, const DiffractionOrders::Order&, const std::vector<GridWave>& waves, double incident) {
      const double factor = *by_efficiency++ / incident;
      for (size_t i = 0; i < waves.size() && factor != 0; ++i) {
        const LinearForm form = analysis.amplitude(waves[i]);
        form.add_to(out.subspan(f * width), 2 * factor * std::conj(form(data.row(f, width))));
      }
    });
  };
  return plan;
}

}  // namespace weft::fdtd
