#pragma once

#include <span>
#include <weft/rigid/shapes.hpp>

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// A slice of a solid of revolution about y, from `bottom` to `top`, in which r² = c[0] + c[1] y + c[2] y².
struct Band {
  double bottom;
  double top;
  std::array<double, 3> c;

  static Band of_sphere(double center, double radius, double bottom, double top);
  static Band of_cone(double bottom, double bottom_radius, double top, double top_radius);

  double squared_radius(double y) const { return c[0] + y * (c[1] + y * c[2]); }
};

/// Returns the bands of a sphere, a capsule or a cylinder, from the bottom up.
std::vector<Band> bands_of(const Geometry& shape);

/// These two are exact, at a density of 1. The mesh is closed, and faces outward.
MassProperties mass_of(std::span<const Band> bands);
MassProperties mass_of(const Mesh& mesh);

/// The same for closed meshes together with sheets, whose triangles are plates of this thickness. Either may be empty.
MassProperties mass_of(const Mesh& solids, const Mesh& sheets, double thickness);

struct PlacedMass {
  MassProperties at_unit_density;
  Pose pose;
  f32 density;
};

struct PrincipalMass {
  double mass = 0;
  vec3f center;
  std::array<double, 3> moments{};
  Quat axes;
};

PrincipalMass combine_masses(std::span<const PlacedMass> parts);

}  // namespace weft::rigid
