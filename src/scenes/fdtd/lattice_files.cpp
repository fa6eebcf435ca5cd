#include "scenes/fdtd/lattice_files.hpp"

#include "base/contract.hpp"
#include "files/npy.hpp"
#include "files/vtk.hpp"

namespace weft::formats {

std::vector<double> coordinates_of(const fdtd::Lattice& lattice, size_t axis) {
  std::vector<double> coordinates;
  for (size_t i = 0; i < lattice.size[axis]; ++i) coordinates.push_back(lattice.coordinate(axis, i));
  return coordinates;
}

std::vector<double> planes_of(const fdtd::Lattice& lattice, size_t axis) {
  std::vector<double> planes;
  for (size_t i = 0; i <= lattice.size[axis]; ++i) planes.push_back(lattice.plane(axis, i));
  return planes;
}

size_t cell_at(const fdtd::Lattice& lattice, size_t axis, double coordinate) {
  const std::vector<double>& planes = lattice.planes[axis];
  if (!planes.empty())
    return static_cast<size_t>(std::upper_bound(planes.begin() + 1, planes.end() - 1, coordinate) - planes.begin() - 1);
  return static_cast<size_t>(std::clamp((coordinate - lattice.origin[axis]) / lattice.step[axis] + 0.5, 0.0,
                                        static_cast<double>(lattice.size[axis] - 1)));
}

void write_coordinates(OutputFolder& folder, const std::string& stem, const fdtd::Lattice& lattice, size_t dimensions) {
  for (size_t a = 0; lattice.is_graded() && a < dimensions; ++a)
    folder.write(fmt::format("{}_{}.npy", stem, "xyz"[a]), npy_bytes(coordinates_of(lattice, a)));
}

std::string_view vtk_extension(const fdtd::Lattice& lattice, std::string_view wanted) {
  WEFT_EXPECTS(wanted == "vti" || wanted == "vtr");
  return lattice.is_graded() || wanted == "vtr" ? "vtr" : "vti";
}

std::string vtk_cells(const fdtd::Lattice& lattice, std::string_view extension, std::string_view arrays,
                      std::string_view extra) {
  WEFT_EXPECTS(vtk_extension(lattice, extension) == extension);
  if (extension == "vti") return vtk_image({lattice.origin, lattice.step, lattice.size}, arrays, extra);
  return vtk_rectilinear({planes_of(lattice, 0), planes_of(lattice, 1), planes_of(lattice, 2)}, arrays, extra);
}

}  // namespace weft::formats
