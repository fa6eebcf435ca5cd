#include "fdtd/grid/grid_lines.hpp"

#include <map>

#include "fdtd/grid/grid_axis.hpp"
#include "fdtd/lumped_regions.hpp"
#include "fdtd/shape_outline.hpp"
#include "fdtd/structure/box_tree.hpp"
#include "fdtd/structure/conductivity.hpp"

namespace weft::fdtd {
namespace {

class LineCollector {
 public:
  using Rank = GridLine::Rank;

  explicit LineCollector(const Scene& scene) : scene_(scene), finest_(finest_cell(scene)) {}

  void add(u32 axis, double coordinate, Rank rank, bool wraps = true) {
    if (axis >= scene_.dimensions() || !std::isfinite(coordinate)) return;
    const double length = scene_.size[axis];
    if (wraps && scene_.faces[axis][0].type == Boundary::periodic)
      coordinate -= std::floor(coordinate / length) * length;
    if (coordinate <= 0 || coordinate >= length) return;
    Request& request = requests_[axis]
                           .try_emplace(std::round(coordinate / (tolerance * finest_)), Request{{coordinate, rank}})
                           .first->second;
    request.line.rank = std::min(request.line.rank, rank);
    ++request.votes;
  }

  void add(const Box& box, Rank rank) {
    for (u32 a = 0; a < 3; ++a) {
      add(a, box.min[a], rank);
      add(a, box.max[a], rank);
    }
  }

  /// A shape that meets a conductor may cut a slot in it, so its faces rank with the conductor's.
  void add(const std::vector<Shape>& shapes) {
    const auto conducts = [&](const Material& material) {
      return material.conductivity >= good_conductivity(finest_) || material.surface_resistance;
    };
    std::vector<ShapeOutline> outlines;
    std::vector<Box> conductors;
    if (conducts(scene_.background)) conductors.push_back(everywhere);
    for (const Shape& shape : shapes) {
      const Box& bounds =
          outlines.emplace_back(outline_of(shape.geometry, static_cast<u32>(scene_.dimensions()))).bounds;
      const bool is_sheet = std::ranges::count(bounds.max - bounds.min, 0.0) > 0 && scene_.dimensions() == 3;
      if (is_sheet || std::ranges::any_of(materials_of(shape), conducts)) conductors.push_back(bounds);
    }
    const BoxTree tree(conductors);
    for (size_t i = 0; i < shapes.size(); ++i) {
      const Rank rank = tree.any(outlines[i].bounds, [](u32) { return true; }) ? Rank::conductor : Rank::dielectric;
      for (u32 a = 0; a < 3; ++a) {
        for (const double plane : outlines[i].planes[a]) add(a, plane, rank, shapes[i].wrap);
      }
    }
  }

  /// Within a rank, a line that more shapes share comes first. So a metal foil lies on its substrate's face.
  GridLines sorted() const {
    GridLines lines;
    for (u32 a = 0; a < 3; ++a) {
      std::vector<Request> all;
      for (const auto& [key, request] : requests_[a]) all.push_back(request);
      std::ranges::stable_sort(all, {}, [](const Request& each) { return std::pair(each.line.rank, -each.votes); });
      for (const Request& request : all) lines[a].push_back(request.line);
    }
    return lines;
  }

 private:
  struct Request {
    GridLine line;
    int votes = 0;
  };

  const Scene& scene_;
  double finest_;
  std::array<std::map<double, Request>, 3> requests_;
};

}  // namespace

double finest_cell(const Scene& scene) {
  double finest = infinity;
  for (size_t a = 0; a < scene.dimensions(); ++a) {
    finest = std::min(finest, scene.cell[a]);
    for (const Refinement& refinement : scene.refine) {
      if (refinement.cell[a] != 0) finest = std::min(finest, refinement.cell[a]);
    }
  }
  return finest;
}

GridLines wanted_grid_lines(const Scene& scene) {
  LineCollector collector(scene);
  for (const Box& region : lumped_regions(scene)) collector.add(region, GridLine::Rank::port);
  collector.add(scene.shapes);
  collector.add(scene.reference_shapes);
  for (const auto& [box, cell] : scene.refine) {
    for (u32 a = 0; a < 3; ++a) {
      if (cell[a] == 0) continue;
      collector.add(a, box.min[a], GridLine::Rank::refinement);
      collector.add(a, box.max[a], GridLine::Rank::refinement);
    }
  }
  return collector.sorted();
}

}  // namespace weft::fdtd
