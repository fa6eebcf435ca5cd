// A Gaussian beam as a sum of the grid's own plane waves, so that it is exact however tight its focus is. In the focal
// plane its profile is exp(-ρ² / w²), so the wave whose vector has the part κ across the beam has the weight
//
//   exp(-κ² w² / 4)
//
// for each unit of κ. The sum runs over the wave vectors along the source's plane, and is taken one axis at a time.
#include <numeric>

#include "fdtd/periodic/grid_waves.hpp"
#include "fdtd/sources/huygens_sheet.hpp"

namespace weft::fdtd {
namespace {

/// The weights have fallen to 1e-5 where κ w has this value.
constexpr double beam_reach = 6.8;

class BeamFields {
 public:
  BeamFields(const SourceBuilder& builder, const CrossSection& section, const Beam& beam)
      : grid_(builder.grid),
        section_(section),
        beam_(beam),
        incidence_(Incidence::of(grid_, beam, section.normal, builder.subject)),
        axis_(incidence_.direction()),
        to_focus_((beam.focus[section.normal] - section.box.min[section.normal]) / axis_[section.normal]),
        crossing_(beam.focus - to_focus_ * axis_),
        medium_(builder.structure, section, builder.clock.step, builder.subject, crossing_) {
    for (u32 a = 0; a < grid_.dimensions(); ++a) {
      if (a != section.normal && (crossing_[a] < section.box.min[a] || crossing_[a] > section.box.max[a]))
        builder.subject.refuse("has an axis that misses its own plane, at {}", grid_.text_of(crossing_));
    }
  }

  /// Returns the time by which a tilt makes the beam's first edge earlier than its axis, and its last edge later.
  double half_delay(double frequency) const {
    const double k = wavenumber(frequency);
    const double radius = beam_.waist * std::hypot(1, 2 * to_focus_ / (k * squared(beam_.waist)));
    const double reach = std::min(3 * radius / std::cos(incidence_.angle), norm(section_.box.max - section_.box.min));
    const double curved =
        to_focus_ == 0 ? 0 : std::min(4.5 * std::abs(to_focus_) * squared(2 / (k * beam_.waist)), reach);
    return (reach * std::abs(std::sin(incidence_.angle)) + curved) * k / (two_pi * frequency);
  }

  /// Adds the beam at one frequency. The phase of its focus is that of a wave that left the plane at the time `delay`.
  /// Returns the largest E on the plane's rim, over the largest of all.
  double add_to(HuygensSheet& sheet, double frequency, double delay) const {
    const double direction = beam_.backward ? -1 : 1;
    const std::array wavenumbers{wavenumbers_on(0, frequency), wavenumbers_on(1, frequency)};
    std::array<std::array<ComplexVector, 2>, 2> spectra;  // Of e and g, for each slot.
    Point at_focus{};
    for (const double k_v : wavenumbers[1]) {
      for (const double k_u : wavenumbers[0]) {
        Point along{};
        along[section_.across(0)] = k_u;
        along[section_.across(1)] = k_v;
        const GridWave wave = medium_.wave(frequency, direction, along, incidence_.straight).value_or(GridWave{});
        const double forward = dot(wave.k, axis_);
        const double weight = forward <= 0
                                  ? 0
                                  : std::exp(-(dot(wave.k, wave.k) - squared(forward)) * squared(beam_.waist) / 4) *
                                        std::min(forward / std::abs(wave.k[section_.normal]), 10.0);
        at_focus = at_focus + weight * (incidence_.is_magnetic ? 1 / vacuum_impedance * wave.h : wave.e);
        const Complex on_plane = weight * std::polar(1.0, -dot(wave.k, to_focus_ * axis_));
        const Complex behind = on_plane * std::polar(1.0, -std::abs(wave.k[section_.normal]) * sheet.cell / 2);
        const Point g = cross(wave.h, incidence_.normal);
        for (u32 slot = 0; slot < 2; ++slot) {
          spectra[0][slot].push_back(on_plane * wave.e[section_.across(slot)]);
          spectra[1][slot].push_back(behind * g[section_.across(slot)]);
        }
      }
    }
    const Complex factor = beam_.amplitude / norm(at_focus) *
                           std::polar(1.0, wavenumber(frequency) * to_focus_ + two_pi * frequency * delay);
    std::array<ComplexVector, 2> fields;
    for (size_t field = 0; field < 2; ++field) {
      fields[field] = synthesized(spectra[field], wavenumbers);
      scale_by(fields[field], factor);
    }
    sheet.add_wave(frequency, fields[0], fields[1]);
    return section_.rim_share(grid_, fields[0]);
  }

 private:
  double wavenumber(double frequency) const { return two_pi * frequency * medium_.index(frequency) / speed_of_light; }

  /// Evenly spaced wavenumbers repeat the beam. These put its copies well outside the plane.
  std::vector<double> wavenumbers_on(u32 slot, double frequency) const {
    const u32 a = section_.across(slot);
    if (grid_.axes[a].is_flat()) return {0};
    const double k = wavenumber(frequency);
    const double spread = std::min(beam_reach / beam_.waist, 2 * k);
    const double period = 4 * (section_.box.max[a] - section_.box.min[a]) + 8 * beam_.waist +
                          4 * std::abs(to_focus_) * std::min(spread / k, 2.0);
    const auto count = static_cast<int>(std::min(spread * period / two_pi + 1, 300.0));
    std::vector<double> all;
    for (int i = -count; i <= count; ++i) all.push_back(k * axis_[a] + spread * i / count);
    return all;
  }

  ComplexVector synthesized(const std::array<ComplexVector, 2>& spectra,
                            const std::array<std::vector<double>, 2>& wavenumbers) const {
    ComplexVector field(section_.edge_count());
    for (u32 slot = 0; slot < 2; ++slot) {
      const Component e = section_.e(slot);
      if (!section_.has(e)) continue;
      const std::array axes{section_.across(0), section_.across(1)};
      std::array<std::vector<ComplexVector>, 2> phases;  // By axis, node and wavenumber.
      for (u32 i = 0; i < 2; ++i) {
        for (const double coordinate : section_.line(axes[i], e).coordinates) {
          ComplexVector& row = phases[i].emplace_back();
          for (const double k : wavenumbers[i]) row.push_back(std::polar(1.0, k * (coordinate - crossing_[axes[i]])));
        }
      }
      Index at{};
      const size_t width = wavenumbers[0].size();
      for (; at[axes[1]] < phases[1].size(); ++at[axes[1]]) {
        ComplexVector row(width);
        for (size_t j = 0; j < wavenumbers[1].size(); ++j)
          add_scaled(row, phases[1][at[axes[1]]][j], std::span(spectra[slot]).subspan(j * width, width));
        for (at[axes[0]] = 0; at[axes[0]] < phases[0].size(); ++at[axes[0]]) {
          field[section_.first_edge(slot) + section_.number_of(e, at)] =
              std::inner_product(row.begin(), row.end(), phases[0][at[axes[0]]].begin(), Complex());
        }
      }
    }
    return field;
  }

  const YeeGrid& grid_;
  const CrossSection& section_;
  const Beam& beam_;
  Incidence incidence_;
  Point axis_;
  double to_focus_;  ///< The distance along the axis from the plane, which is negative if the focus lies behind it.
  Point crossing_;   ///< Where the axis meets the plane.
  WaveMedium medium_;
};

}  // namespace

void add_source(SourceBuilder& builder, const Beam& beam) {
  const CrossSection section(builder.grid, beam.plane, builder.subject);
  HuygensSheet sheet(builder, section, beam.backward ? -1 : 1);
  const BeamFields fields(builder, section, beam);
  const double delay = fields.half_delay(sheet.frequencies().front());
  double rim = 0;
  for (const double frequency : sheet.frequencies(2 * delay))
    rim = std::max(rim, fields.add_to(sheet, frequency, delay));
  if (rim > 0.05) {
    builder.excitation.notes.push_back(
        {builder.subject.place,
         fmt::format(
             "{} is cut off by the rim of its plane, at {:.0f}% of its peak, so it is diffracted. Widen the plane",
             builder.subject.words, 100 * rim)});
  }
  sheet.launch(2 * delay);
}

}  // namespace weft::fdtd
