#include <weft/formats/mesh_file.hpp>

#include "files/meshes/mesh_formats.hpp"
#include "scenes/description/entry_arrays.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/motion/makers.hpp"

namespace weft::formats {
namespace {

template <class Rod>
Rod make_rod(const Entry& table) {
  Rod rod{make_float(table["radius"]), make_float(table["height"])};
  if (const Entry* top = table.find("top_radius")) rod.top_radius = make_float(*top);
  return rod;
}

template <class Result>
Result read_file_of(const Entry& table, Result (*read)(const Path&)) {
  const Entry& file = table["file"];
  return at_place(file.place(), [&] { return read(file.file()); });
}

Mesh scaled_mesh(const Entry& table, Mesh mesh) {
  const vec3f scale = make_vector(table["scale"]);
  for (std::array<double, 3>& vertex : mesh.vertices) {
    for (u32 a = 0; a < 3; ++a) vertex[a] *= scale[a];
  }
  return mesh;
}

rigid::Hull make_hull(const Entry& table) {
  rigid::Hull hull;
  if (table.has("file")) {
    for (const auto& [x, y, z] : scaled_mesh(table, read_file_of(table, read_mesh_or_points)).vertices)
      hull.points.emplace_back(x, y, z);
  } else {
    for (const Entry& point : table["points"].list()) hull.points.push_back(make_vector(point));
  }
  return hull;
}

rigid::HeightField make_height_field(const Entry& table) {
  const std::vector<Entry>& size = table["size"].list();
  rigid::HeightField field{.size = {make_float(size[0]), make_float(size[1])}};
  if (table.has("file")) {
    read_heights(table, field);
  } else {
    const std::vector<Entry>& rows = table["heights"].list();
    field.columns = static_cast<u32>(rows[0].list().size());
    for (const Entry& row : rows) {
      for (const Entry& height : row.list(field.columns, field.columns)) field.heights.push_back(make_float(height));
    }
  }
  const f32 scale = make_float(table["scale"]);
  for (f32& height : field.heights) height *= scale;
  return field;
}

/// Returns a text that is the same for shapes whose data is the same file, or the same arrays.
std::string source_of(const Entry& shape) {
  if (shape.type() == "hull" || !has_mesh_arrays(shape)) return "file " + shape["file"].file().string();
  const auto text_of = [](const Entry& array) {
    return array.is_array() ? fmt::format("{}", fmt::ptr(std::get<Entry::Array>(array.data).npy.get()))
                            : toml_value(array);
  };
  return fmt::format("arrays {} {}", text_of(shape["vertices"]), text_of(shape["triangles"]));
}

/// `read` is null for a height field.
const std::vector<TriangleRange>& find_part(const Entry& name, const MeshWithParts* read) {
  if (read == nullptr || read->parts.empty())
    name.refuse("is {}, and the shape has no named parts; only an OBJ file has them, from usemtl, g and o",
                in_quotes(name.text()));
  if (const auto found = read->parts.find(name.text()); found != read->parts.end()) return found->second;
  constexpr size_t most_listed = 12;
  std::string known;
  size_t listed = 0;
  for (auto each = read->parts.begin(); each != read->parts.end() && listed < most_listed; ++each, ++listed)
    known += (listed == 0 ? "" : ", ") + in_quotes(each->first);
  name.refuse("is {}, and the file has no faces under that name; it has {}{}", in_quotes(name.text()), known,
              listed < read->parts.size() ? " and more" : "");
}

}  // namespace

Mesh read_scaled_mesh(const Entry& part) {
  return scaled_mesh(part, has_mesh_arrays(part) ? mesh_of_arrays(part) : read_file_of(part, read_mesh));
}

rigid::Shape ColliderShapes::make(const Entry& shape) {
  const std::string_view type = shape.type();
  if (type == "sphere") return rigid::Sphere{make_float(shape["radius"])};
  if (type == "box") return rigid::Box{make_vector(shape["size"])};
  if (type == "capsule") return make_rod<rigid::Capsule>(shape);
  if (type == "cylinder") return make_rod<rigid::Cylinder>(shape);
  if (type == "cone") return rigid::Cone{make_float(shape["radius"]), make_float(shape["height"])};
  if (type == "plane") return shape.has("normal") ? rigid::Plane{make_direction(shape["normal"])} : rigid::Plane();
  if (type == "height_field") return make_height_field(shape);
  if (type == "hull" && !shape.has("file")) return make_hull(shape);
  if (type != "hull" && type != "mesh") shape.unknown_type();

  const vec3f scale = make_vector(shape["scale"]);
  const std::string source = source_of(shape);
  const std::string key = fmt::format("{} {} {} {} {}", type, scale.x, scale.y, scale.z, source);
  if (from_files_.contains(key)) return from_files_.at(key);
  if (type == "hull") return from_files_.emplace(key, make_hull(shape)).first->second;
  if (!meshes_.contains(source))
    meshes_.emplace(
        source, shape.has("file") ? read_file_of(shape, read_mesh_with_parts) : MeshWithParts{mesh_of_arrays(shape)});
  return from_files_.emplace(key, scaled_mesh(shape, meshes_.at(source).mesh)).first->second;
}

std::vector<u32> ColliderShapes::triangle_materials(const Entry& shape) const {
  const std::span<const Entry> materials = shape.items_at("materials");
  const MeshWithParts* read = shape.type() == "mesh" ? &meshes_.at(source_of(shape)) : nullptr;
  std::vector<u32> indices;
  if (const Entry* given = shape.find("triangle_materials")) {
    for (const Entry& index : given->list()) {
      if (index.whole() >= materials.size())
        index.refuse("has {}, and the shape has {} 'materials', which count from 0", index.whole(), materials.size());
      indices.push_back(static_cast<u32>(index.whole()));
    }
    if (read != nullptr && indices.size() != read->mesh.triangles.size())
      given->refuse("has {} indices, and the mesh has {} triangles", indices.size(), read->mesh.triangles.size());
  }
  for (u32 i = 0; i < materials.size(); ++i) {
    if (!materials[i].has("part") && !shape.has("triangle_materials"))
      materials[i].refuse("must say which triangles have each, by a 'part' or by the shape's 'triangle_materials'");
    for (const Entry& name : materials[i].items_at("part")) {
      const std::vector<TriangleRange>& ranges = find_part(name, read);
      indices.resize(read->mesh.triangles.size(), rigid::none);
      for (const auto [first, last] : ranges) std::ranges::fill(std::span(indices).subspan(first, last - first), i);
    }
  }
  return indices;
}

}  // namespace weft::formats
