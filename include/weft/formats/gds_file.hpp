// Layouts in the GDSII stream format. docs/fdtd-layouts.md is the manual.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <weft/outline.hpp>

namespace weft::formats {

struct GdsLayer {
  std::uint16_t number = 1;
  std::uint16_t datatype = 0;

  friend auto operator<=>(const GdsLayer&, const GdsLayer&) = default;
};

/// Returns the boundaries, boxes and paths that a cell has on a layer, with those of the cells that it places, in
/// metres. They may overlap. With no name, the cell is the one that no other places. Throws an `InputError` for a file
/// that is damaged, for a cell or a layer that it lacks, and for over five million vertices and placements.
std::vector<Outline> read_gds(const std::filesystem::path& file, GdsLayer layer = {}, std::string_view cell_name = {});

/// Writes outlines, in metres, as the one cell of a file. Their coordinates are rounded to `grid`. An outline with
/// holes or with over 4094 vertices is cut into pieces that abut. Throws an `InputError` if nothing has any area, or if
/// the format cannot hold a coordinate or the name.
void write_gds(const std::filesystem::path& file, std::span<const Outline> outlines, GdsLayer layer = {},
               std::string_view cell_name = "TOP", double grid = 1e-9);

/// Samples at the centres of the pixels that fill a rectangle, with x running fastest.
struct DensityImage {
  std::span<const double> values;
  std::array<std::size_t, 2> size{};
  std::array<double, 2> min{};
  std::array<double, 2> max{};
};

/// Returns the outlines of where a density is at least `threshold`. The density is linear between neighbouring samples,
/// and constant from the outermost ones to the rectangle's sides. Throws an `InputError` for a number that is not
/// finite, and for a rectangle with no area.
std::vector<Outline> trace_outlines(const DensityImage& density, double threshold = 0.5);

}  // namespace weft::formats
