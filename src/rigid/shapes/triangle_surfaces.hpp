// Surfaces for the single triangles of a mesh or a height field. They are stored with the shape, as `ShapePool` says.
#pragma once

#include "rigid/shapes/prepared_shape.hpp"

namespace weft::rigid {

/// Returns a copy of `shape` whose triangles have these surfaces. `indices` has the index of a surface, or `none`, for
/// each of the triangles that the user gave.
PreparedShape with_surfaces(const PreparedShape& shape, std::span<const Surface> surfaces,
                            std::span<const u32> indices);

/// Returns the number of a shape's vertices, without the entries of surfaces that `Geometry::vertices` also counts.
u32 true_vertex_count(const Geometry& shape, std::span<const vec4u> pool);

/// Returns the surfaces that a shape's triangles may have in place of their collider's.
std::vector<Surface> triangle_surfaces(const Geometry& shape, std::span<const vec4u> pool);

}  // namespace weft::rigid
