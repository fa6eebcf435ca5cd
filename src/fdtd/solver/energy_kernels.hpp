// Sums the energy W = Σ (ε E² + μ h²) over the nodes, with h = η₀ H, for the watchdog. It takes 1 / Cb for ε and μ,
// which is exact in a medium with no loss. The energy that poles hold is left out. On a graded grid each node
// counts by the volume of its cell, and the cells' widths are relative to the largest.
#pragma once

#include "fdtd/grid/packing.hpp"
#include "fdtd/solver/diagnostics.hpp"

namespace weft::fdtd {

inline EnergySum add_energies(EnergySum first, EnergySum second) {
  const EnergySum& stronger = second.peak > first.peak ? second : first;
  return {first.energy + second.energy, stronger.peak, stronger.quad};
}

/// One field, and the media that it lies in.
struct FieldInMedia {
  Storage<vec4f> values;  ///< It holds the components, without the CPML's ψ.
  Storage<u32> codes;     ///< It is empty in vacuum.
  Storage<Medium> media;

  vec4f cb_of(u32 code, u32 axis) const {
    return is_plain(code) ? vec4f(plain_cb(code)) : media[code & ~has_currents].update[axis].cb;
  }

  /// `volume(axis)` gives the volumes of a component's cells.
  template <class Volume>
  f32 at(u32 quad, u32 quads, const Volume& volume) const {
    f32 energy = 0;
    // A field with a single component has the one along z.
    for (u32 i = quad, axis = values.size() == quads ? 2 : 0; i < values.size(); i += quads, ++axis) {
      // This rounds values below about 1e-18 to zero. Their squares would be subnormal, which is slow on a CPU.
      const vec4f value = fast::add(values[i] + 1e-11F, vec4f(-1e-11F));
      const vec4f cb = codes.empty() ? vec4f(1) : cb_of(codes[quad], axis);
      energy += dot(volume(axis) * value, value / select(cb, vec4f(1), equal(cb, vec4f(0))));
    }
    return energy;
  }
};

struct QuadRange {
  u32 first;
  u32 end;
  u32 quads;  ///< The number of quads in one component.
};

struct EnergyLayout {
  Constant<bool> is_serial;  ///< Invocations run in turn, so each takes neighbouring quads.
  Uniform<QuadRange> range;
  Uniform<Packing> packing;
  Storage<CellWidths>
      widths;  ///< It is laid out like a table of `CpmlCoefficients`, and empty if all cells count alike.
  FieldInMedia e;
  FieldInMedia h;
  MutStorage<EnergySum> partial_sums;
};

inline constexpr u32 energy_group = 64;
inline constexpr u32 quads_per_invocation = 16;

inline vec4f cell_volumes(const EnergyLayout& res, u32 quad, Field field, u32 axis) {
  vec4f volumes(1);
  if (res.widths.empty()) return volumes;
  const vec3u size = res.packing->size;
  const vec3u places = res.packing->first_cpml + vec3u(quad % size.x, quad / size.x % size.y, quad / size.x / size.y);
  for (u32 a = 0; a < 3; ++a) {
    const CellWidths widths = res.widths[places[a]];
    volumes *= (field == Field::electric) == (axis == a) ? widths.primal : widths.dual;
  }
  return volumes;
}

inline void energy_kernel(EnergyLayout res, Invocation ctx) {
  EnergySum sum;
  for (u32 round = 0; round < quads_per_invocation; ++round) {
    const u32 in_group =
        res.is_serial ? ctx.local_index * quads_per_invocation + round : round * energy_group + ctx.local_index;
    const u32 quad = res.range->first + ctx.workgroup_id.x * quads_per_invocation * energy_group + in_group;
    if (quad >= res.range->end) break;
    const f32 energy = res.e.at(quad, res.range->quads, [&](u32 axis) {
      return cell_volumes(res, quad, Field::electric, axis);
    }) + res.h.at(quad, res.range->quads, [&](u32 axis) { return cell_volumes(res, quad, Field::magnetic, axis); });
    sum = add_energies(sum, {energy, energy, quad});
  }
  res.partial_sums[ctx.global_id.x] = sum;
}

inline constexpr Compute<energy_kernel, energy_group> sum_energy;
inline constexpr Operator<add_energies> energy_reduction;

}  // namespace weft::fdtd
