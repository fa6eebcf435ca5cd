#pragma once

#include <complex>
#include <optional>
#include <weft/table.hpp>

namespace weft::fdtd {

/// The far field in one direction at one frequency, and the powers at that frequency.
struct PatternPoint {
  double frequency;
  double theta;  ///< This and the next are in degrees.
  double phi;
  std::complex<double> e_theta;
  std::complex<double> e_phi;
  double radiated_power;
  double accepted_power = 0;  ///< This and the next are those of the port that feeds it.
  double incident_power = 0;
};

/// Makes the table of a far field, with the columns that apply to its scene.
class PatternTable {
 public:
  struct Setting {
    bool is_3d;
    double impedance;                      ///< That of the background.
    std::optional<double> wave_amplitude;  ///< That of the plane wave that lights the scene.
    bool is_fed = false;                   ///< Whether a port feeds it.
  };

  explicit PatternTable(const Setting& setting) : setting_(setting) {}

  void add_row(const PatternPoint& point);
  /// Returns the derivatives of an objective by a point's fields and powers, from those by the columns of its `row`. It
  /// returns nothing if those are all 0.
  static std::optional<PatternPoint> derivatives(const Setting& setting, const PatternPoint& point,
                                                 const Table& sensitivity, std::size_t row);

  Table take() { return std::move(table_); }

 private:
  void add_polarization(const PatternPoint& point, double directivity_of_unit_field);
  void add_gain(const PatternPoint& point, double power_of_unit_field);
  void put(std::string_view column, double value);

  Setting setting_;
  Table table_;
  std::size_t next_column_ = 0;
};

}  // namespace weft::fdtd
