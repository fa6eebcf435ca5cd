#pragma once

#include <optional>
#include <string>
#include <variant>
#include <weft/fdtd/waveform.hpp>

namespace weft::fdtd {

/// An electric current for an E component, a magnetic one for an H component. Between nodes it is shared among them.
/// Where it reaches a face with a PML, it runs on through the PML. What passes a periodic face comes in at the other.
///
/// The amplitude is the density, in A/m² or V/m², times a length for each axis on which the region has no extent. So an
/// electric point has A·m in 3D and A in 2D, a line has A in 3D and A/m in 2D, and a sheet has A/m.
struct Current {
  std::string name;
  Component component = Component::ez;
  Box region;
  double amplitude = 1;
  Waveform waveform;
};

/// The direction of a tilted wave's E.
enum class WavePolarization {
  s,  ///< Across the plane of incidence.
  p,  ///< In that plane.
};

/// A wave along an axis, which exists inside a box; outside it is only what is scattered. The box's faces lie in the
/// background, or in layers that fill the domain's whole cross-section. What those layers and a wall behind them
/// reflect belongs to the wave, unless the box has no sides. A face on or past the domain's own is open.
struct PlaneWave {
  std::string name;
  Axis axis = Axis::x;
  bool backward = false;
  Component component = Component::ez;  ///< Which way it is polarised.
  /// By default three cells inside each PML. Beside a wall or a periodic face it is open, and so is the far end of a
  /// box with no sides.
  std::optional<Box> region;
  double amplitude = 1;  ///< Of that component, where the wave enters: V/m or A/m.
  Waveform waveform;
  /// The degrees by which it leans toward the next axis, in the medium where it enters. Its fields turn with it.
  /// Between periodic faces that takes a run for each frequency. Otherwise its box must be closed, and lie in the
  /// background.
  double angle = 0;
  double azimuth = 0;  ///< The degrees by which that lean is turned from the next axis toward the third.
  std::optional<WavePolarization> polarization{};  ///< It takes the place of `component`, and the amplitude is E's.
};

/// A generator across the nearest edge of the grid, with its positive end up the axis.
struct VoltageSource {
  std::string name;
  Axis axis = Axis::z;
  Point position{};
  double resistance = 0;  ///< If 0, it sets the field on the edge from `start` to `stop`.
  double amplitude = 1;
  Waveform waveform;
  double start = 0;
  double stop = infinity;
};

/// A matched line that feeds the nearest edge from `start` to `stop`. Its result is a table: time_s, incident_v,
/// incident_a, total_v, total_a, all at the edge and at that time.
struct TransmissionLine {
  std::string name;
  Axis axis = Axis::z;
  Point position{};
  double resistance = 50;
  double amplitude = 1;  ///< With 0 it only receives.
  Waveform waveform;
  double start = 0;
  double stop = infinity;
  /// Whether it ends as gprMax's does, wherever that is sure to be stable. A whole cell of the line then takes the
  /// place of the edge's own capacitance, and the currents are half a step early.
  bool ends_as_gprmax = false;
};

/// Launches one mode of the guide that crosses a plane, in one direction. `Modes` says how they are numbered.
struct ModeSource {
  std::string name;
  Box plane;
  bool backward = false;  ///< Whether it runs down the plane's axis.
  std::size_t mode = 0;
  double amplitude = 1;  ///< Its square is the power, in W or in 2D in W/m.
  Waveform waveform{};
};

/// A Gaussian beam that leaves a plane in one direction. The members after the waveform are those of a `PlaneWave`.
struct Beam {
  std::string name;
  Box plane;
  bool backward = false;
  Component component = Component::ez;
  Point focus{};         ///< It may lie behind the plane, and is where it would be if the medium there went on.
  double waist = 0;      ///< The radius at which the field in the focus has fallen to 1/e.
  double amplitude = 1;  ///< In the focus.
  Waveform waveform{};
  double angle = 0;
  double azimuth = 0;
  std::optional<WavePolarization> polarization{};
};

using Source = std::variant<Current, PlaneWave, VoltageSource, TransmissionLine, ModeSource, Beam>;

}  // namespace weft::fdtd
