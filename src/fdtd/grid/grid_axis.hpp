#pragma once

#include <memory>
#include <weft/fdtd/scene.hpp>

#include "fdtd/math/boxes.hpp"

namespace weft::fdtd {

/// Positions that differ by less than this fraction of a cell count as equal. It is above the rounding of a double even
/// a billion cells from the origin, and far below anything that the grid resolves.
inline constexpr double tolerance = 1e-6;

/// The two nodes around a coordinate, and their weights in the linear interpolation there.
struct Interpolation {
  std::array<size_t, 2> node;
  std::array<double, 2> weight;
};

/// The stepped node that holds a node's value, and the factor between the two. The factor is 0 for a node that a mirror
/// keeps at zero.
struct SteppedNode {
  size_t node;
  double sign;
};

/// One axis of the grid. Its planes are numbered from the PML's outer wall, and node `i` lies on plane `i`, or half-way
/// to the next. Beyond the domain the cells repeat with its period, or else keep the width of the outermost one. The z
/// axis of a 2D grid is flat: one node at 0, in a cell of unit length.
///
/// A mirror changes neither the planes nor their numbers, so shapes, sources and monitors are laid on the whole axis.
/// It only decides which nodes are stepped: those up to the middle. `stepped_as` finds the value of any other.
class GridAxis {
 public:
  GridAxis() = default;

  /// These divide the domain into equal cells, or at the given planes, which rise from 0. The caller then adds the
  /// ends.
  GridAxis(double domain_length, size_t equal_cells);
  explicit GridAxis(std::vector<double> planes);

  size_t cells = 1;
  size_t nodes = 1;   ///< The two ends share a node if both are zero or the axis is periodic.
  double length = 0;  ///< The length of the domain, without an outer PML.
  size_t origin = 0;  ///< The plane at coordinate 0.
  std::array<Boundary, 2> ends{Boundary::periodic, Boundary::periodic};
  std::array<size_t, 2> pml{};
  bool wraps = false;  ///< Whether what passes one face comes in at the other, as it does on a periodic axis.
  /// It lies on a plane if the count of cells is even, and else in the middle of a cell. On a periodic axis, the faces
  /// are then mirrors too.
  Mirror mirror = Mirror::none;

  bool is_flat() const { return length == 0; }
  bool is_periodic() const { return ends[0] == Boundary::periodic; }
  bool is_graded() const { return planes_ != nullptr; }
  bool is_mirrored() const { return mirror != Mirror::none; }

  double smallest_width() const { return smallest_; }
  double largest_width() const { return largest_; }

  /// Coordinates that differ by less than this count as equal.
  double margin() const { return tolerance * smallest_; }

  /// These convert between coordinates and plane numbers, which have a fraction between two planes.
  double plane_number(double coordinate) const {
    return (is_graded() ? cells_from_origin(coordinate) : coordinate / smallest_) + real(origin);
  }
  double coordinate_of(double plane) const {
    if (is_flat()) return 0;
    return is_graded() ? coordinate_after(plane - real(origin)) : (plane - real(origin)) * smallest_;
  }

  double position(size_t node, bool half = false) const { return coordinate_of(real(node) + (half ? 0.5 : 0)); }

  /// Returns the position of a plane that may lie beyond a face.
  double plane_position(std::ptrdiff_t plane, bool half = false) const {
    return coordinate_of(real(plane) + (half ? 0.5 : 0));
  }

  /// Returns the coordinate that lies so many cells further.
  double shifted(double coordinate, double by_cells) const {
    return is_graded() ? coordinate_of(plane_number(coordinate) + by_cells) : coordinate + by_cells * smallest_;
  }

  /// Returns the width of the cell around a node or a coordinate. For a node on a plane, that is the dual cell, which
  /// reaches from the middle of the cell before it to the middle of the next.
  double width(size_t node, bool half) const { return width_around(position(node, half)); }
  double width_around(double coordinate) const {
    return is_graded() ? shifted(coordinate, 0.5) - shifted(coordinate, -0.5) : smallest_;
  }

  /// Returns the width of the widest cell that a span of the domain reaches.
  double largest_width_in(Interval span) const;

  /// Returns the interval between the two PMLs.
  Interval interior() const { return {position(pml[0]), position(cells - pml[1])}; }

  /// Returns false on a conducting wall and past the grid's end, where a node stays zero.
  bool is_updated(size_t node, bool half) const;

  /// A node on a magnetic wall has half a cell around it.
  bool is_on_magnetic_wall(size_t node, bool half) const;

  /// Returns a plane from 0 to `cells`. A tie goes to the lower one.
  size_t nearest_plane(double coordinate) const;

  /// Returns the nearest plane too, but a tie goes away from a mirror, so that a symmetric box stays so.
  size_t nearest_symmetric_plane(double coordinate) const;

  /// Returns the nearest plane too, but on an axis that wraps the planes go on beyond both faces.
  std::ptrdiff_t nearest_unbounded_plane(double coordinate) const;

  /// Returns whether a span passes a face and comes in at the other. One that is infinite or covers the whole period
  /// does not.
  bool wraps_around(Interval span) const;

  /// Beside a wall, the missing node is the mirror image of the one inside.
  Interpolation interpolation_at(double coordinate, bool half) const;

  /// Maps a coordinate to the one in the domain that has its material: a periodic image, or the face that a PML
  /// continues.
  double fold(double coordinate) const;

  /// Maps a node's cell into the domain likewise. The second interval is empty unless the cell lies across a periodic
  /// face.
  std::array<Interval, 2> fold_cell(double center) const;

  /// Maps a span that starts less than a cell before the domain likewise, leaving a margin at each face.
  std::array<std::optional<Interval>, 2> fold_span(Interval span) const;

  /// Returns an interval that holds all that `fold` and `fold_cell` give for coordinates in `span`.
  Interval fold_bounds(Interval span) const;

  /// Returns how many nodes the buffers hold. Under a mirror the last ones stay zero, as those beyond a wall do.
  size_t stored_nodes() const { return is_mirrored() ? (cells + 1) / 2 + 1 : nodes; }

  /// Returns a node's mirror image.
  size_t image_of(size_t node, bool half) const;

  /// Returns the field at a node's image over that at the node. The nodes half-way between the planes hold the normal E
  /// and the tangential H, which an electric mirror keeps and a magnetic one negates. With the others it is the
  /// reverse.
  double parity(bool half) const { return half == (mirror == Mirror::pec) ? 1 : -1; }

  SteppedNode stepped_as(size_t node, bool half) const;

  /// Returns how many nodes of the whole axis a stored node stands for. It is 0 for one that is not stepped.
  double multiplicity(size_t node, bool half) const;

  /// Returns the factor of the derivative at a stored node. On a mirror, the neighbour beyond is stored as zero but is
  /// the negative of the one before, which doubles their difference.
  double mirror_factor(size_t node, bool half) const;

  /// Returns `interpolation_at` in terms of stepped nodes, of which the first is the lower.
  Interpolation stepped_interpolation_at(double coordinate, bool half) const;

 private:
  double cells_from_origin(double coordinate) const;
  double coordinate_after(double count) const;

  double smallest_ = 1;
  double largest_ = 1;
  std::shared_ptr<const std::vector<double>> planes_;  ///< The domain's planes. It is null if they are evenly spaced.
};

}  // namespace weft::fdtd
