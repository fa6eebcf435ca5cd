// A current density J adds -dt J / ε₀ to the curl in the update of E, and a magnetic one M adds -c dt M in that of h. A
// region with no extent on an axis is a delta function there. It is spread over the two nearest nodes by the transpose
// of linear interpolation, and divided by the cell size, as Meep does (Oskooi and others, Comput. Phys. Commun. 181(3),
// 2010).
#include "fdtd/math/index_range.hpp"
#include "fdtd/sources/excitation.hpp"

namespace weft::fdtd {
namespace {

struct NodeShare {
  size_t node;
  double weight;
};

/// Returns the weights of the transpose of interpolation, so that sources and probes are reciprocal. They are
/// densities, in units of one over the smallest cell.
std::vector<NodeShare> shares_of_point(const GridAxis& axis, double coordinate, bool half) {
  const Interpolation interpolation = axis.interpolation_at(coordinate, half);
  std::vector<NodeShare> shares;
  for (size_t side = 0; side < 2; ++side) {
    const double weight = interpolation.weight[side] *
                          (axis.is_on_magnetic_wall(interpolation.node[side], half) ? 2 : 1) *
                          (axis.smallest_width() / axis.width(interpolation.node[side], half));
    if (weight == 0) continue;
    if (shares.empty() || shares[0].node != interpolation.node[side]) {
      shares.push_back({interpolation.node[side], weight});
    } else {
      shares[0].weight += weight;
    }
  }
  // On a magnetic wall, a node and its image cancel.
  std::erase_if(shares, [](const NodeShare& share) { return share.weight == 0; });
  return shares;
}

/// Returns the fraction of each node's cell that an interval covers.
std::vector<NodeShare> shares_of_interval(const GridAxis& axis, Interval span, bool half) {
  const bool wraps = axis.wraps_around(span);
  const double margin = axis.margin();
  if (axis.pml[0] != 0 && span.from <= margin) span.from = -infinity;
  if (axis.pml[1] != 0 && span.to >= axis.length - margin) span.to = infinity;
  if (!wraps) span = {std::max(span.from, axis.position(0)), std::min(span.to, axis.position(axis.cells))};
  std::vector<NodeShare> shares;
  for (size_t node = 0; node < axis.nodes; ++node) {
    const double center = axis.position(node, half);
    const auto covered = [&](double at) {
      const double inside = std::min(span.to, axis.shifted(at, 0.5)) - std::max(span.from, axis.shifted(at, -0.5));
      return std::max(inside, 0.0) / axis.width(node, half);
    };
    double weight = covered(center);
    if (axis.is_periodic()) weight += covered(center + axis.length);
    if (wraps) weight += covered(center - axis.length) + covered(center + 2 * axis.length);
    if (axis.is_on_magnetic_wall(node, half)) weight *= 2;
    if (weight > 0) shares.push_back({node, weight});
  }
  return shares;
}

}  // namespace

void add_source(SourceBuilder& builder, const Current& current) {
  const YeeGrid& grid = builder.grid;
  grid.require(current.component, builder.subject);
  const Box open = grid.interior_part(current.region, builder.subject);

  const double dt = builder.clock.step;
  double unit = -current.amplitude * dt * (is_electric(current.component) ? 1 / vacuum_permittivity : speed_of_light);
  std::array<std::vector<NodeShare>, 3> shares;
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = grid.axes[a];
    const bool half = is_staggered(current.component, a);
    const bool is_point = axis.is_flat() || current.region.min[a] == current.region.max[a];
    const Box& region = axis.wraps_around({current.region.min[a], current.region.max[a]}) ? open : current.region;
    shares[a] = is_point ? shares_of_point(axis, open.min[a], half)
                         : shares_of_interval(axis, {region.min[a], region.max[a]}, half);
    if (is_point) unit /= axis.smallest_width();
  }

  const double offset = is_electric(current.component) ? -dt / 2 : -dt;
  const u32 signal =
      builder.add_signals(1, unit, offset, [=, value = builder.waveform.value](u64 n, std::span<double> out) {
        out[0] = unit * value(real(n + 1) * dt + offset);
      });
  builder.bloch_origin = center_of(open);
  std::vector<Node> nodes;
  for_each_index({}, {shares[0].size(), shares[1].size(), shares[2].size()}, [&](const Index& i) {
    const NodeShare& x = shares[0][i[0]];
    const NodeShare& y = shares[1][i[1]];
    const NodeShare& z = shares[2][i[2]];
    builder.add_current(nodes.emplace_back(Node{current.component, {x.node, y.node, z.node}}),
                        x.weight * y.weight * z.weight, signal);
  });
  builder.require_free(nodes);
}

}  // namespace weft::fdtd
