// A step as two passes in place, one for h and one for E. They move 72 bytes for each cell in 3D.
#pragma once

#include "fdtd/solver/yee.hpp"

namespace weft::fdtd {

struct PassLayout {
  Common common;
  Tables tables;
  MutStorage<vec4f> updated;
  Storage<vec4f> driving;  ///< The other field.
};

template <Mode M, Field F>
void update_quad(const PassLayout& res, const Packing& packing, Site site) {
  // All loads from far memory come before the first branch, so that they are in flight together.
  const u32 code = code_at(res.tables, site.index);
  const Triple old = load<M, F>(res.updated, packing, site.index);
  Differences d{};
  if constexpr (F == Field::magnetic) {
    d = forward_differences<M>(res.driving, packing, site);
  } else {
    std::array<Triple, 3> behind{};
    for_axes<dimensions(M)>(
        [&]<u32 A>() { behind[A] = load<M, Field::magnetic>(res.driving, packing, previous<A>(packing, site).index); });
    d = backward_differences<M>(packing, site, load<M, Field::magnetic>(res.driving, packing, site.index), behind);
  }

  const auto remember = [&](u32 index, vec4f memory) { res.updated[index] = memory; };
  const Triple curls = curl<M, F>(res.tables.stretches, res.updated, packing, site, d, remember);
  const Triple values = respond<M, F>(res.common, res.tables, site.index, code, old, curls);
  store<M, F>(res.updated, packing, site.index, values);
  if constexpr (F == Field::electric) watch_for_faults<M>(res.common, site.index, values);
}

/// The shape for GPUs: an invocation for each quad.
template <Field F>
void pass_by_quads(PassLayout res, Invocation ctx) {
  const Packing& packing = res.common.step->packing;
  if (all(less_than(ctx.global_id, packing.size)))
    update_quad<Mode::full, F>(res, packing, {ctx.global_id, packing.index(ctx.global_id)});
}

/// The shape for `host`: the invocations share out whole rows.
template <Mode M, Field F>
void pass_by_rows(PassLayout res, Invocation ctx) {
  const Packing packing = res.common.step->packing;
  const u32 rows = packing.size.y * packing.size.z;
  const u32 rows_each = (rows + ctx.workgroup_count.x - 1) / ctx.workgroup_count.x;
  const u32 first = ctx.global_id.x * rows_each;
  for (u32 row = first; row < min(first + rows_each, rows); ++row) {
    const u32 y = row % packing.size.y;
    const u32 z = row / packing.size.y;
    for (u32 x = 0; x < packing.size.x; ++x) update_quad<M, F>(res, packing, {{x, y, z}, row * packing.size.x + x});
  }
}

template <Mode M>
struct RowPasses {
  Compute<pass_by_rows<M, Field::magnetic>, 1> magnetic;
  Compute<pass_by_rows<M, Field::electric>, 1> electric;
};

inline constexpr RowPasses<Mode::tmz> tmz_rows;
inline constexpr RowPasses<Mode::tez> tez_rows;
inline constexpr RowPasses<Mode::full> full_rows;

// The workgroup's shape was tuned on an H200 at 512³.
inline constexpr Compute<pass_by_quads<Field::magnetic>, 32, 2, 2> magnetic_quads;
inline constexpr Compute<pass_by_quads<Field::electric>, 32, 2, 2> electric_quads;

}  // namespace weft::fdtd
