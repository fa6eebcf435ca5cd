// The update of one field in one row, on the CPU. yee.hpp has the equations. Every width of vector does the same
// operations on each node, so all give the same bits.
#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>

#include "fdtd/solver/quad_pack.hpp"
#include "fdtd/solver/row_kernels.hpp"

namespace weft::fdtd {

/// The coefficients of `W` neighbouring quads, for each component.
template <u32 W>
struct PackMedium {
  std::array<Pack<W>, 3> cb;
  std::array<Pack<W>, 3> one_minus_ca;

  /// Returns false if there are several quads, and one of them has currents.
  WEFT_IN_CALLER bool load(const u32* codes, const Medium* media) {
    u32 all = 0;
    for (u32 i = 0; i < W; ++i) all |= codes[i];
    if (W > 1 && all >= has_currents) return false;
    load_component<0>(codes, media);
    load_component<1>(codes, media);
    load_component<2>(codes, media);
    return true;
  }

  template <u32 C>
  WEFT_IN_CALLER void load_component(const u32* codes, const Medium* media) {
    const auto update = [&](u32 i) { return &media[codes[i] & ~has_currents].update[C]; };
    cb[C] = gather_pack<W>([&](u32 i) { return &update(i)->cb; });
    one_minus_ca[C] = gather_pack<W>([&](u32 i) { return &update(i)->one_minus_ca; });
  }
};

/// Updates up to `Widest` quads at once.
template <Mode M, Field F, u32 Widest>
class RowUpdate {
 public:
  WEFT_IN_CALLER RowUpdate(const SweepLayout& res, const Packing& packing, u32 y, u32 z)
      : inputs_(res.inputs),
        tables_(F == Field::electric ? res.electric : res.magnetic),
        packing_(packing),
        quads_(packing.quads),
        pml_quads_(packing.pml_quads),
        first_{{0, y, z}, packing.index({0, y, z})},
        is_x_graded_(res.sweep->is_x_graded),
        field_((F == Field::electric ? res.e : res.h).data()),
        driving_((F == Field::electric ? res.h : res.e).data() + first_.index),
        codes_(tables_.is_vacuum ? nullptr : tables_.codes.data() + first_.index),
        media_(tables_.media.data()),
        along_x_(tables_.cpml_table.data() + packing.first_cpml.x),
        second_terms_(tables_.has_second_pml_term ? packing.cpml_entries() : 0),
        across_{across<1>(), dimensions(M) == 3 ? across<2>() : Across()} {}

  WEFT_IN_CALLER void run() {
    // The quad at one end has its neighbour at the other. Both ends may hold a wall, which has a scale of its own.
    const u32 last = packing_.size.x - 1;
    const u32 wrapping = F == Field::electric ? 0 : last;
    const u32 first = F == Field::electric ? 1 : 0;
    const u32 end = first + last;
    const u32 inside = std::min(std::max(packing_.pml_low.x, 1U), end);
    const std::array bounds{first, inside, std::max(inside, std::min(packing_.pml_high.x, last)), end};
    const bool is_plain = !is_x_graded_ && across_[0].psi == nullptr && across_[1].psi == nullptr;
    update_range<Place::end>(wrapping, wrapping + 1);
    for (u32 part = 0; part < 3; ++part) {
      if (bounds[part] >= bounds[part + 1]) continue;
      if (part == 1 && is_plain) {
        inside_scale_ = along_x_[inside].scale.x;
        update_range<Place::inside>(inside, bounds[2]);
      } else {
        update_range<Place::anywhere>(bounds[part], bounds[part + 1]);
      }
    }
    if constexpr (F == Field::electric) check_finite();
  }

 private:
  enum class Place {
    inside,    ///< In no PML, where the cells are equal on x.
    anywhere,  ///< Anywhere but at the end that wraps. The quads of a pack are all in the PML of x, or none is.
    end,
  };

  /// What is the same along a row, for the derivative on y or z.
  struct Across {
    std::ptrdiff_t to_neighbour = 0;
    const CpmlCoefficients* cpml = nullptr;
    f32 scale = 0;
    vec4f* psi = nullptr;  ///< It is null outside that axis's PML.
  };

  template <u32 A>
  WEFT_IN_CALLER Across across() const {
    const Site there = F == Field::magnetic ? next<A>(packing_, first_) : previous<A>(packing_, first_);
    const CpmlCoefficients& cpml = tables_.cpml_table[packing_.first_cpml[A] + first_.at[A]];
    return {std::ptrdiff_t{there.index} - first_.index, &cpml, cpml.scale.x, psi_at<A>(0)};
  }

  template <u32 A>
  WEFT_IN_CALLER vec4f* psi_at(u32 x) const {
    const vec3u at(x, first_.at.y, first_.at.z);
    return is_in_pml<A>(packing_, at[A]) ? field_ + psi_index<M, F, A, (A + 1) % 3>(packing_, at) : nullptr;
  }

  WEFT_IN_CALLER vec4f* values(u32 component) const { return field_ + slot_of(M, component) * quads_ + first_.index; }

  template <class Values>
  WEFT_IN_CALLER static Values flushed(const Values& values) {
    return (values + flushing_offset) - flushing_offset;
  }

  template <Place P>
  WEFT_IN_CALLER void update_range(size_t x, size_t end) {
    vec4f* psi = P == Place::inside ? nullptr : psi_at<0>(static_cast<u32>(x));
    while (x < end) {
      if constexpr (Widest > 2 && P != Place::end) update_packs<4, P>(x, end, psi);
      if constexpr (Widest > 1 && P != Place::end) update_packs<2, P>(x, end, psi);
      size_t singles_end = Widest == 1 ? end : std::min(x + 1, end);
      while (singles_end < end && codes_ != nullptr && codes_[singles_end] >= has_currents) ++singles_end;
      update_packs<1, P>(x, singles_end, psi);
    }
  }

  /// Updates packs of `W` quads while they fit before `end`, and moves `x` and `psi_x` past them. A quad that has
  /// currents stops all but the narrowest.
  template <u32 W, Place P>
  WEFT_IN_CALLER void update_packs(size_t& x, size_t end, vec4f*& psi_x) {
    while (x + W <= end) {
      PackMedium<W> medium{};
      if (codes_ != nullptr && !medium.load(codes_ + x, media_)) return;
      do {
        if constexpr (has_component(M, F, 0)) update_component<W, P, 0>(x, psi_x, medium);
        if constexpr (has_component(M, F, 1)) update_component<W, P, 1>(x, psi_x, medium);
        if constexpr (has_component(M, F, 2)) update_component<W, P, 2>(x, psi_x, medium);
        if constexpr (F == Field::magnetic) prefetch_next_layer(x);
        x += W;
        if (psi_x != nullptr) psi_x += W;
      } while (x + W <= end && (codes_ == nullptr || std::memcmp(codes_ + x, codes_ + x - W, W * sizeof(u32)) == 0));
    }
  }

  template <u32 W, Place P, u32 C>
  WEFT_IN_CALLER void update_component(size_t x, vec4f* psi_x, const PackMedium<W>& medium) {
    Pack<W> curl = -Pack<W>{};  // Adding to -0 changes nothing, so the first addition is dropped.
    if constexpr (C != 0) add_derivative<W, P, 0, C>(curl, x, psi_x);
    if constexpr (C != 1) add_derivative<W, P, 1, C>(curl, x, psi_x);
    if constexpr (C != 2 && dimensions(M) == 3) add_derivative<W, P, 2, C>(curl, x, psi_x);

    vec4f* const place = values(C) + x;
    if constexpr (F == Field::magnetic) prefetch(place);
    const Pack<W> old = load_pack<W>(place);
    if (codes_ != nullptr) {
      if constexpr (W == 1) add_currents<C>(curl, x);
      const Pack<W> gain = medium.cb[C] * curl;
      const Pack<W> loss = medium.one_minus_ca[C] * old;
      curl = gain - loss;
    }
    const Pack<W> value = flushed(old + curl);
    store_pack<W>(place, value);
    if constexpr (F == Field::electric) std::get<W / 2>(sums_) += value;
  }

  /// The sweep meets each E first as the neighbour of an h, one layer ahead.
  WEFT_IN_CALLER void prefetch_next_layer(size_t x) const {
    const vec4f* const first = driving_ + across_[dimensions(M) - 2].to_neighbour + x;
    prefetch(first);
    if constexpr (M != Mode::tmz) prefetch(first + quads_);
    if constexpr (M == Mode::full) prefetch(first + 2 * quads_);
  }

  template <u32 C>
  WEFT_IN_CALLER void add_currents(Pack<1>& curl, size_t x) const {
    if (codes_[x] < has_currents) return;
    const vec4f added = currents<F, C>(inputs_, tables_, first_.index + static_cast<u32>(x), codes_[x], values(C)[x]);
    curl += load_pack<1>(&added);
  }

  /// Returns the difference on axis `A` of what drives component `C`, with the sign that it has in the curl.
  template <u32 W, Place P, u32 A, u32 C>
  WEFT_IN_CALLER Pack<W> difference(size_t x) const {
    const vec4f* const row = driving_ + slot_of(M, 3 - A - C) * quads_;
    Pack<W> there;
    if constexpr (A != 0) {
      there = load_pack<W>(row + x + across_[A - 1].to_neighbour);
    } else if constexpr (P != Place::end) {
      there = load_pack<W>(row + x, F == Field::magnetic ? 1 : -1);
    } else {
      const vec4f wrapped = F == Field::magnetic ? shifted_forward(packing_, row[x], row[0], 0)
                                                 : shifted_backward(packing_, row[0], row[packing_.size.x - 1].w, 0);
      there = Pack<1>{wrapped.x, wrapped.y, wrapped.z, wrapped.w};
    }
    const Pack<W> here = load_pack<W>(row + x);
    return curl_sign<A, C> > 0 ? there - here : here - there;
  }

  /// Returns a coefficient of the PML's first term, or of the one that lies `term` entries further on in the table. It
  /// is a pack on x, and a scalar on the other axes.
  template <u32 W, u32 A>
  WEFT_IN_CALLER auto coefficient(size_t x, vec4f CpmlCoefficients::* which, size_t term = 0) const {
    if constexpr (A != 0) {
      return (across_[A - 1].cpml[term].*which).x;
    } else {
      return gather_pack<W>([&](u32 i) { return &(along_x_[term + x + i].*which); });
    }
  }

  template <u32 W, Place P, u32 A, u32 C>
  WEFT_IN_CALLER void add_derivative(Pack<W>& curl, size_t x, vec4f* psi_x) const {
    const Pack<W> d = difference<W, P, A, C>(x);
    Pack<W> scaled;
    if constexpr (A != 0) {
      scaled = across_[A - 1].scale * d;
    } else if constexpr (P == Place::inside) {
      scaled = inside_scale_ * d;
    } else {
      scaled = coefficient<W, A>(x, &CpmlCoefficients::scale) * d;
    }
    curl += scaled;
    if constexpr (P != Place::inside) {
      vec4f* psi = psi_x;
      if constexpr (A != 0) psi = across_[A - 1].psi;
      if (psi == nullptr) return;
      psi += (A != 0 ? x : 0) + (M == Mode::full && C != (A + 1) % 3 ? pml_quads_[A] : 0);
      const Pack<W> first = step_psi<W, A>(psi, x, 0, d);
      curl += first;
      if (second_terms_ == 0) return;
      const Pack<W> derivative = scaled + first;
      const Pack<W> stretched = (coefficient<W, A>(x, &CpmlCoefficients::scale, second_terms_) - 1.0F) * derivative;
      curl += stretched + step_psi<W, A>(psi + second_psi_offset<M>(packing_), x, second_terms_, derivative);
    }
  }

  /// Returns ψ as it was before the step.
  template <u32 W, u32 A>
  WEFT_IN_CALLER Pack<W> step_psi(vec4f* psi, size_t x, size_t term, const Pack<W>& driving) const {
    prefetch(psi);
    const Pack<W> old = load_pack<W>(psi);
    const Pack<W> kept = coefficient<W, A>(x, &CpmlCoefficients::b, term) * old;
    const Pack<W> added = coefficient<W, A>(x, &CpmlCoefficients::c, term) * driving;
    store_pack<W>(psi, flushed(kept + added));
    return old;
  }

  WEFT_IN_CALLER void check_finite() const {
    Pack<1> sum = std::get<0>(sums_);
    if constexpr (Widest > 1) sum += sum_of_quads<2>(std::get<1>(sums_));
    if constexpr (Widest > 2) sum += sum_of_quads<4>(std::get<2>(sums_));
    if (std::isfinite((sum[0] + sum[2]) + (sum[1] + sum[3]))) return;
    for (u32 i = first_.index; i < first_.index + packing_.size.x; ++i) {
      for (size_t slot = 0; slot < component_count(M, F); ++slot) {
        if (!is_finite(field_[slot * quads_ + i])) report_fault(inputs_, inputs_.step->number, i);
      }
    }
  }

  const StepInputs& inputs_;
  const FieldTables& tables_;
  const Packing& packing_;
  size_t quads_;  ///< These are copies, because a store might change the packing for all that the compiler knows.
  vec3u pml_quads_;
  Site first_;
  bool is_x_graded_;
  vec4f* field_;
  const vec4f* driving_;
  const u32* codes_;  ///< It is null in vacuum.
  const Medium* media_;
  const CpmlCoefficients* along_x_;
  size_t second_terms_;  ///< How far the second term's coefficients lie behind the first's, or 0 if there is none.
  std::array<Across, 2> across_;
  f32 inside_scale_ = 0;
  /// Sums of the new values, which are not finite if any of those is not.
  std::tuple<Pack<1>, Pack<2>, Pack<4>> sums_{};
};

}  // namespace weft::fdtd
