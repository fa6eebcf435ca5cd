// The readers of STL, OBJ and PLY files.
#pragma once

#include <span>
#include <weft/formats/mesh_file.hpp>

#include "files/text.hpp"

namespace weft::formats {

/// Each of these takes the bytes of `file`, and gives all its vertices, also if it has no faces.
Mesh parse_stl(std::string_view bytes, const Path& file);
Mesh parse_obj(std::string_view bytes, const Path& file);
Mesh parse_ply(std::string_view bytes, const Path& file);

MeshWithParts parse_obj_with_parts(std::string_view bytes, const Path& file);

/// As `read_mesh`, but the file may have vertices and no faces.
Mesh read_mesh_or_points(const Path& file);

/// Leaves out the vertices that no triangle uses.
Mesh without_stray_vertices(Mesh mesh);

/// Adds triangles that cover a polygon, which may be concave, and that keep its edges and its winding. `corners` are
/// indices of the mesh's vertices. Fewer than three add nothing.
void add_polygon(Mesh& mesh, std::span<const std::uint32_t> corners, const Path& file);

}  // namespace weft::formats
