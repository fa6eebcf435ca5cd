#pragma once

#include "fdtd/structure/sheet_outline.hpp"

namespace weft::fdtd {

/// An edge with less than this share of its length outside conductors counts as inside. A conductor of finite
/// conductivity has its permittivity divided by it, so that its edges ask no more of the time step than such an edge.
inline constexpr double min_free_length = 0.01;

/// What conformal conductors leave of an edge.
struct CutEdge {
  double length = 1;                 ///< The share of its length that counts as free.
  Owner filling;                     ///< What is in the longest free part.
  Owner conductor;                   ///< A conductor that cuts it, or that parts one of its faces.
  std::optional<size_t> near_end{};  ///< Its one free end, if that lies within half a cell of the conductor.
};

/// What they leave of a face.
struct CutFace {
  double area = 1;                            ///< The free share of its area. It is 1 if all its edges are inside.
  std::array<double, 4> lengths{1, 1, 1, 1};  ///< At least the free length of each of `YeeGrid::edges_around`.
  Owner filling;
};

CutEdge cut_edge(const Structure& structure, const Node& edge);
CutFace cut_face(const Structure& structure, const Node& face);

/// These return the free parts of an edge, and of the edges of a face, that lie in the plane of conformal sheets. An
/// edge keeps only what both its faces in that plane leave it.
FreeParts cut_edge_in_sheet(const Structure& structure, const SheetOutline& sheets, const Node& edge);
std::array<FreeParts, 4> cut_face_in_sheet(const Structure& structure, const SheetOutline& sheets, const Node& face);

}  // namespace weft::fdtd
