// What fills the cells of a fractal box once its faces have their roughness, water and grass.
#pragma once

#include "scenes/gprmax/fractal.hpp"

namespace weft::formats::gprmax {

/// A part of one face of a fractal box.
struct Patch {
  size_t axis = 0;       ///< The face's normal.
  bool is_high = false;  ///< Whether the face looks up that axis.
  CellBox columns;       ///< A layer of one cell, from the face up the axis.
};

/// The roughness or the grass of a patch. Its levels count cells from the domain's origin.
struct Cover {
  Patch patch;
  Fractal fractal;
  std::int64_t low = 0;
  std::int64_t high = 0;
  std::int64_t water_level = 0;  ///< It is 0 for no water.
  std::optional<size_t> blades;  ///< Only grass has them.
  /// The seeds of the blades' bends on the patch's two axes, of the sides to which they bend, and of the roots' paths.
  std::array<Seed, 6> blade_seeds;
};

class Terrain {
 public:
  enum class Fill : std::uint8_t { nothing, ground, water, grass };

  /// `ground` is the box as it was given, and `box` has room for its covers too.
  Terrain(const CellBox& ground, const CellBox& box);

  void add(const Cover& cover);

  /// It has a value for each cell of the whole box.
  const std::vector<Fill>& fills() const { return fills_; }

 private:
  /// The foot of a blade of grass, and the level of its tip.
  struct Blade {
    Cell column;
    std::int64_t tip;
  };

  static std::vector<Blade> plant(const Cover& cover);
  void roughen(const Cover& cover);
  void grow_blades(const Cover& cover, const std::vector<Blade>& blades);
  void grow_roots(const Cover& cover, const std::vector<Blade>& blades);
  /// Puts grass into a cell that lies to the side of `at`. Returns false if that is outside the box.
  bool put_grass(Cell at, size_t axis, const std::array<double, 2>& aside);

  Fill& operator[](const Cell& at) { return fills_[box_.index_of(at)]; }

  CellBox ground_;
  CellBox box_;
  std::vector<Fill> fills_;
};

}  // namespace weft::formats::gprmax
