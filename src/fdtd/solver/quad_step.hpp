// The step of one quad as a GPU takes it, with all components at once. yee.hpp has the equations. The loads stand apart
// from the arithmetic, so that a kernel can start all its loads from main memory before its first branch.
//
// Several kernels take this step, and all must give the same bits. So no plain product feeds a plain sum: the
// arithmetic is written in `fma`, which leaves a compiler no choice of what to fuse.
#pragma once

#include "fdtd/solver/yee.hpp"

namespace weft::fdtd {

/// The x, y and z components of a quad. Those that a 2D grid lacks are zero.
using QuadVector = std::array<vec4f, 3>;

/// For each axis, the neighbours' values of a field minus a quad's own.
using Differences = std::array<QuadVector, 3>;

template <Mode M, Field F>
QuadVector load(Storage<vec4f> field, const Packing& packing, u32 index) {
  QuadVector values{};
  for_components<M, F>([&]<u32 C>() { values[C] = field[slot_of(M, C) * packing.quads + index]; });
  return values;
}

template <Mode M, Field F>
void store(MutStorage<vec4f> field, const Packing& packing, u32 index, const QuadVector& values) {
  for_components<M, F>([&]<u32 C>() { field[slot_of(M, C) * packing.quads + index] = values[C]; });
}

template <Mode M>
Differences forward_differences(Storage<vec4f> e, const Packing& packing, Site site) {
  const QuadVector here = load<M, Field::electric>(e, packing, site.index);
  Differences d{};
  for_axes<dimensions(M)>([&]<u32 A>() {
    const Site ahead = next<A>(packing, site);
    for_components<M, Field::electric>([&]<u32 C>() {
      const vec4f& neighbour = e[slot_of(M, C) * packing.quads + ahead.index];
      d[A][C] = (A == 0 ? shifted_forward(packing, here[C], neighbour, ahead.at.x) : neighbour) - here[C];
    });
  });
  return d;
}

/// `behind` is h in the previous quad on each axis.
template <Mode M>
Differences backward_differences(const Packing& packing, Site site, const QuadVector& here,
                                 const std::array<QuadVector, 3>& behind) {
  Differences d{};
  for_components<M, Field::magnetic>([&]<u32 C>() {
    d[0][C] = shifted_backward(packing, here[C], behind[0][C].w, site.at.x) - here[C];
    d[1][C] = behind[1][C] - here[C];
    d[2][C] = behind[2][C] - here[C];
  });
  return d;
}

/// Where one ψ of a quad lies: in its field's buffer, and among those of the quad.
struct PsiPlace {
  u32 index;
  u32 slot;
};

/// How many ψ a quad may have in both fields, for one term of the PML.
template <Mode M>
inline constexpr u32 psi_slots = 2 * dimensions(M) * (dimensions(M) - 1);

template <Mode M, Field F, u32 A, u32 C>
PsiPlace psi_place(const Packing& packing, vec3u at, u32 term) {
  constexpr u32 slot = (2 * A + static_cast<u32>(F)) * (dimensions(M) - 1) + place_across<M, A, C>;
  return {psi_index<M, F, A, C>(packing, at) + term * second_psi_offset<M>(packing), slot + term * psi_slots<M>};
}

/// Adds the terms along axis `A` to the curl that drives field `F`.
template <Mode M, Field F, u32 A>
void add_derivatives(QuadVector& sum, vec4f scale, const Differences& d) {
  for_components_across<M, F, A>(
      [&]<u32 C>() { sum[C] = fast::fma(scale, curl_sign<A, C> * d[A][3 - A - C], sum[C]); });
}

inline QuadVector empty_sum(const Step& step) { return {vec4f(step.zero), vec4f(step.zero), vec4f(step.zero)}; }

/// Returns the curl that drives field `F`. The CPML's ψ comes from `load_psi(place)`, and goes to
/// `store_psi(place, value)`. A caller that knows the quad to lie outside the PML clears `may_be_in_pml`.
template <Mode M, Field F, class LoadPsi, class StorePsi>
QuadVector curl(const FieldTables& tables, const Step& step, vec3u at, const Differences& d, bool may_be_in_pml,
                const LoadPsi& load_psi, const StorePsi& store_psi) {
  const Packing& packing = step.packing;
  QuadVector sum = empty_sum(step);
  for_axes<dimensions(M)>([&]<u32 A>() {
    const CpmlCoefficients& cpml = tables.cpml_table[packing.first_cpml[A] + at[A]];
    const auto factor = [](const vec4f& each_lane) { return A == 0 ? each_lane : vec4f(each_lane.x); };
    const auto for_terms = [&](const auto& body) {
      for_components_across<M, F, A>([&]<u32 C>() { body.template operator()<C>(curl_sign<A, C> * d[A][3 - A - C]); });
    };
    const auto next_psi = [&](const CpmlCoefficients& by, vec4f psi, vec4f input) {
      return fast::fma(factor(by.c), input, factor(by.b) * psi);
    };
    const vec4f scale = factor(cpml.scale);
    add_derivatives<M, F, A>(sum, scale, d);
    if (!may_be_in_pml || !is_in_pml<A>(packing, at[A])) return;

    QuadVector psi{};
    for_terms([&]<u32 C>(vec4f) { psi[C] = load_psi(psi_place<M, F, A, C>(packing, at, 0)); });
    for_terms([&]<u32 C>(vec4f difference) {
      sum[C] += psi[C];
      store_psi(psi_place<M, F, A, C>(packing, at, 0), next_psi(cpml, psi[C], difference));
    });
    if (!tables.has_second_pml_term) return;

    const CpmlCoefficients& second = tables.cpml_table[packing.cpml_entries() + packing.first_cpml[A] + at[A]];
    for_terms([&]<u32 C>(vec4f difference) {
      const vec4f derivative = fast::fma(scale, difference, psi[C]);
      const PsiPlace place = psi_place<M, F, A, C>(packing, at, 1);
      const vec4f second_psi = load_psi(place);
      sum[C] += fast::fma(factor(second.scale) - 1.0F, derivative, second_psi);
      store_psi(place, next_psi(second, second_psi, derivative));
    });
  });
  return sum;
}

inline u32 code_at(const FieldTables& tables, u32 index) { return tables.is_vacuum ? 0 : tables.codes[index]; }

/// Returns the new values of a quad. If its medium is not plain, `currents_of<C>()` gives the currents of a component,
/// and `inspect(values)` sees the result.
template <Mode M, Field F, class Currents, class Inspect>
QuadVector apply_curl(const FieldTables& tables, const Step& step, u32 code, QuadVector values, QuadVector curls,
                      const Currents& currents_of, const Inspect& inspect) {
  const auto add = [&](vec4f& value, vec4f cb, vec4f curl, vec4f loss) {
    value = add_product(value, step.one, fast::fma(cb, curl, loss));
  };
  if (tables.is_vacuum) {
    for_components<M, F>([&]<u32 C>() { values[C] = fast::add(values[C], curls[C]); });
  } else if (is_plain(code)) {
    for_components<M, F>([&]<u32 C>() { add(values[C], vec4f(plain_cb(code)), curls[C], vec4f(step.zero)); });
  } else {
    if (code >= has_currents) for_components<M, F>([&]<u32 C>() { curls[C] += currents_of.template operator()<C>(); });
    const Medium& medium = tables.media[code & ~has_currents];
    for_components<M, F>([&]<u32 C>() {
      add(values[C], medium.update[C].cb, curls[C],
          fast::fma(-medium.update[C].one_minus_ca, values[C], vec4f(step.zero)));
    });
    inspect(values);
  }
  return values;
}

template <Mode M>
bool is_finite(const QuadVector& e) {
  return is_finite(M == Mode::tmz ? e[2] : M == Mode::tez ? e[0] + e[1] : e[0] + e[1] + e[2]);
}

/// Returns the new values of a quad, steps its poles, and reports if they are not finite.
template <Mode M, Field F>
QuadVector update_quad(const StepInputs& inputs, const FieldTables& tables, u32 index, u32 code, const QuadVector& old,
                       const QuadVector& curls) {
  const QuadVector values = apply_curl<M, F>(
      tables, *inputs.step, code, old, curls,
      [&]<u32 C>() { return currents<F, C>(inputs, tables, index, code, old[C]); }, [](const QuadVector&) {});
  if (F == Field::electric && !is_finite<M>(values)) report_fault(inputs, inputs.step->number, index);
  return values;
}

}  // namespace weft::fdtd
