#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// Sums the sheets with a surface resistance that one edge lies in. They must be added from the scene's last to its
/// first.
class ResistiveSheets {
 public:
  ResistiveSheets(const Structure& structure, const Node& edge) : structure_(structure), edge_(edge) {}

  /// Adds a thin object that takes the edge, if it has a surface resistance, and returns whether it has.
  bool add(const Owner& owner);

  /// Returns whether the sheets so far cover an earlier thin object, all across the edge's cell.
  bool cover(const GeometricObject& earlier) const;

  /// Returns what the sheets add to the conductivity of the medium around them.
  double conductivity() const { return conductivity_; }

  /// Returns the material of the topmost sheet, if there is one.
  std::optional<u32> material() const { return material_; }

 private:
  /// The sheets that truly lie in one plane. Those in other planes conduct in parallel with them.
  struct Plane {
    u32 normal;
    double coordinate;
    std::vector<Interval> bare;  ///< The parts of the cell's width that no sheet covers yet.
    double width = 0;
  };

  bool lies_in(const Plane& plane, const GeometricObject& object) const;
  Plane& plane_of_sheet(const GeometricObject& sheet);
  double take_bare_share(Plane& plane, const GeometricObject& sheet) const;

  const Structure& structure_;
  Node edge_;
  std::vector<Plane> planes_;
  double conductivity_ = 0;
  std::optional<u32> material_;
};

}  // namespace weft::fdtd
