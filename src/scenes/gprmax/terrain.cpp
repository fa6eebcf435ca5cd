// The grass is that of Giannakis, Giannopoulos and Warren (IEEE J. Sel. Top. Appl. Earth Obs. Remote Sens. 9(1), 2016).
// A fractal gives the chance of a blade in each column. At h cells above its foot, a blade lies ±(h / b)² cells to the
// side on each axis, with b drawn from 10 to 30. Its root is a random walk, as deep as the blade is high.
#include "scenes/gprmax/terrain.hpp"

#include <numeric>

#include "base/contract.hpp"

namespace weft::formats::gprmax {
namespace {

/// Adds in NumPy's order: by halves, and within a block of up to 128 values in eight interleaved sums.
float pairwise_sum(std::span<const float> values) {
  if (values.size() > 128) {
    const size_t half = values.size() / 16 * 8;
    return pairwise_sum(values.first(half)) + pairwise_sum(values.subspan(half));
  }
  const size_t whole = values.size() / 8 * 8;
  std::array<float, 8> sums{};
  for (size_t i = 0; i < whole; ++i) sums[i % 8] += values[i];
  const float sum = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
  return std::accumulate(values.begin() + static_cast<std::ptrdiff_t>(whole), values.end(), sum);
}

}  // namespace

Terrain::Terrain(const CellBox& ground, const CellBox& box) : ground_(ground), box_(box), fills_(box.count()) {
  ground.for_each([&](const Cell& cell) { (*this)[cell] = Fill::ground; });
}

void Terrain::add(const Cover& cover) {
  const size_t axis = cover.patch.axis;
  WEFT_EXPECTS(cover.high <= box_.to[axis] && (cover.blades || cover.low >= box_.from[axis]));
  if (!cover.blades) return roughen(cover);
  const std::vector<Blade> blades = plant(cover);
  grow_blades(cover, blades);
  grow_roots(cover, blades);
}

void Terrain::roughen(const Cover& cover) {
  const size_t axis = cover.patch.axis;
  const CellBox& columns = cover.patch.columns;
  const std::vector<float> heights = fractal_heights(cover.fractal, columns, cover.low, cover.high);
  CellBox layer = columns;
  layer.from[axis] = cover.low;
  layer.to[axis] = cover.high;
  layer.for_each([&](const Cell& cell) {
    const auto here = static_cast<double>(cell[axis]);
    const auto is_within = [&](double level) { return cover.patch.is_high ? here < level : here > level; };
    Cell column = cell;
    column[axis] = columns.from[axis];
    const bool is_flooded = cover.water_level > 0 && is_within(static_cast<double>(cover.water_level));
    (*this)[cell] = is_within(heights[columns.index_of(column)]) ? Fill::ground
                    : is_flooded                                 ? Fill::water
                                                                 : Fill::nothing;
  });
}

/// The blades come in the order of their columns. Of several in one column, the last that was drawn stays.
std::vector<Terrain::Blade> Terrain::plant(const Cover& cover) {
  std::vector<float> chances = fractal_heights(cover.fractal, cover.patch.columns, 0, 1);
  const float total = pairwise_sum(chances);
  float so_far = 0;
  for (float& chance : chances) chance = so_far += std::max(chance, 0.0F) / total;

  MersenneTwister random(cover.fractal.seed.at(0));
  std::vector<size_t> places(cover.blades.value());
  for (size_t& place : places) {
    const auto found = std::upper_bound(chances.begin(), chances.end() - 1, random.uniform());
    place = static_cast<size_t>(found - chances.begin());
  }
  std::vector<std::int64_t> tips(chances.size());
  for (const size_t place : places)
    tips[place] = cover.low + random.below(static_cast<std::uint32_t>(cover.high - cover.low));

  std::vector<Blade> blades;
  cover.patch.columns.for_each([&](const Cell& column) {
    if (const std::int64_t tip = tips[cover.patch.columns.index_of(column)]; tip > 0) blades.push_back({column, tip});
  });
  return blades;
}

bool Terrain::put_grass(Cell at, size_t axis, const std::array<double, 2>& aside) {
  for (size_t i = 0; i < 2; ++i) at[axes_across(axis)[i]] += static_cast<std::int64_t>(aside[i]);
  if (box_.holds(at)) (*this)[at] = Fill::grass;
  return box_.holds(at);
}

void Terrain::grow_blades(const Cover& cover, const std::vector<Blade>& blades) {
  const size_t axis = cover.patch.axis;
  std::array bends{Pcg64(cover.blade_seeds[0]), Pcg64(cover.blade_seeds[1])};
  std::array sides{Pcg64(cover.blade_seeds[2]), Pcg64(cover.blade_seeds[3])};
  for (const Blade& blade : blades) {
    std::array<double, 2> scale{};
    for (size_t i = 0; i < 2; ++i)
      scale[i] = sides[i].sign() * double{static_cast<float>(10 + 20 * bends[i].uniform())};
    double height = 0;
    const auto aside = [&](size_t i) { return rounded(height / scale[i] * (height / std::abs(scale[i]))); };
    Cell at = blade.column;
    for (at[axis] = box_.from[axis]; at[axis] < blade.tip; ++at[axis]) {
      if ((*this)[at] == Fill::ground) continue;
      if (!put_grass(at, axis, {aside(0), aside(1)})) break;
      ++height;
    }
  }
}

void Terrain::grow_roots(const Cover& cover, const std::vector<Blade>& blades) {
  const size_t axis = cover.patch.axis;
  std::array walks{Pcg64(cover.blade_seeds[4]), Pcg64(cover.blade_seeds[5])};
  for (const Blade& blade : blades) {
    const std::int64_t end = std::max(box_.from[axis], 2 * ground_.to[axis] - blade.tip);
    std::array<float, 2> aside{};
    Cell at = blade.column;
    for (at[axis] = box_.to[axis] - 1; at[axis] > end; --at[axis]) {
      if ((*this)[at] != Fill::ground) continue;
      for (size_t i = 0; i < 2; ++i) aside[i] = static_cast<float>(aside[i] + (2 * walks[i].uniform() - 1));
      if (!put_grass(at, axis, {std::nearbyint(aside[0]), std::nearbyint(aside[1])})) break;
    }
  }
}

}  // namespace weft::formats::gprmax
