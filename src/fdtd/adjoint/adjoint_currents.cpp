#include "fdtd/adjoint/adjoint_currents.hpp"

#include <numeric>

#include "fdtd/adjoint/design_fields.hpp"
#include "fdtd/math/index_range.hpp"
#include "fdtd/periodic/bloch.hpp"

namespace weft::fdtd {

void AdjointCurrents::add(const MonitorPlan& plan, std::span<const Complex> by_sample) {
  const size_t width = plan.samples();
  size_t sample = 0;
  for (const SamplePoints& points : plan.points) {
    std::array<std::vector<BlochStencil>, 3> stencils;
    for (u32 a = 0; a < 3; ++a) {
      for (const double coordinate : points.coordinates[a])
        stencils[a].emplace_back(grid_.axes[a], coordinate, is_staggered(points.component, a), bloch_[a]);
    }
    const auto spread = [&](const Index& at, const Index& sides) {
      Node node{points.component, {}};
      Complex weight = is_electric(node.component) ? 1 : -1 / vacuum_impedance;
      for (u32 a = 0; a < 3; ++a) {
        const BlochStencil& stencil = stencils[a][at[a]];
        node.index[a] = stencil.plain.node[sides[a]];
        weight *= stencil.plain.weight[sides[a]] * stencil.phase[sides[a]];
      }
      if (weight == 0.0) return;
      weight /= node_volume(grid_, node);
      std::optional<size_t> number;
      for (size_t f = 0; f < plan.frequencies.size(); ++f) {
        if (by_sample[f * width + sample] == 0.0) continue;
        if (!number) number = numbers_.try_emplace(node, numbers_.size()).first->second;
        ComplexVector& column = columns_[plan.frequencies[f]];
        column.resize(numbers_.size());
        column[*number] += weight * by_sample[f * width + sample];
      }
    };
    for_each_index({}, points.size(), [&](const Index& at) {
      for_each_index({}, {2, 2, 2}, [&](const Index& sides) { spread(at, sides); });
      ++sample;
    });
  }
}

SpectralCurrents AdjointCurrents::normalized(ComplexVector& factors) const {
  SpectralCurrents all{std::vector<Node>(numbers_.size())};
  for (const auto& [node, number] : numbers_) all.nodes[number] = node;
  for (const auto& [frequency, column] : columns_) {
    all.frequencies.push_back(frequency);
    all.columns.emplace_back(column).resize(all.nodes.size());
  }
  all = symmetric_part(grid_, std::move(all));
  SpectralCurrents kept{all.nodes};
  for (size_t f = 0; f < all.columns.size(); ++f) {
    ComplexVector& column = all.columns[f];
    const double size = largest_magnitude(column);
    if (size == 0) continue;
    // Each frequency takes the phase that is nearest to the last one's, which leaves the filters least to do.
    Complex likeness = 1;
    if (!kept.columns.empty()) {
      likeness = std::inner_product(column.begin(), column.end(), kept.columns.back().begin(), Complex(), std::plus(),
                                    [](Complex own, Complex last) { return own * std::conj(last); });
    }
    scale_by(column, 1.0 / factors.emplace_back(std::polar(size, std::arg(likeness))));
    kept.frequencies.push_back(all.frequencies[f]);
    kept.columns.push_back(std::move(column));
  }
  return kept;
}

double add_adjoint_currents(SourceBuilder& builder, const SpectralCurrents& currents) {
  constexpr double max_error = 3e-4;
  constexpr double max_periods = 2e4;
  CurrentSynthesis synthesis(currents);
  // A filter fits any values once it is as long as the beat of the two closest frequencies.
  double reach = 0.5 / currents.frequencies.front();
  while (!(synthesis.fit({-reach, reach}) < max_error)) {
    reach *= 1.5;
    if (reach * currents.frequencies.back() > max_periods)
      builder.subject.refuse(
          "cannot be made, as the objective weighs very differently some frequencies that are nearly equal");
  }
  synthesis.add_to(builder, reach);
  return reach;
}

}  // namespace weft::fdtd
