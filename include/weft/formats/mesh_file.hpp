#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <weft/mesh.hpp>

namespace weft::formats {

/// Reads STL, OBJ or PLY, in the file's own units. Polygons are cut into triangles. Throws an `InputError` for a file
/// that is damaged or has no faces.
Mesh read_mesh(const std::filesystem::path& file);

/// The triangles of a mesh from `first` to before `last`.
struct TriangleRange {
  std::size_t first = 0;
  std::size_t last = 0;
};

struct MeshWithParts {
  Mesh mesh;
  /// The triangles that an OBJ file puts under each name with `usemtl`, `g` or `o`. Other formats name none.
  std::map<std::string, std::vector<TriangleRange>> parts;
};

/// As `read_mesh`, with the names of the mesh's parts.
MeshWithParts read_mesh_with_parts(const std::filesystem::path& file);

}  // namespace weft::formats
