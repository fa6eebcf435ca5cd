#pragma once

#include <memory>

#include "fdtd/grid/grid_axis.hpp"

namespace weft::fdtd {

/// A part of a line along an axis, which may have no length.
struct Segment {
  Point through;
  u32 axis;
  Interval range;

  Box box() const {
    Box box{through, through};
    box.min[axis] = range.from;
    box.max[axis] = range.to;
    return box;
  }
};

/// An interval in which a segment's line is inside a solid. It may reach past the segment's ends.
struct Span {
  Interval range;
  size_t voxel = 0;
};

enum class Overlap { none, some, all };

/// A closed set of points. It may refer to the geometry that it was made from.
class Solid {
 public:
  virtual ~Solid() = default;

  Box bounds = empty_box;
  /// Its smallest width, roughly, in the scene's dimensions. It is infinite if that is not known.
  double thickness = infinity;
  bool is_wall = false;               ///< Whether it is thin in one direction at most.
  std::optional<u32> extrusion_axis;  ///< An axis along which its cross-section stays the same, if one is known.

  /// Returns how much of a box the solid fills. The box must intersect `bounds`, and the answer may be `some` when in
  /// doubt.
  virtual Overlap overlap(const Box& box) const = 0;

  /// Adds the spans of a segment, which must intersect `bounds`.
  virtual void add_spans(const Segment& segment, std::vector<Span>& spans) const = 0;

  /// If all its faces are planes normal to the axes, adds those of one axis that may be in `range`, and returns true.
  virtual bool add_planes(u32 axis, Interval range, std::vector<double>& planes) const;

  /// Returns nothing for a point outside the solid. For one inside it returns the voxel there, or 0 if the solid has no
  /// voxels.
  std::optional<size_t> find(const Point& point) const;

 protected:
  /// Classifies a box that no part of the surface intersects.
  Overlap overlap_by_center(const Box& box) const { return find(center_of(box)) ? Overlap::all : Overlap::none; }

  /// Lets `add_planes` work, if the bounds of each face are flat on some axis.
  void find_planes(const std::vector<Box>& faces);

 private:
  std::optional<std::array<std::vector<double>, 3>> planes_;
};

std::unique_ptr<Solid> make_solid(const Box& box, u32 dimensions);
std::unique_ptr<Solid> make_solid(const Sphere& sphere, u32 dimensions);
std::unique_ptr<Solid> make_solid(const Cylinder& cylinder, u32 dimensions);
std::unique_ptr<Solid> make_solid(const Polygon& polygon, u32 dimensions);
std::unique_ptr<Solid> make_solid(const Voxels& voxels, u32 dimensions);
std::unique_ptr<Solid> make_solid(const Map& map, u32 dimensions);
std::unique_ptr<Solid> make_solid(const Design& design, u32 dimensions);

/// Throws `Error` if the mesh is not closed, with a message that is meant to follow the shape's name.
std::unique_ptr<Solid> make_solid(const Mesh& mesh, u32 dimensions);

}  // namespace weft::fdtd
