#include <weft/fdtd/sources.hpp>

#include "scenes/data_keys.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"

namespace weft::formats::keys {
namespace {

// clang-format off
ValueType waveform() {
  const ValueType time = number(quantities::time);
  const Key frequency = optional("frequency", number(quantities::frequency), "It needs this or `wavelength`")
                            .excluding({"wavelength"});
  const Key wavelength = optional("wavelength", number(quantities::length), "The wavelength in vacuum");
  const Key width = required("width", time, "The standard deviation of the Gaussian");
  const Key delay = optional("delay", time, "The time of the Gaussian's peak. By default it is six widths");
  const ValueType column = either({text(), whole(1, 1'000'000)});
  return typed({"Waveform", "A source's `waveform` says how it varies in time"}, {
    {"sine", "A continuous wave", {
      frequency,
      wavelength,
      optional("ramp", number(), fdtd::Waveform::usual_ramp, "The number of periods over which it rises"),
      optional("phase", number(quantities::angle), 0, "The phase at time 0"),
    }},
    {"gaussian", "A Gaussian", {width, delay}},
    {"modulated_gaussian", "A Gaussian times a sine", {frequency, wavelength, width, delay}},
    {"ricker", "The negated second derivative of a Gaussian, which is strongest at its frequency", {
      frequency,
      wavelength,
      optional("delay", time, "The time of the peak. By default it is √2 periods"),
    }},
    {"pulse", "A modulated Gaussian whose spectrum falls to a tenth at the ends of a band", {}, {band_keys()}},
    {"samples", "Straight lines between samples, from a `file` or from `times` and `values`", {
      optional("times", list(time, 2), "The times of the samples, which must rise")
          .excluding({"file", "column", "time_column", "time_unit", "scale", "delay", "header", "decimal"}),
      optional("values", list(number(), 2), "The value at each of those times").excluding({"file"}),
      optional("file", file(), "A table of times and values, as [data files](data-files.md#waveforms) describes"),
      optional("column", column, "The name of the column of values, or its number from 1"),
      optional("time_column", column, "The same for the column of times"),
      optional("time_unit", number_or_text(), "The unit of the times, such as `\"ns\"` or `\"0.4 ns\"`"),
      optional("scale", number(), "A factor for the values. By default it comes from the header's unit"),
      optional("delay", time, "It is added to the times. By default a record that starts before 0 is moved to 0"),
    }, {text_table_keys()}},
  });
}

SharedKeys wave_keys() {
  using fdtd::WavePolarization;
  static const SharedKeys keys = shared({"Wave", "A plane wave or a beam needs a `component` or a `polarization` in 3D", {
    required("direction", signed_axis(), "The way that it travels, before it is tilted"),
    optional("component", component(), "The component that has the amplitude, before it is tilted"),
    optional("polarization", choice<WavePolarization>({{"s", WavePolarization::s}, {"p", WavePolarization::p}}),
             "Whether E lies across the plane of incidence, or in it. In 2D it is the scene's by default"),
    optional("angle", number(quantities::angle), fdtd::PlaneWave().angle,
             "Its [tilt](fdtd-periodic.md#waves-at-an-angle) from `direction`, toward the next axis"),
    optional("azimuth", number(quantities::angle), fdtd::PlaneWave().azimuth,
             "It turns that tilt from the next axis toward the third").only_in(3),
  }});
  return keys;
}

template <class Port>
std::vector<Key> port_keys(const Key& name, std::string_view meaning_of_resistance) {
  const Port port;
  return {
    name,
    required("position", point(), "It lies on the nearest edge of the grid"),
    optional("axis", axis(), port.axis, "The direction of that edge, with the positive end up the axis"),
    optional("resistance", number(quantities::resistance), port.resistance, meaning_of_resistance),
    optional("start", number(quantities::time), port.start, "When it starts to drive its edge"),
    optional("stop", number(quantities::time).or_endless(), port.stop, "When it stops"),
  };
}

}  // namespace

ValueType fdtd_source() {
  const Key name = optional("name", text(), "It names the source in messages");
  const Key current = required("component", component(), "An E component makes an electric current, and H a magnetic");
  return typed({"Source", "Each entry of `[[fdtd.sources]]` is an amplitude times a waveform", {
    optional("amplitude", number_or_text(), fdtd::Current().amplitude,
             "Its unit depends on the [type](fdtd.md#sources). With 0, the source is switched off"),
    optional("waveform", waveform(), "By default it is a pulse that covers the monitors' frequencies"),
  }}, {
    {"point", "A dipole", {name, current, required("position", point(), "Where it lies")}},
    {"line", "A current on a line along an axis", {
      name,
      current,
      required("from", point(), "One end"),
      required("to", point(), "The other end"),
    }},
    {"sheet", "A current on a box with no thickness on one axis", {name, current}, {box_keys()}},
    {"volume", "A current density that fills a box", {name, current}, {box_keys()}},
    {"plane_wave", "A wave that exists inside a box, by default three cells inside each PML", {
      name,
    }, {wave_keys(), box_keys()}},
    {"beam", "A Gaussian beam that leaves a plane", {
      name,
      required("focus", point(), "The middle of its focus, which may lie behind the plane"),
      required("waist", number(quantities::length), "The radius at which the field in the focus has fallen to 1/e"),
    }, {wave_keys(), box_keys()}},
    {"mode", "One mode of the guide that crosses a plane", {
      name,
      required("direction", signed_axis(), "The way that it travels"),
      optional("mode", whole(0, 63), fdtd::ModeSource().mode, "Its number, from 0"),
    }, {box_keys()}},
    {"voltage", "A generator across one edge of the grid",
     port_keys<fdtd::VoltageSource>(name, "The internal resistance. With 0, it sets the field on the edge")},
    {"transmission_line", "A matched line that feeds one edge of the grid",
     port_keys<fdtd::TransmissionLine>(required("name", text(), "The name of the files of its voltages and currents"),
                                       "The line's impedance")},
  });
}
// clang-format on

}  // namespace weft::formats::keys
