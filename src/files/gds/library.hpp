// What a GDSII file says of one layer. Its lengths are in the file's database units.
#pragma once

#include <set>
#include <weft/formats/gds_file.hpp>

#include "files/text.hpp"

namespace weft::formats::gds {

using Vertex = std::array<double, 2>;

/// How a path ends. The values are those of the record PATHTYPE.
enum class PathEnds { flush = 0, round = 1, square = 2, extended = 4 };

struct PathElement {
  std::vector<Vertex> points;
  double width = 0;  ///< If it is negative, no magnification changes it.
  PathEnds ends = PathEnds::flush;
  std::array<double, 2> extensions{};  ///< They count if the ends are `extended`.
};

/// It reflects y, then magnifies, then turns anticlockwise, and then moves the origin.
struct Placement {
  bool is_reflected = false;
  double magnification = 1;
  double angle = 0;  ///< In degrees.
  Vertex origin{};
};

/// An SREF, or an AREF.
struct Reference {
  std::string name;
  Placement placement;
  /// An absolute value replaces that of the cell that holds the reference, and does not combine with it.
  bool has_absolute_magnification = false;
  bool has_absolute_angle = false;
  std::array<size_t, 2> counts{1, 1};  ///< Of columns and of rows.
  std::array<Vertex, 2> steps{};       ///< To the next column and to the next row, in the holder's coordinates.
};

struct Cell {
  std::string name;
  std::vector<Outline::Loop> polygons;
  std::vector<PathElement> paths;
  std::vector<Reference> references;
  std::set<GdsLayer> layers;  ///< All those on which it has shapes of its own.
};

struct Library {
  double unit = 0;  ///< In metres.
  std::vector<Cell> cells;
};

/// Keeps the shapes of one layer. `file` is for errors.
Library parse_library(std::string_view bytes, GdsLayer layer, const Path& file);

/// As `read_gds`, for the bytes of `file`.
std::vector<Outline> parse_layout(std::string_view bytes, GdsLayer layer, std::string_view cell_name, const Path& file);

}  // namespace weft::formats::gds
