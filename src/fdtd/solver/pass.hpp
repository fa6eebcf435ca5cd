// One field's half of a step, taken in place. yee.hpp has the equations.
#pragma once

#include "fdtd/solver/quad_step.hpp"

namespace weft::fdtd {

struct PassLayout {
  StepInputs inputs;
  FieldTables tables;
  MutStorage<vec4f> updated;
  Storage<vec4f> driving;  ///< The other field, whose curl drives the update.
};

/// Updates one quad of `F`. It also calls `copy(index, value)` for all that it stores.
template <Mode M, Field F, class Copy>
void update_in_place(const PassLayout& res, Site site, const Copy& copy) {
  const Packing& packing = res.inputs.step->packing;
  const u32 code = code_at(res.tables, site.index);
  const QuadVector old = load<M, F>(res.updated, packing, site.index);
  Differences d{};
  if constexpr (F == Field::magnetic) {
    d = forward_differences<M>(res.driving, packing, site);
  } else {
    std::array<QuadVector, 3> behind{};
    for_axes<dimensions(M)>(
        [&]<u32 A>() { behind[A] = load<M, Field::magnetic>(res.driving, packing, previous<A>(packing, site).index); });
    d = backward_differences<M>(packing, site, load<M, Field::magnetic>(res.driving, packing, site.index), behind);
  }

  const auto put = [&](u32 index, vec4f value) {
    res.updated[index] = value;
    copy(index, value);
  };
  const QuadVector curls = curl<M, F>(
      res.tables, *res.inputs.step, site.at, d, true, [&](PsiPlace place) { return res.updated[place.index]; },
      [&](PsiPlace place, vec4f value) { put(place.index, value); });
  const QuadVector values = update_quad<M, F>(res.inputs, res.tables, site.index, code, old, curls);
  for_components<M, F>([&]<u32 C>() { put(slot_of(M, C) * packing.quads + site.index, values[C]); });
}

}  // namespace weft::fdtd
