// The convolutional PML (Roden and Gedney, Microw. Opt. Technol. Lett. 27(5), 2000) divides each derivative d across
// the layer by s = 1 + σ / (α - iωε₀), where σ is the layer's conductivity and α its frequency shift. So it adds a term
// ψ' to d that obeys ε₀ ∂ψ'/∂t + (α + σ) ψ' = -σ d.
//
// The trapezoid rule, with x = σ dt / 2ε₀, y = α dt / 2ε₀ and g = x / (1 + x + y), gives ψ'ⁿ = ψⁿ - g dⁿ. The device
// stores ψ, the part that is known before the step:
//
//   derivative = (1 - g) dⁿ + ψⁿ
//   ψⁿ⁺¹ = b ψⁿ + c dⁿ      b = (1 - x - y) / (1 + x + y)      c = -g (1 + b)
//
// In the table, `scale` is 1 - g. It and c also carry the axis's Courant number, so that d is a plain difference.
#include "fdtd/grid/cpml.hpp"

namespace weft::fdtd {
namespace {

/// σ rises with this power of the depth, to Gedney's optimum 0.8 (order + 1) / (η₀ n cell), as it does in gprMax.
constexpr double grading = 4;

struct NodeCoefficients {
  double scale = 0;
  double b = 0;
  double c = 0;
};

NodeCoefficients coefficients_at(const GridAxis& axis, size_t node, bool half, double time_step, double shift,
                                 const std::array<double, 2>& index) {
  if (!axis.is_updated(node, half)) return {};
  const double courant = speed_of_light * time_step / axis.width(node, half);
  if (axis.is_on_magnetic_wall(node, half)) return {2 * courant};
  const double at = real(node) + (half ? 0.5 : 0);
  const size_t side = at < real(axis.pml[0]) ? 0 : 1;
  const double cells_in = side == 0 ? real(axis.pml[0]) - at : at - real(axis.cells - axis.pml[1]);
  if (cells_in <= 0) return {courant};

  const double depth = cells_in / real(axis.pml[side]);
  const double x = 0.8 * (grading + 1) * std::pow(depth, grading) * courant / (2 * index[side]);
  const double y = two_pi * shift * (1 - depth) * time_step / 2;
  const double g = x / (1 + x + y);
  const double b = (1 - x - y) / (1 + x + y);
  return {courant * (1 - g), b, -courant * g * (1 + b)};
}

}  // namespace

std::vector<CpmlCoefficients> make_cpml_coefficients(const YeeGrid& grid, Field field, double time_step,
                                                     const PmlSettings& pml) {
  const Packing packing = grid.packing();
  std::vector<CpmlCoefficients> table(packing.first_cpml.z + packing.size.z);
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const bool is_cut = a == grid.last_axis();
    for (size_t node = 0; node < (is_cut ? grid.subdomain().layers() : grid.axes[a].nodes); ++node) {
      const NodeCoefficients at = coefficients_at(grid.axes[a], is_cut ? grid.subdomain().global(node) : node,
                                                  field == Field::magnetic, time_step, pml.shift, pml.index[a]);
      const size_t place = a == 0 ? packing.first_lane + node : node * lanes;
      CpmlCoefficients& coefficients = table[packing.first_cpml[a] + place / lanes];
      for (size_t lane = place % lanes; lane < (a == 0 ? place % lanes + 1 : lanes); ++lane) {
        coefficients.scale[lane] = static_cast<f32>(at.scale);
        coefficients.b[lane] = static_cast<f32>(at.b);
        coefficients.c[lane] = static_cast<f32>(at.c);
      }
    }
  }
  return table;
}

}  // namespace weft::fdtd
