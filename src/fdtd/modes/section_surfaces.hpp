#pragma once

#include <functional>

#include "fdtd/modes/cross_section.hpp"
#include "fdtd/structure/surface_patches.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {

/// The transverse edges of a cross-section that a lossy or dispersive surface cuts.
class SectionSurfaces {
 public:
  /// An element of the inverse permittivity, between two places in a transverse field.
  struct Element {
    size_t row;
    size_t column;
    Complex value;
  };

  using Permittivity = std::function<Complex(const MaterialSample&)>;

  SectionSurfaces(const Structure& structure, const CrossSection& section, detail::ThreadPool& pool);

  /// Returns all that the rows of the cut edges have. Elements of one row and column add up.
  std::vector<Element> inverse_permittivity(const Permittivity& permittivity_of) const;

  /// Appends what tells these surfaces from others, with `key_of` for each material.
  void append_key(std::string& key, const std::function<std::string(const MaterialSample&)>& key_of) const;

 private:
  /// Each cut edge is here with its copies on the neighbouring planes, which complete its cells.
  std::vector<InterfaceEdge> edges_;
  std::vector<size_t> places_;  ///< The place of each of those in a transverse field.
  SurfacePatches patches_;      ///< The copies have no weight.
};

}  // namespace weft::fdtd
