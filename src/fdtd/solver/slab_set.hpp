#pragma once

#include "fdtd/solver/bloch_seam.hpp"

namespace weft::fdtd {

/// The slabs of one subdomain, which step and exchange their layers as one. Complex fields have two, and real ones one.
class SlabSet {
 public:
  explicit SlabSet(Slab& slab) : parts_{&slab} {}
  SlabSet(const Device& device, const Model& model, const SeamTerms& terms, Slab& real_part, Slab& imaginary_part)
      : parts_{&real_part, &imaginary_part},
        seam_(std::in_place, device, model, terms, std::array{parts_[0], parts_[1]}) {}

  /// These do for all the slabs what those of `Slab` do for one.
  const YeeGrid& grid() const { return parts_[0]->grid(); }

  std::vector<View<vec4f>> end_layers(size_t side, bool are_ghosts) const {
    std::vector<View<vec4f>> all;
    for (const Slab* part : parts_) std::ranges::move(part->end_layers(side, are_ghosts), std::back_inserter(all));
    return all;
  }

  void record_step(Commands& commands, u64 state, u32 row) const {
    if (seam_) return seam_->record_step(commands, state, row);
    parts_[0]->record_step(commands, state, row);
  }

  void record_reading(Commands& commands, u64 state) const {
    for (Slab* part : parts_) part->record_reading(commands, state);
  }

  void record_refresh(Commands& commands) const {
    for (const Slab* part : parts_) part->record_refresh(commands);
  }

 private:
  std::vector<Slab*> parts_;
  std::optional<BlochSeam> seam_;
};

}  // namespace weft::fdtd
