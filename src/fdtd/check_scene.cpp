// Checks every number of a scene against its range, before any of them is used to size an array or to divide by.
#include "fdtd/check_scene.hpp"

#include <set>

#include "base/contract.hpp"
#include "fdtd/checker.hpp"
#include "fdtd/circuits/check_circuit.hpp"
#include "fdtd/crystals.hpp"
#include "fdtd/monitors/nonlinear_spectra.hpp"
#include "fdtd/periodic/band_sweep.hpp"
#include "fdtd/periodic/bloch.hpp"
#include "fdtd/shape_outline.hpp"
#include "fdtd/symmetry/mirrors.hpp"
#include "fdtd/work_counters.hpp"

namespace weft::fdtd {
namespace {

/// These limits are far above any real use, and stop a slip before it can exhaust the memory.
constexpr size_t max_pml_cells = 1000;
constexpr double max_pml_order = 20;
constexpr double max_pml_parameter = 1e15;
constexpr size_t max_refinements = 1000;

/// With finer cells than this share of the domain, a double could not place the planes to within `tolerance`.
constexpr double min_refined_share = 1e-8;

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
  if (const auto* prism = std::get_if<Prism>(&geometry)) return prism->from == prism->to && dimensions == 3;
  const auto* box = std::get_if<Box>(&geometry);
  size_t flat_axes = 0;
  for (size_t a = 0; box != nullptr && a < dimensions; ++a) flat_axes += box->min[a] == box->max[a] ? 1U : 0U;
  return flat_axes == 1;
}

void check_shapes(const Scene& scene, const std::vector<Shape>& shapes, std::string_view list) {
  std::set<std::string_view> designs;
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
    if (std::holds_alternative<Design>(shape.geometry) && (shape.name.empty() || !designs.insert(shape.name).second))
      check.subject.refuse("is a design, so it needs a name that no other design has");
    const auto* cylinder = std::get_if<Cylinder>(&shape.geometry);
    if (cylinder != nullptr && scene.dimensions() == 3 && cylinder->from == cylinder->to)
      check.subject.refuse("is a cylinder with both ends at one point");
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
  check_crystals(scene);
  check_circuit(scene);
}

void check_scene_run(const Scene& scene) {
  if (scene.courant) Checker{{"courant", "the scene"}}.positive(*scene.courant, "the Courant number");
  if (scene.pml_shift) Checker{{"pml_shift", "the PML"}}.within(*scene.pml_shift, {0, max_magnitude}, "the shift");
  if (scene.duration) Checker{{"duration", "the run"}}.positive(*scene.duration, "the duration");
  if (scene.decay) Checker{{"decay", "the run"}}.within(*scene.decay, {1e-30, 0.999}, "the decay");
  check_nonlinear_run(scene);
  if (scene.s_parameters) check_s_parameters(scene, *scene.s_parameters);
  if (scene.bands) check_bands(scene, *scene.bands);
  check_bloch(scene, scene.bloch, "bloch");
  if (!scene.duration && !scene.decay && !scene.s_parameters && !scene.bands && !has_only_modes(scene))
    refuse_input("duration", "the run has no end: give a duration, a decay or both");

  std::set<std::string> names;
  const auto claim_name = [&](const std::string& name, const Subject& subject) {
    if (name.empty()) subject.refuse("needs a name for its result");
    for (const std::string& each : scene.result_names(name)) {
      if (!names.insert(each).second) subject.refuse("has the name of another result");
    }
  };
  for (size_t i = 0; i < scene.ports.size() && !scene.s_parameters; ++i) {
    const Subject subject = subject_of(scene.ports[i], i);
    if (std::holds_alternative<ModePort>(scene.ports[i]))
      subject.refuse("is a mode port, which needs S-parameters. Without them, use a mode source and mode amplitudes");
    claim_name(port_name(scene.ports[i]), subject);
  }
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
