// The step of one quad as a GPU takes it, with all components at once. yee.hpp has the equations. The loads stand apart
// from the arithmetic, so that a kernel can start all its loads from main memory before its first branch.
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

/// Returns the curl that drives field `F`. It reads the CPML's ψ from `old`, and calls `store_psi` with each index and
/// new value.
template <Mode M, Field F, class StorePsi>
QuadVector curl(const FieldTables& tables, Storage<vec4f> old, const Packing& packing, Site site, const Differences& d,
                const StorePsi& store_psi) {
  QuadVector sum{};
  for_axes<dimensions(M)>([&]<u32 A>() {
    const CpmlCoefficients& cpml = tables.cpml_table[packing.first_cpml[A] + site.at[A]];
    const auto factor = [](const vec4f& each_lane) { return A == 0 ? each_lane : vec4f(each_lane.x); };
    const auto for_terms = [&](const auto& body) {
      for_components<M, F>([&]<u32 C>() {
        if constexpr (C != A) body.template operator()<C>(curl_sign<A, C> * d[A][3 - A - C]);
      });
    };
    for_terms([&]<u32 C>(vec4f difference) { sum[C] += factor(cpml.scale) * difference; });
    if (!is_in_pml<A>(packing, site.at[A])) return;

    QuadVector psi{};
    for_terms([&]<u32 C>(vec4f) { psi[C] = old[psi_index<M, F, A, C>(packing, site.at)]; });
    for_terms([&]<u32 C>(vec4f difference) {
      sum[C] += psi[C];
      store_psi(psi_index<M, F, A, C>(packing, site.at),
                flush_subnormals(factor(cpml.b) * psi[C] + factor(cpml.c) * difference));
    });
    if (!tables.has_second_pml_term) return;

    const CpmlCoefficients& second = tables.cpml_table[packing.cpml_entries() + packing.first_cpml[A] + site.at[A]];
    for_terms([&]<u32 C>(vec4f difference) {
      const vec4f derivative = factor(cpml.scale) * difference + psi[C];
      const u32 index = psi_index<M, F, A, C>(packing, site.at) + second_psi_offset<M>(packing);
      const vec4f second_psi = old[index];
      sum[C] += (factor(second.scale) - 1.0F) * derivative + second_psi;
      store_psi(index, flush_subnormals(factor(second.b) * second_psi + factor(second.c) * derivative));
    });
  });
  return sum;
}

inline u32 code_at(const FieldTables& tables, u32 index) { return tables.is_vacuum ? 0 : tables.codes[index]; }

/// Returns the new values of a quad.
template <Mode M, Field F>
QuadVector update_quad(const StepInputs& inputs, const FieldTables& tables, u32 index, u32 code, QuadVector values,
                       QuadVector curls) {
  if (tables.is_vacuum) {
    for_components<M, F>([&]<u32 C>() { values[C] = flush_subnormals(values[C] + curls[C]); });
    return values;
  }
  if (code >= has_currents)
    for_components<M, F>([&]<u32 C>() { curls[C] += currents<F, C>(inputs, tables, index, code, values[C]); });
  const Medium& medium = tables.media[code & ~has_currents];
  for_components<M, F>([&]<u32 C>() { values[C] = apply_update(medium.update[C], values[C], curls[C]); });
  if (F == Field::electric && !is_finite(values[0] + values[1] + values[2])) report_fault(inputs, index);
  return values;
}

}  // namespace weft::fdtd
