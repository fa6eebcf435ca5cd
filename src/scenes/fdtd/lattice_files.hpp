// What result files need to know of a lattice, whose cells may differ in width.
#pragma once

#include <weft/fdtd/space.hpp>

#include "scenes/results/output_folder.hpp"

namespace weft::formats {

/// The coordinates of the points on an axis, and of the planes that bound their cells.
std::vector<double> coordinates_of(const fdtd::Lattice& lattice, size_t axis);
std::vector<double> planes_of(const fdtd::Lattice& lattice, size_t axis);

/// Returns the cell that holds a coordinate, or else the nearest.
size_t cell_at(const fdtd::Lattice& lattice, size_t axis, double coordinate);

/// A graded lattice gets `STEM_x.npy` and so on, with the coordinates of its points. An even one gets nothing.
void write_coordinates(OutputFolder& folder, const std::string& stem, const fdtd::Lattice& lattice, size_t dimensions);

/// Returns `vti` or `vtr`. A graded lattice has no image file, so it gets a rectilinear one whichever is wanted.
std::string_view vtk_extension(const fdtd::Lattice& lattice, std::string_view wanted);

/// Returns the bytes of the file with that extension, with a cell around each point.
std::string vtk_cells(const fdtd::Lattice& lattice, std::string_view extension, std::string_view arrays,
                      std::string_view extra = {});

}  // namespace weft::formats
