#include "fdtd/crystals.hpp"

#include "fdtd/checker.hpp"
#include "fdtd/shape_outline.hpp"

namespace weft::fdtd {
namespace {

/// A tensor that was worked out in single precision is symmetric, and has its zeros, to this share of its diagonal.
constexpr double tensor_rounding = 1e-6;

/// The watchdog's energy knows only the diagonal, and would be misled by a rotated crystal with a greater ratio between
/// its eigenvalues. That of calcite is 1.25.
constexpr double max_anisotropy = 100;

double rounding_of(const Tensor& t, u32 row, u32 column) {
  return tensor_rounding * std::sqrt(std::abs(t[row][row] * t[column][column]));
}

bool any_material(const Scene& scene, const auto& holds) {
  const auto has = [&](const Shape& shape) { return std::ranges::any_of(materials_of(shape), holds); };
  return holds(scene.background) || std::ranges::any_of(scene.shapes, has) ||
         std::ranges::any_of(scene.reference_shapes, has);
}

void check_tensor(const Material& material, const Checker& check) {
  const Tensor& given = material.permittivity_tensor.value();
  if (material.permittivity != 1) check.subject.refuse("has both a permittivity and a tensor of it; give only one");
  for (const Point& row : given) {
    for (const double element : row) check.finite(element, "in its permittivity the element");
  }
  for (u32 row = 0; row < 3; ++row) {
    const u32 column = (row + 1) % 3;
    if (std::abs(given[row][column] - given[column][row]) > rounding_of(given, row, column))
      check.subject.refuse("has a permittivity that is not symmetric: its {0}{1} is {2:g}, and its {1}{0} is {3:g}",
                           "xyz"[row], "xyz"[column], given[row][column], given[column][row]);
  }
  const auto [least, greatest] = eigenvalue_range(tensor_of(material));
  if (!(least > 0))
    check.subject.refuse("has a permittivity that is not positive definite: it has the eigenvalue {:g}", least);
  for (const double each : {least, greatest}) check.within(each, material_range, "in its permittivity the eigenvalue");
  if (is_rotated(material))
    check.within(greatest / least, {1, max_anisotropy}, "between its permittivity's eigenvalues the ratio");
}

void check_rotated(const Scene& scene, const Material& material, const Subject& subject) {
  if (material.conductivity != 0 || !material.poles.empty() || is_nonlinear(material))
    subject.refuse(
        "has a permittivity with elements off its diagonal, so it can have no conductivity, poles or nonlinearity. "
        "Turn the scene so that the crystal's axes are the grid's");
  const Point off_diagonal = off_diagonal_of(tensor_of(material));
  if (scene.dimensions() == 2 && couples_axis(off_diagonal, 2))
    subject.refuse(
        "has a permittivity whose xz or yz couples the two polarisations of a 2D scene. Use a 3D scene that is one "
        "periodic cell deep");
  for (u32 a = 0; a < scene.dimensions(); ++a) {
    if (scene.symmetry[a] != Mirror::none && couples_axis(off_diagonal, a))
      subject.refuse("has a permittivity that couples {0} to another axis, so it has no mirror across {0}", "xyz"[a]);
  }
}

/// The square of a component is even about a mirror, so no component may be odd.
void check_chi2_at_mirrors(const Scene& scene, const Subject& subject) {
  const bool has_only_ez = scene.dimensions() == 2 && scene.polarization == Polarization::tmz;
  for (u32 a = 0; a < scene.dimensions(); ++a) {
    if (scene.symmetry[a] == Mirror::pec || (scene.symmetry[a] == Mirror::pmc && !has_only_ez))
      subject.refuse("has a chi2, which breaks the symmetry of a field that changes sign at the mirror across {}",
                     "xyz"[a]);
  }
}

void check_crystal(const Scene& scene, const Material& material, const Subject& owner, const std::string& place) {
  if (!material.permittivity_tensor && !is_nonlinear(material)) return;
  const Checker check{{place, material.name.empty() ? owner.words : fmt::format("the material '{}'", material.name)}};
  if (material.surface_resistance)
    check.subject.refuse("has a surface resistance, so it can have no tensor and no nonlinearity");
  check.finite(material.chi2, "the chi2");
  check.finite(material.chi3, "the chi3");
  if (material.permittivity_tensor) check_tensor(material, check);
  if (is_rotated(material)) check_rotated(scene, material, check.subject);
  if (material.chi2 != 0) check_chi2_at_mirrors(scene, check.subject);
}

}  // namespace

Tensor tensor_of(const Material& material) {
  Tensor t = material.permittivity_tensor.value_or(isotropic(material.permittivity));
  for (u32 row = 0; row < 3; ++row) {
    const u32 column = (row + 1) % 3;
    const double mean = (t[row][column] + t[column][row]) / 2;
    t[row][column] = t[column][row] = std::abs(mean) <= rounding_of(t, row, column) ? 0 : mean;
  }
  return t;
}

double least_permittivity(const Material& material) { return eigenvalue_range(tensor_of(material)).first; }

double greatest_permittivity(const Material& material) { return eigenvalue_range(tensor_of(material)).second; }

bool has_crystal_couplings(const Scene& scene) {
  return any_material(scene, [&](const Material& each) { return has_couplings(each, scene.dimensions()); });
}

bool is_nonlinear(const Scene& scene) {
  return any_material(scene, [](const Material& each) { return is_nonlinear(each); });
}

void check_crystals(const Scene& scene) {
  check_crystal(scene, scene.background, {"background", "the background"}, "background");
  for (const auto& [shapes, list] :
       {std::pair(&scene.shapes, "shapes"), {&scene.reference_shapes, "reference_shapes"}}) {
    for (size_t i = 0; i < shapes->size(); ++i) {
      const Shape& shape = (*shapes)[i];
      const Map* map = std::get_if<Map>(&shape.geometry);
      for (const Material& material : materials_of(shape)) {
        if (!material.permittivity_tensor && !is_nonlinear(material)) continue;
        const Subject subject = Subject::of(list, i, "shape", shape.name);
        check_crystal(scene, material, subject, subject.place + ".material");
        if (material.permittivity_tensor && (shape.by_axis || map != nullptr))
          subject.refuse("is a map or has a material for each axis, so its permittivity cannot be a tensor too");
      }
    }
  }
}

}  // namespace weft::fdtd
