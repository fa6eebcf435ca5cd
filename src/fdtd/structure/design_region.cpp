// A design is not smoothed as other shapes are, since its medium must be a smooth function of the densities. A node has
//
//   ε = ε_low + s (ε_high - ε_low)
//
// where ε_low and ε_high are the media that it would have if the design were a plain box of either material. So the
// design's own faces, and the shapes over it, are treated as ever. The share s comes from the voxels in the node's
// cell, whose permittivities are averaged arithmetically across the component and harmonically along it. That is exact
// for layers either way.
#include "fdtd/structure/design_region.hpp"

#include "fdtd/math/index_range.hpp"

namespace weft::fdtd {
namespace {

/// Returns the voxels on one axis that a cell meets, with weights that add up to 1.
std::vector<std::pair<size_t, double>> voxels_in_cell(const GridAxis& axis, double center, Interval span, size_t count,
                                                      bool wraps) {
  if (count == 1) return {{0, 1}};
  std::vector<std::pair<size_t, double>> met;
  double total = 0;
  const auto voxels_to = [&](double at) {
    return std::clamp((at - span.from) / (span.to - span.from), 0.0, 1.0) * real(count);
  };
  for (const Interval& piece : axis.fold_cell(center)) {
    for (const double period : {0, -1, 1}) {
      if (period != 0 && !wraps) continue;
      const Interval part{voxels_to(piece.from + period * axis.length), voxels_to(piece.to + period * axis.length)};
      for (auto i = static_cast<size_t>(part.from); real(i) < part.to; ++i) {
        const double length = std::min(part.to, real(i + 1)) - std::max(part.from, real(i));
        if (length < 1e-9) continue;
        met.emplace_back(i, length);
        total += length;
      }
    }
  }
  if (met.empty()) return {{std::min(static_cast<size_t>(voxels_to(center)), count - 1), 1}};
  for (auto& each : met) each.second /= total;
  return met;
}

}  // namespace

bool is_beside_design(const Structure& structure, const ObjectList& objects, const Index& vertex) {
  return std::ranges::any_of(objects, [&](const GeometricObject* object) {
    if (!is_design(object)) return false;
    const YeeGrid& grid = structure.grid;
    const Point at{grid.axes[0].position(vertex[0]), grid.axes[1].position(vertex[1]),
                   grid.axes[2].position(vertex[2])};
    return intersects(object->reach, inflated({at, at}, grid, 1 - tolerance));
  });
}

DesignNode::DesignNode(const Structure& structure, const ObjectList& objects, const Shape& shape, const Node& node) {
  std::array<ObjectList, 2> filled;
  for (const GeometricObject* object : objects) {
    if (object->shape == &shape || (object->filled_design == &shape && object->to_low_filling == 0)) continue;
    filled[0].push_back(object->filled_design == &shape ? object - object->to_low_filling : object);
    filled[1].push_back(object);
  }
  extremes = {effective_medium_at(structure, filled[0], node), effective_medium_at(structure, filled[1], node)};

  const auto& design = std::get<Design>(shape.geometry);
  const Index size = design.density.size;
  const Point center = structure.grid.position(node);
  std::array<std::vector<std::pair<size_t, double>>, 3> met;
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = structure.grid.axes[a];
    met[a] = voxels_in_cell(axis, center[a], {design.box.min[a], design.box.max[a]}, size[a], axis.wraps && shape.wrap);
  }
  const u32 along = axis_of(node.component);
  std::vector<double> densities(met[along].size());
  for_each_index({}, {met[0].size(), met[1].size(), met[2].size()}, [&](const Index& i) {
    const size_t voxel = met[0][i[0]].first + size[0] * (met[1][i[1]].first + size[1] * met[2][i[2]].first);
    const double weight = met[0][i[0]].second * met[1][i[1]].second * met[2][i[2]].second;
    voxels_.push_back({voxel, i[along], weight});
    densities[i[along]] += weight / met[along][i[along]].second * design.density.values[voxel];
  });
  double inverse = 0;
  for (size_t i = 0; i < densities.size(); ++i) {
    layers_.push_back(std::lerp(design.materials[0].permittivity, design.materials[1].permittivity, densities[i]));
    inverse += met[along][i].second / layers_[i];
    share_ += met[along][i].second / layers_[i] * densities[i];
  }
  permittivity_ = 1 / inverse;
  share_ = std::clamp(share_ / inverse, 0.0, 1.0);
}

EffectiveMedium DesignNode::medium() const {
  if (extremes[1].conductivity == infinity) return extremes[1];
  EffectiveMedium mixed = extremes[0];
  mixed.scale(1 - share_);
  mixed.eps_or_mu += share_ * extremes[1].eps_or_mu;
  mixed.conductivity += share_ * extremes[1].conductivity;
  for (const auto& [material, weight] : extremes[1].weights) mixed.add_weight(material, share_ * weight);
  return mixed;
}

}  // namespace weft::fdtd
