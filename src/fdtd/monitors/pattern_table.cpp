// The figures of an antenna, as IEEE Std 145 defines them. With the intensity U = |E|² / 2η, and 2π in place of 4π in
// 2D:
//
//   directivity = 4π U / P_radiated      gain = 4π U / P_accepted      realised gain = 4π U / P_incident
//
// A right-handed wave turns clockwise for someone who looks along its way, which is from θ̂ towards φ̂. Fields go as
// exp(-iωt), so its unit vector is (θ̂ + i φ̂) / √2, and
//
//   E_R = (E_θ - i E_φ) / √2      E_L = (E_θ + i E_φ) / √2      axial ratio = (|E_R| + |E_L|) / ||E_R| - |E_L||
#include "fdtd/monitors/pattern_table.hpp"

#include "base/contract.hpp"
#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {
namespace {

/// These keep every value finite. The first lies below the cross-section of an atom in square metres, and the second
/// near the rounding of 32-bit fields.
constexpr double min_decibels = -300;
constexpr double max_axial_ratio = 1e5;

double decibels(double power_ratio) { return std::max(10 * std::log10(power_ratio), min_decibels); }

double over_power(double value, double power) { return power > 0 ? value / power : 0; }

/// Returns E_R and E_L.
std::array<std::complex<double>, 2> circular_components(const PatternPoint& point) {
  const std::complex<double> turned = std::complex<double>(0, 1) * point.e_phi;
  return {(point.e_theta - turned) / std::numbers::sqrt2, (point.e_theta + turned) / std::numbers::sqrt2};
}

double square_of_field(const PatternPoint& point) { return std::norm(point.e_theta) + std::norm(point.e_phi); }

}  // namespace

void PatternTable::put(std::string_view column, double value) {
  if (next_column_ == table_.columns.size()) table_.columns.push_back({std::string(column)});
  WEFT_EXPECTS(table_.columns[next_column_].name == column);
  table_.columns[next_column_++].values.push_back(value);
}

void PatternTable::add_row(const PatternPoint& point) {
  const bool is_3d = setting_.is_3d;
  const double all_around = is_3d ? 2 * two_pi : two_pi;
  const double square = square_of_field(point);
  const double intensity = square / (2 * setting_.impedance);
  const double directivity = over_power(all_around * intensity, point.radiated_power);
  next_column_ = 0;
  put("frequency_hz", point.frequency);
  if (is_3d) put("theta_deg", point.theta);
  put("phi_deg", point.phi);
  put("e_theta_re", point.e_theta.real());
  put("e_theta_im", point.e_theta.imag());
  put("e_phi_re", point.e_phi.real());
  put("e_phi_im", point.e_phi.imag());
  put(is_3d ? "intensity_w_per_sr" : "intensity_w_per_m_rad", intensity);
  put("directivity", directivity);
  if (setting_.wave_amplitude) {
    const double cross_section = all_around * square / squared(*setting_.wave_amplitude);
    put(is_3d ? "cross_section_m2" : "cross_section_m", cross_section);
    put(is_3d ? "cross_section_dbsm" : "cross_section_db", decibels(cross_section));
  }
  put("directivity_dbi", decibels(directivity));
  const double power_of_unit_field = all_around / (2 * setting_.impedance);
  if (is_3d) add_polarization(point, over_power(power_of_unit_field, point.radiated_power));
  if (setting_.is_fed) add_gain(point, power_of_unit_field);
}

/// Each column is a short formula of doubles, so central differences are exact to nine digits.
std::optional<PatternPoint> PatternTable::derivatives(const Setting& setting, const PatternPoint& point,
                                                      const Table& sensitivity, size_t row) {
  if (std::ranges::all_of(sensitivity.columns, [&](const Table::Column& each) { return each.values[row] == 0; }))
    return {};
  const auto slope = [&]<class T>(T PatternPoint::* member, T direction, double size) {
    if (size == 0) return T();
    const double step = 1e-6 * size;
    PatternTable table(setting);
    for (const double side : {-step, step}) {
      PatternPoint moved = point;
      moved.*member += side * direction;
      table.add_row(moved);
    }
    double change = 0;
    for (size_t c = 0; c < sensitivity.columns.size(); ++c)
      change +=
          sensitivity.columns[c].values[row] * (table.table_.columns[c].values[1] - table.table_.columns[c].values[0]);
    return change / (2 * step) * direction;
  };
  PatternPoint by{};
  for (const auto field : {&PatternPoint::e_theta, &PatternPoint::e_phi}) {
    for (const std::complex<double> direction : {std::complex<double>(1), {0, 1}})
      by.*field += slope(field, direction, std::sqrt(square_of_field(point)));
  }
  for (const auto power : {&PatternPoint::radiated_power, &PatternPoint::accepted_power})
    by.*power = slope(power, 1.0, std::abs(point.*power));
  return by;
}

void PatternTable::add_polarization(const PatternPoint& point, double directivity_of_unit_field) {
  const auto [right, left] = circular_components(point);
  put("e_rhcp_re", right.real());
  put("e_rhcp_im", right.imag());
  put("e_lhcp_re", left.real());
  put("e_lhcp_im", left.imag());
  put("directivity_theta_dbi", decibels(directivity_of_unit_field * std::norm(point.e_theta)));
  put("directivity_phi_dbi", decibels(directivity_of_unit_field * std::norm(point.e_phi)));
  put("directivity_rhcp_dbi", decibels(directivity_of_unit_field * std::norm(right)));
  put("directivity_lhcp_dbi", decibels(directivity_of_unit_field * std::norm(left)));
  const double major = std::abs(right) + std::abs(left);
  const double minor = std::abs(std::abs(right) - std::abs(left));
  const double axial_ratio = major < max_axial_ratio * minor ? major / minor : max_axial_ratio;
  put("axial_ratio", axial_ratio);
  put("axial_ratio_db", 2 * decibels(axial_ratio));
}

void PatternTable::add_gain(const PatternPoint& point, double power_of_unit_field) {
  const double gain_of_unit_field = over_power(power_of_unit_field, point.accepted_power);
  const double gain = gain_of_unit_field * square_of_field(point);
  const double realized_gain = over_power(power_of_unit_field * square_of_field(point), point.incident_power);
  put("gain", gain);
  put("gain_dbi", decibels(gain));
  put("realized_gain", realized_gain);
  put("realized_gain_dbi", decibels(realized_gain));
  put("radiation_efficiency", over_power(point.radiated_power, point.accepted_power));
  put("total_efficiency", over_power(point.radiated_power, point.incident_power));
  if (!setting_.is_3d) return;
  const auto [right, left] = circular_components(point);
  put("gain_rhcp_dbi", decibels(gain_of_unit_field * std::norm(right)));
  put("gain_lhcp_dbi", decibels(gain_of_unit_field * std::norm(left)));
}

}  // namespace weft::fdtd
