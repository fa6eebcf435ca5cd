#include "fdtd/adjoint/design_fields.hpp"

#include "fdtd/modes/section_media.hpp"
#include "fdtd/structure/design_region.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

/// The edges of one component, as the nodes on each axis.
struct EdgeBlock {
  Component component;
  std::array<std::vector<size_t>, 3> nodes;
};

std::vector<EdgeBlock> design_edges(const YeeGrid& grid, const Shape& shape) {
  const Box& box = std::get<Design>(shape.geometry).box;
  std::vector<EdgeBlock> blocks;
  for (u32 c = 0; c < 3; ++c) {
    if (!grid.has(Component(c))) continue;
    EdgeBlock block{Component(c)};
    for (u32 a = 0; a < 3; ++a) {
      const GridAxis& axis = grid.axes[a];
      const bool half = is_staggered(block.component, a);
      for (size_t node = axis.pml[0]; node + (half ? 1 : 0) <= axis.cells - axis.pml[1]; ++node) {
        // A face between two planes changes the edges up to a cell away.
        const auto is_near = [&](double period) {
          const double at = axis.position(node, half) + (axis.wraps ? period * axis.length : 0);
          return axis.shifted(at, 1 - tolerance) > box.min[a] && axis.shifted(at, tolerance - 1) < box.max[a];
        };
        if (axis.is_updated(node, half) && (axis.is_flat() || is_near(0) || is_near(-1) || is_near(1)))
          block.nodes[a].push_back(node);
      }
    }
    if (std::ranges::none_of(block.nodes, &std::vector<size_t>::empty)) blocks.push_back(std::move(block));
  }
  return blocks;
}

}  // namespace

double node_volume(const YeeGrid& grid, const Node& node) {
  double volume = 1;
  for (u32 a = 0; a < 3; ++a) {
    const bool half = is_staggered(node.component, a);
    volume *= grid.axes[a].width(node.index[a], half) / (grid.axes[a].is_on_magnetic_wall(node.index[a], half) ? 2 : 1);
  }
  return volume;
}

MonitorPlan plan_design_fields(const MonitorContext& context, const Shape& design, std::vector<double> frequencies,
                               Spectrum& kept) {
  MonitorPlan plan{.kind = MonitorPlan::Kind::dft, .frequencies = std::move(frequencies), .gives_result = false};
  for (const EdgeBlock& block : design_edges(context.grid, design)) {
    SamplePoints& points = plan.points.emplace_back(SamplePoints{block.component});
    for (u32 a = 0; a < 3; ++a) {
      for (const size_t node : block.nodes[a])
        points.coordinates[a].push_back(context.grid.axes[a].position(node, is_staggered(block.component, a)));
    }
  }
  if (plan.points.empty()) context.subject.refuse("lies outside the domain, so it has no gradient");
  plan.finish = [&kept](MonitorData data, std::vector<Note>&) {
    kept = std::move(data.spectrum);
    return Table();
  };
  return plan;
}

void add_design_gradient(const Structure& structure, const Clock& clock, const Shape& design,
                         std::span<const FieldPair> pairs, u32 threads, std::span<double> gradient) {
  detail::ThreadPool pool(threads);
  size_t first_sample = 0;
  for (const EdgeBlock& block : design_edges(structure.grid, design)) {
    const Lattice edges{.size = {block.nodes[0].size(), block.nodes[1].size(), block.nodes[2].size()}};
    // The rows are summed in order afterwards, so that the result does not depend on the threads.
    std::vector<std::vector<std::pair<size_t, double>>> rows(edges.size[1] * edges.size[2]);
    const auto add_edge = [&](size_t number) {
      const Index at = edges.index(number);
      const Node node{block.component, {block.nodes[0][at[0]], block.nodes[1][at[1]], block.nodes[2][at[2]]}};
      const DesignNode mixture(structure, objects_at(structure, node), design, node);
      if (mixture.extremes[0].conductivity == infinity || mixture.extremes[1].conductivity == infinity) return;
      Complex sum;
      for (const FieldPair& pair : pairs) {
        const auto permittivity = [&](size_t side) {
          return response_of(mixture.extremes[side], Field::electric, structure.materials, pair.frequency, clock.step);
        };
        sum += -imaginary_unit * grid_wavenumber(pair.frequency, clock.step) * (permittivity(1) - permittivity(0)) *
               pair.factor * Complex(pair.forward[first_sample + number]) *
               Complex(pair.adjoint[first_sample + number]);
      }
      const double by_share = node_volume(structure.grid, node) * sum.real();
      mixture.for_derivatives([&](size_t voxel, double derivative) {
        rows[number / edges.size[0]].emplace_back(voxel, by_share * derivative);
      });
    };
    pool.run(static_cast<u32>(rows.size()), [&](u32 first, u32 end) {
      for (size_t number = first * edges.size[0]; number < end * edges.size[0]; ++number) add_edge(number);
    });
    for (const auto& row : rows) {
      for (const auto& [voxel, term] : row) gradient[voxel] += term;
    }
    first_sample += edges.count();
  }
}

}  // namespace weft::fdtd
