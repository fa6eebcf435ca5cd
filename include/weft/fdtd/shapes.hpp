#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <weft/fdtd/space.hpp>
#include <weft/mesh.hpp>
#include <weft/outline.hpp>

namespace weft::fdtd {

/// Adds `strength / (1 - i 2πf time)` to the permittivity.
struct Debye {
  double strength = 0;
  double time = 0;
};

/// Adds `-frequency² / (f² + i f damping)`.
struct Drude {
  double frequency = 0;
  double damping = 0;
};

/// Adds `strength frequency² / (frequency² - f² - i f damping)`.
struct Lorentz {
  double strength = 0;
  double frequency = 0;
  double damping = 0;
};

using Pole = std::variant<Debye, Drude, Lorentz>;

/// A 3 by 3 matrix, by rows.
using Tensor = std::array<std::array<double, 3>, 3>;

/// By default, vacuum.
struct Material {
  std::string name;
  double permittivity = 1;           ///< Relative; with poles, at infinite frequency.
  double permeability = 1;           ///< Relative.
  double conductivity = 0;           ///< In S/m. `infinity` makes a perfect conductor.
  double magnetic_conductivity = 0;  ///< In Ω/m.
  std::vector<Pole> poles;
  /// In ohms per square. It makes the material a conducting film, for a box or a polygon with no thickness. The medium
  /// around the film stays as it is, so the other members must keep their defaults.
  std::optional<double> surface_resistance{};
  /// The relative permittivity of a crystal, which must be symmetric and positive definite. It takes the place of
  /// `permittivity`, which must stay 1. With elements off its diagonal, the material can have no conductivity or poles.
  std::optional<Tensor> permittivity_tensor{};
  /// In m/V and m²/V². They add ε₀ (chi2 Eᵢ² + chi3 |E|² Eᵢ) to each component i of D, with no delay.
  double chi2 = 0;
  double chi3 = 0;
};

inline const Material pec{.name = "pec", .conductivity = infinity};

struct Sphere {
  Point center{};
  double radius = 0;
};

/// Around the line between the centres of its ends. In 2D, ends at one point make a disc or a ring.
struct Cylinder {
  Point from{};
  Point to{};
  double radius = 0;
  double inner_radius = 0;
};

/// An outline, extruded along an axis. Its vertices give the other two coordinates, in the order x, y, z.
struct Polygon {
  std::vector<std::array<double, 2>> vertices;
  Axis axis = Axis::z;
  double from = -infinity;
  double to = infinity;
};

/// A line, on the edges of the grid that follow it most closely. In 3D, a conducting one acts with its true length.
struct Wire {
  Point from{};
  Point to{};
  /// For a conductor, up to half a cell. With none it acts as about a fifth of a cell.
  double radius = 0;
};

/// What closed surfaces enclose.
using weft::Mesh;

/// Voxels that fill a box. Each is an index into `materials`, or negative where earlier shapes show through.
/// With no `materials`, index 0 is the shape's material.
struct Voxels {
  Box box;
  Array<std::int32_t> indices;
  std::vector<Material> materials;
};

/// Voxels that fill a box, with values of their own. The arrays have one size; where one is empty, the shape's
/// material gives that value.
struct Map {
  Box box;
  Array<float> permittivity;
  Array<float> permeability;
  Array<float> conductivity;
};

using weft::Outline;

/// The union of some outlines, such as a layer of a layout, extruded along z. docs/fdtd-layouts.md is the manual.
struct Prism {
  std::vector<Outline> outlines;
  double from = -infinity;
  double to = infinity;
  /// The walls' angle from the vertical, in degrees. The outlines hold at `from`, and a positive angle narrows the
  /// prism toward `to`. Where it is cut off by a face of the domain, it ends upright.
  double sidewall_angle = 0;
};

/// Voxels that fill a box, each with a density from 0 to 1 that blends two materials. `DifferentiableRun` gives
/// gradients by those. The shape needs a name, and its own material is not used.
struct Design {
  Box box;
  Array<float> density;
  std::array<Material, 2> materials;  ///< Those at the densities 0 and 1.
};

using Geometry = std::variant<Box, Sphere, Cylinder, Polygon, Wire, Mesh, Voxels, Map, Prism, Design>;

/// A 2D scene has the cut of each shape by the plane z = 0. A box or a polygon with no thickness is a sheet: it takes
/// the edges of the nearest plane of the grid, as does a conductor that is thinner than a cell along an axis.
struct Shape {
  Geometry geometry;
  Material material;
  /// If set, the materials that the x, y and z components see, in place of `material`.
  std::optional<std::array<Material, 3>> by_axis;
  /// If false, each node in it or on it has its material alone, and a conductor is a staircase.
  bool smooth = true;
  std::string name;  ///< For messages.
  /// Whether it repeats with the period of each periodic axis on which it has two ends, so that what passes one face
  /// comes in at the other. If false, it is cut at the faces.
  bool wrap = true;
};

}  // namespace weft::fdtd
