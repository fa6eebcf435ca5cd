// Checks every number of a scene against its range, before any of them is used to size an array or to divide by.
#include "fdtd/check_scene.hpp"

#include <set>

#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "base/spelling.hpp"
#include "fdtd/math/boxes.hpp"
#include "fdtd/shape_outline.hpp"
#include "fdtd/sources/inactive_sources.hpp"
#include "fdtd/subject.hpp"
#include "fdtd/symmetry/mirrors.hpp"
#include "fdtd/work_counters.hpp"

namespace weft::fdtd {
namespace {

/// These limits are far above any real use. They turn a slip of units into an error before it can exhaust the memory.
constexpr size_t max_pml_cells = 1000;
constexpr double max_pml_order = 20;
constexpr double max_pml_parameter = 1e15;
constexpr size_t max_refinements = 1000;
constexpr size_t max_poles = 32;
constexpr size_t max_frequencies = 100'000;

/// Beyond these limits, update coefficients leave the range of a float, or the squares of lengths overflow.
constexpr Interval material_range{1e-6, 1e9};
constexpr double max_magnitude = 1e30;

/// Beyond these ohms, the waves at a port would leave the range of a float.
constexpr Interval port_resistances{1e-6, 1e12};

/// With finer cells than this share of the domain, a double could not place the planes to within `tolerance`.
constexpr double min_refined_share = 1e-8;

/// Angles are in degrees. No pattern needs more than ten turns, so a greater angle is a slip.
constexpr Interval angle_range{-3600, 3600};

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

  void operator()(const Current& current) const {
    box(current.region);
    finite(current.amplitude, "the amplitude");
  }

  void operator()(const PlaneWave& wave) const {
    if (wave.region) box(*wave.region);
    finite(wave.amplitude, "the amplitude");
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

  void operator()(const Flux& monitor) const { on_surface(monitor); }
  void operator()(const Scattering& monitor) const { on_surface(monitor); }

  void operator()(const FarField& monitor) const {
    on_surface(monitor);
    for (const auto* angles : {&monitor.phi, &monitor.theta}) {
      for (const double angle : *angles) within(angle, angle_range, "the angle");
    }
  }
};

void check_refinement(const Scene& scene, size_t index) {
  const auto& [box, cell] = scene.refine[index];
  const Checker check{Subject::of("refine", index, "refinement", "")};
  check.box(box);
  const std::span<const double> cells = std::span(cell).first(scene.dimensions());
  for (size_t a = 0; a < cells.size(); ++a) {
    if (cell[a] != 0) check.within(cell[a], {scene.size[a] * min_refined_share, max_magnitude}, "the cell size");
    if (box.max[a] < 0 || box.min[a] > scene.size[a])
      check.subject.refuse(
          "lies outside the domain: its {} runs from {:g} to {:g} m, and the domain's from 0 to {:g} m", "xyz"[a],
          box.min[a], box.max[a], scene.size[a]);
  }
  if (std::ranges::max(cells) == 0) check.subject.refuse("has no cell size above 0");
}

void check_pml_terms(const Scene& scene) {
  for (size_t i = 0; i < scene.pml_terms.size(); ++i) {
    const Checker check{Subject::of("pml_terms", i, "PML", "")};
    if (i == 2) check.subject.refuse("has {} terms, and can have two at most", scene.pml_terms.size());
    const auto& [alpha, kappa, sigma] = scene.pml_terms[i];
    for (const auto& [name, profile] : {std::pair("alpha", alpha), {"kappa", kappa}, {"sigma", sigma}}) {
      check.within(profile.min, {0, max_pml_parameter}, fmt::format("the least {}", name));
      check.within(profile.max.value_or(0), {0, max_pml_parameter}, fmt::format("the greatest {}", name));
      check.within(profile.order, {0, max_pml_order}, fmt::format("for {} the order", name));
    }
  }
  // Below 1, waves would be faster than the time step allows. The depths are as fine as those of the thickest PML.
  const bool is_sum = scene.pml_formulation == PmlFormulation::multipole;
  for (size_t i = 0; i <= 2 * max_pml_cells && !scene.pml_terms.empty(); ++i) {
    const double depth = real(i) / (2 * max_pml_cells);
    double kappa = is_sum ? 0 : 1;
    for (const PmlTerm& term : scene.pml_terms)
      kappa = is_sum ? kappa + term.kappa.at(depth) : kappa * term.kappa.at(depth);
    if (kappa < 1 - 1e-9)
      Subject::of("pml_terms", 0, "PML", "")
          .refuse("has a kappa of {:g} in all at {:g} of its depth, and needs 1 or more", kappa, depth);
  }
}

bool is_sheet(const Geometry& geometry, size_t dimensions) {
  if (const auto* polygon = std::get_if<Polygon>(&geometry))
    return polygon->from == polygon->to && static_cast<size_t>(polygon->axis) < dimensions;
  const auto* box = std::get_if<Box>(&geometry);
  size_t flat_axes = 0;
  for (size_t a = 0; box != nullptr && a < dimensions; ++a) flat_axes += box->min[a] == box->max[a] ? 1U : 0U;
  return flat_axes == 1;
}

void check_shapes(const Scene& scene, const std::vector<Shape>& shapes, std::string_view list) {
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Shape& shape = shapes[i];
    const Checker check{Subject::of(list, i, "shape", shape.name)};
    std::visit(check, shape.geometry);
    for (const Material& material : shape.by_axis.value_or(std::array<Material, 3>{shape.material}))
      check.material(material);
    for (const Material& material : materials_of(shape)) {
      if (material.surface_resistance && !is_sheet(shape.geometry, scene.dimensions()))
        check.subject.refuse("has a material with a surface resistance, so it must be a sheet or a flat polygon");
    }
    const auto* cylinder = std::get_if<Cylinder>(&shape.geometry);
    if (cylinder != nullptr && scene.dimensions() == 3 && cylinder->from == cylinder->to)
      check.subject.refuse("is a cylinder with both ends at one point");
  }
}

void check_circuit(const Scene& scene) {
  std::set<std::string_view> names;
  for (size_t i = 0; i < scene.ports.size(); ++i) {
    const Checker check{subject_of(scene.ports[i], i)};
    std::visit(check, scene.ports[i]);
    const std::string& name = port_name(scene.ports[i]);
    if (name.empty()) check.subject.refuse("needs a name");
    if (name.find('@') != std::string::npos) check.subject.refuse("has an @ in its name, which is kept for modes");
    if (!names.insert(name).second) check.subject.refuse("has the name of another port");
  }
  for (size_t i = 0; i < scene.elements.size(); ++i) Checker{subject_of(scene.elements[i], i)}(scene.elements[i]);
}

void check_s_parameters(const Scene& scene, const SParameters& wanted) {
  const Checker check{{"s_parameters", "the table of S-parameters"}};
  check.frequencies(wanted.frequencies);
  if (scene.ports.empty()) check.subject.refuse("needs ports, and the scene has none");
  Words names;
  for (size_t i = 0; i < scene.ports.size(); ++i) {
    names.emplace_back(port_name(scene.ports[i]));
    if (!std::get<LumpedPort>(scene.ports[i]).frequencies.empty())
      subject_of(scene.ports[i], i).refuse("has frequencies, which are for a scene with no S-parameters; remove them");
  }
  for (const std::string& name : wanted.excite) {
    if (std::ranges::find(names, name) == names.end())
      check.subject.refuse("excites '{}', which is no port. {}It can excite {}", name, suggestion(name, names),
                           one_of(names));
  }
  for (size_t i = 0; i < scene.sources.size(); ++i) {
    if (!is_switched_off(scene.sources[i]))
      subject_of(scene.sources[i], i)
          .refuse("would add to the waves from which S-parameters are taken: remove it, or give it an amplitude of 0");
  }
  for (size_t i = 0; i < scene.monitors.size(); ++i) {
    if (std::holds_alternative<Transmission>(scene.monitors[i]))
      subject_of(scene.monitors[i], i)
          .refuse("needs a source for its normalising run. With S-parameters, a flux is a share of the incident power");
  }
}

}  // namespace

void check_scene_geometry(const Scene& scene) {
  ++work_counters().geometry_checks;
  for (size_t a = 0; a < scene.dimensions(); ++a) {
    Checker{{"size", "the domain"}}.positive(scene.size[a], "the length");
    Checker{{"cell", "the grid"}}.positive(scene.cell[a], "the cell size");
    const Checker faces{{"faces", fmt::format("the {} axis", "xyz"[a])}};
    const auto& [low, high] = scene.faces[a];
    if ((low.type == Boundary::periodic) != (high.type == Boundary::periodic))
      faces.subject.refuse("has one periodic face; make both periodic, or neither");
    for (const Face& face : {low, high}) {
      if (face.type == Boundary::pml) faces.within(real(face.pml_cells), {1, max_pml_cells}, "a count of PML cells of");
    }
  }
  check_mirrors(scene);
  Checker{{"cell", "the grid"}}.within(scene.cell[2], {0, max_magnitude}, "the cell size");
  Checker{{"refine", "the grid"}}.within(real(scene.refine.size()), {0, max_refinements}, "a count of refinements of");
  for (size_t i = 0; i < scene.refine.size(); ++i) check_refinement(scene, i);
  check_pml_terms(scene);
  Checker{{"background", "the background"}}.material(scene.background);
  if (scene.background.surface_resistance)
    refuse_input("background", "the background has a surface resistance, which only a sheet can have");
  check_shapes(scene, scene.shapes, "shapes");
  check_shapes(scene, scene.reference_shapes, "reference_shapes");
  check_circuit(scene);
}

void check_scene_run(const Scene& scene) {
  if (scene.courant) Checker{{"courant", "the scene"}}.positive(*scene.courant, "the Courant number");
  if (scene.pml_shift) Checker{{"pml_shift", "the PML"}}.within(*scene.pml_shift, {0, max_magnitude}, "the shift");
  if (scene.duration) Checker{{"duration", "the run"}}.positive(*scene.duration, "the duration");
  if (scene.decay) Checker{{"decay", "the run"}}.within(*scene.decay, {1e-30, 0.999}, "the decay");
  if (scene.s_parameters) check_s_parameters(scene, *scene.s_parameters);
  if (!scene.duration && !scene.decay && !scene.s_parameters)
    refuse_input("duration", "the run has no end: give a duration, a decay or both");

  std::set<std::string> names;
  const auto claim_name = [&](const std::string& name, const Subject& subject) {
    if (name.empty()) subject.refuse("needs a name for its result");
    for (const std::string& each : scene.result_names(name)) {
      if (!names.insert(each).second) subject.refuse("has the name of another result");
    }
  };
  for (size_t i = 0; i < scene.ports.size() && !scene.s_parameters; ++i)
    claim_name(port_name(scene.ports[i]), subject_of(scene.ports[i], i));
  for (size_t i = 0; i < scene.sources.size(); ++i) {
    const Checker check{subject_of(scene.sources[i], i)};
    std::visit(check, scene.sources[i]);
    if (const auto* line = std::get_if<TransmissionLine>(&scene.sources[i])) claim_name(line->name, check.subject);
  }
  for (size_t i = 0; i < scene.monitors.size(); ++i) {
    const Checker check{subject_of(scene.monitors[i], i)};
    std::visit(check, scene.monitors[i]);
    claim_name(name_of(scene.monitors[i]), check.subject);
  }
}

std::vector<Component> Scene::components() const {
  using enum Component;
  if (dimensions() == 3) return {ex, ey, ez, hx, hy, hz};
  switch (polarization) {
    case Polarization::tmz: return {ez, hx, hy};
    case Polarization::tez: return {hz, ex, ey};
  }
  internal_error("unknown polarization {}", static_cast<int>(polarization));
}

}  // namespace weft::fdtd
