#pragma once

#include "fdtd/grid/yee_grid.hpp"

namespace weft::fdtd {

/// Divides a grid's layers evenly among ranks, and one rank's layers among subdomains.
class DomainDecomposition {
 public:
  /// Its halos last for one step. Throws if there are too few layers for the ranks. It refers to the grid.
  DomainDecomposition(const YeeGrid& grid, bool couples, size_t rank, size_t ranks);

  /// Makes the halos last for so many steps, unless that adds too many layers to the ranks or to subdomains of
  /// `max_bytes`. Returns the steps that they last for.
  u32 deepen_halos(u32 steps, double max_bytes);

  /// Returns this rank's subdomains in order. They are as few as keep each field within `max_bytes`, if that can be
  /// done. Next to another rank lies a thin boundary subdomain with just the layers that that rank needs, so that they
  /// can be sent while the other subdomains step.
  std::vector<Subdomain> subdomains(double max_bytes) const;

 private:
  std::vector<Subdomain> split_into(size_t count) const;
  size_t interior_layers() const { return rank_layers_.owned - boundary_layers_[0] - boundary_layers_[1]; }

  const YeeGrid& grid_;
  size_t ranks_;
  Subdomain rank_layers_;
  /// The layers of the boundary subdomain at each end, or 0 if there is none.
  std::array<size_t, 2> boundary_layers_{};
};

/// Returns the bytes of the larger of a subdomain's two field buffers.
double field_bytes(const YeeGrid& grid, const Subdomain& subdomain);

}  // namespace weft::fdtd
