// The file has /data, a material for each cell. One that gprMax wrote also has /rigidE, which marks the edges that take
// no average, and /ID, their materials; its other edges are averaged. In any other file no edge is. A
// cell whose edges are all rigid, and whose faces are too by /rigidH, is of an unsmoothed shape.
#include "scenes/gprmax/geometry_objects.hpp"

#include "files/hdf5.hpp"
#include "scenes/gprmax/voxel_shapes.hpp"

namespace weft::formats::gprmax {
namespace {

/// A dataset with some layers of values for each cell.
struct Layers {
  CellBox box;
  std::vector<std::int32_t> values;

  std::int32_t at(size_t layer, const Cell& cell, std::int32_t otherwise) const {
    return box.holds(cell) ? values[layer * box.count() + box.index_of(cell)] : otherwise;
  }

  bool are_all_set(const Cell& cell) const {
    for (size_t layer = 0; layer * box.count() < values.size(); ++layer) {
      if (at(layer, cell, 0) == 0) return false;
    }
    return true;
  }
};

bool is_rigid(const Layers& marks, size_t axis, const Cell& edge) {
  const std::array<Cell, 4> cells = cells_around(axis, edge);
  for (size_t i = 0; i < 4; ++i) {
    if (marks.at(4 * axis + i, cells[i], 0) != 0) return true;
  }
  return false;
}

class ObjectsReader {
 public:
  ObjectsReader(Model& model, Materials& known, const Command& command)
      : grid_(model.grid),
        is_first_release_(model.is_first_release),
        command_(command),
        corner_(grid_.cell_inside(command, 0)),
        file_(model.commands.file(command, command.words[3])) {
    const Path path = model.commands.file(command, command.words[4]);
    const std::vector<Command> lines = model.commands.read(path);
    for (const Command& line : lines) {
      if (line.name != "material" && !line.name.starts_with("add_dispersion_"))
        line.refuse("cannot stand in a file of materials");
    }
    for (Materials::Entry& entry : Materials(lines, {}).entries) {
      entry.material.name += '{' + path.stem().string() + '}';
      known.add(entry);
      materials_.push_back(std::move(entry.material));
    }
    if (materials_.empty()) command.refuse("names a file of materials that has no #material");
    check_cell_size();
  }

  std::vector<fdtd::Shape> shapes() const {
    Layers data = read("data", 1);
    checked(std::ranges::max(data.values));
    CellArray cells{data.box, std::move(data.values)};
    if (file_.has("rigidE") && file_.has("ID")) return with_rigid_edges(std::move(cells));
    const VoxelShapes voxels(grid_, cells, materials_);
    return is_first_release_ ? voxels.unsmoothed({}) : voxels.unsmoothed();
  }

 private:
  void check_cell_size() const {
    std::vector<double> step = file_.attribute("dx_dy_dz");
    if (step.empty()) step = file_.attribute("dx, dy, dz");
    if (step.size() != 3) command_.refuse("names a file with no attribute dx_dy_dz of three numbers");
    for (size_t a = 0; a < 3; ++a) {
      if (!(std::abs(step[a] / grid_.step[a] - 1) < 1e-3))
        command_.refuse("names a file with cells of {:g} m, and the model's are {:g} m", fmt::join(step, " x "),
                        fmt::join(grid_.step, " x "));
    }
  }

  Layers read(const std::string& name, size_t layers) const {
    Hdf5Reader::Dataset<std::int32_t> numbers = file_.read<std::int32_t>(name);
    if (numbers.values.empty() || numbers.shape.size() != (layers == 1 ? 3 : 4) ||
        (layers != 1 && numbers.shape[0] != layers))
      command_.refuse("names a file whose '{}' has the shape ({}), and needs ({}x, y, z)", name,
                      fmt::join(numbers.shape, ", "), layers == 1 ? "" : fmt::format("{}, ", layers));
    CellBox box{corner_, corner_};
    for (size_t a = 0; a < 3; ++a) box.to[a] += static_cast<std::int64_t>(std::span(numbers.shape).last(3)[a]);
    return {box, std::move(numbers.values)};
  }

  std::int32_t checked(std::int32_t material) const {
    if (material >= std::ssize(materials_))
      command_.refuse("names a file with material number {}, and the file of materials has 0 to {}", material,
                      materials_.size() - 1);
    return material;
  }

  std::vector<fdtd::Shape> with_rigid_edges(CellArray cells) const {
    const Layers marks = read("rigidE", 12);
    const Layers numbers = read("ID", 6);
    const auto material_at = [&](size_t axis, const Cell& edge) {
      return is_rigid(marks, axis, edge) ? checked(numbers.at(axis, edge, -1)) : -1;
    };
    const VoxelShapes voxels(grid_, cells, materials_);
    std::vector<fdtd::Shape> all = voxels.smoothed();
    if (is_first_release_ || !file_.has("rigidH")) {
      voxels.add_edges(material_at, all);
      return all;
    }
    const auto [plain, magnetic] = unsmoothed_cells(std::move(cells), marks);
    std::ranges::move(VoxelShapes(grid_, plain, materials_).unsmoothed(material_at), std::back_inserter(all));
    if (std::ranges::max(magnetic.values) < 0) return all;
    const auto beside_magnetic = [&material_at, &layer = magnetic](size_t axis, const Cell& edge) {
      const auto is_filled = [&](const Cell& cell) { return layer.at(cell) >= 0; };
      return std::ranges::any_of(cells_around(axis, edge), is_filled) ? material_at(axis, edge) : -1;
    };
    std::ranges::move(VoxelShapes(grid_, magnetic, materials_).unsmoothed(beside_magnetic), std::back_inserter(all));
    return all;
  }

  /// Returns the rigid cells in two layers. The second has the magnetic ones, which so keep their faces.
  std::array<CellArray, 2> unsmoothed_cells(CellArray cells, const Layers& edge_marks) const {
    const Layers face_marks = read("rigidH", 6);
    CellArray magnetic{cells.box, std::vector<std::int32_t>(cells.values.size(), -1)};
    cells.box.for_each([&](const Cell& cell) {
      const size_t i = cells.box.index_of(cell);
      if (!edge_marks.are_all_set(cell) || !face_marks.are_all_set(cell)) cells.values[i] = -1;
      if (cells.values[i] < 0) return;
      const fdtd::Material& material = materials_[static_cast<size_t>(cells.values[i])];
      if (material.permeability != 1 || material.magnetic_conductivity != 0)
        std::swap(cells.values[i], magnetic.values[i]);
    });
    return {std::move(cells), std::move(magnetic)};
  }

  const ModelGrid& grid_;
  bool is_first_release_;
  const Command& command_;
  Cell corner_;
  Hdf5Reader file_;
  std::vector<fdtd::Material> materials_;
};

}  // namespace

std::vector<fdtd::Shape> read_geometry_objects(Model& model, Materials& known, const Command& command) {
  command.require_words({5}, "x y z geometry.h5 materials.txt");
  try {
    return ObjectsReader(model, known, command).shapes();
  } catch (const InputError& error) {
    // A binary file has no lines, so its errors go at the line that names it.
    if (!error.place().ends_with(command.words[3])) throw;
    throw InputError(command.place, error.what());
  }
}

}  // namespace weft::formats::gprmax
