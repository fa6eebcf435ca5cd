// The range of every number in the members of a scene.
#pragma once

#include <set>

#include "base/overloaded.hpp"
#include "fdtd/math/boxes.hpp"
#include "fdtd/subject.hpp"

namespace weft::fdtd {

/// These limits are far above any real use. They turn a slip of units into an error before it can exhaust the memory.
inline constexpr size_t max_poles = 32;
inline constexpr size_t max_modes = 64;
inline constexpr size_t max_frequencies = 100'000;

/// Beyond these limits, update coefficients leave the range of a float, or the squares of lengths overflow.
inline constexpr Interval material_range{1e-6, 1e9};
inline constexpr double max_magnitude = 1e30;

/// Beyond these ohms, the waves at a port would leave the range of a float.
inline constexpr Interval port_resistances{1e-6, 1e12};

/// Angles are in degrees. No pattern needs more than ten turns, so a greater angle is a slip.
inline constexpr Interval angle_range{-3600, 3600};

/// Checks the numbers of one member of the scene.
struct Checker {
  Subject subject;

  void within(double value, Interval range, std::string_view what) const {
    if (!(value >= range.from && value <= range.to))
      subject.refuse("has {} {:g}, which must be from {:g} to {:g}", what, value, range.from, range.to);
  }

  void finite(double value, std::string_view what) const { within(value, {-max_magnitude, max_magnitude}, what); }

  void positive(double value, std::string_view what) const {
    if (!(value > 0 && value <= max_magnitude))
      subject.refuse("has {} {:g}, which must be finite and above 0", what, value);
  }

  void not_negative(double value, std::string_view what) const {
    if (!(value >= 0)) subject.refuse("has {} {:g}, which must be 0 or more", what, value);
  }

  void point(const Point& at) const {
    for (const double coordinate : at) finite(coordinate, "the coordinate");
  }

  void ordered(double from, double to, char axis) const {
    if (!(from <= to) || from == infinity || to == -infinity)
      subject.refuse("runs from {:g} to {:g} m on {}; the first must not be the greater", from, to, axis);
  }

  void box(const Box& given) const {
    for (size_t a = 0; a < 3; ++a) ordered(given.min[a], given.max[a], "xyz"[a]);
  }

  void material(const Material& m) const {
    const Checker of{{subject.place == "background" ? subject.place : subject.place + ".material",
                      m.name.empty() ? subject.words : fmt::format("the material '{}'", m.name)}};
    of.within(m.permittivity, material_range, "the permittivity");
    of.within(m.permeability, material_range, "the permeability");
    if (m.conductivity != infinity) of.within(m.conductivity, {0, max_magnitude}, "the conductivity");
    of.within(m.magnetic_conductivity, {0, max_magnitude}, "the magnetic conductivity");
    of.within(real(m.poles.size()), {0, max_poles}, "a count of poles of");
    if (m.surface_resistance) {
      of.within(*m.surface_resistance, {0, max_magnitude}, "the surface resistance");
      if (m.permittivity != 1 || m.permeability != 1 || m.conductivity != 0 || m.magnetic_conductivity != 0 ||
          !m.poles.empty())
        of.subject.refuse("has a surface resistance, so it is a film with no thickness and can have no other property");
    }
    const auto debye = [&](const Debye& pole) {
      of.within(pole.strength, {0, material_range.to}, "a Debye pole of strength");
      of.positive(pole.time, "a Debye pole of time");
    };
    const auto drude = [&](const Drude& pole) {
      of.positive(pole.frequency, "a Drude pole of frequency");
      of.within(pole.damping, {0, max_magnitude}, "a Drude pole of damping");
    };
    const auto lorentz = [&](const Lorentz& pole) {
      of.within(pole.strength, {0, material_range.to}, "a Lorentz pole of strength");
      of.positive(pole.frequency, "a Lorentz pole of frequency");
      of.within(pole.damping, {0, max_magnitude}, "a Lorentz pole of damping");
    };
    for (const Pole& pole : m.poles) std::visit(Overloaded{debye, drude, lorentz}, pole);
  }

  template <class T>
  void voxels(const Box& around, const Array<T>& array, Interval range, std::string_view what) const {
    box(around);
    const Lattice lattice{.size = array.size};
    if (array.values.empty() ||
        real(array.values.size()) != real(array.size[0]) * real(array.size[1]) * real(array.size[2]))
      subject.refuse("has {} values for {} voxels", array.values.size(), fmt::join(array.size, " x "));
    for (size_t a = 0; a < 3; ++a) {
      if (array.size[a] > 1) positive(around.max[a] - around.min[a], fmt::format("on {} a length of", "xyz"[a]));
    }
    for (size_t i = 0; i < array.values.size(); ++i) {
      const auto value = static_cast<double>(array.values[i]);
      if (!(value >= range.from && value <= range.to))
        within(value, range, fmt::format("at [{}] {}", fmt::join(lattice.index(i), ", "), what));
    }
  }

  void frequencies(const std::vector<double>& list) const {
    within(real(list.size()), {1, max_frequencies}, "a count of frequencies of");
    for (const double frequency : list) positive(frequency, "the frequency");
  }

  void not_empty(const auto& list, std::string_view what) const {
    if (list.empty()) subject.refuse("has no {}", what);
  }

  void operator()(const Box& given) const { box(given); }

  void operator()(const Sphere& sphere) const {
    point(sphere.center);
    positive(sphere.radius, "the radius");
  }

  void operator()(const Cylinder& cylinder) const {
    point(cylinder.from);
    point(cylinder.to);
    positive(cylinder.radius, "the radius");
    within(cylinder.inner_radius, {0, std::nextafter(cylinder.radius, 0.0)}, "the inner radius");
  }

  void operator()(const Polygon& polygon) const {
    if (std::set(polygon.vertices.begin(), polygon.vertices.end()).size() < 3)
      subject.refuse("has fewer than 3 distinct vertices");
    for (const auto& [u, v] : polygon.vertices) point({u, v});
    ordered(polygon.from, polygon.to, "xyz"[static_cast<size_t>(polygon.axis)]);
  }

  void operator()(const Prism& prism) const {
    not_empty(prism.outlines, "outlines");
    const auto check = [&](const Outline::Loop& loop) {
      if (loop.size() < 3) subject.refuse("has an outline or a hole with fewer than 3 vertices");
      for (const auto& [x, y] : loop) point({x, y});
    };
    for (const Outline& outline : prism.outlines) {
      check(outline.vertices);
      std::ranges::for_each(outline.holes, check);
    }
    ordered(prism.from, prism.to, 'z');
    within(prism.sidewall_angle, {-89, 89}, "the sidewall angle");
    if (prism.sidewall_angle != 0 && !(prism.to - prism.from <= max_magnitude))
      subject.refuse("has a sidewall angle, so it needs a bottom and a top: give it 'from' and 'to'");
  }

  void operator()(const Wire& wire) const {
    point(wire.from);
    point(wire.to);
    if (wire.radius != 0) within(wire.radius, {1 / max_magnitude, max_magnitude}, "the radius");
  }

  void operator()(const Mesh& mesh) const {
    for (const Point& vertex : mesh.vertices) point(vertex);
    for (const auto& triangle : mesh.triangles) {
      for (const u32 corner : triangle) within(corner, {0, real(mesh.vertices.size()) - 1}, "the vertex index");
    }
  }

  void operator()(const Voxels& given) const {
    voxels(given.box, given.indices, {-max_magnitude, std::max(real(given.materials.size()), 1.0) - 1},
           "the material index");
    for (const Material& each : given.materials) material(each);
  }

  void operator()(const Map& map) const {
    std::set<Index> sizes;
    const auto check = [&](const Array<float>& array, Interval range, std::string_view what) {
      if (array.values.empty()) return;
      voxels(map.box, array, range, what);
      sizes.insert(array.size);
    };
    check(map.permittivity, material_range, "the permittivity");
    check(map.permeability, material_range, "the permeability");
    check(map.conductivity, {0, infinity}, "the conductivity");
    if (sizes.size() != 1) subject.refuse("needs a map, or several of one size");
  }

  void operator()(const Design& design) const {
    // A filter may round a little past the ends.
    voxels(design.box, design.density, {-1e-5, 1 + 1e-5}, "the density");
    for (const Material& each : design.materials) {
      material(each);
      if (each.conductivity == infinity || each.permittivity_tensor || each.chi2 != 0 || each.chi3 != 0)
        subject.refuse("has a perfect conductor, a crystal or a nonlinear material, which no density can blend");
    }
    const auto& [low, high] = design.materials;
    if (low.permeability != high.permeability || low.magnetic_conductivity != high.magnetic_conductivity)
      subject.refuse("blends only the permittivity, so its materials must be alike magnetically");
  }

  void operator()(const Current& current) const {
    box(current.region);
    finite(current.amplitude, "the amplitude");
  }

  void operator()(const PlaneWave& wave) const {
    if (wave.region) box(*wave.region);
    tilted(wave);
  }

  void tilted(const auto& wave) const {
    finite(wave.amplitude, "the amplitude");
    within(wave.angle, {-89, 89}, "the angle");
    within(wave.azimuth, angle_range, "the azimuth");
  }

  void operator()(const Beam& beam) const {
    box(beam.plane);
    point(beam.focus);
    positive(beam.waist, "the waist");
    tilted(beam);
  }

  void mode_count(size_t count) const { within(real(count), {1, max_modes}, "a count of modes of"); }
  void mode_number(size_t mode) const { within(real(mode), {0, max_modes - 1}, "the mode"); }

  void operator()(const ModeSource& source) const {
    box(source.plane);
    mode_number(source.mode);
    finite(source.amplitude, "the amplitude");
  }

  void operator()(const ModePort& given) const {
    box(given.plane);
    mode_count(given.modes);
  }

  void port(const auto& source) const {
    point(source.position);
    finite(source.amplitude, "the amplitude");
    within(source.start, {0, source.stop}, "the start");
  }

  void operator()(const VoltageSource& source) const {
    port(source);
    within(source.resistance, {0, max_magnitude}, "the resistance");
  }

  void operator()(const TransmissionLine& line) const {
    port(line);
    within(line.resistance, port_resistances, "the resistance");
  }

  void operator()(const LumpedPort& given) const {
    point(given.from);
    point(given.to);
    within(given.resistance, port_resistances, "the resistance");
    if (!given.frequencies.empty()) frequencies(given.frequencies);
  }

  void operator()(const LumpedElement& element) const {
    point(element.from);
    point(element.to);
    if (!element.resistance && !element.inductance && !element.capacitance)
      subject.refuse("needs a resistance, an inductance or a capacitance");
    within(element.resistance.value_or(0), {0, max_magnitude}, "the resistance");
    within(element.inductance.value_or(0), {0, max_magnitude}, "the inductance");
    within(element.capacitance.value_or(0), {0, max_magnitude}, "the capacitance");
  }

  void operator()(const Probe& probe) const {
    not_empty(probe.components, "components");
    point(probe.position);
  }

  void operator()(const Resonances& monitor) const {
    point(monitor.position);
    positive(monitor.band.low, "a band from");
    positive(monitor.band.high - monitor.band.low, "a band of width");
  }

  void operator()(const Snapshots& monitor) const {
    not_empty(monitor.components, "components");
    box(monitor.region.box);
    for (const double time : monitor.times) not_negative(time, "the time");
    if (monitor.every != 0) positive(monitor.every, "the interval");
    if (monitor.every == 0) not_empty(monitor.times, "times, and no interval");
  }

  void operator()(const FrequencyFields& monitor) const {
    not_empty(monitor.components, "components");
    box(monitor.region.box);
    frequencies(monitor.frequencies);
    within(monitor.start, {0, max_magnitude}, "the start");
  }

  void operator()(const Transmission& monitor) const {
    box(monitor.input);
    box(monitor.output);
    frequencies(monitor.frequencies);
  }

  void on_surface(const auto& monitor) const {
    box(monitor.surface);
    frequencies(monitor.frequencies);
  }

  template <class OnPlane>
    requires requires { &OnPlane::plane; } && requires { &OnPlane::frequencies; }
  void operator()(const OnPlane& monitor) const {
    box(monitor.plane);
    frequencies(monitor.frequencies);
    if constexpr (requires { monitor.count; }) mode_count(monitor.count);
    if constexpr (requires { monitor.mode; }) mode_number(monitor.mode);
  }

  void operator()(const Flux& monitor) const { on_surface(monitor); }
  void operator()(const Scattering& monitor) const { on_surface(monitor); }

  void operator()(const FarField& monitor) const {
    on_surface(monitor);
    for (const auto* angles : {&monitor.phi, &monitor.theta}) {
      for (const double angle : *angles) within(angle, angle_range, "the angle");
    }
  }
};

}  // namespace weft::fdtd
