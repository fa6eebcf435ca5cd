// How fields and their coefficients lie in a device's memory. The kernels and the host both read this file.
//
// A *quad* is four neighbouring nodes on x, which one vec4f holds. E has one buffer and H another. Each holds its
// components one after the other, and then the CPML's auxiliary variables ψ. A PML of second order has a second set of
// those after the first.
//
// Every axis wraps around, and rows are padded at their start. Walls and padding need no code, because a derivative's
// scale is zero at a node that must stay zero.
#pragma once

#include <weft/kernel.hpp>

namespace weft::fdtd {

enum class Mode : u32 { tmz, tez, full };
enum class Field : u32 { electric, magnetic };

inline constexpr u32 lanes = 4;

constexpr Field other(Field field) { return field == Field::electric ? Field::magnetic : Field::electric; }
constexpr u32 dimensions(Mode mode) { return mode == Mode::full ? 3 : 2; }

constexpr bool has_component(Mode mode, Field field, u32 axis) {
  return mode == Mode::full || (axis == 2) == ((mode == Mode::tmz) == (field == Field::electric));
}

constexpr u32 component_count(Mode mode, Field field) {
  return (has_component(mode, field, 0) ? 2 : 0) + (has_component(mode, field, 2) ? 1 : 0);
}

/// Returns the place of a component among those that its field has.
constexpr u32 slot_of(Mode mode, u32 axis) { return mode == Mode::full ? axis : axis % 2; }

/// The sizes and offsets of a field's buffer. All counts on x are in quads.
struct Packing {
  vec3u size;
  vec3u pml_low;     ///< The low PML of each axis holds the positions below this.
  vec3u pml_high;    ///< The high PML holds the positions from this one on.
  vec3u pml_quads;   ///< The quads in both PMLs of each axis.
  vec3u first_psi;   ///< Where each axis's ψ starts, counted from the end of the components.
  vec3u first_cpml;  ///< Where each axis starts in a table of `CpmlCoefficients`.
  u32 quads;
  u32 first_lane;  ///< The lane of a row's first node, after the padding.

  u32 index(vec3u at) const { return at.x + size.x * (at.y + size.y * at.z); }

  /// The length of a table of `CpmlCoefficients` for one term of the PML.
  u32 cpml_entries() const { return first_cpml.z + size.z; }
};

template <u32 A>
bool is_in_pml(const Packing& packing, u32 position) {
  return position < packing.pml_low[A] || position >= packing.pml_high[A];
}

/// With these, a difference `d` between neighbours becomes the derivative `scale d + ψ`, which includes the factor c
/// dt. Then `ψ = b ψ + c d`. On y and z all lanes are the same. src/fdtd/grid/cpml.cpp derives them.
struct CpmlCoefficients {
  vec4f scale;
  vec4f b;
  vec4f c;
};

/// The widths of the cells between the planes of an axis, and of the dual cells around those planes.
struct CellWidths {
  vec4f primal;
  vec4f dual;
};

/// A step makes a component `Ca value + Cb (curl + currents)`. The table holds 1 - Ca, because a float would round a
/// slight loss in Ca itself away.
struct UpdateCoefficients {
  vec4f cb;
  vec4f one_minus_ca;
};

/// The coefficients of one quad of one field. Each quad has a *code*, the index of its medium, which equal quads share.
/// Component `c` has the source terms and the poles from index `[c]` up to `[c + 1]`.
struct Medium {
  std::array<UpdateCoefficients, 3> update;
  vec4u source_terms;
  vec4u poles;
};

/// This bit is set in the code of a medium that has source terms or poles.
inline constexpr u32 has_currents = 1U << 31;

/// A medium is *plain* if it has no loss, no currents, and one Cb below 2 at all its nodes. Most quads are, so on a GPU
/// their code is the bits of that Cb with this one set, which saves a load from the table.
inline constexpr u32 plain_bit = 1U << 30;

inline bool is_plain(u32 code) { return (code & plain_bit) != 0; }
inline f32 plain_cb(u32 code) { return std::bit_cast<f32>(code & ~plain_bit); }

/// A source's current is a weight for each lane, times a signal that the host gives for each step.
struct SourceTerm {
  vec4f weight;
  u32 signal;
};

/// A pole's state is its polarisation p and, if it is of second order, its rate r. In a step, with the old field e,
/// p grows by `dot(p_change, (p, r, e))`, and r likewise. src/fdtd/structure/poles.cpp derives them.
struct PoleTerm {
  vec4f weight;
  vec3f p_change;
  vec3f r_change;
  u32 state;  ///< The offset of its state among those of its quad.
  bool32 has_rate;
};

}  // namespace weft::fdtd
