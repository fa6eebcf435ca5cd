#include "base/input_checker.hpp"
#include "deformable/meshing/tetrahedra.hpp"

namespace weft::deformable {
namespace {

vec3f size_of_box(const rigid::Shape& shape, const InputChecker& checker) {
  shape.mass_properties();
  const auto* box = std::get_if<rigid::Box>(&shape.form());
  if (box == nullptr) checker.refuse("only a box can be filled");
  return box->size;
}

}  // namespace

f32 default_cell(const rigid::Shape& shape) {
  const vec3f size = size_of_box(shape, InputChecker("shape"));
  const f32 unit = std::cbrt(size.x * size.y * size.z);
  return clamp(min({size.x, size.y, size.z}) / 4, unit / 16, unit / 8);
}

TetrahedralMesh fill_with_tetrahedra(const rigid::Shape& shape, f32 cell) {
  const InputChecker checker("shape");
  const vec3f size = size_of_box(shape, checker);
  const vec3f cells = max(round(size / checker.within("its cell", cell, 1e-7F)), vec3f(1));
  if (5 * cells.x * cells.y * cells.z > max_tetrahedra) checker.refuse("its cell is too fine");
  return meshing::box_lattice(size, vec3u(cells));
}

std::vector<vec3f> fill_with_points(const rigid::Shape& shape, f32 spacing) {
  const InputChecker checker("shape");
  const vec3f cells = round(size_of_box(shape, checker) / checker.within("its spacing", spacing, 1e-7F));
  if (cells.x * cells.y * cells.z > max_points) checker.refuse("its spacing is too fine");
  const vec3u counts(cells);
  std::vector<vec3f> points;
  for (u32 k = 0; k < counts.z; ++k)
    for (u32 j = 0; j < counts.y; ++j)
      for (u32 i = 0; i < counts.x; ++i) points.push_back((vec3f(i, j, k) - (cells - 1) / 2) * spacing);
  return points;
}

}  // namespace weft::deformable
