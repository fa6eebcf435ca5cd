#pragma once

#include <weft/fdtd.hpp>

#include "files/pictures/heat_map.hpp"

namespace weft::formats {

/// Numbers the regions between which outlines are drawn. Metal is region 0. Within one material, a permittivity that
/// varies starts a new region at each factor of about 1.5.
std::vector<std::uint32_t> regions_of(const fdtd::MaterialMap& map);

/// The plane of a lattice that a picture shows. It is the lattice itself if that is flat, and else its middle layer in
/// z.
class Slice {
 public:
  /// It refers to the scene.
  Slice(const fdtd::PreparedScene& scene, const fdtd::Lattice& lattice);

  size_t columns() const { return lattice_.size[across_]; }

  /// Returns the lattice's values that lie in the plane, in rows from the bottom.
  template <class T>
  std::vector<T> cut(std::span<const T> values) const {
    const fdtd::Index stride{1, lattice_.size[0], lattice_.size[0] * lattice_.size[1]};
    std::vector<T> plane;
    for (size_t row = 0; row < lattice_.size[up_]; ++row) {
      for (size_t column = 0; column < columns(); ++column)
        plane.push_back(values[layer_ * stride[3 - across_ - up_] + row * stride[up_] + column * stride[across_]]);
    }
    return plane;
  }

  /// Returns a heat map with the scene's geometry outlined.
  HeatMap heat_map(PlotAxis bar, Colormap colormap) const;

  /// Returns the planes between the cells, across the picture and up it, as shares of its sides.
  std::array<std::vector<double>, 2> grid_lines() const;

  /// Returns a lattice with so many points that covers the slice.
  fdtd::Lattice points(int columns, int rows) const;

  /// Returns the plane's position for a title, such as ", z = 3 mm". It is empty in 2D.
  std::string depth_text() const;

 private:
  PlotAxis scale(size_t axis) const;

  const fdtd::PreparedScene& scene_;
  fdtd::Lattice lattice_;
  size_t across_ = 0;
  size_t up_ = 1;
  size_t layer_ = 0;
  /// All heat maps of a slice have the same outlines, so the first one samples the regions for the rest.
  mutable std::vector<std::uint32_t> regions_;
};

Image geometry_picture(const fdtd::PreparedScene& scene, const fdtd::Lattice& cells, bool with_grid = false);

}  // namespace weft::formats
