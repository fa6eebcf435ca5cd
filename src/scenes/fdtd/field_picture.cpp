#include "scenes/fdtd/field_picture.hpp"

#include "files/units.hpp"
#include "scenes/fdtd/lattice_files.hpp"

namespace weft::formats {

std::vector<std::uint32_t> regions_of(const fdtd::MaterialMap& map) {
  std::vector<std::uint32_t> regions;
  for (size_t i = 0; i < map.indices.size(); ++i) {
    const bool is_metal = map.materials[map.indices[i]].conductivity > 1e4;
    const auto step = static_cast<std::uint32_t>(2.5F * std::log(map.permittivity[i]) + 40.5F);
    regions.push_back(is_metal ? 0 : map.indices[i] * 128 + step);
  }
  return regions;
}

Slice::Slice(const fdtd::PreparedScene& scene, const fdtd::Lattice& lattice) : scene_(scene), lattice_(lattice) {
  if (lattice.size[2] > 1 && (lattice.size[0] == 1 || lattice.size[1] == 1)) {
    across_ = lattice.size[0] == 1 ? 1 : 0;
    up_ = 2;
  }
  const size_t normal = 3 - across_ - up_;
  layer_ = lattice.planes[normal].empty() ? lattice.size[normal] / 2
                                          : cell_at(lattice, normal, (scale(normal).from + scale(normal).to) / 2);
}

PlotAxis Slice::scale(size_t axis) const {
  if (const std::vector<double>& planes = lattice_.planes[axis]; !planes.empty())
    return {std::string(1, "xyz"[axis]), "m", planes.front(), planes.back()};
  const double from = lattice_.origin[axis] - lattice_.step[axis] / 2;
  return {std::string(1, "xyz"[axis]), "m", from,
          from + lattice_.step[axis] * static_cast<double>(lattice_.size[axis])};
}

std::array<std::vector<double>, 2> Slice::grid_lines() const {
  std::array lines{planes_of(lattice_, across_), planes_of(lattice_, up_)};
  for (std::vector<double>& planes : lines) {
    const double from = planes.front();
    const double length = planes.back() - from;
    for (double& plane : planes) plane = (plane - from) / length;
  }
  return lines;
}

fdtd::Lattice Slice::points(int columns, int rows) const {
  fdtd::Index layer{};
  const size_t normal = 3 - across_ - up_;
  layer[normal] = layer_;
  fdtd::Lattice points{lattice_.point(layer), lattice_.step, {1, 1, 1}};
  if (const std::vector<double>& planes = lattice_.planes[normal]; !planes.empty())
    points.step[normal] = planes[layer_ + 1] - planes[layer_];
  for (const auto& [axis, count] : {std::pair(across_, columns), {up_, rows}}) {
    points.size[axis] = static_cast<size_t>(count);
    points.step[axis] = (scale(axis).to - scale(axis).from) / count;
    points.origin[axis] = scale(axis).from + points.step[axis] / 2;
  }
  return points;
}

HeatMap Slice::heat_map(PlotAxis bar, Colormap colormap) const {
  HeatMap map(scale(across_), scale(up_), std::move(bar), colormap, true);
  if (lattice_.is_graded()) map.set_cells(grid_lines());
  if (scene_.scene().shapes.empty()) return map;
  if (regions_.empty())
    regions_ = regions_of(fdtd::map_materials(scene_, points(2 * map.width(), 2 * map.height()), true));
  map.set_regions(regions_);
  return map;
}

std::string Slice::depth_text() const {
  const size_t axis = 3 - across_ - up_;
  return scene_.scene().dimensions() == 2
             ? ""
             : fmt::format(", {} = {}", "xyz"[axis], quantity_text(points(1, 1).origin[axis], "m"));
}

Image geometry_picture(const fdtd::PreparedScene& scene, const fdtd::Lattice& cells, bool with_grid) {
  constexpr int side = 720;
  const Slice slice(scene, cells);
  const std::vector<float> values = fdtd::map_materials(scene, slice.points(side, side)).permittivity;
  const auto [low, high] = std::ranges::minmax(values);
  const PlotAxis bar{"Relative permittivity", "", std::min(low, 1.0F), std::max(high, 2.0F)};
  HeatMap map = slice.heat_map(bar, Colormap::blues);
  // These values are evenly spaced, whatever the cells are.
  map.set_cells({});
  if (with_grid) map.set_grid_lines(slice.grid_lines());
  return map.draw(values, side, (with_grid ? "Grid" : "Geometry") + slice.depth_text());
}

}  // namespace weft::formats
