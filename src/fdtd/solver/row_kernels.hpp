// A step as `host` takes it: two passes in place, in which each invocation updates whole rows. yee.hpp has the
// equations.
//
// A CPU is bound by instructions and not by memory. So each component has loops of its own, which stay in vector
// registers, and the inside of a row has a loop with no code for walls, the PML or currents.
#pragma once

#include "fdtd/solver/yee.hpp"
#include "ir/grid_record.hpp"

namespace weft::fdtd {

/// Updates component `C` of field `F` in one row.
template <Mode M, Field F, u32 C>
class RowUpdate {
 public:
  RowUpdate(const PassLayout& res, const Packing& packing, Site first) : res_(res), packing_(packing), first_(first) {}

  void run() {
    // The first and the last quad wrap around.
    u32 inside_end = min(packing_.pml_high.x, packing_.size.x - 1);
    for_terms([&]<u32 A>() {
      if (A != 0 && is_in_pml<A>(packing_, first_.at[A])) inside_end = 0;
    });
    const u32 inside = max(packing_.pml_low.x, 1U);
    for (u32 x = 0; x < packing_.size.x;) {
      const u32 code = res_.tables.is_vacuum ? 0 : res_.tables.codes[first_.index + x];
      if (x >= inside && x < inside_end && code < has_currents) {
        x = res_.inputs.step->is_x_graded ? update_run<true>(x, inside_end, code)
                                          : update_run<false>(x, inside_end, code);
      } else {
        update_general(x++, code);
      }
    }
    if (F == Field::magnetic || is_finite(sum_)) return;
    for (u32 i = first_.index; i < first_.index + packing_.size.x; ++i) {
      if (!is_finite(value_at(i))) report_fault(res_.inputs, i);
    }
  }

 private:
  template <class Body>
  static void for_terms(const Body& body) {
    for_axes<dimensions(M)>([&]<u32 A>() {
      if constexpr (A != C) body.template operator()<A>();
    });
  }

  template <u32 A>
  Site neighbour(Site site) const {
    return F == Field::magnetic ? next<A>(packing_, site) : previous<A>(packing_, site);
  }

  vec4f& value_at(u32 index) const { return res_.updated[slot_of(M, C) * packing_.quads + index]; }

  /// Returns the neighbour's value minus the quad's own. `x` is the position that `shifted_forward` or
  /// `shifted_backward` needs.
  template <u32 A>
  vec4f difference(u32 index, u32 neighbour_index, u32 x) const {
    const u32 start = slot_of(M, 3 - A - C) * packing_.quads;
    const vec4f here = res_.driving[start + index];
    const vec4f& there = res_.driving[start + neighbour_index];
    if constexpr (A != 0) return there - here;
    if constexpr (F == Field::magnetic) return shifted_forward(packing_, here, there, x) - here;
    return shifted_backward(packing_, here, there.w, x) - here;
  }

  void set(u32 index, vec4f value) {
    value_at(index) = value;
    if constexpr (F == Field::electric) sum_ += value;
  }

  /// Steps the second term of a PML, and returns what it adds to the first term's `derivative`. `entry` and `index` are
  /// those of the first term's coefficients and ψ.
  vec4f second_term(u32 entry, u32 index, vec4f derivative) const {
    const CpmlCoefficients& cpml = res_.tables.cpml_table[packing_.cpml_entries() + entry];
    vec4f& psi = res_.updated[index + second_psi_offset<M>(packing_)];
    const vec4f added = (cpml.scale - 1.0F) * derivative + psi;
    psi = flush_subnormals(cpml.b * psi + cpml.c * derivative);
    return added;
  }

  void update_general(u32 x, u32 code) {
    const Site site{{x, first_.at.y, first_.at.z}, first_.index + x};
    vec4f curl;
    for_terms([&]<u32 A>() {
      const Site there = neighbour<A>(site);
      const vec4f d = curl_sign<A, C> * difference<A>(site.index, there.index, F == Field::magnetic ? there.at.x : x);
      const CpmlCoefficients& cpml = res_.tables.cpml_table[packing_.first_cpml[A] + site.at[A]];
      curl += cpml.scale * d;
      if (!is_in_pml<A>(packing_, site.at[A])) return;
      const u32 index = psi_index<M, F, A, C>(packing_, site.at);
      vec4f& psi = res_.updated[index];
      curl += psi;
      if (res_.tables.has_second_pml_term)
        curl += second_term(packing_.first_cpml[A] + site.at[A], index, cpml.scale * d + psi);
      psi = flush_subnormals(cpml.b * psi + cpml.c * d);
    });
    const vec4f old = value_at(site.index);
    if (res_.tables.is_vacuum) return set(site.index, flush_subnormals(old + curl));
    if (code >= has_currents) curl += currents<F, C>(res_.inputs, res_.tables, site.index, code, old);
    set(site.index, apply_update(res_.tables.media[code & ~has_currents].update[C], old, curl));
  }

  /// Updates the run of quads from `x` on that have one code, and returns the position after it.
  template <bool IsGraded>
  u32 update_run(u32 x, u32 inside_end, u32 code) {
    const auto scale = [&](u32 axis, u32 position) {
      return res_.tables.cpml_table[packing_.first_cpml[axis] + position].scale;
    };
    const vec4f scale_x = curl_sign<0, C> * scale(0, x);
    const vec4f scale_y = curl_sign<1, C> * scale(1, first_.at.y);
    const vec4f scale_z = curl_sign<2, C> * scale(2, first_.at.z);
    const u32 to_y = neighbour<1>(first_).index - first_.index;
    const u32 to_z = neighbour<2>(first_).index - first_.index;
    const auto curl = [&](u32 i) {
      const auto along_x = [&] {
        return (IsGraded ? curl_sign<0, C> * scale(0, i - first_.index) : scale_x) *
               difference<0>(i, F == Field::magnetic ? i + 1 : i - 1, 1);
      };
      const auto along_y = [&] { return scale_y * difference<1>(i, i + to_y, 1); };
      const auto along_z = [&] { return scale_z * difference<2>(i, i + to_z, 1); };
      if constexpr (C == 2) return along_x() + along_y();
      if constexpr (M != Mode::full) return C == 0 ? along_y() : along_x();
      return (C == 0 ? along_y() : along_x()) + along_z();
    };

    u32 i = first_.index + x;
    const u32 end = first_.index + inside_end;
    if (res_.tables.is_vacuum) {
      for (; i < end; ++i) set(i, flush_subnormals(value_at(i) + curl(i)));
    } else {
      const UpdateCoefficients update = res_.tables.media[code].update[C];
      for (; i < end && res_.tables.codes[i] == code; ++i) set(i, apply_update(update, value_at(i), curl(i)));
    }
    return i - first_.index;
  }

  const PassLayout& res_;
  const Packing& packing_;
  Site first_;
  vec4f sum_;  ///< The sum of the new values, which is not finite if any of them is not.
};

template <Mode M, Field F>
void pass_by_rows(PassLayout res, Invocation ctx) {
  const Packing packing = res.inputs.step->packing;
  const vec2u rows = res.inputs.step->rows;
  const u32 rows_each = ir::divide_rounding_up(rows.y - rows.x, ctx.workgroup_count.x);
  const u32 first = rows.x + ctx.global_id.x * rows_each;
  for (u32 row = first; row < min(first + rows_each, rows.y); ++row) {
    const Site site{{0, row % packing.size.y, row / packing.size.y}, row * packing.size.x};
    for_components<M, F>([&]<u32 C>() { RowUpdate<M, F, C>(res, packing, site).run(); });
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

}  // namespace weft::fdtd
