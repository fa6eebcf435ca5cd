#pragma once

#include "rigid/decomposition/facet_tree.hpp"

namespace weft::rigid::decomposition {

/// A shell that is being cut, and how closely its pieces should follow it.
struct Source {
  explicit Source(Shell given);

  /// Returns whether a part of the surface that has this normal, and this height over the plane, goes to its front.
  /// A part in the plane stays with the solid behind it.
  bool goes_to_front(const CuttingPlane& plane, double height, const Point& normal) const {
    return std::abs(height) > snap ? height > 0 : shell.is_solid && normal.dot(plane.normal) < 0;
  }

  Shell shell;
  FacetTree tree;
  double limit = 0;  ///< No piece may stand out of the shell by more than this.
  double goal = 0;   ///< Pieces should stand out by no more than this, which is less for a small shell or a thin wall.
  double snap = 0;   ///< A vertex that is this near to a cutting plane counts as lying in it.
};

/// What a cell holds of one facet, which is a convex polygon.
struct Fragment {
  const Facet* facet = nullptr;
  size_t first = 0;  ///< The index of its first corner among the cell's points.
  size_t count = 0;
};

/// A convex region of space, with the part of a shell that lies in it.
class Cell {
 public:
  /// Returns the cell that is all of space. The source must outlive it.
  static Cell whole(const Source& source);

  /// Returns the part behind the plane and the part in front of it.
  std::array<Cell, 2> split(const CuttingPlane& plane) const;

  const Source& source() const { return *source_; }
  const std::vector<Fragment>& fragments() const { return fragments_; }
  std::span<const Point> corners_of(const Fragment& fragment) const {
    return std::span(points_).subspan(fragment.first, fragment.count);
  }
  double area_of(const Fragment& fragment) const;

  /// Returns distinct points whose convex hull is that of the cell's part of the shell.
  std::vector<Point> outline() const;

 private:
  explicit Cell(const Source& source) : source_(&source) {}

  void add_clipped(const Facet* facet, std::span<const Point> corners, std::span<const double> heights, double side);
  void add_wall(const Cell& parent, CuttingPlane wall);

  const Source* source_;
  std::vector<Fragment> fragments_;
  std::vector<Point> points_;
  std::vector<CuttingPlane> walls_;   ///< The cell lies behind them all.
  std::vector<Point> inner_corners_;  ///< The points within the solid at which three walls meet.
};

/// A point on the surface within a cell.
struct SurfaceSample {
  Point point;
  const Fragment* fragment = nullptr;
  Point normal;
};

/// A side of a fragment, and how much it counts when samples are drawn.
struct WeightedFragment {
  const Fragment* fragment = nullptr;
  Point normal;
  double weight = 0;
};

/// Returns the front of each fragment that is not buried, weighted by its area.
std::vector<WeightedFragment> exposed_fragments(const Cell& cell);

/// Returns `count` points that are spread evenly by weight, or none if there are no fragments. They depend on nothing
/// but the arguments.
std::vector<SurfaceSample> draw_samples(const Cell& cell, std::span<const WeightedFragment> fragments, size_t count);

}  // namespace weft::rigid::decomposition
