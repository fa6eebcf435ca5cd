#pragma once

#include <map>

#include "fdtd/grid/cpml.hpp"
#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// What lies where the PML begins.
struct PmlMedia {
  PmlFaces faces{};
  /// The name, in quotes, of a material with Drude or Lorentz poles that runs into the PML. It is empty if none does.
  std::string resonant_material;
  /// The materials on each face by their numbers, each with the greatest permittivity that it has there.
  std::array<std::array<std::map<u32, Material>, 2>, 3> materials;
};

/// Samples the materials half a cell inside the PML on each face.
PmlMedia sample_pml_media(const Structure& structure);

/// Returns the settings of a scene's PML, for sources that cover this band.
PmlSettings pml_settings(const Scene& scene, const YeeGrid& grid, const PmlMedia& media, Band band);

}  // namespace weft::fdtd
