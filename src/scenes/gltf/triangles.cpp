#include "scenes/gltf/triangles.hpp"

#include <numeric>

#include "scenes/gltf/accessors.hpp"

namespace weft::formats {
namespace {

/// The modes below these are points and lines.
enum PrimitiveMode : size_t { triangle_list = 4, triangle_strip, triangle_fan, primitive_modes };

std::vector<vec3f> morphed_points(const GltfDocument& document, const Property& primitive,
                                  const std::vector<double>& weights) {
  const Property position = primitive["attributes"]["POSITION"];
  if (primitive["extensions"]["KHR_draco_mesh_compression"] && !document.root()["accessors"].at(position)["bufferView"])
    primitive.refuse("this is compressed with Draco. Export the file with no compression");
  std::vector<double> values = read_accessor(document, position, "VEC3");
  const std::vector<Property> targets = primitive["targets"].list();
  for (size_t t = 0; t < std::min(weights.size(), targets.size()); ++t) {
    if (!targets[t]["POSITION"] || weights[t] == 0) continue;
    const std::vector<double> shifts = read_accessor(document, targets[t]["POSITION"], "VEC3");
    if (shifts.size() != values.size()) targets[t].refuse("this morph target has another number of vertices");
    for (size_t i = 0; i < values.size(); ++i) values[i] += weights[t] * shifts[i];
  }
  std::vector<vec3f> points;
  for (size_t i = 0; i < values.size(); i += 3) points.emplace_back(values[i], values[i + 1], values[i + 2]);
  return points;
}

/// Each point goes to the weighted mean of where its joints take it in the world.
std::vector<vec3f> skinned_points(const GltfDocument& document, const Property& skin, const Property& attributes,
                                  const std::vector<vec3f>& points) {
  std::vector<NodeFrame> frames;
  for (const Property& joint : skin["joints"].list())
    frames.push_back(document.frame_in_world(document.node_index(joint)));
  const Property matrices = skin["inverseBindMatrices"];
  const std::vector<double> binds = matrices ? read_accessor(document, matrices, "MAT4") : std::vector<double>();
  if (matrices && binds.size() < 16 * frames.size())
    matrices.refuse("this has fewer matrices than the skin has joints");
  const auto in_joint = [&](size_t joint, vec3f point) {
    const auto column = [&](size_t c) {
      return vec3f(binds[16 * joint + 4 * c], binds[16 * joint + 4 * c + 1], binds[16 * joint + 4 * c + 2]);
    };
    return matrices ? mat3x3f{column(0), column(1), column(2)} * point + column(3) : point;
  };

  std::vector<vec3f> moved(points.size());
  for (size_t set = 0; set == 0 || attributes[fmt::format("JOINTS_{}", set)]; ++set) {
    const std::vector<double> joints = read_accessor(document, attributes[fmt::format("JOINTS_{}", set)], "VEC4");
    const std::vector<double> weights = read_accessor(document, attributes[fmt::format("WEIGHTS_{}", set)], "VEC4");
    if (joints.size() != 4 * points.size() || weights.size() != joints.size())
      attributes.refuse("the joints and the weights are for another number of vertices");
    for (size_t i = 0; i < joints.size(); ++i) {
      if (weights[i] == 0) continue;
      const u32 joint = index_from(joints[i], frames.size(), attributes);
      moved[i / 4] += static_cast<f32>(weights[i]) * (frames[joint] * in_joint(joint, points[i / 4]));
    }
  }
  return moved;
}

/// Primitives may share one list of points, so only those that this one uses are added.
void add_primitive(const GltfDocument& document, const Property& primitive, const std::vector<vec3f>& points,
                   Mesh& all) {
  constexpr u32 unused = ~0U;
  std::vector<u32> numbers(points.size(), unused);
  std::vector<u32> corners = corners_of(document, primitive, points.size());
  for (u32& index : corners) {
    if (numbers[index] == unused) {
      numbers[index] = static_cast<u32>(all.vertices.size());
      all.vertices.push_back({points[index].x, points[index].y, points[index].z});
    }
    index = numbers[index];
  }
  std::ranges::copy(triangles_of(primitive, corners), std::back_inserter(all.triangles));
}

/// The inverse of `frame * point`, by Cramer's rule.
vec3f seen_from(const NodeFrame& frame, vec3f point) {
  const mat3x3f& m = frame.stretch;
  const vec3f stretched = inverse(frame.pose.rotation) * (point - frame.pose.position);
  return stretched * mat3x3f{cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])} / determinant(m);
}

}  // namespace

std::vector<Property> primitives_with_points(const Property& mesh) {
  std::vector<Property> primitives = mesh["primitives"].list();
  std::erase_if(primitives, [](const Property& primitive) { return !primitive["attributes"]["POSITION"]; });
  return primitives;
}

std::vector<vec3f> posed_points(const GltfDocument& document, const Property& node, const Property& primitive) {
  const Property weighted = node["weights"] ? node : document.root()["meshes"].at(node["mesh"]);
  std::vector<vec3f> points = morphed_points(document, primitive, weighted["weights"].numbers());
  if (!node["skin"]) return points;
  return skinned_points(document, document.root()["skins"].at(node["skin"]), primitive["attributes"], points);
}

std::vector<u32> corners_of(const GltfDocument& document, const Property& primitive, size_t points) {
  std::vector<u32> corners(primitive["indices"] ? 0 : points);
  std::iota(corners.begin(), corners.end(), 0U);
  if (!primitive["indices"]) return corners;
  for (const double value : read_accessor(document, primitive["indices"], "SCALAR"))
    corners.push_back(index_from(value, points, primitive));
  return corners;
}

std::vector<std::array<u32, 3>> triangles_of(const Property& primitive, const std::vector<u32>& corners) {
  const size_t mode = primitive["mode"] ? primitive["mode"].index(primitive_modes) : triangle_list;
  std::vector<std::array<u32, 3>> triangles;
  for (size_t i = 0; mode >= triangle_list && i + 2 < corners.size(); i += mode == triangle_list ? 3 : 1)
    triangles.push_back({corners[mode == triangle_fan ? 0 : i], corners[i + 1], corners[i + 2]});
  return triangles;
}

Mesh mesh_of_node(const GltfDocument& document, size_t top) {
  Mesh all;
  for (const GltfDocument::Visit& visit : document.subtree(top)) {
    const Property node = document.node(visit.node);
    if (!node["mesh"]) continue;
    const Property mesh = document.root()["meshes"].at(node["mesh"]);
    for (const Property& primitive : primitives_with_points(mesh)) {
      std::vector<vec3f> points = posed_points(document, node, primitive);
      if (node["skin"]) {
        // The joints alone place a skinned mesh, and its own node's transform does not count.
        const NodeFrame& frame = document.frame_in_world(top);
        for (vec3f& point : points) point = seen_from(frame, point);
      } else {
        for (vec3f& point : points) point = visit.frame * point;
      }
      add_primitive(document, primitive, points, all);
    }
  }
  return all;
}

Mesh mesh_of(const GltfDocument& document, const Property& mesh) {
  Mesh all;
  for (const Property& primitive : primitives_with_points(mesh))
    add_primitive(document, primitive, morphed_points(document, primitive, mesh["weights"].numbers()), all);
  return all;
}

}  // namespace weft::formats
