// A geometry file has a material for each cell in /data, and one for each edge and face in /ID. /rigidE and /rigidH
// mark, for each cell, the edges and faces that keep that material. The others take the mean of their cells when they
// are read.
//
// /ID is one longer than /data on each axis, as it was before gprMax 3.1.7, which reads either size. A shape that
// reaches the far faces of the box would otherwise lose its edges there.
#include "files/hdf5.hpp"
#include "scenes/gprmax/cell_array.hpp"
#include "scenes/gprmax/materials.hpp"
#include "scenes/gprmax/outputs.hpp"

namespace weft::formats::gprmax {
namespace {

/// These stand in for the materials of a scene, to find which cells and edges are rigid. A conductor takes no average.
const fdtd::Material smooth_mark{"smooth"};
const fdtd::Material rigid_mark{.name = "rigid", .conductivity = infinity};
const fdtd::Material anisotropic_mark{.name = "anisotropic", .conductivity = infinity};
enum Mark : std::int32_t { marked_smooth, marked_rigid, marked_anisotropic };

bool has_volume(const fdtd::Geometry& geometry) {
  if (const auto* box = std::get_if<fdtd::Box>(&geometry))
    return box->min[0] != box->max[0] && box->min[1] != box->max[1] && box->min[2] != box->max[2];
  if (const auto* polygon = std::get_if<fdtd::Polygon>(&geometry)) return polygon->from != polygon->to;
  return !std::holds_alternative<fdtd::Wire>(geometry);
}

fdtd::Scene with_marks(fdtd::Scene scene) {
  scene.background = smooth_mark;
  for (fdtd::Shape& shape : scene.shapes) {
    const auto mark = [&](fdtd::Material& material) {
      const bool is_smooth =
          shape.smooth && has_volume(shape.geometry) && material.poles.empty() && material.conductivity != infinity;
      material = shape.by_axis ? anisotropic_mark : is_smooth ? smooth_mark : rigid_mark;
    };
    mark(shape.material);
    if (auto* voxels = std::get_if<fdtd::Voxels>(&shape.geometry)) std::ranges::for_each(voxels->materials, mark);
    shape.by_axis.reset();
  }
  return scene;
}

/// What a scene has in the cells of a box and on their edges, as indices into a list of names. A mixture is -1.
struct BoxContents {
  CellArray cells;
  std::array<CellArray, 3> edges;  ///< In 2D, those across the thin axis have no cells.

  BoxContents(const ModelGrid& grid, const fdtd::PreparedScene& scene, const CellBox& box, const Words& names) {
    std::map<std::string_view, std::int32_t> numbers;
    for (size_t i = 0; i < names.size(); ++i) numbers.emplace(names[i], i);
    const auto to_array = [&](const fdtd::MaterialMap& map, const CellBox& within) {
      std::vector<std::int32_t> known;
      for (const fdtd::Material& each : map.materials)
        known.push_back(numbers.contains(each.name) ? numbers[each.name] : -1);
      CellArray array{within, {}};
      within.for_each(
          [&](const Cell& cell) { array.values.push_back(known[map.indices.at(within.index_in_scene(grid, cell))]); });
      return array;
    };
    const fdtd::Box region{grid.scene_point(box.from), grid.scene_point(box.to)};
    fdtd::Lattice centers{region.min, grid.to_scene_axes(grid.step), grid.to_scene_axes(box.shape())};
    for (size_t a = 0; a < 3; ++a) centers.origin[a] += centers.step[a] / 2;
    cells = to_array(fdtd::map_materials(scene, centers), box);
    for (size_t axis = 0; axis < 3; ++axis) {
      CellBox along = box.corners();
      --along.to[axis];
      if (grid.has(axis))
        edges[axis] = to_array(fdtd::map_edges(scene, region, fdtd::Axis(grid.scene_axis(axis))), along);
    }
  }
};

class ObjectsWriter {
 public:
  ObjectsWriter(const Model& model, const CellBox& box)
      : model_(model),
        box_(box),
        materials_(model.grid, model.prepared(), box, names_of(model)),
        marks_(model.grid, fdtd::PreparedScene(with_marks(model.scene), 0), box,
               {smooth_mark.name, rigid_mark.name, anisotropic_mark.name}) {}

  GeometryObjectsFiles files() const {
    std::vector<std::uint32_t> nodes;
    for (size_t component = 0; component < 6; ++component)
      box_.corners().for_each(
          [&](const Cell& at) { nodes.push_back(static_cast<std::uint32_t>(material_at(component, at))); });

    // The file numbers only the materials that it uses.
    std::vector<std::int16_t> numbers(model_.materials.size(), -1);
    for (const std::uint32_t material : nodes) numbers.at(material) = 0;
    for (const std::int32_t material : materials_.cells.values) numbers.at(static_cast<size_t>(material)) = 0;
    std::string lines;
    std::int16_t count = 0;
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i] < 0) continue;
      numbers[i] = count++;
      lines += commands_for(model_.materials[i]);
    }
    for (std::uint32_t& material : nodes) material = static_cast<std::uint32_t>(numbers[material]);
    std::vector<std::int16_t> data;
    for (const std::int32_t material : materials_.cells.values) data.push_back(numbers[static_cast<size_t>(material)]);
    return {hdf5_bytes(data, nodes), lines};
  }

 private:
  static Words names_of(const Model& model) {
    Words names;
    for (const fdtd::Material& material : model.materials) names.push_back(material.name);
    return names;
  }

  std::string hdf5_bytes(const std::vector<std::int16_t>& data, const std::vector<std::uint32_t>& nodes) const {
    const auto [x, y, z] = box_.shape();
    Hdf5Writer file;
    file.set_attribute("/", "gprMax", "3.1.7");
    file.set_attribute("/", "Generator", "Weft " WEFT_VERSION);
    file.set_attribute("/", "Title", model_.title);
    file.set_attribute("/", "dx_dy_dz", model_.grid.step);
    file.add_compressed<std::int16_t>("data", data, {x, y, z});
    file.add_compressed<std::int8_t>("rigidE", edge_marks(), {12, x, y, z});
    file.add_compressed<std::int8_t>("rigidH", cell_marks(6), {6, x, y, z});
    file.add_compressed<std::uint32_t>("ID", nodes, {6, x + 1, y + 1, z + 1});
    return file.bytes();
  }

  /// A node that is not rigid gets the material of the nearest cell, which no reader uses.
  std::int32_t material_at(size_t component, const Cell& at) const {
    const size_t axis = component % 3;
    if (component < 3 && marks_.edges[axis].at(at) > marked_smooth) return materials_.edges[axis].at(at);
    Cell cell = at;
    if (component >= 3 && marks_.cells.at(cell) <= marked_smooth) --cell[axis];
    if (marks_.cells.at(cell) <= marked_smooth) cell = at;
    for (size_t a = 0; a < 3; ++a) cell[a] = std::min(cell[a], box_.to[a] - 1);
    const bool has_own_axes =
        marks_.cells.at(cell) == marked_anisotropic && marks_.edges[axis].at(cell) == marked_anisotropic;
    return (has_own_axes ? materials_.edges[axis] : materials_.cells).at(cell);
  }

  /// A rigid cell marks all its edges. A smooth one marks those of plates and wires, which have no rigid cell beside
  /// them.
  std::vector<std::int8_t> edge_marks() const {
    std::vector<std::int8_t> marks = cell_marks(12);
    for (size_t axis = 0; axis < 3; ++axis) {
      marks_.edges[axis].box.for_each([&](const Cell& edge) {
        const std::array<Cell, 4> around = cells_around(axis, edge);
        const auto is_rigid = [&](const Cell& cell) { return marks_.cells.at(cell) > marked_smooth; };
        if (marks_.edges[axis].at(edge) <= marked_smooth || std::ranges::any_of(around, is_rigid)) return;
        for (size_t i = 0; i < 4; ++i) {
          if (box_.holds(around[i])) marks[(4 * axis + i) * box_.count() + box_.index_of(around[i])] = 1;
        }
      });
    }
    return marks;
  }

  /// Returns so many layers of marks, which are set in the rigid cells.
  std::vector<std::int8_t> cell_marks(size_t layers) const {
    std::vector<std::int8_t> marks;
    for (size_t layer = 0; layer < layers; ++layer) {
      for (const std::int32_t mark : marks_.cells.values) marks.push_back(mark == marked_smooth ? 0 : 1);
    }
    return marks;
  }

  const Model& model_;
  CellBox box_;
  BoxContents materials_;
  BoxContents marks_;
};

}  // namespace

GeometryObjectsFiles geometry_objects_files(const Model& model, const View& view) {
  return ObjectsWriter(model, {view.from, view.to}).files();
}

}  // namespace weft::formats::gprmax
