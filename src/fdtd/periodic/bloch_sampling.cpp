#include "fdtd/periodic/bloch_sampling.hpp"

#include "fdtd/math/index_range.hpp"
#include "fdtd/periodic/bloch.hpp"

namespace weft::fdtd {

BlochSampling::BlochSampling(const YeeGrid& grid, const Point& turns, const std::vector<SamplePoints>& wanted) {
  for (const SamplePoints& each : wanted) {
    SamplePoints& read = points.emplace_back(SamplePoints{each.component});
    auto& by_axis = terms_.emplace_back();
    for (u32 a = 0; a < 3; ++a) {
      const bool half = is_staggered(each.component, a);
      for (const double coordinate : each.coordinates[a]) {
        std::vector<Term>& terms = by_axis[a].emplace_back();
        const auto add = [&](double at, Complex weight) {
          terms.push_back({read.coordinates[a].size(), weight});
          read.coordinates[a].push_back(at);
        };
        const BlochStencil stencil(grid.axes[a], coordinate, half, turns[a]);
        if (stencil.phase[0] == stencil.phase[1] || stencil.plain.weight[1] == 0) {
          add(coordinate, stencil.phase[0]);
          continue;
        }
        for (size_t side = 0; side < 2; ++side)
          add(grid.axes[a].position(stencil.plain.node[side], half), stencil.plain.weight[side] * stencil.phase[side]);
      }
    }
  }
}

template <class T>
std::vector<T> BlochSampling::join(const std::vector<T>& parts) const {
  std::vector<T> all;
  const size_t half = parts.size() / 2;
  for (size_t first = 0; first < half;) {
    for (size_t list = 0; list < points.size(); first += points[list++].count()) {
      const auto& terms = terms_[list];
      const Index size = points[list].size();
      for_each_index({}, {terms[0].size(), terms[1].size(), terms[2].size()}, [&](const Index& at) {
        Complex sum;
        for (const Term& z : terms[2][at[2]]) {
          for (const Term& y : terms[1][at[1]]) {
            for (const Term& x : terms[0][at[0]]) {
              const size_t i = first + x.read + size[0] * (y.read + size[1] * z.read);
              sum += x.weight * y.weight * z.weight * (Complex(parts[i]) + imaginary_unit * Complex(parts[half + i]));
            }
          }
        }
        if constexpr (std::same_as<T, float>) {
          all.push_back(static_cast<float>(sum.real()));
        } else {
          all.emplace_back(sum);
        }
      });
    }
  }
  return all;
}

Spectrum BlochSampling::joined(const Spectrum& parts) const { return join(parts); }
std::vector<float> BlochSampling::joined(const std::vector<float>& parts) const { return join(parts); }

void read_with_bloch_phase(MonitorPlan& plan, const YeeGrid& grid, const Point& turns) {
  const BlochSampling sampling(grid, turns, plan.points);
  plan.points = sampling.points;
  plan.finish = [sampling, finish = plan.finish](const MonitorData& data, std::vector<Note>& notes) {
    const Spectrum reference = data.reference != nullptr ? sampling.joined(*data.reference) : Spectrum();
    return finish(
        {sampling.joined(data.rows), sampling.joined(data.spectrum), data.reference != nullptr ? &reference : nullptr},
        notes);
  };
}

}  // namespace weft::fdtd
