#include <weft/fdtd/monitors.hpp>

#include "scenes/fdtd/keys/fdtd_keys.hpp"
#include "scenes/fdtd/result_files.hpp"

namespace weft::formats::keys {

// clang-format off
ValueType series(std::string_view title, const Quantity& quantity) {
  const ValueType value = number(quantity);
  return either({one_or_list(value), table({title, "The values are evenly spaced, and include both ends", {
    required("from", value, "The first value"),
    required("to", value, "The last value"),
    required("count", whole(2, 100'000), "The number of values"),
  }})});
}

SharedKeys spectrum_keys() {
  static const SharedKeys keys = shared({"Spectrum", "A spectrum needs one of these keys", {
    optional("frequencies", series("Range of frequencies", quantities::frequency), "The frequencies")
        .excluding({"wavelengths"}),
    optional("wavelengths", series("Range of wavelengths", quantities::length), "The wavelengths in vacuum"),
  }});
  return keys;
}

ValueType fdtd_monitor() {
  using namespace fdtd;
  const ValueType time = number(quantities::time);
  const ValueType angles = series("Range of angles", quantities::angle);
  const ValueType plane = table({"Plane", "A plane is a box with no thickness on one axis", {}, {box_keys()}});
  const ValueType cells = whole(1, 1'000'000);
  const Key position = required("position", point(), "Where the fields are sampled");
  const Key stride = optional("stride", either({cells, per_axis(cells)}), Region().stride[0],
                              "It samples the centres of blocks of so many cells");
  const Key as_table = optional("formats", one_or_list(choice(formats_of(Probe()))), "The extensions of its files");
  const Key as_fields = optional("formats", one_or_list(choice(formats_of(Snapshots()))), as_table.meaning);
  const SharedKeys components = shared({"Components", "A monitor of fields needs one of these keys", {
    optional("component", one_or_list(component()), "The components that it records").excluding({"components"}),
    optional("components", one_or_list(component()), "It means the same"),
  }});
  const Key count = optional("count", whole(1, 64), Modes().count, "The number of modes");
  const SharedKeys spectrum = spectrum_keys();
  return typed({"Monitor", "Each entry of `[[fdtd.monitors]]` records one [result](fdtd.md#result-files)", {
    required("name", text(), "The name of its files"),
  }}, {
    {"probe", "The fields at a point, in every step", {position, as_table}, {components}},
    {"resonances", "The modes that ring at a point once the sources have ended", {
      required("component", component(), "The component that is analysed"),
      position,
      as_table,
    }, {band_keys()}},
    {"snapshots", "The fields in a box, at chosen times", {
      optional("times", series("Range of times", quantities::time), "The times of the snapshots"),
      optional("every", time, "It also takes one at each multiple of this time"),
      stride,
      as_fields,
    }, {components, box_keys()}},
    {"frequency_fields", "The phasors of the fields in a box", {
      optional("start", time, FrequencyFields().start,
               "It sums from this time on. Under sines, a time above 0 replaces the run's middle"),
      stride,
      as_fields,
    }, {components, spectrum, box_keys()}},
    {"flux", "The power through a plane, or out of a box", {as_table}, {spectrum, box_keys()}},
    {"transmission", "The fractions of the power that are transmitted, reflected and lost", {
      required("input", plane, "It lies between the source and the structure"),
      required("output", plane, "It lies beyond the structure"),
      as_table,
    }, {spectrum}},
    {"scattering", "The cross-sections of what a box holds, under a plane wave", {as_table}, {spectrum, box_keys()}},
    {"far_field", "What a box radiates or scatters in each direction", {
      optional("phi", angles, "From +x toward +y. By default it is the whole circle, in steps of 1° in 2D and 5° in 3D"),
      optional("theta", angles, "From +z, and toward the opposite `phi` if negative. By default it runs from 0 to 180°, in steps of 5°").only_in(3),
      as_table,
    }, {spectrum, box_keys()}},
    {"modes", "The effective and group index and the loss of a guide's modes, on a plane", {count, as_table}, {spectrum, box_keys()}},
    {"mode_fields", "The fields of one such mode", {
      optional("mode", whole(0, 63), ModeFields().mode, "Its number, from 0"),
      as_fields,
    }, {spectrum, box_keys()}},
    {"mode_amplitudes", "The amplitudes and the powers of those modes in a run, in both directions", {count, as_table},
     {spectrum, box_keys()}},
    {"diffraction", "The share of a plane wave's power in each diffraction order, on a plane", {
      required("direction", signed_axis(), "The way that the orders travel"),
      as_table,
    }, {spectrum, box_keys()}},
  });
}
// clang-format on

}  // namespace weft::formats::keys
