#pragma once

#include "scenes/gprmax/materials.hpp"
#include "scenes/gprmax/model.hpp"
#include "scenes/gprmax/soil.hpp"
#include "scenes/gprmax/terrain.hpp"

namespace weft::formats::gprmax {

/// Reads a model's `#fractal_box` commands, with the soils, roughness, water and grass that belong to them.
class FractalBoxes {
 public:
  /// The materials of soils, water and grass join `known` as the boxes need them.
  FractalBoxes(Model& model, Materials& known);

  std::vector<fdtd::Shape> read(const Command& command);

 private:
  void warn(const Command& command, std::string text) const;
  Seed read_seed(const Command& command, size_t word);
  Patch read_patch(const Command& command, const CellBox& ground) const;
  std::int64_t read_level(const Command& command, size_t word, size_t axis) const;
  Cover read_roughness(const Command& command, const CellBox& ground);
  Cover read_grass(const Command& command, const CellBox& ground);
  void read_water(const Command& command, const CellBox& ground, std::vector<Cover>& covers) const;
  std::vector<Cover> read_covers(const std::string& name, const CellBox& ground);
  std::vector<fdtd::Material> read_materials(const Command& command);
  void reserve(const Command& command, const CellBox& box);
  fdtd::Material built_in(const fdtd::Material& material);

  Model& model_;
  const ModelGrid& grid_;
  Materials& known_;
  std::map<std::string, PeplinskiSoil> soils_;
  std::map<std::string, std::vector<const Command*>> covers_;  ///< By the name of their box.
  std::uint32_t unseeded_ = 0;                                 ///< The commands so far that have no seed.
  double cells_ = 0;                                           ///< Of the boxes so far.
};

}  // namespace weft::formats::gprmax
