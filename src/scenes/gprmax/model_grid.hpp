#pragma once

#include <weft/fdtd.hpp>

#include "scenes/gprmax/commands.hpp"

namespace weft::formats::gprmax {

/// A corner of gprMax's cells, or a step between two, on its own axes.
using Cell = std::array<std::int64_t, 3>;

/// gprMax's grid, and how it lies in a scene. A model that is one cell thick is 2D: its axes are turned so that the
/// thin one is z, and the scene is the plane through the middle of that cell.
class ModelGrid {
 public:
  explicit ModelGrid(const Commands& commands);

  fdtd::Point step{};
  Cell size{};
  std::array<Cell, 2> pml{};  ///< The PML's cells on the low faces and on the high faces.
  std::optional<size_t> thin_axis;

  /// The nearest plane on an axis to a parameter of a command, with halves rounded towards zero.
  std::int64_t plane(const Command& command, size_t word, size_t axis) const;

  /// The nearest corner to three parameters.
  Cell cell(const Command& command, size_t first) const;

  /// Returns that corner too, but refuses one that is outside the domain.
  Cell cell_inside(const Command& command, size_t first) const;

  /// Refuses a source or a receiver that is outside the domain or in the PML; `trace` counts from 0.
  void require_interior(const Command& command, const Cell& cell, size_t trace) const;
  bool is_in_pml(const Cell& cell) const;

  /// Returns a corner's position in metres, on gprMax's axes.
  fdtd::Point metres(const Cell& cell) const;

  /// The functions below convert from gprMax's axes to the scene's.
  size_t scene_axis(size_t axis) const { return thin_axis ? (axis + 2 - *thin_axis) % 3 : axis; }

  template <class T>
  std::array<T, 3> to_scene_axes(const std::array<T, 3>& values) const {
    std::array<T, 3> result;
    for (size_t a = 0; a < 3; ++a) result[scene_axis(a)] = values[a];
    return result;
  }

  /// `component` is from 0 for Ex to 5 for Hz.
  fdtd::Component scene_component(size_t component) const {
    return fdtd::Component(component / 3 * 3 + scene_axis(component % 3));
  }

  /// Whether the scene has a component: in 2D, E along the thin axis and H across it.
  bool has(size_t component) const { return !thin_axis || (component % 3 == *thin_axis) == (component < 3); }

  fdtd::Point scene_point(const Cell& cell) const;

  /// Returns the position of a cell's node for a component. There is none past the domain's end.
  std::optional<fdtd::Point> scene_node(const Cell& cell, size_t component) const;

  /// Returns a scene with only the domain, the cells and the PML.
  fdtd::Scene empty_scene() const;
};

/// Rounds as gprMax does, with halves going towards zero.
double rounded(double value);

/// A product that is rounded before it is added to, even where the compiler may fuse the two.
template <class Real>
Real product(Real a, Real b) {
  const volatile Real result = a * b;
  return result;
}

}  // namespace weft::formats::gprmax
