#include "files/vtk.hpp"

#include <numeric>

#include "base/contract.hpp"

namespace weft::formats {
namespace {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  text.reserve(bytes.size() / 3 * 4 + 4);
  for (size_t i = 0; i < bytes.size(); i += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - i);
    std::uint32_t group = 0;
    for (size_t k = 0; k < 3; ++k) group = group << 8 | (k < count ? static_cast<unsigned char>(bytes[i + k]) : 0U);
    for (size_t k = 0; k < 4; ++k) text += k <= count ? digits[group >> (18 - 6 * k) & 63] : '=';
  }
  return text;
}

std::string_view vtk_type_name(float) { return "Float32"; }
std::string_view vtk_type_name(double) { return "Float64"; }
std::string_view vtk_type_name(std::uint32_t) { return "UInt32"; }
std::string_view vtk_type_name(std::uint8_t) { return "UInt8"; }
std::string_view vtk_type_name(std::int8_t) { return "Int8"; }
std::string_view vtk_type_name(auto) = delete;

std::string vtk_file(std::string_view type, std::string_view contents) {
  return fmt::format(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"{}\" version=\"1.0\" byte_order=\"LittleEndian\" "
      "header_type=\"UInt64\">\n{}</VTKFile>\n",
      type, contents);
}

}  // namespace

template <class T>
std::string vtk_array(std::string_view name, std::span<const T> values, int components) {
  const std::uint64_t size = values.size_bytes();
  return fmt::format("<DataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"binary\">{}</DataArray>\n",
                     vtk_type_name(T{}), xml_escaped(name), components,
                     base64(std::string(bytes_of(std::span(&size, 1))).append(bytes_of(values))));
}

template std::string vtk_array(std::string_view, std::span<const float>, int);
template std::string vtk_array(std::string_view, std::span<const double>, int);
template std::string vtk_array(std::string_view, std::span<const std::uint32_t>, int);
template std::string vtk_array(std::string_view, std::span<const std::int8_t>, int);

std::string vtk_image(const VtkLattice& lattice, std::string_view arrays, std::string_view extra) {
  std::array<double, 3> corner{};
  for (size_t a = 0; a < 3; ++a) corner[a] = lattice.origin[a] - lattice.step[a] / 2;
  const std::string extent = fmt::format("0 {}", fmt::join(lattice.size, " 0 "));
  return vtk_file(
      "ImageData",
      fmt::format("<ImageData WholeExtent=\"{0}\" Origin=\"{1:.9g}\" Spacing=\"{2:.9g}\">\n<Piece Extent=\"{0}\">\n"
                  "<CellData>\n{3}</CellData>\n</Piece>\n</ImageData>\n{4}",
                  extent, fmt::join(corner, " "), fmt::join(lattice.step, " "), arrays, extra));
}

std::string vtk_rectilinear(const std::array<std::vector<double>, 3>& planes, std::string_view arrays,
                            std::string_view extra) {
  std::string extent;
  std::string coordinates;
  for (size_t a = 0; a < 3; ++a) {
    WEFT_EXPECTS(planes[a].size() > 1);
    extent += fmt::format("{}0 {}", a == 0 ? "" : " ", planes[a].size() - 1);
    coordinates += vtk_array<double>(std::string(1, "xyz"[a]), planes[a]);
  }
  return vtk_file(
      "RectilinearGrid",
      fmt::format("<RectilinearGrid WholeExtent=\"{0}\">\n<Piece Extent=\"{0}\">\n<CellData>\n{1}</CellData>\n"
                  "<Coordinates>\n{2}</Coordinates>\n</Piece>\n</RectilinearGrid>\n{3}",
                  extent, arrays, coordinates, extra));
}

std::string vtk_lines(std::span<const float> points, std::span<const std::uint32_t> ends, std::string_view arrays,
                      std::string_view extra) {
  WEFT_EXPECTS(points.size() % 3 == 0 && ends.size() % 2 == 0);
  std::vector<std::uint32_t> offsets;
  for (std::uint32_t end = 2; end <= ends.size(); end += 2) offsets.push_back(end);
  return vtk_file(
      "PolyData",
      fmt::format("<PolyData>\n<Piece NumberOfPoints=\"{}\" NumberOfLines=\"{}\">\n<Points>\n{}</Points>\n"
                  "<Lines>\n{}{}</Lines>\n<CellData>\n{}</CellData>\n</Piece>\n</PolyData>\n{}",
                  points.size() / 3, offsets.size(), vtk_array("Points", points, 3), vtk_array("connectivity", ends),
                  vtk_array<std::uint32_t>("offsets", offsets), arrays, extra));
}

std::string vtk_points(std::span<const float> points, std::string_view arrays) {
  WEFT_EXPECTS(points.size() % 3 == 0);
  std::vector<std::uint32_t> numbers(points.size() / 3 + 1);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::span<const std::uint32_t> all = numbers;
  return vtk_file(
      "PolyData",
      fmt::format("<PolyData>\n<Piece NumberOfPoints=\"{0}\" NumberOfVerts=\"{0}\">\n<Points>\n{1}</Points>\n"
                  "<Verts>\n{2}{3}</Verts>\n<PointData>\n{4}</PointData>\n</Piece>\n</PolyData>\n",
                  all.size() - 1, vtk_array("Points", points, 3), vtk_array("connectivity", all.first(all.size() - 1)),
                  vtk_array("offsets", all.subspan(1)), arrays));
}

std::string vtk_surface(std::span<const float> points, const VtkCells& cells, std::string_view arrays) {
  WEFT_EXPECTS(points.size() % 3 == 0 && cells.triangles.size() % 3 == 0 && cells.tetrahedra.empty());
  const auto cell_arrays = [](const std::vector<std::uint32_t>& corners, std::uint32_t each) {
    std::vector<std::uint32_t> offsets;
    for (std::uint32_t end = each; end <= corners.size(); end += each) offsets.push_back(end);
    return vtk_array<std::uint32_t>("connectivity", corners) + vtk_array<std::uint32_t>("offsets", offsets);
  };
  return vtk_file(
      "PolyData",
      fmt::format("<PolyData>\n<Piece NumberOfPoints=\"{}\" NumberOfVerts=\"{}\" NumberOfPolys=\"{}\">\n"
                  "<Points>\n{}</Points>\n<Verts>\n{}</Verts>\n<Polys>\n{}</Polys>\n"
                  "<PointData>\n{}</PointData>\n</Piece>\n</PolyData>\n",
                  points.size() / 3, cells.vertices.size(), cells.triangles.size() / 3, vtk_array("Points", points, 3),
                  cell_arrays(cells.vertices, 1), cell_arrays(cells.triangles, 3), arrays));
}

std::string vtk_unstructured(std::span<const float> points, const VtkCells& cells, std::string_view arrays) {
  WEFT_EXPECTS(points.size() % 3 == 0 && cells.triangles.size() % 3 == 0 && cells.tetrahedra.size() % 4 == 0);
  std::vector<std::uint32_t> connectivity;
  std::vector<std::uint32_t> offsets;
  std::vector<std::uint8_t> types;
  const auto add = [&](const std::vector<std::uint32_t>& corners, size_t each, std::uint8_t type) {
    for (size_t end = each; end <= corners.size(); end += each)
      offsets.push_back(static_cast<std::uint32_t>(connectivity.size() + end));
    connectivity.insert(connectivity.end(), corners.begin(), corners.end());
    types.resize(offsets.size(), type);
  };
  // These are VTK_VERTEX, VTK_TRIANGLE and VTK_TETRA.
  add(cells.vertices, 1, 1);
  add(cells.triangles, 3, 5);
  add(cells.tetrahedra, 4, 10);
  return vtk_file(
      "UnstructuredGrid",
      fmt::format("<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n{}</Points>\n"
                  "<Cells>\n{}{}{}</Cells>\n<PointData>\n{}</PointData>\n</Piece>\n</UnstructuredGrid>\n",
                  points.size() / 3, types.size(), vtk_array("Points", points, 3),
                  vtk_array<std::uint32_t>("connectivity", connectivity), vtk_array<std::uint32_t>("offsets", offsets),
                  vtk_array<std::uint8_t>("types", types), arrays));
}

std::string vtk_series(const std::vector<std::pair<double, std::string>>& files) {
  std::string entries;
  for (const auto& [time, name] : files)
    entries += fmt::format("<DataSet timestep=\"{:.9g}\" file=\"{}\"/>\n", time, xml_escaped(name));
  return vtk_file("Collection", "<Collection>\n" + entries + "</Collection>\n");
}

}  // namespace weft::formats
