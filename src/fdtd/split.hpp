#pragma once

#include "fdtd/grid/yee_grid.hpp"

namespace weft::fdtd {

/// Divides a grid's layers evenly among ranks, and one rank's share among windows.
class Splitter {
 public:
  /// Throws if there are too few layers for the ranks. It refers to the grid.
  Splitter(const YeeGrid& grid, bool couples, size_t rank, size_t ranks);

  /// In order, and as few as keep each field within `most_bytes`, if that can be done. Beside another rank's share, a
  /// window is a *rim*: it holds just what that rank needs, so that this can travel while the others step.
  std::vector<Window> windows(double most_bytes) const;

 private:
  std::vector<Window> in_parts(size_t count) const;
  size_t inner() const { return share_.own - rims_[0] - rims_[1]; }

  const YeeGrid& grid_;
  Window share_;
  std::array<size_t, 2> rims_{};  ///< Their layers at each end, or 0.
};

/// Of the larger field in a window.
double field_bytes(const YeeGrid& grid, const Window& window);

}  // namespace weft::fdtd
