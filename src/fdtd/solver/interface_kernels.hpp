// Steps the edges that a lossy or dispersive surface cuts, after the main step has added Cb ΔD to them.
// src/fdtd/structure/interfaces.cpp derives the equations. With ΔD = a ΔE + r in each material, the fill f, the normal
// n, p = f a₁ + (1 - f) a₂ and w = n f (1 - f), they are solved by
//
//   u = (ΔD - f r₁ - (1 - f) r₂) / p         Δj = Σ w ((a₁ - a₂) u + r₁ - r₂) / Σ (w n a₁ a₂ / p)
//   ΔE₁ = u - Δj n (1 - f) a₂ / p            ΔE₂ = u + Δj n f a₁ / p
#pragma once

#include "fdtd/solver/interface.hpp"
#include "fdtd/solver/yee.hpp"

namespace weft::fdtd {

struct PatchLayout {
  Storage<InterfacePatch> patches;
  Storage<CutQuad> quads;
  Storage<InterfaceMedium> media;
  Storage<PoleTerm> poles;
  Storage<f32> changes;  ///< It has Cb ΔD for each edge.
  MutStorage<vec4f> states;
  MutStorage<vec4f> means;  ///< It gets the mean of E along each edge of each quad.
};

/// Steps a material's poles, and returns r.
inline vec4f step_history(const PatchLayout& res, const InterfaceMedium& medium, u32 first_state, vec4f e) {
  vec4f history = medium.loss * e;
  for (u32 i = medium.first_pole; i < medium.pole_end; ++i)
    history += update_polarization(res.poles[i], res.states, first_state, e);
  return history;
}

inline void patch_kernel(PatchLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.patches.size()) return;
  const InterfacePatch patch = res.patches[ctx.global_id.x];
  const InterfaceMedium first = res.media[patch.media.x];
  const InterfaceMedium second = res.media[patch.media.y];
  const f32 a1 = first.permittivity;
  const f32 a2 = second.permittivity;
  const auto state_of = [&](u32 quad) {
    return patch.first_state + (quad - patch.first_quad) * (2 + first.states + second.states);
  };

  vec4f drive;
  vec4f stiffness;
  for (u32 i = patch.first_quad; i < patch.quad_end; ++i) {
    const CutQuad quad = res.quads[i];
    const u32 state = state_of(i);
    const vec4f rest = 1.0F - quad.fill;
    const vec4f change(res.changes[quad.edges.x], res.changes[quad.edges.y], res.changes[quad.edges.z],
                       res.changes[quad.edges.w]);
    const vec4f r1 = step_history(res, first, state + 2, res.states[state]);
    const vec4f r2 = step_history(res, second, state + 2 + first.states, res.states[state + 1]);
    const vec4f p = quad.fill * a1 + rest * a2;
    const vec4f cb = quad.fill / first.plain_permittivity + rest / second.plain_permittivity;
    const vec4f u = (change / cb - quad.fill * r1 - rest * r2) / p;
    const vec4f w = quad.normal * quad.fill * rest;
    drive += w * ((a1 - a2) * u + r1 - r2);
    stiffness += w * quad.normal * (a1 * a2) / p;
    res.means[i] = u;
  }

  const vec4f jump = patch.is_series ? drive / stiffness : vec4f(dot(drive, vec4f(1)) / dot(stiffness, vec4f(1)));
  for (u32 i = patch.first_quad; i < patch.quad_end; ++i) {
    const CutQuad quad = res.quads[i];
    const u32 state = state_of(i);
    const vec4f rest = 1.0F - quad.fill;
    const vec4f across = jump * quad.normal / (quad.fill * a1 + rest * a2);
    const vec4f e1 = flush_subnormals(res.states[state] + (res.means[i] - across * rest * a2));
    const vec4f e2 = flush_subnormals(res.states[state + 1] + (res.means[i] + across * quad.fill * a1));
    res.states[state] = e1;
    res.states[state + 1] = e2;
    res.means[i] = quad.fill * e1 + rest * e2;
  }
}

struct CutEdgeLayout {
  Storage<CoupledEdge> edges;
  Storage<CouplingTerm> terms;
  Storage<f32> means;
  MutStorage<f32> before;
  MutStorage<f32> e;
};

/// Gives each edge the weighted mean of what its patches have for it.
inline void cut_edge_kernel(CutEdgeLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.edges.size()) return;
  const CoupledEdge edge = res.edges[ctx.global_id.x];
  f32 mean = 0;
  for (u32 k = edge.first_term; k < edge.term_end; ++k) mean += res.terms[k].weight * res.means[res.terms[k].edge];
  res.before[ctx.global_id.x] = res.e[edge.offset] = mean;
}

inline constexpr Compute<patch_kernel, 64> step_patches;
inline constexpr Compute<cut_edge_kernel, 64> set_cut_edges;

}  // namespace weft::fdtd
