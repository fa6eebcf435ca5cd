#pragma once

#include <functional>

#include "scenes/gprmax/cell_array.hpp"

namespace weft::formats::gprmax {

/// Makes a scene's shapes of an array of materials. It refers to its arguments.
class VoxelShapes {
 public:
  /// Returns the material of an edge along an axis, or a negative number to leave the edge as it is.
  using EdgeMaterial = std::function<std::int32_t(size_t axis, const Cell& edge)>;

  VoxelShapes(const ModelGrid& grid, const CellArray& cells, const std::vector<fdtd::Material>& materials);

  /// The cells, with the mean of four on each edge.
  std::vector<fdtd::Shape> smoothed() const;

  /// The cells as gprMax lays them one by one, so that an edge has the material of the last of its four.
  std::vector<fdtd::Shape> unsmoothed() const;

  /// The unsmoothed cells, and over them the edges that they leave with another material than `wanted`.
  std::vector<fdtd::Shape> unsmoothed(const EdgeMaterial& wanted) const;

  /// The cells alone.
  fdtd::Shape voxels(bool is_smooth) const;

  /// Adds a wire for each straight run of edges of one material.
  void add_edges(const EdgeMaterial& material_at, std::vector<fdtd::Shape>& shapes) const;

 private:
  bool is_given_by_cells(size_t axis, const Cell& edge, std::int32_t material) const;

  const ModelGrid& grid_;
  const CellArray& cells_;
  const std::vector<fdtd::Material>& materials_;
  double min_conductivity_;
};

}  // namespace weft::formats::gprmax
