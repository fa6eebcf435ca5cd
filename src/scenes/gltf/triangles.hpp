#pragma once

#include <weft/mesh.hpp>

#include "scenes/gltf/document.hpp"

namespace weft::formats {

/// The meshes of a node and of all below it, morphed and skinned, in the node's own space. Points and lines give
/// vertices alone.
Mesh mesh_of_node(const GltfDocument& document, size_t node);

/// Likewise for one of the file's `meshes`.
Mesh mesh_of(const GltfDocument& document, const Property& mesh);

std::vector<Property> primitives_with_points(const Property& mesh);

/// The points of a primitive of the node's mesh, morphed and skinned. With a skin they are in the world, and otherwise
/// in the node's own space.
std::vector<vec3f> posed_points(const GltfDocument& document, const Property& node, const Property& primitive);

/// A primitive's indices into so many points, and the triangles that its mode makes of them.
std::vector<u32> corners_of(const GltfDocument& document, const Property& primitive, size_t points);
std::vector<std::array<u32, 3>> triangles_of(const Property& primitive, const std::vector<u32>& corners);

}  // namespace weft::formats
