// Shapes, and the materials that they name.
#include <weft/formats/gds_file.hpp>
#include <weft/formats/mesh_file.hpp>

#include "files/pictures/image.hpp"
#include "scenes/description/entry_arrays.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/fdtd/fitted_materials.hpp"
#include "scenes/fdtd/makers.hpp"

namespace weft::formats {
namespace {

using namespace fdtd;

class ShapeMaker {
 public:
  ShapeMaker(const Entry& domain, FdtdFile& file) : domain_(domain), file_(file), dimensions_(file.scene.dimensions()) {
    materials_ = {{"vacuum", {{"vacuum"}, domain.place()}}, {"pec", {pec, domain.place()}}};
    if (!domain.has("materials")) return;
    for (const Entry& entry : domain["materials"].members()) {
      if (!materials_.try_emplace(entry.key, make_material(entry, domain, file), entry.place()).second)
        entry.refuse("is the name of a built-in material; choose another");
    }
  }

  /// `member` is the scene's name for this use of it.
  Material material(const Entry& name, const std::string& member) {
    if (name.is_table()) return unnamed_material(name, member);
    if (!materials_.contains(name.text()) && is_in_library(name.text()))
      materials_.try_emplace(name.text(), make_fitted_material(name, domain_, file_), name.place());
    const auto found = materials_.find(name.text());
    if (found == materials_.end()) {
      Words known;
      for (const auto& each : materials_) known.push_back(each.first);
      for (const LibraryMaterial& each : material_library()) {
        if (!materials_.contains(std::string(each.name))) known.push_back(each.name);
      }
      const std::string hint = suggestion(name.text(), known);
      known.resize(std::min<size_t>(known.size(), 30));
      name.refuse("is {}, which is not a material. {}It can be {}", in_quotes(name.text()), hint, one_of(known));
    }
    file_.origins.set(member, found->second.second);
    return found->second.first;
  }

  std::vector<Shape> shapes(const Entry& domain, std::string_view list) {
    std::vector<Shape> all;
    for (const Entry& entry : domain.items_at(list)) {
      file_.origins.set(list, all.size(), entry.place());
      const std::string member = fmt::format("{}[{}].material", list, all.size());
      Shape& shape = all.emplace_back(Shape{geometry(entry)});
      const bool has_voxels = entry.type() == "voxels" || entry.type() == "design";
      std::vector<Material> materials;
      for (const Entry& name : entry[has_voxels ? "materials" : "material"].items())
        materials.push_back(material(name, member));
      // The library's errors do not say which of several materials they are about.
      if (materials.size() > 1) file_.origins.set(member, entry.place());
      shape.material = materials[0];
      if (auto* design = std::get_if<Design>(&shape.geometry)) {
        design->materials = {materials[0], materials[1]};
      } else if (has_voxels) {
        std::get<Voxels>(shape.geometry).materials = std::move(materials);
      } else if (materials.size() == 3) {
        shape.by_axis = {{materials[0], materials[1], materials[2]}};
      }
      shape.smooth = entry["smooth"].flag();
      shape.wrap = entry["wrap"].flag();
      if (entry.has("name")) shape.name = valid_utf8(entry["name"].text());
    }
    return all;
  }

 private:
  /// Its own text is its name, so equal tables give one material.
  Material unnamed_material(const Entry& table, const std::string& member) {
    const std::string name = material_text(table);
    auto found = unnamed_.find(name);
    if (found == unnamed_.end()) {
      found = unnamed_.emplace(name, make_material(table, domain_, file_)).first;
      if (!is_fitted_material(table)) found->second.name = name;
    }
    file_.origins.set(member, table.place());
    return found->second;
  }

  Geometry geometry(const Entry& shape) const {
    const std::string_view type = shape.type();
    if (type == "box" || type == "sheet") return box(shape);
    if (type == "sphere") return Sphere{make_point(shape["center"]), shape["radius"].number()};
    if (type == "cylinder") return cylinder(shape);
    if (type == "polygon") return polygon(shape);
    if (type == "wire") return Wire{make_point(shape["from"]), make_point(shape["to"]), shape["radius"].number()};
    if (type == "mesh") return mesh(shape);
    if (type == "gds") return layout(shape);
    if (type == "mask") return mask(shape);
    if (type == "map") return map(shape);
    if (type == "design")
      return Design{voxel_box(shape), shape.has("density") ? array(shape, "density") : Array<float>{{1, 1, 1}, {0.5F}}};
    if (type == "voxels") return voxels(shape);
    shape.unknown_type();
  }

  Box box(const Entry& shape) const {
    if (!has_box(shape)) shape.refuse("needs 'min' and 'max', 'center' and 'size', or a range on an axis");
    const Box box = make_box(shape, dimensions_);
    if (shape.type() == "sheet" && flat_axes(box, dimensions_) != 1)
      shape.refuse("has a sheet, which must have no extent on exactly one axis");
    return box;
  }

  Cylinder cylinder(const Entry& shape) const {
    const bool is_flat = dimensions_ == 2;
    return {make_point(shape[is_flat ? "center" : "from"]), make_point(shape[is_flat ? "center" : "to"]),
            shape["radius"].number(), shape["inner_radius"].number()};
  }

  static Polygon polygon(const Entry& shape) {
    Polygon polygon{{}, shape["axis"].as<Axis>(), shape["from"].number(), shape["to"].number()};
    for (const Entry& vertex : shape["vertices"].list())
      polygon.vertices.push_back({vertex.list()[0].number(), vertex.list()[1].number()});
    return polygon;
  }

  Mesh mesh(const Entry& shape) const {
    Point offset{};
    if (const Entry* position = shape.find("position")) {
      position->list(dimensions_, 3);
      offset = make_point(*position);
    }
    const bool has_arrays = has_mesh_arrays(shape);
    const double scale = has_arrays && !shape.has("scale") ? 1 : shape["scale"].number();
    Mesh mesh = has_arrays ? mesh_of_arrays(shape) : from_file(shape["file"], read_mesh);
    for (Point& vertex : mesh.vertices) {
      for (size_t a = 0; a < 3; ++a) vertex[a] = offset[a] + scale * vertex[a];
    }
    return mesh;
  }

  static Prism layout(const Entry& shape) {
    const auto layer_part = [&](size_t i) { return static_cast<std::uint16_t>(shape["layer"].list()[i].number()); };
    const GdsLayer layer{layer_part(0), layer_part(1)};
    const std::string cell_name(shape.has("cell_name") ? shape["cell_name"].text() : "");
    const Point offset = shape.has("position") ? make_point(shape["position"]) : Point{};
    Prism prism{from_file(shape["file"], [&](const Path& file) { return read_gds(file, layer, cell_name); }),
                offset[2] + shape["from"].number(), offset[2] + shape["to"].number(), shape["sidewall_angle"].number()};
    for (Outline& outline : prism.outlines) {
      for (auto& vertex : outline.vertices) vertex = {offset[0] + vertex[0], offset[1] + vertex[1]};
    }
    return prism;
  }

  /// The box of a shape of voxels, which is the domain's where it is not given.
  Box voxel_box(const Entry& shape) const {
    Box box = make_box(shape, dimensions_);
    for (size_t a = 0; a < dimensions_; ++a) {
      if (box.min[a] == -infinity) box.min[a] = 0;
      if (box.max[a] == infinity) box.max[a] = file_.scene.size[a];
    }
    return box;
  }

  Voxels mask(const Entry& shape) const {
    const bool is_inverted = shape["invert"].flag();
    Image image =
        from_file(shape["file"], [&](const Path& file) { return read_png(file, is_inverted ? black : white); });
    const auto axis = shape["axis"].as<Axis>();
    Voxels voxels{voxel_box(shape), {{1, 1, 1}}};
    voxels.indices.size[axis == Axis::x ? 1 : 0] = static_cast<size_t>(image.width);
    voxels.indices.size[axis == Axis::z ? 1 : 2] = static_cast<size_t>(image.height);
    for (int y = image.height; y-- > 0;) {
      for (int x = 0; x < image.width; ++x) {
        const auto [red, green, blue] = image.at(x, y);
        voxels.indices.values.push_back((0.299 * red + 0.587 * green + 0.114 * blue < 127.5) != is_inverted ? 0 : -1);
      }
    }
    if (std::ranges::max(voxels.indices.values) < 0)
      shape["file"].refuse("has no {} pixel, so the mask is empty; 'invert' swaps dark and light",
                           is_inverted ? "light" : "dark");
    return voxels;
  }

  Array<float> array(const Entry& shape, std::string_view key) const {
    if (!shape.has(key)) return {};
    FloatArray read = array_of<float>(shape[key]);
    if (dimensions_ == 2 && read.size[2] > 1) shape[key].refuse("is an array with three axes, and the scene is 2D");
    return {read.size, std::move(read.values)};
  }

  Map map(const Entry& shape) const {
    return {voxel_box(shape), array(shape, "permittivity"), array(shape, "permeability"), array(shape, "conductivity")};
  }

  Voxels voxels(const Entry& shape) const {
    const Array<float> indices = array(shape, "file");
    const size_t count = shape["materials"].list().size();
    Voxels voxels{voxel_box(shape), {indices.size}};
    for (const float index : indices.values) {
      if (index != std::floor(index) || index >= static_cast<float>(count))
        shape["file"].refuse("holds {}, which is not an index into {} materials; the first is 0", index, count);
      voxels.indices.values.push_back(index < 0 ? -1 : static_cast<std::int32_t>(index));
    }
    return voxels;
  }

  /// A binary file has no lines, so its errors go at the line that names it.
  template <class Read>
  static std::invoke_result_t<Read, Path> from_file(const Entry& entry, const Read& read) {
    return at_place(entry.place(), [&] { return read(entry.file()); });
  }

  const Entry& domain_;
  FdtdFile& file_;
  size_t dimensions_;
  std::map<std::string, std::pair<Material, std::string>> materials_;  ///< With their places.
  std::map<std::string, Material> unnamed_;
};

}  // namespace

void make_shapes(const Entry& domain, FdtdFile& file) {
  ShapeMaker maker(domain, file);
  file.scene.background = maker.material(domain["background"], "background");
  file.scene.shapes = maker.shapes(domain, "shapes");
  file.scene.reference_shapes = maker.shapes(domain, "reference_shapes");
}

}  // namespace weft::formats
