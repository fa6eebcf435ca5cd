// Symmetry is judged on the grid, so it does not matter how the shapes are drawn, or what later ones hide.
//
// A symmetric shape can still fall unevenly on a symmetric grid, because a tie between two planes always goes to the
// lower one. Its reflection then breaks the tie in the same way and gives each node the same medium, which that of an
// asymmetric shape does not. The stepped part of such a shape is as good a model as the whole, unless a conductor is
// uneven in a cell that the mirror halves, where its image could close a gap or open one.
#include "fdtd/symmetry/shape_symmetry.hpp"

#include "fdtd/symmetry/mirrors.hpp"
#include "fdtd/symmetry/reflected_shapes.hpp"
#include "fdtd/symmetry/structure_comparison.hpp"

namespace weft::fdtd {
namespace {

/// Returns words such as "(1, 2) m differs from that at (1, 8) m".
std::string both_places(const YeeGrid& grid, const Node& node, u32 axis) {
  const Point point = grid.position(node);
  Point image = point;
  image[axis] = grid.axes[axis].length - point[axis];
  return fmt::format("{} differs from that at {}", grid.text_of(point), grid.text_of(image));
}

void require_equal_reflection(const YeeGrid& grid, const Scene& scene, const std::vector<Shape>& shapes,
                              std::string_view list, u32 axis, u32 threads) {
  const std::vector<Shape> drawn = with_ordered_wires(shapes);
  const std::vector<Shape> reflected = with_ordered_wires(reflected_shapes(shapes, grid, axis));
  const std::optional<MediaDifference> difference = find_difference(
      Structure(grid, scene, drawn, list), Structure(grid, scene, reflected, list), {{}, grid.nodes()}, threads);
  if (!difference) return;
  difference->shape.refuse(
      "is not symmetric about {}: the material at {}. Add its image, or take that mirror out of the symmetry",
      mirror_words(axis, grid.axes[axis].length), both_places(grid, difference->node, axis));
}

void require_even_conductors(const Structure& structure, u32 axis, u32 threads) {
  const YeeGrid& grid = structure.grid;
  const GridAxis& along = grid.axes[axis];
  if (along.cells % 2 == 0) return;
  NodePairs beside{{}, grid.nodes(), axis, true};
  beside.first[axis] = along.cells / 2;
  beside.end[axis] = along.cells / 2 + 1;
  const std::optional<MediaDifference> difference = find_difference(structure, structure, beside, threads);
  if (!difference) return;
  difference->shape.refuse(
      "falls unevenly on the grid beside {}, which lies inside a cell: the material at {}. Give the domain one cell "
      "more on {}",
      mirror_words(axis, along.length), both_places(grid, difference->node, axis), "xyz"[axis]);
}

}  // namespace

std::vector<Note> check_shape_symmetry(const Structure& structure, const Scene& scene, const std::vector<Shape>& shapes,
                                       std::string_view list, u32 threads) {
  const YeeGrid& grid = structure.grid;
  std::vector<Note> notes;
  // Once the two halves of an axis agree, the later axes need look at only one.
  NodePairs pairs{{}, grid.nodes()};
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    if (!grid.axes[a].is_mirrored()) continue;
    pairs.mirrored_axis = a;
    pairs.end[a] = grid.axes[a].cells / 2 + 1;
    const std::optional<MediaDifference> difference = find_difference(structure, structure, pairs, threads);
    if (!difference) continue;
    require_equal_reflection(grid, scene, shapes, list, a, threads);
    require_even_conductors(structure, a, threads);
    notes.push_back(
        {difference->shape.place,
         fmt::format("{} is symmetric about {}, but falls unevenly on the grid: the material at {}. The lower "
                     "half is used for both, so results differ a little from those with no symmetry",
                     difference->shape.words, mirror_words(a, grid.axes[a].length),
                     both_places(grid, difference->node, a))});
  }
  return notes;
}

}  // namespace weft::fdtd
