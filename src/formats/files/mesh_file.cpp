#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <weft/formats/mesh_file.hpp>

#include "formats/files/input_file.hpp"
#include "formats/files/ply_check.hpp"

namespace weft::formats {

Mesh read_mesh(const Path& file) {
  const std::string ending = ending_of(file);
  if (ending != "stl" && ending != "obj" && ending != "ply")
    refuse_input(file.string(), "a mesh must be a .stl, .obj or .ply file");
  std::string bytes = read_bytes(file);
  if (bytes.starts_with("\uFEFF") && bytes.find('\0') == std::string::npos) bytes.erase(0, 3);

  if (bytes.starts_with("SOLID") && bytes.find('\0') == std::string::npos) bytes = lower_case(bytes);

  if (bytes.empty()) refuse_input(file.string(), "the file is empty");
  if (ending == "ply") check_ply(file, bytes);

  Assimp::Importer importer;
  const aiScene* scene = importer.ReadFileFromMemory(
      bytes.data(), bytes.size(), aiProcess_Triangulate | aiProcess_ValidateDataStructure, ending.c_str());
  if (scene == nullptr)
    refuse_input(file.string(), "this cannot be read as a mesh: {}", valid_utf8(importer.GetErrorString()));
  Mesh mesh;
  for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes)) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (const aiVector3D& vertex : std::span(part->mVertices, part->mNumVertices))
      mesh.vertices.push_back({vertex.x, vertex.y, vertex.z});
    for (const aiFace& face : std::span(part->mFaces, part->mNumFaces)) {
      if (face.mNumIndices == 3)
        mesh.triangles.push_back({first + face.mIndices[0], first + face.mIndices[1], first + face.mIndices[2]});
    }
  }
  if (mesh.triangles.empty()) refuse_input(file.string(), "the mesh has no triangles");
  return mesh;
}

}  // namespace weft::formats
