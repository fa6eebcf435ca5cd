// Sampling at an edge's middle would lose any part of a conductor that is thinner than a cell. So an edge also looks at
// its cross-section: the square between the centres of the cells around it.
//
// Where all faces are normal to the axes, the edge takes whatever conductor crosses that square. Faces then snap to the
// nearest plane, and a thin layer keeps its resistance. Elsewhere that would swell every shape, so it takes only thin
// walls: those that part two of the centres, or that hold one. No path between centres then gets through a wall.
#include "fdtd/structure/conductors.hpp"

#include "fdtd/structure/ray.hpp"

namespace weft::fdtd {
namespace {

class EdgeSection {
 public:
  EdgeSection(const Structure& structure, const ObjectList& objects, const Node& edge)
      : structure_(structure),
        grid_(structure.grid),
        objects_(objects),
        component_(edge.component),
        middle_(grid_.position(edge)) {
    for (u32 a = 0; a < grid_.dimensions(); ++a) {
      if (a != axis_of(component_)) across_.push_back(a);
    }
  }

  /// Returns the exact mean, if only a few axis-aligned planes cut the square. Its conductivity is 0 if the square has
  /// no conductor.
  std::optional<EdgeConductor> axis_aligned_mean() const {
    std::vector<std::pair<Point, double>> samples{{grid_.fold(middle_), 1}};
    for (const u32 a : across_) {
      const GridAxis& axis = grid_.axes[a];
      std::vector<std::pair<Point, double>> finer;
      double total = 0;
      for (const Interval& piece : axis.fold_cell(middle_[a])) total += piece.to - piece.from;
      for (const Interval& piece : axis.fold_cell(middle_[a])) {
        std::vector<double> cuts;
        const auto is_planar = [&](const GeometricObject* object) {
          return object->thin || object->solid->add_planes(a, piece, cuts);
        };
        if (!std::ranges::all_of(objects_, is_planar)) return {};
        for_each_interval(piece, cuts, axis.smallest_width(), [&](Interval interval) {
          for (auto [point, weight] : samples) {
            point[a] = std::midpoint(interval.from, interval.to);
            finer.emplace_back(point, weight * (interval.to - interval.from) / total);
          }
        });
      }
      // Voxels that cut a cell more often than this stand for a smooth shape, and are treated as one.
      constexpr size_t max_intervals = 6;
      if (finer.size() > max_intervals * samples.size()) return {};
      samples = std::move(finer);
    }
    EdgeConductor mean{{}, 0};
    for (const auto& [point, weight] : samples) {
      const Owner owner = Structure::owner_at(objects_, point);
      if (conductivity_of(owner) != 0) mean = {owner, mean.conductivity + weight * conductivity_of(owner)};
    }
    return mean;
  }

  std::optional<EdgeConductor> thin_wall() const {
    for (size_t corner = 0; corner < size_t{1} << across_.size(); ++corner) {
      Point center = middle_;
      for (size_t i = 0; i < across_.size(); ++i)
        center[across_[i]] = grid_.axes[across_[i]].shifted(middle_[across_[i]], (corner >> i & 1) != 0 ? 0.5 : -0.5);
      center = grid_.fold(center);
      for (u32 a = 0; a < grid_.dimensions(); ++a) {
        if (const auto wall = wall_through(center, a)) return wall;
      }
    }
    return {};
  }

 private:
  /// Returns the owner's conductivity if it is a good conductor that is not conformal, and 0 otherwise.
  double conductivity_of(const Owner& owner) const {
    const double conductivity = structure_.material_sample(owner, component_).conductivity;
    return structure_.is_good_conductor(conductivity) && !structure_.is_conformal(owner) ? conductivity : 0;
  }

  /// Looks along a line through a cell's centre for a conducting wall that is thinner than a cell. The wall must hold
  /// that centre, or lie between it and the next centre around this edge.
  std::optional<EdgeConductor> wall_through(const Point& center, u32 a) const {
    const GridAxis& axis = grid_.axes[a];
    const double cell = axis.width_around(middle_[a]);
    const Segment line{center, a, {axis.shifted(center[a], -1.01), axis.shifted(center[a], 1.01)}};
    std::vector<std::pair<Interval, Owner>> runs;
    thread_local RayCaster caster;
    caster.cast(structure_.objects_near(line.box()), line, cell, [&](Interval interval, const Owner& owner) {
      if (conductivity_of(owner) == 0) return;
      if (runs.empty() || runs.back().first.to != interval.from) runs.emplace_back(interval, owner);
      runs.back().first.to = interval.to;
    });
    for (const auto& [run, owner] : runs) {
      const double cells = (run.to - run.from) / cell;
      const bool holds_center = run.from <= center[a] && center[a] <= run.to;
      const bool is_between = a != axis_of(component_) && run.from > axis.shifted(middle_[a], -0.5) &&
                              run.to < axis.shifted(middle_[a], 0.5);
      const bool is_whole = run.from > line.range.from && run.to < line.range.to;
      if (is_whole && cells < 1 && (holds_center || is_between))
        return EdgeConductor{owner, conductivity_of(owner) * cells / (holds_center ? 2 : 1)};
    }
    return {};
  }

  const Structure& structure_;
  const YeeGrid& grid_;
  const ObjectList& objects_;
  Component component_;
  Point middle_;
  std::vector<u32> across_;
};

}  // namespace

std::optional<EdgeConductor> edge_conductor_at(const Structure& structure, const ObjectList& objects, const Node& edge,
                                               bool is_inside) {
  const auto may_conduct = [](const GeometricObject* object) {
    return !object->thin && object->has_conductor && !object->is_conformal;
  };
  if (std::ranges::none_of(objects, may_conduct)) return {};
  const EdgeSection section(structure, objects, edge);
  if (const std::optional<EdgeConductor> mean = section.axis_aligned_mean())
    return mean->conductivity == 0 ? std::nullopt : mean;
  return is_inside ? std::nullopt : section.thin_wall();
}

}  // namespace weft::fdtd
