// VTK's XML files, for ParaView. Arrays are in base64.
#pragma once

#include <cstdint>

#include "files/arrays.hpp"

namespace weft::formats {

/// A `DataArray` element. `T` is `float`, `double`, `std::uint32_t` or `std::int8_t`.
template <class T>
std::string vtk_array(std::string_view name, std::span<const T> values, int components = 1);

/// The points `origin + index * step`.
struct VtkLattice {
  std::array<double, 3> origin;
  std::array<double, 3> step;
  Extent size;
};

/// A .vti file with a cell around each point of a lattice. `extra` holds further elements.
std::string vtk_image(const VtkLattice& lattice, std::string_view arrays, std::string_view extra = {});

/// A .vtr file with the cells between the planes that each axis has.
std::string vtk_rectilinear(const std::array<std::vector<double>, 3>& planes, std::string_view arrays,
                            std::string_view extra = {});

/// A .vtp file with a line between each two of `ends`, which index `points`.
std::string vtk_lines(std::span<const float> points, std::span<const std::uint32_t> ends, std::string_view arrays,
                      std::string_view extra = {});

/// A .vtp file with a vertex at each point, and `arrays` for them.
std::string vtk_points(std::span<const float> points, std::string_view arrays);

/// The corners of cells of each kind, as indices of points.
struct VtkCells {
  std::vector<std::uint32_t> vertices;
  std::vector<std::uint32_t> triangles;
  std::vector<std::uint32_t> tetrahedra;
};

/// A .vtp file, which cannot have tetrahedra, and a .vtu file. `arrays` are for the points.
std::string vtk_surface(std::span<const float> points, const VtkCells& cells, std::string_view arrays);
std::string vtk_unstructured(std::span<const float> points, const VtkCells& cells, std::string_view arrays);

/// A .pvd file, which makes files a series in time.
std::string vtk_series(const std::vector<std::pair<double, std::string>>& files);

}  // namespace weft::formats
