// Flattens a cell. Its size is counted first, with one visit to each cell, because a file of a few hundred bytes can
// place more shapes than any memory holds.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "files/gds/hierarchy.hpp"
#include "files/gds/path_outline.hpp"
#include "files/input_file.hpp"

namespace weft::formats {
namespace gds {
namespace {

/// The most vertices and placements of a flattened cell, together.
constexpr double max_flat_size = 5e6;
constexpr size_t max_cell_depth = 256;

/// No layout reaches this many metres, though nested magnifications can overflow a double.
constexpr double max_coordinate = 1e9;

/// A placement, ready to be applied.
class Transform {
 public:
  explicit Transform(const Placement& given) : placement_(given) {
    const double radians = given.angle * std::numbers::pi / 180;
    turn_ = {std::cos(radians), std::sin(radians)};
    // Quarter turns are exact, so that edges stay along the axes.
    if (std::fmod(given.angle, 90) == 0) turn_ = {std::round(turn_[0]), std::round(turn_[1])};
  }

  double magnification() const { return placement_.magnification; }

  Vertex operator()(const Vertex& vertex) const {
    const double x = magnification() * vertex[0];
    const double y = magnification() * (placement_.is_reflected ? -vertex[1] : vertex[1]);
    return {placement_.origin[0] + (turn_[0] * x - turn_[1] * y), placement_.origin[1] + (turn_[1] * x + turn_[0] * y)};
  }

  /// Returns the transform of one of the cells that a reference places, where this is that of the cell that holds it.
  Transform of_instance(const Reference& reference, size_t column, size_t row) const {
    const auto& [is_reflected, own_magnification, own_angle, own_origin] = reference.placement;
    Vertex origin = own_origin;
    for (size_t a = 0; a < 2; ++a)
      origin[a] +=
          static_cast<double>(column) * reference.steps[0][a] + static_cast<double>(row) * reference.steps[1][a];
    const double angle = placement_.angle + (placement_.is_reflected ? -own_angle : own_angle);
    return Transform({placement_.is_reflected != is_reflected,
                      own_magnification * (reference.has_absolute_magnification ? 1 : magnification()),
                      std::fmod(reference.has_absolute_angle ? own_angle : angle, 360), (*this)(origin)});
  }

 private:
  Placement placement_;
  Vertex turn_;  ///< The angle's cosine and sine.
};

/// A cell, with only those of its references that lead to shapes on the layer.
struct CountedCell {
  const Cell* cell = nullptr;
  std::vector<std::pair<const Reference*, const CountedCell*>> placed{};
  double flat_size = 0;
  size_t depth = 1;
};

class Flattener {
 public:
  Flattener(double unit, const Path& file) : unit_(unit), file_(file.string()) {}

  /// Each of `cells` comes after those that it places, and the last is flattened.
  std::vector<Outline> flatten(const std::vector<const Cell*>& cells) {
    for (const Cell* cell : cells) count(*cell);
    add(counted_.at(cells.back()->name), Transform({}));
    return std::move(outlines_);
  }

 private:
  void count(const Cell& cell) {
    CountedCell counted{&cell};
    for (const Outline::Loop& polygon : cell.polygons) counted.flat_size += static_cast<double>(polygon.size());
    for (const PathElement& path : cell.paths) counted.flat_size += static_cast<double>(most_vertices(path));
    for (const Reference& reference : cell.references) {
      const CountedCell& inner = counted_.at(reference.name);
      if (inner.flat_size == 0) continue;
      counted.placed.emplace_back(&reference, &inner);
      counted.flat_size += static_cast<double>(reference.counts[0] * reference.counts[1]) * (inner.flat_size + 1);
      counted.depth = std::max(counted.depth, inner.depth + 1);
    }
    if (counted.flat_size > max_flat_size)
      refuse_input(file_,
                   "the cell {} has {:.0f} vertices and placements on the layer, and the limit is {:.0f}: choose a "
                   "smaller cell with 'cell_name'",
                   in_quotes(cell.name), counted.flat_size, max_flat_size);
    if (counted.depth > max_cell_depth)
      refuse_input(file_, "the cell {} nests cells over {} deep", in_quotes(cell.name), max_cell_depth);
    counted_.emplace(cell.name, std::move(counted));
  }

  void add(const CountedCell& counted, const Transform& transform) {
    const Cell& cell = *counted.cell;
    for (const Outline::Loop& polygon : cell.polygons) add_loop(polygon, transform, cell);
    for (const PathElement& path : cell.paths) add_loop(path_outline(path, transform.magnification()), transform, cell);
    for (const auto& [reference, inner] : counted.placed) {
      for (size_t row = 0; row < reference->counts[1]; ++row) {
        for (size_t column = 0; column < reference->counts[0]; ++column)
          add(*inner, transform.of_instance(*reference, column, row));
      }
    }
  }

  void add_loop(Outline::Loop loop, const Transform& transform, const Cell& cell) {
    for (Vertex& vertex : loop) {
      vertex = transform(vertex);
      for (double& coordinate : vertex) {
        coordinate *= unit_;
        if (!(std::abs(coordinate) <= max_coordinate))
          refuse_input(file_, "a shape of the cell {} lies over {:g} m away: check the units and the magnifications",
                       in_quotes(cell.name), max_coordinate);
      }
    }
    if (!loop.empty()) outlines_.push_back({std::move(loop)});
  }

  double unit_;
  std::string file_;
  std::map<std::string_view, CountedCell> counted_;
  std::vector<Outline> outlines_;
};

std::string layer_text(GdsLayer layer) { return fmt::format("[{}, {}]", layer.number, layer.datatype); }

}  // namespace

std::vector<Outline> parse_layout(std::string_view bytes, GdsLayer layer, std::string_view cell_name,
                                  const Path& file) {
  const Library library = parse_library(bytes, layer, file);
  const Hierarchy hierarchy(library, file);
  const Cell& top = hierarchy.choose(cell_name);
  const std::vector<const Cell*> cells = hierarchy.cells_under(top);
  std::vector<Outline> outlines = Flattener(library.unit, file).flatten(cells);
  if (!outlines.empty()) return outlines;

  std::set<GdsLayer> layers;
  for (const Cell* cell : cells) layers.insert(cell->layers.begin(), cell->layers.end());
  const bool has_only_lines = layers.erase(layer) != 0;
  std::vector<std::string> others;
  for (const GdsLayer other : layers) others.push_back(layer_text(other));
  refuse_input(file.string(), "the cell {} has {} on the layer {}. It has {}", in_quotes(top.name),
               has_only_lines ? "only shapes with no area" : "no shapes", layer_text(layer),
               others.empty() ? "no other layer" : "shapes on " + short_list(others));
}

}  // namespace gds

std::vector<Outline> read_gds(const Path& file, GdsLayer layer, std::string_view cell_name) {
  return gds::parse_layout(read_bytes(file), layer, cell_name, file);
}

}  // namespace weft::formats
