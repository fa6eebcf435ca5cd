// A 3D step on a GPU: two passes in place, one for h and one for E. They move 72 bytes for each cell.
#pragma once

#include "fdtd/solver/quad_step.hpp"

namespace weft::fdtd {

template <Field F>
void pass_by_quads(PassLayout res, Invocation ctx) {
  constexpr Mode mode = Mode::full;
  const Packing& packing = res.common.step->packing;
  if (!all(less_than(ctx.global_id, packing.size))) return;
  const Site site{ctx.global_id, packing.index(ctx.global_id)};
  const u32 code = code_at(res.tables, site.index);
  const Triple old = load<mode, F>(res.updated, packing, site.index);
  Differences d{};
  if constexpr (F == Field::magnetic) {
    d = forward_differences<mode>(res.driving, packing, site);
  } else {
    std::array<Triple, 3> behind{};
    for_axes<3>([&]<u32 A>() {
      behind[A] = load<mode, Field::magnetic>(res.driving, packing, previous<A>(packing, site).index);
    });
    d = backward_differences<mode>(packing, site, load<mode, Field::magnetic>(res.driving, packing, site.index),
                                   behind);
  }

  const auto remember = [&](u32 index, vec4f memory) { res.updated[index] = memory; };
  const Triple curls = curl<mode, F>(res.tables.stretches, res.updated, packing, site, d, remember);
  const Triple values = respond<mode, F>(res.common, res.tables, site.index, code, old, curls);
  store<mode, F>(res.updated, packing, site.index, values);
}

// The workgroup's shape was tuned on an H200 at 512³.
inline constexpr Compute<pass_by_quads<Field::magnetic>, 32, 2, 2> magnetic_quads;
inline constexpr Compute<pass_by_quads<Field::electric>, 32, 2, 2> electric_quads;

}  // namespace weft::fdtd
