// The materials of gprMax's ground: soils, water and grass.
#pragma once

#include <weft/fdtd.hpp>

#include "scenes/gprmax/commands.hpp"

namespace weft::formats::gprmax {

fdtd::Material water_material();
fdtd::Material grass_material();

/// A `#soil_peplinski`.
class PeplinskiSoil {
 public:
  explicit PeplinskiSoil(const Command& command);

  const Command& command() const { return *command_; }

  /// Whether the fit gives this soil a conductivity below 0, for which its materials have 0.
  bool has_gain() const { return effective_conductivity() < 0; }

  /// Returns a material for each of `count` fractions of water, with gprMax's name for it in the fractal box `box`.
  std::vector<fdtd::Material> materials(size_t count, std::string_view box) const;

 private:
  double effective_conductivity() const;
  fdtd::Material with_water(double water) const;

  const Command* command_;
  double sand_ = 0;
  double clay_ = 0;
  double bulk_density_ = 0;  ///< Both densities are in g/cm³.
  double particle_density_ = 0;
  std::array<double, 2> water_{};
};

}  // namespace weft::formats::gprmax
