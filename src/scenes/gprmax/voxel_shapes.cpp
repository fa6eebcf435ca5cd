// In a scene's unsmoothed voxels, a good conductor keeps all its edges. Any other edge has the material of the last of
// its four cells, with the scene's z running fastest. Where gprMax has another material, a wire is laid over the edge.
#include "scenes/gprmax/voxel_shapes.hpp"

#include "base/contract.hpp"

namespace weft::formats::gprmax {

VoxelShapes::VoxelShapes(const ModelGrid& grid, const CellArray& cells, const std::vector<fdtd::Material>& materials)
    : grid_(grid),
      cells_(cells),
      materials_(materials),
      // This is below what the solver counts as a good conductor. A wire too many changes nothing.
      min_conductivity_(10 / (fdtd::vacuum_impedance * std::ranges::max(grid.step))) {
  WEFT_EXPECTS(cells.values.size() == cells.box.count() && std::ranges::max(cells.values) < std::ssize(materials));
}

fdtd::Shape VoxelShapes::voxels(bool is_smooth) const {
  const CellBox& box = cells_.box;
  const fdtd::Index size = grid_.to_scene_axes(box.shape());
  fdtd::Voxels voxels{{grid_.scene_point(box.from), grid_.scene_point(box.to)}, {size, cells_.values}, materials_};
  auto value = cells_.values.begin();
  box.for_each([&](const Cell& cell) { voxels.indices.values[box.index_in_scene(grid_, cell)] = *value++; });
  return {.geometry = std::move(voxels), .smooth = is_smooth};
}

std::vector<fdtd::Shape> VoxelShapes::smoothed() const {
  std::vector<fdtd::Shape> shapes;
  shapes.push_back(voxels(true));
  return shapes;
}

std::vector<fdtd::Shape> VoxelShapes::unsmoothed() const {
  const auto conducts = [&](const fdtd::Material& material) { return material.conductivity > min_conductivity_; };
  // Only a model that is thin on y has its two other axes in another order in the scene.
  if (std::ranges::none_of(materials_, conducts) && grid_.thin_axis != 1) return unsmoothed({});
  return unsmoothed([&](size_t axis, const Cell& edge) {
    std::array<Cell, 4> around = cells_around(axis, edge);
    std::ranges::sort(around, std::greater());
    const auto* last = std::ranges::find_if(around, [&](const Cell& cell) { return cells_.at(cell) >= 0; });
    return last == around.end() ? -1 : cells_.at(*last);
  });
}

std::vector<fdtd::Shape> VoxelShapes::unsmoothed(const EdgeMaterial& wanted) const {
  std::vector<fdtd::Shape> shapes;
  if (std::ranges::max(cells_.values) >= 0) shapes.push_back(voxels(false));
  if (!wanted) return shapes;
  const auto lacking = [&](size_t axis, const Cell& edge) {
    const std::int32_t material = wanted(axis, edge);
    return material < 0 || is_given_by_cells(axis, edge, material) ? -1 : material;
  };
  add_edges(lacking, shapes);
  return shapes;
}

bool VoxelShapes::is_given_by_cells(size_t axis, const Cell& edge, std::int32_t material) const {
  std::optional<Cell> last;
  bool is_last = false;
  for (const Cell& cell : cells_around(axis, edge)) {
    const std::int32_t here = cells_.at(cell);
    if (here < 0) continue;
    if (here != material && materials_[static_cast<size_t>(here)].conductivity > min_conductivity_) return false;
    if (const Cell in_scene = grid_.to_scene_axes(cell); !last || in_scene > *last)
      std::tie(last, is_last) = std::pair(in_scene, here == material);
  }
  return is_last;
}

void VoxelShapes::add_edges(const EdgeMaterial& material_at, std::vector<fdtd::Shape>& shapes) const {
  for (size_t axis = 0; axis < 3; ++axis) {
    if (!grid_.has(axis)) continue;
    cells_.box.corners().for_each([&](const Cell& first) {
      const std::int32_t material = material_at(axis, first);
      Cell end = first;
      --end[axis];
      if (material < 0 || material_at(axis, end) == material) return;
      for (end = first; material_at(axis, end) == material;) ++end[axis];
      shapes.push_back(
          {fdtd::Wire{grid_.scene_point(first), grid_.scene_point(end)}, materials_[static_cast<size_t>(material)]});
    });
  }
}

}  // namespace weft::formats::gprmax
