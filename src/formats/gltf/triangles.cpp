// The part of `GltfDocument` that reads buffers.
#include <cstring>

#include "formats/gltf/document.hpp"

namespace weft::formats {
namespace {

/// Of an accessor that has no bytes behind it.
constexpr size_t most_zeros = 10'000'000;

template <class T>
double value_at(const unsigned char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

struct Component {
  size_t bytes;
  double (*read)(const unsigned char*);
  double one;  ///< What a normalised value is a share of.
};

Component component_of(int type, const std::string& from) {
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE: return {1, value_at<std::int8_t>, 127};
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return {1, value_at<std::uint8_t>, 255};
    case TINYGLTF_COMPONENT_TYPE_SHORT: return {2, value_at<std::int16_t>, 32767};
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return {2, value_at<std::uint16_t>, 65535};
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return {4, value_at<std::uint32_t>, 1};
    case TINYGLTF_COMPONENT_TYPE_FLOAT: return {4, value_at<float>, 1};
    default: refuse_input(from, "{} is not a component type", type);
  }
}

u32 whole_index(double value, size_t count, const std::string& from) {
  if (!(value >= 0 && value < static_cast<double>(count)))
    refuse_input(from, "it has the index {} into a list of {}", value, count);
  return static_cast<u32>(value);
}

/// Which three of a primitive's indices each triangle has.
std::vector<std::array<size_t, 3>> corners_in(int mode, size_t count) {
  std::vector<std::array<size_t, 3>> triangles;
  for (size_t i = 0; i + 2 < count; i += mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1)
    triangles.push_back({mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i, i + 1, i + 2});
  return triangles;
}

}  // namespace

std::vector<double> GltfDocument::unpack(int index, size_t offset, int type, size_t width, size_t count,
                                         const std::string& from) const {
  const tinygltf::BufferView& view = element(model.bufferViews, index, "buffer view", from);
  const std::vector<unsigned char>& bytes = element(model.buffers, view.buffer, "buffer", from).data;
  const Component component = component_of(type, from);
  const size_t size = width * component.bytes;
  const size_t stride = view.byteStride != 0 ? view.byteStride : size;
  if (count == 0) return {};
  if (view.byteOffset > bytes.size() || view.byteLength > bytes.size() - view.byteOffset || offset > view.byteLength ||
      size > view.byteLength - offset || count - 1 > (view.byteLength - offset - size) / stride)
    refuse_input(from, "its values run past the end of their buffer");
  std::vector<double> values;
  for (size_t i = 0; i < count * width; ++i)
    values.push_back(
        component.read(&bytes[view.byteOffset + offset + i / width * stride + i % width * component.bytes]));
  return values;
}

std::vector<double> GltfDocument::numbers_of(int index, int type, const std::string& user) const {
  const tinygltf::Accessor& accessor = element(model.accessors, index, "accessor", user);
  const std::string from = place("accessors", static_cast<size_t>(index));
  const size_t width = type == TINYGLTF_TYPE_VEC3 ? 3 : 1;
  if (accessor.type != type) refuse_input(from, "its type must be {}", width == 3 ? "VEC3" : "SCALAR");
  if (accessor.bufferView < 0 && (!accessor.sparse.isSparse || accessor.count > most_zeros))
    refuse_input(from, "it has no buffer view. Export the file with no mesh compression");
  std::vector<double> values = accessor.bufferView < 0 ? std::vector<double>(width * accessor.count)
                                                       : unpack(accessor.bufferView, accessor.byteOffset,
                                                                accessor.componentType, width, accessor.count, from);
  if (const auto& sparse = accessor.sparse; sparse.isSparse) {
    const auto count = static_cast<size_t>(sparse.count);
    const std::vector<double> places = unpack(sparse.indices.bufferView, static_cast<size_t>(sparse.indices.byteOffset),
                                              sparse.indices.componentType, 1, count, from);
    const std::vector<double> changes = unpack(sparse.values.bufferView, static_cast<size_t>(sparse.values.byteOffset),
                                               accessor.componentType, width, count, from);
    for (size_t i = 0; i < changes.size(); ++i)
      values[whole_index(places[i / width], accessor.count, from) * width + i % width] = changes[i];
  }
  if (accessor.normalized) {
    const double one = component_of(accessor.componentType, from).one;
    for (double& value : values) value = std::max(value / one, -1.0);
  }
  return values;
}

void GltfDocument::add_triangles(int index, const std::vector<double>& given_weights, const NodeFrame& frame,
                                 const std::string& user, Mesh& all) const {
  const tinygltf::Mesh& mesh = element(model.meshes, index, "mesh", user);
  const std::string from = place("meshes", static_cast<size_t>(index));
  const std::vector<double>& weights = given_weights.empty() ? mesh.weights : given_weights;
  for (const tinygltf::Primitive& primitive : mesh.primitives) {
    if (primitive.mode < TINYGLTF_MODE_TRIANGLES || !primitive.attributes.contains("POSITION")) continue;
    std::vector<double> points = numbers_of(primitive.attributes.at("POSITION"), TINYGLTF_TYPE_VEC3, from);
    for (size_t t = 0; t < std::min(weights.size(), primitive.targets.size()); ++t) {
      if (!primitive.targets[t].contains("POSITION")) continue;
      const std::vector<double> shifts = numbers_of(primitive.targets[t].at("POSITION"), TINYGLTF_TYPE_VEC3, from);
      if (shifts.size() != points.size()) refuse_input(from, "a morph target has another number of vertices");
      for (size_t i = 0; i < points.size(); ++i) points[i] += weights[t] * shifts[i];
    }
    const size_t count = points.size() / 3;
    const auto first = static_cast<u32>(all.vertices.size());
    for (size_t i = 0; i < points.size(); i += 3) {
      const vec3f point = frame * vec3f(points[i], points[i + 1], points[i + 2]);
      all.vertices.push_back({point.x, point.y, point.z});
    }
    const bool has_indices = primitive.indices >= 0;
    const std::vector<double> indices =
        has_indices ? numbers_of(primitive.indices, TINYGLTF_TYPE_SCALAR, from) : std::vector<double>();
    const auto vertex = [&](size_t i) {
      return first + (has_indices ? whole_index(indices[i], count, from) : static_cast<u32>(i));
    };
    for (const auto& [a, b, c] : corners_in(primitive.mode, has_indices ? indices.size() : count))
      all.triangles.push_back({vertex(a), vertex(b), vertex(c)});
  }
}

Mesh GltfDocument::triangles_of_node(size_t root) const {
  Mesh all;
  for (const Visit& visit : descend({{root}})) {
    const tinygltf::Node& node = model.nodes[visit.node];
    if (node.mesh >= 0) add_triangles(node.mesh, node.weights, visit.frame, place("nodes", visit.node), all);
  }
  return all;
}

Mesh GltfDocument::triangles_of_mesh(size_t mesh) const {
  Mesh all;
  add_triangles(static_cast<int>(mesh), {}, {}, place(), all);
  return all;
}

}  // namespace weft::formats
