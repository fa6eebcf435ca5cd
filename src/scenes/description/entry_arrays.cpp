#include "scenes/description/entry_arrays.hpp"

#include <cmath>

#include "files/meshes/mesh_formats.hpp"

namespace weft::formats {
namespace {

/// The last axis runs fastest in `values`.
template <class T>
void append_listed(const Entry& entry, std::span<const size_t> shape, std::vector<T>& values) {
  if (shape.empty()) return values.push_back(static_cast<T>(entry.quantity(quantities::number, true)));
  for (const Entry& item : entry.list(shape[0], shape[0])) append_listed(item, shape.subspan(1), values);
}

template <class T>
NumberArray<T> listed_array(const Entry& entry) {
  NumberArray<T> array{{1, 1, 1}, {}, 0};
  for (const Entry* part = &entry; part->is_list(); part = part->list().data()) {
    if (array.axes == 3) entry.refuse("has lists within lists to more than three levels");
    array.size[array.axes++] = part->list(1).size();
  }
  std::vector<T> values;
  append_listed(entry, std::span(array.size).first(array.axes), values);
  append_reversed<T>(values, {array.size[2], array.size[1], array.size[0]}, array.values);
  return array;
}

Entry::Data unpacked(const Entry& like, const NumberArray<double>& array, size_t axis, size_t first, size_t stride) {
  if (axis == array.axes) return Entry::Number{array.values[first]};
  Entry::List list;
  list.items.reserve(array.size[axis]);
  for (size_t i = 0; i < array.size[axis]; ++i)
    list.items.push_back(
        {unpacked(like, array, axis + 1, first + i * stride, stride * array.size[axis]), like.key, like.origin});
  return list;
}

NumberArray<double> rows_of_three(const Entry& entry) {
  NumberArray<double> array = array_of<double>(entry);
  if (array.axes != 2 || array.size[1] != 3)
    entry.refuse("has the shape ({}), and must have rows of three",
                 fmt::join(std::span(array.size).first(array.axes), ", "));
  return array;
}

}  // namespace

template <class T>
NumberArray<T> array_of(const Entry& entry) {
  if (entry.is_list()) return listed_array<T>(entry);
  return at_place(entry.place(), [&] {
    const auto* held = std::get_if<Entry::Array>(&entry.data);
    return held != nullptr ? parse_npy<T>(*held->npy, entry.name()) : read_npy<T>(entry.file());
  });
}

template NumberArray<float> array_of(const Entry& entry);
template NumberArray<double> array_of(const Entry& entry);

void unpack_array(Entry& entry) { entry.data = unpacked(entry, array_of<double>(entry), 0, 0, 1); }

bool has_mesh_arrays(const Entry& part) {
  if (part.has("file")) return false;
  if (!part.has("vertices") || !part.has("triangles"))
    part.refuse("needs the key 'file', or 'vertices' and 'triangles'");
  return true;
}

Mesh mesh_of_arrays(const Entry& part) {
  const NumberArray<double> vertices = rows_of_three(part["vertices"]);
  const NumberArray<double> triangles = rows_of_three(part["triangles"]);
  Mesh mesh;
  mesh.vertices.resize(vertices.size[0]);
  mesh.triangles.resize(triangles.size[0]);
  for (size_t i = 0; i < vertices.values.size(); ++i) {
    const size_t row = i % vertices.size[0];
    if (!std::isfinite(vertices.values[i])) part["vertices"].refuse("has {} in row {}", vertices.values[i], row);
    mesh.vertices[row][i / vertices.size[0]] = vertices.values[i];
  }
  for (size_t i = 0; i < triangles.values.size(); ++i) {
    const size_t row = i % triangles.size[0];
    const double index = triangles.values[i];
    if (!(index >= 0 && index < static_cast<double>(mesh.vertices.size())) || index != std::floor(index))
      part["triangles"].refuse("has {} in row {}, which is not an index into {} vertices; the first is 0", index, row,
                               mesh.vertices.size());
    mesh.triangles[row][i / triangles.size[0]] = static_cast<std::uint32_t>(index);
  }
  return without_stray_vertices(std::move(mesh));
}

}  // namespace weft::formats
