#pragma once

#include <optional>

#include "rigid/decomposition/cell.hpp"

namespace weft::rigid::decomposition {

/// How badly a cell's hull stands for its part of the shell.
struct Concavity {
  /// The greatest distance from the shell that was found in the hull. Once it is over the limit, it may be too low.
  double error = 0;
  /// The worst ratio of a flaw to what the goal allows. Up to 1, the cell needs no cut.
  double excess = 0;
  /// The sides of fragments that the hull covers too deeply.
  std::vector<WeightedFragment> covered;
  /// A plane across the widest gap that one of the hull's faces spans, if that is worse than what it covers.
  std::optional<CuttingPlane> across_gap;
};

Concavity concavity_of(const Cell& cell);

}  // namespace weft::rigid::decomposition
