#pragma once

#include "fdtd/fitting/pole_model.hpp"

namespace weft::fdtd {

/// Returns the model with the fewest poles that keeps every sample within its allowed error. If there is none, it is
/// the best one whose poles all pay. The samples' frequencies rise to 1, and no Lorentz pole lies above
/// `max_resonance`.
PoleModel search_poles(const FitProblem& problem, std::size_t max_poles, double max_resonance);

}  // namespace weft::fdtd
