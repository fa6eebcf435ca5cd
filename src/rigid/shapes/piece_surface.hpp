// Stores the triangles of a moving mesh with its pieces, as <weft/detail/rigid/piece_surface.hpp> reads them.
#pragma once

#include "rigid/shapes/prepared_shape.hpp"

namespace weft::rigid {

struct PieceTriangle {
  Triangle corners;              ///< They are in the frame of the piece's geometry.
  std::array<vec3f, 3> normals;  ///< The shading normal at each corner.
  u32 number = none;             ///< Its index in the user's mesh.
};

/// Appends the triangles to a hull's entries. There are none for a piece from deep within a solid.
void add_piece_surface(PreparedShape& hull, std::vector<PieceTriangle> triangles, bool is_sheet);

/// Tells the finished pieces of a mesh the volume that they stand for.
void set_mesh_volume(std::span<PreparedShape> pieces, double volume);

/// Returns whether every search of a hull's triangles stays among them and ends. All its entries must be in `pool`.
bool has_valid_piece_surface(const Geometry& hull, std::span<const vec4u> pool);

}  // namespace weft::rigid
