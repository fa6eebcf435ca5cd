// Each monitor gives one result under its name. Fields between nodes are interpolated. A box or a plane that passes a
// periodic face goes on from the other face, for one period at most.
//
// Spectra are divided by that of the waveform of the first source that is not switched off. So they are the steady
// state, as if each source with that waveform were `amplitude cos(2πft)`. If all sources are sines, `run` takes spectra
// from the second half of the run, under a Hann window, which leaves out the time that the fields take to settle.
// In a nonlinear scene, fields and powers are divided by that spectrum at the middle of its band instead.
#pragma once

#include <cmath>
#include <string>
#include <variant>
#include <weft/fdtd/space.hpp>

namespace weft::fdtd {

/// Fields at a point at every step. A table: time_s and the components. H is half a step behind E, so a probe of both
/// has a column time_h_s too.
struct Probe {
  std::string name;
  std::vector<Component> components;
  Point position{};
};

/// The decaying sinusoids at a point once the sources have ended. A table: frequency_hz, q, amplitude.
/// Where a mode has no loss, rounding decides its Q.
struct Resonances {
  std::string name;
  Component component = Component::ez;
  Point position{};
  Band band;
};

/// The centres of the cells in a box, or of its blocks of `stride` cells. A box with no extent on an axis is a slice.
struct Region {
  Box box = everywhere;
  Index stride{1, 1, 1};
};

/// `Frames` at the steps nearest to `times`, and to each multiple of `every`.
struct Snapshots {
  std::string name;
  std::vector<Component> components;
  Region region;
  std::vector<double> times;
  double every = 0;
};

/// `Phasors` at some frequencies, from the time `start` on. Under sines, a `start` above 0 replaces the run's middle.
struct FrequencyFields {
  std::string name;
  std::vector<Component> components;
  Region region;
  std::vector<double> frequencies;
  double start = 0;
};

/// The mean power through a plane, up its axis, or out of a box. Faces snap to the grid, here and below.
/// A table: frequency_hz, and power_w (power_w_per_m in 2D).
struct Flux {
  std::string name;
  Box surface;
  std::vector<double> frequencies;
};

/// Shares of the power that passes the plane `input` in a normalising run, which has the scene's `reference_shapes`.
/// `input` lies between the source and the structure. A table: frequency_hz, transmission, reflection, loss.
struct Transmission {
  std::string name;
  Box input;
  Box output;
  std::vector<double> frequencies;
};

/// Cross-sections of what a box holds, lit by one plane wave. The box lies in the background or in layers, inside or
/// outside the wave's. What the layers alone would reflect and absorb is left out.
/// A table: frequency_hz, scattering_m2, absorption_m2, extinction_m2 (widths in 2D, which end in _m).
struct Scattering {
  std::string name;
  Box surface;
  std::vector<double> frequencies;
};

/// What a box in the background radiates; under a plane wave, what it scatters. Angles are in degrees: `phi` from +x
/// towards +y, and `theta`, which 2D does not use, from +z. They lie within ten turns of 0.
///
/// Each axis may have one `pec` or `pmc` wall, or the box may end on a conductor that fills the rest of that plane. The
/// fields are then those of the box and its images, and are 0 behind such a ground.
///
/// A table with a row for each frequency and direction: frequency_hz, theta_deg (3D), phi_deg; e_theta_re, e_theta_im,
/// e_phi_re and e_phi_im, which are E exp(-ikr) times r (√r in 2D), with r from the box's centre;
/// intensity_w_per_sr (intensity_w_per_m_rad in 2D); directivity; and under a plane wave the bistatic
/// cross_section_m2 (cross_section_m in 2D). Columns in decibels, of the polarisation and of an excited port's gain
/// follow, which docs/fdtd-radiation.md lists.
struct FarField {
  std::string name;
  Box surface;
  std::vector<double> frequencies;
  std::vector<double> phi;        ///< If it is empty, the angles are `all_phi`.
  std::vector<double> theta{90};  ///< If it is empty, the angles are `all_theta`.

  /// From 0 to 360 degrees: 361 angles for a 2D scene, and 73 for a 3D one.
  static std::vector<double> all_phi(std::size_t dimensions) { return angles_up_to(360, dimensions == 3 ? 73 : 361); }

  /// From 0 to 180 degrees, in 37 angles.
  static std::vector<double> all_theta() { return angles_up_to(180, 37); }

 private:
  static std::vector<double> angles_up_to(double last, int count) {
    std::vector<double> angles;
    for (int i = 0; i < count; ++i) angles.push_back(std::lerp(0.0, last, static_cast<double>(i) / (count - 1)));
    return angles;
  }
};

/// The modes of the guide that crosses a plane, whose rim is a conducting wall. They are numbered from 0 by falling
/// effective index at the middle frequency, and each is followed from there. In 2D, a box that is no line gives the
/// modes along z. A table: frequency_hz, mode, n_eff, n_group, loss_db_per_m.
///
/// A scene that has only these and `ModeFields` needs no source and no end, and takes no steps.
struct Modes {
  std::string name;
  Box plane;
  std::vector<double> frequencies;
  std::size_t count = 1;
};

/// `Phasors` of one such mode, as it carries 1 W up the plane's axis.
struct ModeFields {
  std::string name;
  Box plane;
  std::vector<double> frequencies;
  std::size_t mode = 0;
};

/// The amplitudes with which those modes run up the axis and down it, and their powers. A table: frequency_hz, mode,
/// forward_re, forward_im, backward_re, backward_im, forward_w, backward_w (which end in _w_per_m in 2D).
struct ModeAmplitudes {
  std::string name;
  Box plane;
  std::vector<double> frequencies;
  std::size_t count = 1;
};

/// The share of a plane wave's power that each diffraction order carries through a plane, in one direction. The plane
/// spans a periodic cell, in one medium. A table: frequency_hz, order_1, order_2, efficiency.
struct Diffraction {
  std::string name;
  Box plane;
  bool backward = false;
  std::vector<double> frequencies;
};

using Monitor = std::variant<Probe, Resonances, Snapshots, FrequencyFields, Flux, Transmission, Scattering, FarField,
                             Modes, ModeFields, ModeAmplitudes, Diffraction>;

inline const std::string& name_of(const Monitor& monitor) {
  return std::visit([](const auto& each) -> const std::string& { return each.name; }, monitor);
}

}  // namespace weft::fdtd
