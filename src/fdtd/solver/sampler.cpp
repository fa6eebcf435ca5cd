#include "fdtd/solver/sampler.hpp"

#include "base/contract.hpp"
#include "ir/grid_record.hpp"
#include "solver/monitor_kernels.weft.hpp"

namespace weft::fdtd {

struct Sampler::Layout {
  Layout(const YeeGrid& grid, const std::vector<SamplePoints>& all) { add_all(grid, all); }

  Layout(const YeeGrid& grid, std::span<const std::vector<SamplePoints>> of_members) {
    for (size_t i = 0; i < of_members.size(); ++i) add_all(grid.stacked(of_members.size(), i), of_members[i]);
  }

  void add_all(const YeeGrid& grid, const std::vector<SamplePoints>& all) {
    for (const SamplePoints& points : all) add(grid, points, std::exchange(asked, asked + points.count()));
  }

  void add(const YeeGrid& grid, const SamplePoints& points, u64 first) {
    SampleGrid sample_grid{.first_sample = count, .is_electric = is_electric(points.component)};
    std::vector<size_t> layers;
    for (u32 a = 0; a < 3; ++a) {
      sample_grid.first_stencil[a] = static_cast<u32>(stencils.size());
      const u32 base = a == 2 ? grid.offset_of(points.component) : 0;
      for (size_t i = 0; i < points.coordinates[a].size(); ++i) {
        auto [node, weight] =
            grid.axes[a].stepped_interpolation_at(points.coordinates[a][i], is_staggered(points.component, a));
        if (a == grid.last_axis()) {
          // A node with a weight of 0 may lie outside the subdomain, so the other node takes its place.
          if (weight[0] == 0) node[0] = node[1];
          if (weight[1] == 0) node[1] = node[0];
          if (!grid.subdomain().owns(node[0])) continue;
          layers.push_back(i);
        }
        stencils.push_back(
            {base + vec2u(grid.offset_on(a, node[0]), grid.offset_on(a, node[1])), vec2f(weight[0], weight[1])});
      }
      sample_grid.size[a] = static_cast<u32>(stencils.size()) - sample_grid.first_stencil[a];
    }
    if (layers.empty()) return;
    grids.push_back(sample_grid);
    count += sample_grid.size.x * sample_grid.size.y * sample_grid.size.z;
    const u64 in_layer = points.count() / points.coordinates[grid.last_axis()].size();
    for (const size_t layer : layers) {
      if (places.empty() || places.back().first + places.back().count != first + layer * in_layer)
        places.push_back({first + layer * in_layer, 0});
      places.back().count += in_layer;
    }
  }

  std::vector<SampleGrid> grids;
  std::vector<AxisStencil> stencils;
  std::vector<SampleRun> places;
  u64 asked = 0;
  u32 count = 0;  ///< Of the points that were asked for, the subdomain owns so many.
};

Sampler::Sampler(const Device& device, const YeeGrid& grid, const std::vector<SamplePoints>& points)
    : Sampler(device, Layout(grid, points)) {}

Sampler::Sampler(const Device& device, const YeeGrid& grid, std::span<const std::vector<SamplePoints>> of_members)
    : Sampler(device, Layout(grid, of_members)) {}

Sampler::Sampler(const Device& device, const Layout& layout)
    : grids(device, layout.grids, "patches"),
      stencils(device, layout.stencils, "taps"),
      runs_(layout.grids),
      host_stencils_(layout.stencils),
      places_(layout.places),
      count_(layout.count) {}

std::vector<u32> Sampler::nodes() const {
  std::vector<u32> all;
  for (const SampleGrid& grid : runs_) {
    std::vector<u32> sums{0};
    for (u32 a = 0; a < 3; ++a) {
      for (const u32 sum : std::exchange(sums, {})) {
        for (const AxisStencil& stencil : std::span(host_stencils_).subspan(grid.first_stencil[a], grid.size[a]))
          sums.insert(sums.end(), {sum + stencil.offset.x, sum + stencil.offset.y});
      }
    }
    all.insert(all.end(), sums.begin(), sums.end());
  }
  return all;
}

void Sampler::gather(Commands& commands, const FieldViews& fields, const View<f32>& out, u32 first) const {
  WEFT_EXPECTS(size_t{first} + count_ <= out.size());
  if (count_ != 0)
    commands.dispatch_threads(gather_samples, {{fields.e, fields.h}, {grids, stencils}, vec2u(first, count_), out},
                              count_);
}

void Sampler::accumulate(Commands& commands, const FieldViews& fields, const View<vec2f>& phases, u32 first_phase,
                         u32 frequencies, const View<vec2f>& sums) const {
  WEFT_EXPECTS(size_t{first_phase} + frequencies <= phases.size() && sums.size() == size_t{count_} * frequencies);
  commands.dispatch_threads(
      accumulate_dft,
      {{fields.e, fields.h}, {grids, stencils}, DftShape{count_, frequencies, first_phase}, phases, sums},
      {count_, ir::divide_rounding_up(frequencies, frequencies_each)});
}

f32 in_range(double value) {
  if (std::isfinite(value) && std::abs(value) > std::numeric_limits<f32>::max())
    fail("a field of {:.3g} is too strong for a result of 32 bits; lower the sources' amplitudes", value);
  return static_cast<f32>(value);
}

void Sampler::to_units(std::span<f32> rows, double scale) const {
  WEFT_EXPECTS(rows.empty() || (count_ != 0 && rows.size() % count_ == 0));
  for (size_t row = 0; row < rows.size(); row += count_) {
    for_each_run([&](u32 first, u32 end, bool is_electric) {
      const double unit = is_electric ? scale : scale / vacuum_impedance;
      for (f32& value : rows.subspan(row + first, end - first)) value = in_range(value * unit);
    });
  }
}

}  // namespace weft::fdtd
