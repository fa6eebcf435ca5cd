#pragma once

#include <polyclipping/clipper.hpp>
#include <weft/outline.hpp>

#include "fdtd/math/boxes.hpp"

namespace weft::fdtd {

/// A part of the plane, as loops that do not cross and that have it on their left. Its coordinates are whole numbers,
/// so that polygons which abut are united exactly.
class PlaneRegion {
 public:
  /// Unites outlines whose coordinates are at most `extent` in size, and rounds those to 10⁻¹² of that or less.
  /// Throws `Error` if their edges cross too often, with a message that is meant to follow the shape's name.
  PlaneRegion(const std::vector<const Outline*>& outlines, double extent);

  std::vector<Outline::Loop> loops() const;
  size_t vertex_count() const;

  /// Adds the region's images at up to `count` periods on each side, along x or y.
  void repeat(u32 axis, double period, size_t count);

  /// Fills the gaps that are narrower than `width`.
  void close_gaps(double width);

 private:
  double scale_;
  ClipperLib::Paths paths_;
};

}  // namespace weft::fdtd
