#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// What fills the cell around a point, as E along x sees it. Sheets, wires and exclusive owners are left out.
struct CellContents {
  struct Part {
    MaterialSample sample;
    double fill;
  };

  std::vector<Part> parts;  ///< Their fills add up to 1, unless there are none.
  Point normal{1, 0, 0};    ///< The unit normal of the main interface. Its sign has no meaning.
  bool has_exclusive_owner = false;
};

CellContents cell_contents(const Structure& structure, const ObjectList& objects, const Point& center);

}  // namespace weft::fdtd
