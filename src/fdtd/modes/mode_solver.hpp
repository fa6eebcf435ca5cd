#pragma once

#include "fdtd/modes/section_media.hpp"

namespace weft::fdtd {

/// A mode that runs up a cross-section's normal. Its fields are scaled so that Σ area e g / 2η₀ is 1.
struct GuidedMode {
  ComplexVector e;  ///< This and the next are transverse fields.
  ComplexVector g;
  ComplexVector normal_e;
  ComplexVector normal_h;  ///< It is η₀ H.
  ComplexVector area_e;    ///< These two are e and g times the areas, which a PML makes complex.
  ComplexVector area_g;
  Complex wavenumber;  ///< K, which stands for a derivative along the guide.
  Complex group_index;

  /// These are all its fields, for what treats them alike.
  static constexpr std::array fields{&GuidedMode::e,        &GuidedMode::g,      &GuidedMode::normal_e,
                                     &GuidedMode::normal_h, &GuidedMode::area_e, &GuidedMode::area_g};

  bool propagates() const { return (wavenumber * wavenumber).real() > 0; }

  /// Returns the phase by which it advances in half a cell of this width along the guide.
  Complex half_cell_phase(double width) const { return std::asin(wavenumber * width / 2.0); }
};

/// The stretch of a PML at each node of a section's lines: by axis, and then on the planes or between them.
using SectionStretch = std::array<std::array<ComplexVector, 2>, 3>;

/// Returns the mode of a section that reaches through the PML which is most like one of the section without that. It
/// returns nothing if none is much like it.
std::optional<GuidedMode> continue_through_pml(const CrossSection& section, const SectionMedia& media,
                                               const SectionStretch& stretch, double frequency,
                                               const GuidedMode& boxed);

/// Returns up to `count` modes, by falling effective index. Of equal ones, that with more of its E along u is first.
std::vector<GuidedMode> solve_modes(const CrossSection& section, const SectionMedia& media, double frequency,
                                    size_t count);

}  // namespace weft::fdtd
