#include <weft/formats/mesh_file.hpp>

#include "files/input_file.hpp"
#include "files/meshes/mesh_formats.hpp"

namespace weft::formats {

Mesh without_stray_vertices(Mesh mesh) {
  constexpr std::uint32_t unused = ~0U;
  std::vector<std::uint32_t> numbers(mesh.vertices.size(), unused);
  std::vector<std::array<double, 3>> used;
  for (auto& triangle : mesh.triangles) {
    for (std::uint32_t& corner : triangle) {
      if (numbers[corner] == unused) {
        numbers[corner] = static_cast<std::uint32_t>(used.size());
        used.push_back(mesh.vertices[corner]);
      }
      corner = numbers[corner];
    }
  }
  mesh.vertices = std::move(used);
  return mesh;
}

namespace {

MeshWithParts read_any_mesh(const Path& file) {
  const std::string extension = extension_of(file);
  if (extension != "stl" && extension != "obj" && extension != "ply")
    refuse_input(file.string(), "a mesh must be a .stl, .obj or .ply file");
  const std::string bytes = read_bytes(file);
  if (bytes.empty()) refuse_input(file.string(), "the file is empty");
  MeshWithParts read = extension == "obj" ? parse_obj_with_parts(bytes, file)
                                          : MeshWithParts{(extension == "stl" ? parse_stl : parse_ply)(bytes, file)};
  if (read.mesh.vertices.empty()) refuse_input(file.string(), "the mesh has no triangles and no vertices");
  if (!read.mesh.triangles.empty()) read.mesh = without_stray_vertices(std::move(read.mesh));
  return read;
}

}  // namespace

Mesh read_mesh_or_points(const Path& file) { return read_any_mesh(file).mesh; }

MeshWithParts read_mesh_with_parts(const Path& file) {
  MeshWithParts read = read_any_mesh(file);
  if (read.mesh.triangles.empty())
    refuse_input(file.string(), "the mesh has no triangles; points alone make only a hull");
  return read;
}

Mesh read_mesh(const Path& file) { return read_mesh_with_parts(file).mesh; }

}  // namespace weft::formats
