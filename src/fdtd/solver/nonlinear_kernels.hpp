// Finds E on the nonlinear edges after a linear step. src/fdtd/structure/nonlinear_edges.cpp derives the coefficients a
// and b. Each edge keeps L, the field that it would have with no nonlinear polarisation, and solves
//
//   L = E + b E² + u E      with      u = a (E² + T / (1 + u)²)
//
// T is the square of L across the edge, which the same u screens. For a given u the first equation is a quadratic, and
// Newton's method solves the second. From u = 0 it converges from one side, as long as a solution exists.
#pragma once

#include "fdtd/solver/coupling.hpp"

namespace weft::fdtd {

struct NonlinearStep {
  u32 number;
  u32 quads;
  f32 least_slope;  ///< The least dL/dE at which the time step is stable.
};

struct NonlinearLayout {
  Uniform<NonlinearStep> step;
  Storage<CoupledEdge> edges;
  Storage<CouplingTerm> terms;
  Storage<vec2f> coefficients;
  MutStorage<f32> before;  ///< E at each edge before the step.
  MutStorage<f32> linear;
  MutStorage<f32> e;
  MutStorage<Atomic<u32>> fault;  ///< The words of a `Fault`.
};

/// Each iteration gains at least a factor of 1.5 on u, so these reach an index a thousand times the linear one.
inline constexpr u32 max_newton_iterations = 48;

/// Newton's method squares the error, so after a correction of this share of 1 + u, what is left is below rounding.
inline constexpr f32 newton_tolerance = 1e-4F;

inline void advance_linear_kernel(NonlinearLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.edges.size()) res.linear[i] += res.e[res.edges[i].offset] - res.before[i];
}

inline void solve_nonlinear_kernel(NonlinearLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.edges.size()) return;
  const CoupledEdge edge = res.edges[i];
  const f32 b = res.coefficients[i].x;
  const f32 a = res.coefficients[i].y;
  const f32 linear = res.linear[i];
  f32 across = 0;
  for (u32 k = edge.first_term; k < edge.term_end; ++k) {
    const f32 other = res.linear[res.terms[k].edge];
    across += res.terms[k].weight * other * other;
  }

  f32 u = 0;
  f32 e = linear;
  bool has_converged = a == 0;
  bool is_solved = false;
  for (u32 n = 0; n < max_newton_iterations; ++n) {
    const f32 screening = 1 + u;
    const f32 discriminant = screening * screening + 4 * b * linear;
    if (!(screening > 0 && discriminant > 0)) break;
    const f32 root = b == 0 ? screening : std::sqrt(discriminant);
    e = 2 * linear / (screening + root);
    if (has_converged) {
      is_solved = root + 2 * u >= res.step->least_slope;
      break;
    }
    const f32 screened = across / (screening * screening);
    const f32 slope = 1 + 2 * a * (e * e / root + screened / screening);
    if (!(slope > 0)) break;
    const f32 correction = (a * (e * e + screened) - u) / slope;
    u += correction;
    has_converged = std::abs(correction) <= newton_tolerance * screening;
  }

  if (is_solved) {
    res.before[i] = res.e[edge.offset] = e;
  } else if (res.fault[0].fetch_min(res.step->number) >= res.step->number) {
    res.fault[1].fetch_min(edge.offset / 4 % res.step->quads);
    res.fault[2].fetch_min(res.step->number);
  }
}

inline constexpr Compute<advance_linear_kernel, 256> advance_linear_fields;
inline constexpr Compute<solve_nonlinear_kernel, 256> solve_nonlinear_fields;

}  // namespace weft::fdtd
