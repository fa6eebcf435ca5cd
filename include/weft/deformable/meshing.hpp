// The meshes that cloths, soft bodies and fluids are made of. Bad values throw an `InputError`.
#pragma once

#include <array>
#include <vector>
#include <weft/rigid/shapes.hpp>

namespace weft::deformable {

/// The most that one call makes. More are refused before any is made.
inline constexpr u32 max_grid_vertices = 1 << 23;
inline constexpr u32 max_tetrahedra = 1 << 23;
inline constexpr u32 max_points = 1 << 25;

/// Returns a rectangle in the plane y = 0, centred on the origin and facing up, with `resolution` vertices along x and
/// along z. Vertex i + j × `resolution.x` is the i-th along x and the j-th along z.
Mesh cloth_grid(vec2f size, vec2u resolution);

struct TetrahedralMesh {
  std::vector<vec3f> vertices;
  std::vector<std::array<u32, 4>> tetrahedra;  ///< Each has (b − a) × (c − a) · (d − a) > 0.
  std::vector<std::array<u32, 3>> surface;     ///< The faces that belong to one tetrahedron alone, facing outward.
};

/// Returns the cell that a soft body of this shape has by default. It gives a few thousand tetrahedra, or up to about
/// 20,000 to have four cells across a thin shape, or more if a thin part would be lost.
f32 default_cell(const rigid::Shape& shape);

/// Fills a solid shape with well-shaped tetrahedra whose edges are about `cell` long. A box keeps its faces exactly.
/// Any other shape keeps its volume to 3%, and mostly to 1.5%: a cell that is too coarse for that, or that would lose
/// or break a thin part, is refused. So are a plane, a height field and an open mesh.
TetrahedralMesh fill_with_tetrahedra(const rigid::Shape& shape, f32 cell);

/// Returns the centres of the cubes of a lattice that lie in a solid shape. The lattice is centred on the shape's
/// bounds, so a box whose edges are multiples of `spacing` is filled exactly.
std::vector<vec3f> fill_with_points(const rigid::Shape& shape, f32 spacing);

}  // namespace weft::deformable
