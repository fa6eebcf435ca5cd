// Ports, lumped elements and S-parameters. docs/fdtd-circuits.md is the manual.
//
// A lumped port or element lies between the points `from` and `to`. They are the ends of a line, or opposite corners of
// a face or a box, such as the gap under a microstrip's whole width. It takes any number of the grid's edges, and an
// end that touches a conductor stays connected to it on the grid.
//
// A 2D scene stands for a slab whose depth is `Scene::cell[2]`. In TMz the current flows along z, and `from` and `to`
// give the cross-section, which may be a point.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <variant>
#include <weft/fdtd/space.hpp>

namespace weft::fdtd {

/// A resistance, which has a generator in series while `SParameters` excites it. Its voltage is that of `to` against
/// `from`.
///
/// In a scene with no `SParameters` it is a load that receives. Its result is then a table of time_s, voltage_v and
/// current_a, which flows through the load from `to` to `from`.
struct LumpedPort {
  std::string name;
  Point from{};
  Point to{};
  double resistance = 50;
  /// The axis of the current in a face or a box. By default it is the one on which both ends touch conductors.
  std::optional<Axis> axis{};
  /// With any of these, a load's table is a spectrum: frequency_hz, voltage_re, voltage_im, and the power_w that it
  /// takes (power_w_per_m in 2D).
  std::vector<double> frequencies{};
};

/// A plane across a guide, whose modes are the port's waves. The guide must run straight from it into a PML behind, and
/// the scene needs `SParameters`. Its first mode has its name, and the further ones are `NAME@1` and so on.
struct ModePort {
  std::string name;
  Box plane;
  bool backward = false;  ///< Whether the device lies down the plane's axis.
  std::size_t modes = 1;
};

using Port = std::variant<LumpedPort, ModePort>;

inline const std::string& port_name(const Port& port) {
  return std::visit([](const auto& each) -> const std::string& { return each.name; }, port);
}

enum class Topology { series, parallel };

/// Any of a resistor, an inductor and a capacitor. No value shortens the time step.
struct LumpedElement {
  Point from{};
  Point to{};
  std::optional<double> resistance{};
  std::optional<double> inductance{};
  std::optional<double> capacitance{};
  Topology topology = Topology::series;
  std::optional<Axis> axis{};  ///< As in `LumpedPort`.
  std::string name{};          ///< For messages.
};

/// Makes one run for each excited port, in which the others are loads. The scene's sources must be switched off.
///
/// The incident wave is a pulse over these frequencies and those of the monitors, whose spectra are for an incident
/// power of 1 W (1 W/m in 2D).
struct SParameters {
  /// The `Scene::decay` of a scene that has neither that nor a duration.
  static constexpr double default_decay = 1e-4;

  std::vector<double> frequencies;
  std::vector<std::string> excite{};  ///< The names of ports. If it is empty, all are excited.
};

/// The ratios of power waves, each referred to its port's resistance or mode. Unlike fields, they go as exp(+jωt).
struct SMatrix {
  std::vector<double> frequencies;
  std::vector<std::string> ports;
  std::vector<double> resistances;   ///< There is one for each port, which is 0 for a mode.
  std::vector<std::size_t> excited;  ///< These are indices into `ports`, in rising order.
  /// For each excited port and then each port, the values at all frequencies.
  std::vector<std::complex<double>> values;

  /// These give a value for each frequency. They throw if a port is unknown, or if `in` was not excited.
  std::vector<std::complex<double>> s(std::string_view out, std::string_view in) const;
  /// The impedance and the standing wave ratio at a port, while the others are matched. A mode has no impedance.
  std::vector<std::complex<double>> impedance(std::string_view in) const;
  std::vector<double> vswr(std::string_view in) const;
};

}  // namespace weft::fdtd
