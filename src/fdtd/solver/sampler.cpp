#include "fdtd/solver/sampler.hpp"

#include "ir/grid_record.hpp"
#include "solver/monitor_kernels.weft.hpp"

namespace weft::fdtd {

struct Sampler::Layout {
  Layout(const YeeGrid& grid, const std::vector<SamplePoints>& all) {
    for (const SamplePoints& points : all) {
      Patch& patch = patches.emplace_back(Patch{.first_sample = count, .is_electric = is_electric(points.component)});
      count += static_cast<u32>(points.count());
      for (u32 a = 0; a < 3; ++a) {
        patch.size[a] = static_cast<u32>(points.coordinates[a].size());
        patch.first_tap[a] = static_cast<u32>(taps.size());
        const u32 base = a == 2 ? grid.offset_of(points.component) : 0;
        for (const double coordinate : points.coordinates[a]) {
          const auto [node, weight] = grid.axes[a].between(coordinate, is_half(points.component, a));
          taps.push_back(
              {base + vec2u(grid.offset_on(a, node[0]), grid.offset_on(a, node[1])), vec2f(weight[0], weight[1])});
        }
      }
    }
  }

  std::vector<Patch> patches;
  std::vector<Tap> taps;
  u32 count = 0;
};

Sampler::Sampler(const Device& device, const YeeGrid& grid, const std::vector<SamplePoints>& points)
    : Sampler(device, Layout(grid, points)) {}

Sampler::Sampler(const Device& device, const Layout& layout)
    : patches(device, layout.patches, "patches"),
      taps(device, layout.taps, "taps"),
      runs_(layout.patches),
      count_(layout.count) {}

void Sampler::gather(Commands& commands, const FieldViews& fields, const View<f32>& out, u32 first) const {
  if (count_ != 0)
    commands.dispatch_threads(gather_samples, {{fields.e, fields.h}, {patches, taps}, vec2u(first, count_), out},
                              count_);
}

void Sampler::transform(Commands& commands, const FieldViews& fields, const View<vec2f>& phases, u32 first_phase,
                        u32 frequencies, const View<vec2f>& sums) const {
  commands.dispatch_threads(
      add_to_transform,
      {{fields.e, fields.h}, {patches, taps}, Transform{count_, frequencies, first_phase}, phases, sums},
      {count_, ir::divide_rounding_up(frequencies, frequencies_each)});
}

f32 in_range(double value) {
  if (std::isfinite(value) && std::abs(value) > std::numeric_limits<f32>::max())
    fail("a field of {:.3g} is too strong for a result of 32 bits; lower the sources' amplitudes", value);
  return static_cast<f32>(value);
}

void Sampler::to_units(std::span<f32> rows, double scale) const {
  for (size_t row = 0; row < rows.size(); row += count_) {
    for_each_run([&](u32 first, u32 end, bool is_electric) {
      const double unit = is_electric ? scale : scale / vacuum_impedance;
      for (f32& value : rows.subspan(row + first, end - first)) value = in_range(value * unit);
    });
  }
}

}  // namespace weft::fdtd
