#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// What the conformal sheets make of an edge.
struct SheetEdge {
  double length = 1;                       ///< What they divide its permittivity by. It is 0 if the edge is metal.
  double free_share = 1;                   ///< The share of it that lies outside all conformal metal.
  const GeometricObject* sheet = nullptr;  ///< A sheet beside it, if it lies in the plane of one.
  bool is_beside_joint = false;
};

/// `objects` must hold all that may be present in the node's region.
SheetEdge sheet_edge(const Structure& structure, const ObjectList& objects, const Node& edge);

/// Returns the factor by which they multiply the permeability of a face.
double sheet_face_area(const Structure& structure, const ObjectList& objects, const Node& face);

}  // namespace weft::fdtd
