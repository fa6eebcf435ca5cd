// A whole 2D step in one dispatch, from one pair of buffers to another. yee.hpp has the equations. It moves 24 bytes
// for each cell, where two passes move 36. In return each invocation also computes the new h of two neighbours.
//
// A small grid is bound by the cost of a dispatch, so further rows of the same dispatch read the probes.
#pragma once

#include "fdtd/solver/quad_step.hpp"
#include "fdtd/solver/sampling.hpp"

namespace weft::fdtd {

struct FusedLayout {
  StepInputs inputs;
  FieldTables electric;
  FieldTables magnetic;
  Storage<vec4f> old_e;
  Storage<vec4f> old_h;
  MutStorage<vec4f> new_e;
  MutStorage<vec4f> new_h;
  SampleGrids probes;
  Uniform<vec2u> trace_row;  ///< The start and the length of this step's row in `traces`.
  MutStorage<f32> traces;
};

/// What the update of one quad of h reads from the device's main memory.
struct MagneticInput {
  Site site;
  u32 code;
  QuadVector old;
  Differences d;
};

template <Mode M>
void step_quad(const FusedLayout& res, const Packing& packing, Site site) {
  constexpr Field electric = Field::electric;
  constexpr Field magnetic = Field::magnetic;
  const auto fetch = [&](Site at) {
    return MagneticInput{at, code_at(res.magnetic, at.index), load<M, magnetic>(res.old_h, packing, at.index),
                         forward_differences<M>(res.old_e, packing, at)};
  };
  const auto new_h = [&](const MagneticInput& in, const auto& store_psi) {
    const QuadVector curls = curl<M, magnetic>(
        res.magnetic, *res.inputs.step, in.site.at, in.d, true, [&](PsiPlace place) { return res.old_h[place.index]; },
        store_psi);
    return update_quad<M, magnetic>(res.inputs, res.magnetic, in.site.index, in.code, in.old, curls);
  };

  const u32 code = code_at(res.electric, site.index);
  const QuadVector old = load<M, electric>(res.old_e, packing, site.index);
  const MagneticInput own = fetch(site);
  const MagneticInput left = fetch(previous<0>(packing, site));
  const MagneticInput below = fetch(previous<1>(packing, site));

  const QuadVector h = new_h(own, [&](PsiPlace place, vec4f psi) { res.new_h[place.index] = psi; });
  store<M, magnetic>(res.new_h, packing, site.index, h);
  const auto discard_psi = [](PsiPlace, vec4f) {};
  std::array<QuadVector, 3> behind{};
  behind[0] = new_h(left, discard_psi);
  behind[1] = new_h(below, discard_psi);

  const QuadVector curls = curl<M, electric>(
      res.electric, *res.inputs.step, site.at, backward_differences<M>(packing, site, h, behind), true,
      [&](PsiPlace place) { return res.old_e[place.index]; },
      [&](PsiPlace place, vec4f psi) { res.new_e[place.index] = psi; });
  const QuadVector e = update_quad<M, electric>(res.inputs, res.electric, site.index, code, old, curls);
  store<M, electric>(res.new_e, packing, site.index, e);
}

template <Mode M>
void fused_step(FusedLayout res, Invocation ctx) {
  const Packing& packing = res.inputs.step->packing;
  const vec3u at(ctx.global_id.xy(), 0);
  if (at.x >= packing.size.x) return;
  if (at.y < packing.size.y) return step_quad<M>(res, packing, {at, packing.index(at)});
  const u32 probe = packing.index(at) - packing.quads;
  if (probe < res.trace_row->y) res.traces[res.trace_row->x + probe] = sample(res.probes, res.old_e, res.old_h, probe);
}

// The workgroup's shape was tuned on an H200 at 8192².
inline constexpr Compute<fused_step<Mode::tmz>, 32, 4> tmz_step;
inline constexpr Compute<fused_step<Mode::tez>, 32, 4> tez_step;

}  // namespace weft::fdtd
