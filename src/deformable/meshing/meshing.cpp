#include "base/input_checker.hpp"
#include "deformable/meshing/volume_mesh.hpp"

namespace weft::deformable {
namespace meshing {
namespace {

/// A default cell gives the first number of tetrahedra. It gives up to the second to have four cells across a thin
/// shape, and up to the third if the shape cannot be filled with fewer.
constexpr double usual_tetrahedra = 2600;
constexpr double affordable_tetrahedra = 20'000;
constexpr double utmost_tetrahedra = 300'000;

/// A cell of a box may be so many times as wide as it is thick.
constexpr double most_flatness = 10;

/// Lattices number their points with 21 bits for each axis.
constexpr double most_cells_on_an_axis = 1e6;

Point cells_of_box(const Point& size, double cell) { return (size / cell).array().round().max(1.0); }

/// The count of a body-centred lattice, with the further pieces of what is cut at the surface.
double likely_tetrahedra(const SolidShape& solid, double cell) {
  return 12 * solid.volume / (cell * cell * cell) + solid.area / (cell * cell);
}

void check_count(std::string_view key, f32 length, const SolidShape& solid, double count, u32 most,
                 std::string_view items) {
  const InputChecker checker("shape");
  if (count > most)
    checker.refuse("a {} of {} m would make about {:.3g} {}, and the most is {}", key, length, count, items, most);
  if (solid.bounds.sizes().maxCoeff() > most_cells_on_an_axis * length)
    checker.refuse("a {} of {} m is under a millionth of its length", key, length);
}

double default_cell_of_box(const Point& size) {
  const double usual = std::cbrt(5 * size.prod() / usual_tetrahedra);
  double cell = std::min(size.minCoeff() / 4, usual);
  while (5 * cells_of_box(size, cell).prod() > affordable_tetrahedra && cell < size.minCoeff() * most_flatness / 2)
    cell *= 1.05;
  return cell;
}

/// Fills a solid, and says what is wrong with the result if the cell was too coarse.
struct Filling {
  Filling(const SolidShape& solid, double cell) {
    if (cell > 2 * solid.bounds.sizes().minCoeff()) {
      fault = fmt::format("it is only {:.3g} m across", solid.bounds.sizes().minCoeff());
      return;
    }
    mesh = stuff_isosurface(solid, cell);
    const std::size_t pieces = make_manifold(mesh);
    fit_to_surface(mesh, solid, cell);
    surface = boundary_of(mesh.tetrahedra);
    volume_error = std::abs(mesh.volume() / solid.volume - 1);

    // The end of a sharp tip is missing at any cell, so a tenth of the shape's length may be.
    const double reach = std::max(2 * cell, solid.bounds.sizes().maxCoeff() / 10);
    const auto lost = std::ranges::find_if(solid.samples, [&](const Point& sample) {
      const auto is_near = [&](const Triangle& face) { return (mesh.vertices[face[0]] - sample).norm() < reach; };
      return std::ranges::none_of(surface, is_near) &&
             !solid.contains(sample + 1e-4 * cell * solid.nearest(sample).normal);
    });
    if (volume_error > 0.03) {
      fault = fmt::format("the tetrahedra would have {:.0f}% of its volume", 100 * mesh.volume() / solid.volume);
    } else if (pieces > solid.pieces) {
      fault = fmt::format("it would fall into {} pieces where it is thin", pieces);
    } else if (lost != solid.samples.end()) {
      fault = fmt::format("its thin part at ({:.3g}, {:.3g}, {:.3g}) would be lost", lost->x(), lost->y(), lost->z());
    }
  }

  VolumeMesh mesh;
  std::vector<Triangle> surface;
  double volume_error = 1;
  std::string fault;
};

/// Returns whether a solid may be tried with such a cell.
bool is_within(const SolidShape& solid, double cell, double tetrahedra) {
  return likely_tetrahedra(solid, cell) <= tetrahedra &&
         solid.bounds.sizes().maxCoeff() <= most_cells_on_an_axis * cell;
}

double default_cell_of_solid(const SolidShape& solid) {
  const auto cell_for = [&](double tetrahedra) { return std::cbrt(12 * solid.volume / tetrahedra); };
  // The volume over the area is half the thickness of a plate, and a quarter of that of a rod.
  const double thickness = std::min(solid.bounds.sizes().minCoeff(), 4 * solid.volume / solid.area);
  double cell = std::clamp(thickness / 4, cell_for(affordable_tetrahedra), cell_for(usual_tetrahedra));
  for (; is_within(solid, 0.8 * cell, utmost_tetrahedra); cell *= 0.8) {
    const Filling filling(solid, static_cast<f32>(cell));
    if (filling.fault.empty() && filling.volume_error < 0.02) break;
  }
  return cell;
}

}  // namespace
}  // namespace meshing

f32 default_cell(const rigid::Shape& shape) {
  const std::unique_ptr<meshing::SolidShape> solid = meshing::make_solid_shape(shape);
  return static_cast<f32>(std::holds_alternative<rigid::Box>(shape.form())
                              ? meshing::default_cell_of_box(solid->bounds.sizes())
                              : meshing::default_cell_of_solid(*solid));
}

TetrahedralMesh fill_with_tetrahedra(const rigid::Shape& shape, f32 cell) {
  using namespace meshing;
  const InputChecker checker("shape");
  const std::unique_ptr<SolidShape> solid = make_solid_shape(shape);
  checker.within("its cell", cell, 1e-8F);
  if (const auto* box = std::get_if<rigid::Box>(&shape.form())) {
    const Point size = solid->bounds.sizes();
    const Point cells = cells_of_box(size, cell);
    check_count("cell", cell, *solid, 5 * cells.prod(), max_tetrahedra, "tetrahedra");
    const double coarsest = std::min(2 * size.maxCoeff(), most_flatness * size.minCoeff());
    if (cell > coarsest * (1 + 1e-6))
      checker.refuse("a cell of {} m is too coarse for this box, which takes {:.3g} m at most", cell, coarsest);
    return box_lattice(box->size, vec3u(rounded(cells)));
  }
  check_count("cell", cell, *solid, likely_tetrahedra(*solid, cell), max_tetrahedra, "tetrahedra");
  Filling filling(*solid, cell);
  const std::string fault = filling.fault;
  // Whether a thin part is caught depends on where the lattice falls, and a cell is only a rough length.
  for (const double finer : {0.85 * cell, 0.7 * cell})
    if (!filling.fault.empty() && is_within(*solid, finer, max_tetrahedra)) filling = Filling(*solid, finer);
  if (!filling.fault.empty()) checker.refuse("a cell of {} m is too coarse: {}", cell, fault);
  TetrahedralMesh result{{}, std::move(filling.mesh.tetrahedra), std::move(filling.surface)};
  std::ranges::transform(filling.mesh.vertices, std::back_inserter(result.vertices), rounded);
  return result;
}

std::vector<vec3f> fill_with_points(const rigid::Shape& shape, f32 spacing) {
  using namespace meshing;
  const InputChecker checker("shape");
  const std::unique_ptr<SolidShape> solid = make_solid_shape(shape);
  const double step = checker.within("its spacing", spacing, 1e-8F);
  // A shape that is thinner than the spacing has few points, but takes as long to search as if it had one layer.
  check_count("spacing", spacing, *solid, std::max(solid->volume / step, solid->area / 2) / (step * step), max_points,
              "particles");
  const Point counts = (solid->bounds.sizes() / step).array().round();
  const Lattice lattice{solid->bounds.center() - step / 2 * (counts - Point::Ones()), Point::Constant(step),
                        counts.cast<int>()};
  std::vector<vec3f> points;
  visit_inner_points(*solid, lattice, [&](const Eigen::Vector3i& index) {
    points.push_back(rounded(lattice.at(index.cast<double>())));
  });
  if (points.empty()) checker.refuse("a spacing of {} m is too coarse: no particle lies within it", spacing);
  std::ranges::sort(points, {}, [](vec3f point) { return std::tuple(point.z, point.y, point.x); });
  return points;
}

}  // namespace weft::deformable
