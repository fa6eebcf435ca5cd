// Snapshots and geometry views, on gprMax's axes.
#include "base/contract.hpp"
#include "files/vtk.hpp"
#include "scenes/gprmax/outputs.hpp"

namespace weft::formats::gprmax {
namespace {

/// The middles of a view's blocks of cells, on gprMax's axes.
fdtd::Lattice blocks_of(const ModelGrid& grid, const View& view) {
  fdtd::Lattice lattice{grid.metres(view.from), grid.metres(view.stride)};
  for (size_t a = 0; a < 3; ++a) {
    lattice.origin[a] += lattice.step[a] / 2;
    lattice.size[a] = static_cast<size_t>((view.to[a] - view.from[a]) / view.stride[a]);
  }
  return lattice;
}

/// Where the point with an index on gprMax's axes comes in a lattice of the scene.
size_t number_in(const ModelGrid& grid, const fdtd::Lattice& lattice, const fdtd::Index& index) {
  const auto [x, y, z] = grid.to_scene_axes(index);
  return x + lattice.size[0] * (y + lattice.size[1] * z);
}

/// gprMax's numbers for materials. Mixtures get the next free ones.
class MaterialNumbers {
 public:
  explicit MaterialNumbers(const Model& model) { of({.materials = model.materials}); }

  std::vector<std::uint32_t> of(const fdtd::MaterialMap& map) {
    std::vector<std::uint32_t> numbers;
    for (const fdtd::Material& material : map.materials) {
      const auto [entry, is_new] = numbers_.try_emplace(material.name, names_.size());
      numbers.push_back(entry->second);
      if (is_new) names_.push_back(material.name);
    }
    return numbers;
  }

  std::string legend() const {
    std::string lines;
    for (size_t i = 0; i < names_.size(); ++i) lines += legend_line("Material", names_[i], i);
    return lines;
  }

  static std::string legend_line(std::string_view kind, std::string_view name, size_t number) {
    return fmt::format("<{0} name=\"{1}\">{2}</{0}>\n", kind, xml_escaped(name), number);
  }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::uint32_t> numbers_;
};

/// gprMax's macro for ParaView reads the names from after the XML, where VTK does not look once it has met appended
/// data.
constexpr std::string_view end_for_vtk = "<AppendedData encoding=\"raw\">\n_\n</AppendedData>\n";

std::string trailer_of(const std::string& legend) { return "\n<gprMax>\n" + legend + "</gprMax>\n"; }

std::string cell_view(const Model& model, const View& view, size_t trace) {
  const ModelGrid& grid = model.grid;
  const fdtd::Lattice blocks = blocks_of(grid, view);
  // A block shows its first cell.
  fdtd::Lattice first_cells{grid.scene_point(view.from), grid.to_scene_axes(blocks.step),
                            grid.to_scene_axes(blocks.size)};
  for (size_t a = 0; a < 3; ++a) first_cells.origin[grid.scene_axis(a)] += grid.step[a] / 2;
  const fdtd::MaterialMap map = fdtd::map_materials(model.prepared(), first_cells);
  MaterialNumbers materials(model);
  const std::vector<std::uint32_t> numbers = materials.of(map);

  std::string legend = materials.legend() + MaterialNumbers::legend_line("PML", "PML boundary region", 1);
  std::array<std::map<Cell, std::int8_t>, 2> marks;
  const auto mark = [&](size_t kind, const Cell& cell, std::string_view name, size_t number) {
    marks[kind][cell] = static_cast<std::int8_t>(std::min<size_t>(number, 127));
    legend += MaterialNumbers::legend_line(kind == 0 ? "Sources" : "Receivers", name, number);
  };
  // A view numbers the sources in another order than a .out file does.
  size_t number = 2;
  for (const SourceType type : {SourceType::hertzian, SourceType::magnetic, SourceType::voltage, SourceType::line}) {
    for (const Source& source : model.sources) {
      const Cell cell = model.cell_of(source, trace);
      if (source.type == type) mark(0, cell, fmt::format("{}({})", source.type_name(), fmt::join(cell, ",")), number++);
    }
  }
  for (size_t i = 0; i < model.receivers.size(); ++i)
    mark(1, model.cell_of(model.receivers[i], trace), model.receivers[i].name, i + 1);

  std::vector<std::uint32_t> material;
  std::array<std::vector<std::int8_t>, 2> marked;
  for (size_t i = 0; i < blocks.count(); ++i) {
    const fdtd::Index index = blocks.index(i);
    material.push_back(numbers[map.indices[number_in(grid, first_cells, index)]]);
    Cell cell = view.from;
    for (size_t a = 0; a < 3; ++a) cell[a] += static_cast<std::int64_t>(index[a]) * view.stride[a];
    for (size_t kind = 0; kind < 2; ++kind) {
      const auto found = marks[kind].find(cell);
      marked[kind].push_back(found != marks[kind].end() ? found->second
                                                        : static_cast<std::int8_t>(kind == 0 && grid.is_in_pml(cell)));
    }
  }
  return vtk_image({blocks.origin, blocks.step, blocks.size},
                   vtk_array<std::uint32_t>("Material", material) + vtk_array<std::int8_t>("Sources_PML", marked[0]) +
                       vtk_array<std::int8_t>("Receivers", marked[1]),
                   end_for_vtk) +
         trailer_of(legend);
}

std::string edge_view(const Model& model, const View& view) {
  const ModelGrid& grid = model.grid;
  fdtd::Lattice corners{grid.metres(view.from), grid.step, blocks_of(grid, view).size};
  for (size_t& size : corners.size) ++size;
  std::vector<float> points;
  for (size_t i = 0; i < corners.count(); ++i) {
    for (const double coordinate : corners.point(corners.index(i))) points.push_back(static_cast<float>(coordinate));
  }

  MaterialNumbers materials(model);
  std::vector<std::uint32_t> ends;
  std::vector<std::uint32_t> material;
  const fdtd::Index stride{1, corners.size[0], corners.size[0] * corners.size[1]};
  for (size_t axis = 0; axis < 3; ++axis) {
    // In 2D, the edges across the thin axis are perfect conductors.
    const fdtd::MaterialMap map =
        grid.has(axis) ? fdtd::map_edges(model.prepared(), {grid.scene_point(view.from), grid.scene_point(view.to)},
                                         fdtd::Axis(grid.scene_axis(axis)))
                       : fdtd::MaterialMap();
    const std::vector<std::uint32_t> numbers = materials.of(map);
    for (size_t i = 0; i < corners.count(); ++i) {
      if (corners.index(i)[axis] + 1 == corners.size[axis]) continue;
      ends.insert(ends.end(), {static_cast<std::uint32_t>(i), static_cast<std::uint32_t>(i + stride[axis])});
      material.push_back(grid.has(axis) ? numbers[map.indices[number_in(grid, map.lattice, corners.index(i))]] : 0);
    }
  }
  return vtk_lines(points, ends, vtk_array<std::uint32_t>("Material", material), end_for_vtk) +
         trailer_of(materials.legend());
}

}  // namespace

std::string snapshot_file(const Model& model, const View& view, const fdtd::Frames& frames) {
  WEFT_EXPECTS(!frames.at.empty());
  const fdtd::Lattice blocks = blocks_of(model.grid, view);
  std::array<std::vector<float>, 2> fields;
  fields.fill(std::vector<float>(3 * blocks.count()));
  for (size_t component = 0; component < 6; ++component) {
    const auto found = std::ranges::find(frames.components, model.grid.scene_component(component));
    if (found == frames.components.end()) continue;
    const std::span<const float> values = frames.field(0, static_cast<size_t>(found - frames.components.begin()));
    for (size_t i = 0; i < blocks.count(); ++i)
      fields[component / 3][3 * i + component % 3] = values[number_in(model.grid, frames.lattice, blocks.index(i))];
  }
  return vtk_image({blocks.origin, blocks.step, blocks.size},
                   vtk_array<float>("E-field", fields[0], 3) + vtk_array<float>("H-field", fields[1], 3));
}

std::string geometry_file(const Model& model, const View& view, size_t trace) {
  return view.is_fine ? edge_view(model, view) : cell_view(model, view, trace);
}

}  // namespace weft::formats::gprmax
