#pragma once

#include "fdtd/structure/free_parts.hpp"
#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// A plane of the grid.
struct GridPlane {
  u32 normal;
  size_t index;

  friend auto operator<=>(const GridPlane&, const GridPlane&) = default;
};

/// Returns the plane that an object snaps to, if it is thin on just one axis.
std::optional<GridPlane> plane_of_sheet(const GeometricObject& object);

/// Returns the conductivity that a sheet gives to an edge whose cell it covers.
double sheet_conductivity(const Structure& structure, const GeometricObject& sheet);

/// Returns whether an object is a sheet that can have its true outline.
bool is_metal_sheet(const Structure& structure, const GeometricObject& object);

/// The metal that the conformal sheets of one plane have together, less what later shapes cut out of them.
class SheetOutline {
 public:
  /// It knows the metal within a cell and a half of a point.
  SheetOutline(const Structure& structure, GridPlane plane, const Point& around);

  /// Returns the last of the sheets that may reach that far, or null if none does.
  const GeometricObject* sheet() const { return sheets_.empty() ? nullptr : sheets_.front(); }

  /// Returns the free parts of a line in the plane. The metal includes its outline. A line of no length is a point.
  FreeParts cut(const Segment& line) const;

  /// Returns whether a line in the plane meets metal.
  bool meets(const Segment& line) const { return length_of(cut(line)) < 1; }

 private:
  void add_metal(const Segment& line, double cell, std::vector<Interval>& metal) const;
  void add_metal_of(const GeometricObject& sheet, Segment line, double cell, std::vector<Interval>& metal) const;
  bool is_cut_out(const GeometricObject& sheet, const Point& point) const;
  bool cuts_holes_in(const GeometricObject& sheet, const GeometricObject& other) const;

  const Structure& structure_;
  GridPlane plane_;
  ObjectList objects_;
  ObjectList sheets_;
  std::vector<Box> tabs_;
};

}  // namespace weft::fdtd
