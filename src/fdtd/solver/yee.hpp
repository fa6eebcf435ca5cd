// One quad's step of Yee's scheme, from which all the update kernels are made.
//
// With h = η₀ H, S = c dt / cell, and `gain` and `loss` from the materials:
//
//   h += gain (-S curl E - c dt M) - loss h                      from time n - ½ to n + ½
//   E += gain ( S curl h - dt J / ε₀ - change of P) - loss E     from time n to n + 1
//
// E lies on the cells' edges and h on their faces, so h takes differences forward and E backward. Written as neighbour
// minus self, both curls have the same sign.
#pragma once

#include "fdtd/grid/packing.hpp"

namespace weft::fdtd {

/// The x, y and z components of a quad. Those that a 2D grid lacks are zero.
using Triple = std::array<vec4f, 3>;

/// For each axis, the neighbours' values of a field minus a quad's own.
using Differences = std::array<Triple, 3>;

struct Site {
  vec3u at;
  u32 index;
};

/// What the update of one field reads besides the fields. The constants let a pipeline drop what a scene does not use.
struct Tables {
  Constant<bool> is_vacuum;  ///< There are no codes.
  Constant<bool> has_drives;
  Storage<u32> codes;
  Storage<Medium> media;
  Storage<Drive> drives;
  Storage<Stretch> stretches;
};

struct Poles {
  Constant<bool> exist;
  Storage<PoleTerm> terms;
  Storage<u32> first_state;  ///< For each quad.
  MutStorage<vec4f> states;
};

struct Step {
  Packing packing;
  u32 number;
  u32 first_signal;
};

/// What all parts of an update share.
struct Common {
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

/// A CPU is very slow on subnormal numbers, and the front of each wave passes through them. Sources are scaled to about
/// 1, and this rounds what is below 1e-31 to zero. A GPU flushes by itself, and its compiler may drop this.
inline vec4f flushed(vec4f value) {
  constexpr f32 tiny = 1e-24F;
  return (value + tiny) - tiny;
}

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

template <Mode M, Field F>
Triple load(Storage<vec4f> field, const Packing& packing, u32 index) {
  Triple values{};
  for_components<M, F>([&]<u32 C>() { values[C] = field[slot_of(M, C) * packing.quads + index]; });
  return values;
}

template <Mode M, Field F>
void store(MutStorage<vec4f> field, const Packing& packing, u32 index, const Triple& values) {
  for_components<M, F>([&]<u32 C>() { field[slot_of(M, C) * packing.quads + index] = values[C]; });
}

template <Mode M>
Differences forward_differences(Storage<vec4f> e, const Packing& packing, Site site) {
  const Triple here = load<M, Field::electric>(e, packing, site.index);
  Differences d{};
  for_axes<dimensions(M)>([&]<u32 A>() {
    const Site ahead = next<A>(packing, site);
    for_components<M, Field::electric>([&]<u32 C>() {
      const vec4f& neighbour = e[slot_of(M, C) * packing.quads + ahead.index];
      if constexpr (A == 0) {
        const f32 first = neighbour[ahead.at.x == 0 ? packing.first_lane : 0];
        d[A][C] = vec4f(here[C].y, here[C].z, here[C].w, first) - here[C];
      } else {
        d[A][C] = neighbour - here[C];
      }
    });
  });
  return d;
}

/// `behind` is h in the previous quad on each axis.
template <Mode M>
Differences backward_differences(const Packing& packing, Site site, const Triple& here,
                                 const std::array<Triple, 3>& behind) {
  Differences d{};
  for_components<M, Field::magnetic>([&]<u32 C>() {
    const f32 last = behind[0][C].w;
    vec4f shifted(last, here[C].x, here[C].y, here[C].z);
    if (site.at.x == 0 && packing.first_lane != 0)
      shifted = select(shifted, vec4f(last), equal(vec4u(0, 1, 2, 3), vec4u(packing.first_lane)));
    d[0][C] = shifted - here[C];
    d[1][C] = behind[1][C] - here[C];
    d[2][C] = behind[2][C] - here[C];
  });
  return d;
}

/// Where a quad comes among those in the slabs of axis `A`.
template <u32 A>
u32 index_in_slabs(const Packing& packing, vec3u at) {
  const u32 gap = packing.slab_high[A] - packing.slab_low[A];
  vec3u size = packing.size;
  size[A] -= gap;
  if (at[A] >= packing.slab_high[A]) at[A] -= gap;
  return at.x + size.x * (at.y + size.y * at.z);
}

/// The curl that drives field `F`. It reads the PML's memory from `old`, and gives `remember` each index and new value.
template <Mode M, Field F, class Remember>
Triple curl(Storage<Stretch> stretches, Storage<vec4f> old, const Packing& packing, Site site, const Differences& d,
            const Remember& remember) {
  Triple sum{};
  for_axes<dimensions(M)>([&]<u32 A>() {
    const Stretch& stretch = stretches[packing.first_stretch[A] + site.at[A]];
    const auto factor = [](const vec4f& lanes_alike) { return A == 0 ? lanes_alike : vec4f(lanes_alike.x); };
    const auto for_terms = [&](const auto& body) {
      for_components<M, F>([&]<u32 C>() {
        if constexpr (C != A) body.template operator()<C>(C == (A + 1) % 3 ? d[A][3 - A - C] : -d[A][3 - A - C]);
      });
    };
    for_terms([&]<u32 C>(vec4f difference) { sum[C] += factor(stretch.scale) * difference; });
    if (site.at[A] >= packing.slab_low[A] && site.at[A] < packing.slab_high[A]) return;

    const u32 first =
        component_count(M, F) * packing.quads + packing.first_memory[A] + index_in_slabs<A>(packing, site.at);
    const auto index_of = [&](u32 c) {
      return M == Mode::full && c != (A + 1) % 3 ? first + packing.slab_quads[A] : first;
    };
    Triple memory{};
    for_terms([&]<u32 C>(vec4f) { memory[C] = old[index_of(C)]; });
    for_terms([&]<u32 C>(vec4f difference) {
      sum[C] += memory[C];
      remember(index_of(C), flushed(factor(stretch.keep) * memory[C] + factor(stretch.feed) * difference));
    });
  });
  return sum;
}

/// Steps the poles from `first` up to `end`, whose states start at `state`, and gives the change of their polarisation.
inline vec4f polarise(const Poles& poles, u32 first, u32 end, u32& state, vec4f e) {
  vec4f total;
  for (u32 i = first; i < end; ++i) {
    const PoleTerm& pole = poles.terms[i];
    const vec4f p = poles.states[state];
    vec4f change = pole.p_change.x * p + pole.p_change.z * e;
    if (pole.has_rate) {
      const vec4f r = poles.states[state + 1];
      change += pole.p_change.y * r;
      poles.states[state + 1] = flushed(r + (pole.r_change.x * p + pole.r_change.y * r + pole.r_change.z * e));
    }
    poles.states[state] = flushed(p + change);
    state += pole.has_rate ? 2 : 1;
    total += pole.weight * change;
  }
  return total;
}

inline u32 code_at(const Tables& tables, u32 index) { return tables.is_vacuum ? 0 : tables.codes[index]; }

/// The new values of a quad.
template <Mode M, Field F>
Triple respond(const Common& common, const Tables& tables, u32 index, u32 code, Triple values, Triple curls) {
  if (tables.is_vacuum) {
    for_components<M, F>([&]<u32 C>() { values[C] = flushed(values[C] + curls[C]); });
    return values;
  }
  const Medium& medium = tables.media[code & ~has_currents];
  if (tables.has_drives && code >= has_currents) {
    for_components<M, F>([&]<u32 C>() {
      for (u32 i = medium.drives[C]; i < medium.drives[C + 1]; ++i)
        curls[C] += tables.drives[i].weight * common.signals[common.step->first_signal + tables.drives[i].signal];
    });
  }
  if constexpr (F == Field::electric) {
    if (common.poles.exist && code >= has_currents) {
      u32 state = common.poles.first_state[index];
      for_components<M, F>(
          [&]<u32 C>() { curls[C] -= polarise(common.poles, medium.poles[C], medium.poles[C + 1], state, values[C]); });
    }
  }
  for_components<M, F>([&]<u32 C>() {
    const Response& response = medium.response[C];
    values[C] = flushed(values[C] + (response.gain * curls[C] - response.loss * values[C]));
  });
  return values;
}

/// Whatever is not finite in h reaches E in the same step, so E alone is watched.
template <Mode M>
void watch_for_faults(const Common& common, u32 index, const Triple& e) {
  vec4f sum;
  for_components<M, Field::electric>([&]<u32 C>() { sum += e[C]; });
  if (isfinite((sum.x + sum.z) + (sum.y + sum.w))) return;
  if (common.fault[0].fetch_min(common.step->number) >= common.step->number) common.fault[1].fetch_min(index);
}

}  // namespace weft::fdtd
