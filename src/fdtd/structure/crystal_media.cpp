// Smoothing where a cell holds a crystal (Kottke, Farjadpour and Johnson, Phys. Rev. E 77, 2008). Across an interface
// with the normal n, the normal D and the tangential E are continuous. With v = ε n, s = n · v, and means <> over the
// cell, the permittivity that relates the means of D and E is then
//
//   ε̄ = <ε - v vᵀ / s> + <v / s> <v / s>ᵀ / <1 / s>
//
// An edge takes its own element of the diagonal of ξ = ε̄⁻¹, and a vertex takes the rest (couplings.cpp). In one
// material the field is E + n (n · D - v · E) / s, from which its loss and its poles get their weight.
//
// A PML amplifies a wave whose phase and power cross it in opposite directions (Bécache, Fauqueux and Joly, J. Comput.
// Phys. 188(2), 2003). A crystal has such waves if ξ couples the PML's normal to another axis, so the PML drops those
// elements, and takes 1 / ε_nn for ξ_nn. In 2D that is the same crystal in sheared coordinates, which has the same
// impedance for every wave. In 3D a shear would change μ too, so only a wave that meets the PML head on is sure to be
// matched. There such waves also exist if ξ_nn lies between the other two eigenvalues (Bécache, Fliss, Kachanovska and
// Kazakova, C. R. Math., 2021), so the PML moves it to the nearer one.
#include "fdtd/structure/crystal_media.hpp"

#include "fdtd/grid/cpml.hpp"
#include "fdtd/math/index_range.hpp"
#include "fdtd/shape_outline.hpp"
#include "fdtd/structure/cell_contents.hpp"
#include "fdtd/structure/smoothing.hpp"

namespace weft::fdtd {
namespace {

/// An edge with n² below this lies along the interface, where a mean is right for any loss and any poles.
constexpr double max_grazing_normal_squared = 0.01;

bool may_meet_crystal(const Structure& structure, const ObjectList& objects) {
  return structure.crystals[0] || std::ranges::any_of(objects, &GeometricObject::has_crystal);
}

bool holds_crystal(const Structure& structure, const CellContents& cell) {
  return std::ranges::any_of(
      cell.parts, [&](const CellContents::Part& part) { return structure.crystals[part.sample.material].has_value(); });
}

Tensor permittivity_of(const Structure& structure, const MaterialSample& sample) {
  const std::optional<Crystal>& crystal = structure.crystals[sample.material];
  return crystal ? crystal->permittivity : isotropic(sample.eps_or_mu);
}

Tensor mean_inverse(const Structure& structure, const CellContents& cell) {
  Tensor mean{};
  Point mean_ratio{};
  double mean_reciprocal = 0;
  for (const auto& [sample, fill] : cell.parts) {
    const Tensor own = permittivity_of(structure, sample);
    const Point v = own * cell.normal;
    const double s = dot(cell.normal, v);
    for (u32 row = 0; row < 3; ++row) mean[row] = mean[row] + fill * (own[row] - (v[row] / s) * v);
    mean_ratio = mean_ratio + (fill / s) * v;
    mean_reciprocal += fill / s;
  }
  for (u32 row = 0; row < 3; ++row) mean[row] = mean[row] + (mean_ratio[row] / mean_reciprocal) * mean_ratio;
  return inverse_of(mean);
}

/// Returns the mean of ξ over the corners around a vertex, for shapes that are not smoothed.
std::optional<Tensor> inverse_at_corners(const Structure& structure, const ObjectList& objects, const Point& center) {
  const YeeGrid& grid = structure.grid;
  const double offset = structure.smoothing == Smoothing::cells ? 0.5 : tolerance;
  const double share = grid.dimensions() == 3 ? 0.125 : 0.25;
  Tensor mean{};
  bool has_crystal = false;
  for_each_index({}, {2, 2, grid.dimensions() - 1}, [&](const Index& corner) {
    Point point = center;
    for (u32 a = 0; a < grid.dimensions(); ++a)
      point[a] = grid.axes[a].shifted(center[a], corner[a] == 0 ? -offset : offset);
    const MaterialSample sample =
        structure.material_sample(Structure::owner_at(objects, grid.fold(point)), Component::ex);
    const std::optional<Crystal>& crystal = structure.crystals[sample.material];
    const Tensor own = crystal ? crystal->inverse : isotropic(1 / sample.eps_or_mu);
    for (u32 row = 0; row < 3; ++row) mean[row] = mean[row] + share * own[row];
    has_crystal = has_crystal || crystal;
  });
  return has_crystal ? std::optional(mean) : std::nullopt;
}

std::optional<Tensor> inverse_before_pml(const Structure& structure, const ObjectList& candidates,
                                         const Index& vertex) {
  ObjectList objects;
  if (Structure::narrow(candidates, region_of_node(structure, vertex), objects)) {
    const Owner owner{objects.empty() ? nullptr : objects.front()};
    const std::optional<Crystal>& crystal =
        structure.crystals[structure.material_sample(owner, Component::ex).material];
    return crystal ? std::optional(crystal->inverse) : std::nullopt;
  }
  Point center;
  for (u32 a = 0; a < 3; ++a) center[a] = structure.grid.axes[a].position(vertex[a]);
  if (structure.smoothing != Smoothing::subpixel) return inverse_at_corners(structure, objects, center);
  const CellContents cell = cell_contents(structure, objects, center);
  if (cell.has_exclusive_owner) return inverse_at_corners(structure, objects, center);
  return holds_crystal(structure, cell) ? std::optional(mean_inverse(structure, cell)) : std::nullopt;
}

/// Returns the factor on ξ_nn in the PML across an axis.
double share_in_pml(const Tensor& inverse, u32 a, u32 dimensions) {
  const double own = inverse[a][a];
  const double sheared = couples_axis(off_diagonal_of(inverse), a) ? 1 / inverse_of(inverse)[a][a] : own;
  const u32 u = (a + 1) % 3;
  const u32 v = (a + 2) % 3;
  const double middle = (inverse[u][u] + inverse[v][v]) / 2;
  const double reach = std::hypot(inverse[u][u] - middle, inverse[u][v]);
  if (dimensions == 2 || std::abs(sheared - middle) >= reach - tolerance * middle) return sheared / own;
  return (middle + std::copysign(reach, sheared - middle)) / own;
}

/// Returns the subject that brings a crystal to a face, if the PML there must change that crystal.
std::optional<Subject> changed_crystal_at(const Structure& structure, u32 axis, size_t side) {
  const YeeGrid& grid = structure.grid;
  const GridAxis& along = grid.axes[axis];
  Box face = inflated(grid.domain(), grid, -tolerance);
  face.min[axis] = face.max[axis] =
      along.fold(side == 0 ? along.shifted(along.interior().from, -0.5) : along.shifted(along.interior().to, 0.5));
  const auto is_changed = [&](const Material& each) {
    const Tensor inverse = inverse_of(tensor_of(each));
    return couples_axis(off_diagonal_of(inverse), axis) || share_in_pml(inverse, axis, grid.dimensions()) != 1;
  };
  ObjectList objects;
  const bool is_covered = Structure::narrow(structure.objects_near(face), face, objects) && !objects.empty();
  for (const GeometricObject* object : objects) {
    if (std::ranges::any_of(materials_of(*object->shape), is_changed)) return object->subject;
  }
  if (is_covered || !is_changed(structure.materials[0])) return {};
  return Subject{"background", "the background"};
}

}  // namespace

std::optional<EffectiveMedium> crystal_medium(const Structure& structure, const ObjectList& objects, const Node& edge) {
  if (!is_electric(edge.component) || !may_meet_crystal(structure, objects)) return {};
  const CellContents cell = cell_contents(structure, objects, structure.grid.position(edge));
  if (cell.parts.size() < 2 || !holds_crystal(structure, cell)) return {};
  const u32 c = axis_of(edge.component);
  const Point& n = cell.normal;
  const auto is_strong = [&](const CellContents::Part& part) {
    return has_strong_loss(structure, part.sample, Field::electric) || has_strong_poles(structure, part.sample);
  };
  if (squared(n[c]) > max_grazing_normal_squared && std::ranges::any_of(cell.parts, is_strong)) return {};

  // This is the mean of E where D is 1 along the edge.
  const Point e = mean_inverse(structure, cell)[c];
  EffectiveMedium effective;
  for (const auto& [sample, fill] : cell.parts) {
    const Point v = permittivity_of(structure, sample) * n;
    effective.add(sample, fill * squared(1 + n[c] * (n[c] - dot(v, e)) / (dot(n, v) * e[c])));
  }
  effective.eps_or_mu = 1 / e[c];
  return effective;
}

std::optional<CrystalVertex> crystal_vertex_at(const Structure& structure, const ObjectList& objects,
                                               const Index& vertex) {
  if (!may_meet_crystal(structure, objects)) return {};
  std::optional<Tensor> whole = inverse_before_pml(structure, objects, vertex);
  if (!whole) return {};
  for (u32 a = 0; a < 3; ++a) {
    // What is only rounding would cost the second pass a term.
    const u32 b = (a + 1) % 3;
    if (std::abs((*whole)[a][b]) < 1e-9 * (*whole)[a][a]) (*whole)[a][b] = (*whole)[b][a] = 0;
  }
  CrystalVertex made{*whole};
  for (u32 a = 0; a < structure.grid.dimensions(); ++a) {
    const std::optional<PmlDepth> inside = pml_depth(structure.grid.axes[a], vertex[a], false);
    if (!inside || inside->depth == 0) continue;
    made.diagonal_share[a] = share_in_pml(*whole, a, structure.grid.dimensions());
    for (const u32 b : {(a + 1) % 3, (a + 2) % 3}) made.inverse[a][b] = made.inverse[b][a] = 0;
  }
  return made;
}

std::vector<Note> check_crystals_on_grid(const Structure& structure) {
  if (structure.grid.mode == Mode::tmz || std::ranges::none_of(structure.crystals, &std::optional<Crystal>::has_value))
    return {};
  for (const GeometricObject* object : structure.objects_near(everywhere)) {
    if (object->thin && std::ranges::any_of(materials_of(*object->shape), is_rotated))
      object->subject.refuse(
          "is a rotated crystal that is thinner than a cell, so it needs a thickness and subpixel smoothing");
  }
  for (u32 face = 0; face < 2 * structure.grid.dimensions(); ++face) {
    if (structure.grid.axes[face / 2].pml[face % 2] == 0) continue;
    if (const std::optional<Subject> subject = changed_crystal_at(structure, face / 2, face % 2)) {
      return {{subject->place,
               fmt::format("{} is a crystal that the PML on {} must change to stay stable. That absorbs what meets it "
                           "head on, but reflects a little of what meets it at an angle",
                           subject->words, "xyz"[face / 2])}};
    }
  }
  return {};
}

}  // namespace weft::fdtd
