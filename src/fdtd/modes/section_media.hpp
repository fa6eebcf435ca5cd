#pragma once

#include "fdtd/clock.hpp"
#include "fdtd/modes/section_surfaces.hpp"
#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

/// Returns the wavenumber of vacuum that the grid's differences in time give to a frequency.
inline double grid_wavenumber(double frequency, double time_step) {
  return 2 * std::sin(std::numbers::pi * frequency * time_step) / (speed_of_light * time_step);
}

/// Returns the complex permittivity or permeability that the grid's steps give a node. It must be no perfect conductor.
Complex response_of(const EffectiveMedium& medium, Field field, const std::vector<Material>& materials,
                    double frequency, double time_step);

/// The effective media at the nodes of a cross-section. It does not refer to the structure.
class SectionMedia {
 public:
  SectionMedia(const Structure& structure, const CrossSection& section, double time_step, u32 threads);

  double time_step;

  /// Whether it has a crystal that joins the normal E to the others, which the mode solver does not allow for.
  bool has_tilted_crystal = false;

  /// The element uv of the inverse permittivity, at each node of the normal E.
  std::vector<double> off_diagonal;

  /// Returns 1 / ε at each node of a component of E, which is 0 in a perfect conductor, or μ for one of H.
  ComplexVector at(Component component, double frequency) const;

  /// Returns the inverse permittivity of the transverse edges that surfaces cut, which replaces what `at` gives them.
  std::vector<SectionSurfaces::Element> of_cut_edges(double frequency) const;

  /// Returns the greatest real part of ε μ.
  double max_index_squared(double frequency) const;

  /// Two sections have one key if they have the same modes.
  const std::string& key() const { return key_; }

 private:
  std::vector<Material> materials_;
  std::array<std::vector<EffectiveMedium>, 2> palettes_;  ///< The distinct media of each field.
  std::array<std::vector<u32>, 6> codes_;                 ///< For each component, the medium of each node.
  std::optional<SectionSurfaces> surfaces_;
  std::string key_;
};

}  // namespace weft::fdtd
