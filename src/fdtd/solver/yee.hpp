// The parts of Yee's scheme (IEEE Trans. Antennas Propag. 14(3), 1966), from which all the update kernels are made. The
// coefficients Ca and Cb are those of Taflove and Hagness, Computational Electrodynamics, 3rd edition, chapter 3, in
// scaled units:
//
//   h += Cb (-S curl E - c dt M) - (1 - Ca) h                 from time n - ½ to n + ½
//   E += Cb ( S curl h - dt J / ε₀ - ΔP) - (1 - Ca) E         from time n to n + 1
//
// Here h = η₀ H has the units of E, S = c dt / cell is the Courant number of an axis, and the curl takes plain
// differences. J and M are the electric and magnetic currents of the sources, and ΔP is the change in the poles'
// polarisation over ε₀. src/fdtd/structure/media.cpp computes Ca and Cb.
//
// E lies on the cells' edges and h on their faces, so h takes forward differences and E backward ones. Written as
// neighbour minus self, both curls have the same sign.
#pragma once

#include "fdtd/grid/packing.hpp"

namespace weft::fdtd {

struct Site {
  vec3u at;
  u32 index;
};

/// What the update of one field reads besides the fields. The constants let a pipeline drop what a scene does not use.
struct FieldTables {
  Constant<bool> is_vacuum;  ///< If it is set, there are no codes and Ca = Cb = 1.
  Constant<bool> has_sources;
  Constant<bool> has_second_pml_term;
  Storage<u32> codes;
  Storage<Medium> media;
  Storage<SourceTerm> source_terms;
  Storage<CpmlCoefficients> cpml_table;
};

struct Poles {
  Constant<bool> exist;
  Storage<PoleTerm> terms;
  Storage<u32> first_state;  ///< It gives where each quad's states start.
  MutStorage<vec4f> states;
};

struct Step {
  Packing packing;
  u32 number;
  u32 first_signal;
  f32 zero = 0;  ///< No compiler knows these two, so it keeps an `fma` that uses them.
  f32 one = 1;
};

/// What all parts of an update share.
struct StepInputs {
  Uniform<Step> step;
  Storage<f32> signals;
  MutStorage<Atomic<u32>> fault;  ///< The words of a `Fault`.
  Poles poles;
};

template <u32 Count, class Body>
void for_axes(const Body& body) {
  body.template operator()<0>();
  body.template operator()<1>();
  if constexpr (Count == 3) body.template operator()<2>();
}

template <Mode M, Field F, class Body>
void for_components(const Body& body) {
  for_axes<3>([&]<u32 C>() {
    if constexpr (has_component(M, F, C)) body.template operator()<C>();
  });
}

inline constexpr f32 flushing_offset = 1e-24F;

/// A CPU is very slow on subnormal numbers, and the front of each wave passes through them. Sources are scaled to about
/// 1, and this rounds what is below 1e-31 to zero. A GPU has no need of it, and its compiler may drop it.
inline vec4f flush_subnormals(vec4f value) { return fast::add(value + flushing_offset, vec4f(-flushing_offset)); }

template <u32 A>
u32 stride(const Packing& packing) {
  return A == 0 ? 1 : A == 1 ? packing.size.x : packing.size.x * packing.size.y;
}

template <u32 A>
Site next(const Packing& packing, Site site) {
  const bool wraps = site.at[A] + 1 == packing.size[A];
  site.index = wraps ? site.index - site.at[A] * stride<A>(packing) : site.index + stride<A>(packing);
  site.at[A] = wraps ? 0 : site.at[A] + 1;
  return site;
}

template <u32 A>
Site previous(const Packing& packing, Site site) {
  const u32 position = site.at[A] == 0 ? packing.size[A] - 1 : site.at[A] - 1;
  site.index += (position - site.at[A]) * stride<A>(packing);
  site.at[A] = position;
  return site;
}

/// Returns the values one node further on x. `ahead` is the next quad, which is at `x`.
inline vec4f shifted_forward(const Packing& packing, vec4f here, const vec4f& ahead, u32 x) {
  return {here.y, here.z, here.w, x == 0 ? ahead[packing.first_lane] : ahead.x};
}

/// Returns the values one node back on x, for a quad at `x`. `last` is the previous quad's last value.
inline vec4f shifted_backward(const Packing& packing, vec4f here, f32 last, u32 x) {
  const vec4f shifted(last, here.x, here.y, here.z);
  if (x != 0) return shifted;
  return select(shifted, vec4f(last), equal(vec4u(0, 1, 2, 3), vec4u(packing.first_lane)));
}

/// Calls `body` for each component of `F` whose curl has a derivative along `A`. The same components of `F` are
/// differenced along `A` for the other field's curl.
template <Mode M, Field F, u32 A, class Body>
void for_components_across(const Body& body) {
  for_components<M, F>([&]<u32 C>() {
    if constexpr (C != A) body.template operator()<C>();
  });
}

/// The place of `C` among those components.
template <Mode M, u32 A, u32 C>
inline constexpr u32 place_across = M == Mode::full && C != (A + 1) % 3 ? 1 : 0;

/// The sign of the difference along axis `A` in the curl of component `C`.
template <u32 A, u32 C>
inline constexpr f32 curl_sign = C == (A + 1) % 3 ? 1 : -1;

/// Returns the index of ψ for the derivative along `A` in component `C`, for a quad in that axis's PML.
template <Mode M, Field F, u32 A, u32 C>
u32 psi_index(const Packing& packing, vec3u at) {
  const u32 gap = packing.pml_high[A] - packing.pml_low[A];
  vec3u size = packing.size;
  size[A] -= gap;
  if (at[A] >= packing.pml_high[A]) at[A] -= gap;
  const u32 first = component_count(M, F) * packing.quads + packing.first_psi[A];
  return first + place_across<M, A, C> * packing.pml_quads[A] + at.x + size.x * (at.y + size.y * at.z);
}

/// Returns how far the second term's ψ lies behind the first's.
template <Mode M>
u32 second_psi_offset(const Packing& packing) {
  return packing.first_psi.z + (dimensions(M) - 1) * packing.pml_quads.z;
}

/// Returns `factor * value + sum`.
inline vec4f add_product(vec4f sum, f32 factor, vec4f value) { return fast::fma(vec4f(factor), value, sum); }

/// Steps one pole, and returns the change in its polarisation.
inline vec4f update_polarization(const PoleTerm& pole, MutStorage<vec4f> states, u32 first_state, vec4f e) {
  const u32 state = first_state + pole.state;
  const vec4f p = states[state];
  vec4f change = add_product(pole.p_change.x * p, pole.p_change.z, e);
  if (pole.has_rate) {
    const vec4f r = states[state + 1];
    change = add_product(change, pole.p_change.y, r);
    const vec4f r_change = add_product(add_product(pole.r_change.x * p, pole.r_change.y, r), pole.r_change.z, e);
    states[state + 1] = flush_subnormals(r + r_change);
  }
  states[state] = flush_subnormals(p + change);
  return change;
}

/// Returns what the sources add to the curl of a component whose code `has_currents`.
template <u32 C>
vec4f source_currents(const StepInputs& inputs, const FieldTables& tables, u32 code, u32 first_signal) {
  const Medium& medium = tables.media[code & ~has_currents];
  vec4f sum;
  if (!tables.has_sources) return sum;
  WEFT_NO_UNROLL for (u32 i = medium.source_terms[C]; i < medium.source_terms[C + 1]; ++i) {
    sum = add_product(sum, inputs.signals[first_signal + tables.source_terms[i].signal], tables.source_terms[i].weight);
  }
  return sum;
}

/// Returns what sources and poles add together. It also steps the poles.
template <Field F, u32 C>
vec4f currents(const StepInputs& inputs, const FieldTables& tables, u32 index, u32 code, vec4f value) {
  vec4f sum = source_currents<C>(inputs, tables, code, inputs.step->first_signal);
  if (F == Field::electric && inputs.poles.exist) {
    const Medium& medium = tables.media[code & ~has_currents];
    for (u32 i = medium.poles[C]; i < medium.poles[C + 1]; ++i) {
      const PoleTerm& pole = inputs.poles.terms[i];
      const vec4f change = update_polarization(pole, inputs.poles.states, inputs.poles.first_state[index], value);
      sum = fast::fma(-pole.weight, change, sum);
    }
  }
  return sum;
}

/// Whatever is not finite in h reaches E in the same step, so E alone is watched.
inline bool is_finite(vec4f e) { return isfinite((e.x + e.z) + (e.y + e.w)); }

inline void report_fault(const StepInputs& inputs, u32 step, u32 index) {
  if (inputs.fault[0].fetch_min(step) >= step) inputs.fault[1].fetch_min(index);
}

}  // namespace weft::fdtd
