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
// In the table, `scale` is 1 - g. It and c also carry the axis's Courant number, so that d is a plain difference. With
// a real stretch, s = κ + σ / (α - iωε₀), the same holds for σ / κ in place of σ, and d / κ in place of d.
//
// A PML of second order divides by s₁ s₂ (Giannopoulos, IEEE Trans. Antennas Propag. 60(3), 2012), so the derivative of
// the first term is the d of the second. A multipole PML divides by s₁ + s₂ (Giannopoulos, IEEE Trans. Antennas Propag.
// 66(6), 2018). With p = -iω dt / 2 and κ = κ₁ + κ₂, that sum has two real zeros -z, which alternate with its poles -y.
// So it is a product too:
//
//   κ + x₁ / (p + y₁) + x₂ / (p + y₂) = κ (1 + (z₁ - y₁) / (p + y₁)) (1 + (z₂ - y₂) / (p + y₂))
#include "fdtd/grid/cpml.hpp"

#include "base/contract.hpp"

namespace weft::fdtd {
namespace {

/// σ rises with this power of the depth, to Gedney's optimum 0.8 (order + 1) / (η₀ n cell), as it does in gprMax.
constexpr double grading = 4;

/// The stretch κ + x / (p + y) of one term at one node.
struct Stretch {
  double kappa = 1;
  double x = 0;
  double y = 0;
};

using Stretches = std::array<Stretch, 2>;

struct NodeCoefficients {
  double scale = 0;
  double b = 0;
  double c = 0;
};

NodeCoefficients coefficients_of(const Stretch& stretch, double factor) {
  const double x = stretch.x / stretch.kappa;
  const double g = x / (1 + x + stretch.y);
  const double b = (1 - x - stretch.y) / (1 + x + stretch.y);
  return {factor * (1 - g) / stretch.kappa, b, -factor * g * (1 + b) / stretch.kappa};
}

/// Returns two stretches whose product is the sum of the given ones.
Stretches factors_of_sum(Stretches terms) {
  std::ranges::sort(terms, {}, &Stretch::y);
  const auto& [low, high] = terms;
  const double kappa = low.kappa + high.kappa;
  const double first = low.y + low.x / kappa;
  const double second = high.y + high.x / kappa;
  const double high_zero =
      (first + second + std::sqrt(squared(first - second) + 4 * low.x * high.x / squared(kappa))) / 2;
  const double low_zero = high_zero == 0 ? 0 : (first * high.y + low.y * high.x / kappa) / high_zero;
  return {Stretch{kappa, kappa * std::max(low_zero - low.y, 0.0), low.y},
          {1, std::max(high_zero - high.y, 0.0), high.y}};
}

/// Returns the real stretch in which the tail of a trapped wave dies away. `phase` is what a wave gains in a cell. The
/// first term is half of the imaginary stretch, and the second serves longer waves where the shorter ones have gone.
/// pml_loss.cpp says why, and how they were tuned.
double real_stretch(double depth, double phase) {
  return phase == 0 ? 1 : 1 + (2.2 * std::pow(depth, grading) + 30 * std::pow(depth, 24)) / phase;
}

/// `courant` is that of the node's cell.
Stretches stretches_at(const PmlSettings& pml, double depth, double time_step, double courant, const PmlFace& face) {
  const double index = face.index;
  if (pml.terms.empty()) {
    // With no wave to resolve, the stretch can make a known tail fall by e⁶ across ten cells.
    const double kappa = face.tail_decay != 0
                             ? 1 + 2.5 * std::pow(depth, 3) * courant / (face.tail_decay * speed_of_light * time_step)
                             : real_stretch(depth, two_pi * face.trapped_frequency * time_step * index / courant);
    return {
        Stretch{kappa, default_pml_damping(depth, courant, index), two_pi * pml.shift * (1 - depth) * time_step / 2}};
  }
  const double half_step = time_step / (2 * vacuum_permittivity);
  Stretches stretches;
  for (size_t i = 0; i < pml.terms.size(); ++i) {
    auto [alpha, kappa, sigma] = pml.terms[i];
    sigma.max = sigma.max.value_or(0.8 * (sigma.order + 1) * courant / (2 * index) / half_step);
    stretches.at(i) = {kappa.at(depth), sigma.at(depth) * half_step, alpha.at(depth) * half_step};
  }
  return pml.terms.size() == 2 && pml.formulation == PmlFormulation::multipole ? factors_of_sum(stretches) : stretches;
}

/// Returns the coefficients of both terms. Outside the PML, the second passes the derivative on as it is.
std::array<NodeCoefficients, 2> coefficients_at(const GridAxis& axis, size_t node, bool half, double time_step,
                                                const PmlSettings& pml, const std::array<PmlFace, 2>& faces) {
  if (!axis.is_updated(node, half)) return {};
  const double courant = speed_of_light * time_step / axis.width(node, half);
  if (const double factor = axis.mirror_factor(node, half); factor != 1)
    return {NodeCoefficients{factor * courant}, {1}};
  if (axis.is_on_magnetic_wall(node, half)) return {NodeCoefficients{2 * courant}, {1}};
  const std::optional<PmlDepth> inside = pml_depth(axis, node, half);
  // The default profile starts from no stretch, but a given one need not. So that one includes the inner edge.
  if (!inside || (inside->depth == 0 && pml.terms.empty())) return {NodeCoefficients{courant}, {1}};

  const Stretches stretches = stretches_at(pml, inside->depth, time_step, courant, faces[inside->side]);
  return {coefficients_of(stretches[0], courant), coefficients_of(stretches[1], 1)};
}

}  // namespace

double default_pml_damping(double depth, double courant, double index) {
  return 0.8 * (grading + 1) * std::pow(depth, grading) * courant / (2 * index);
}

std::optional<PmlDepth> pml_depth(const GridAxis& axis, size_t node, bool half) {
  const double at = real(node) + (half ? 0.5 : 0);
  const size_t side = at <= real(axis.pml[0]) ? 0 : 1;
  const double cells_in = side == 0 ? real(axis.pml[0]) - at : at - real(axis.cells - axis.pml[1]);
  if (axis.pml[side] == 0 || cells_in < 0) return {};
  return PmlDepth{side, cells_in / real(axis.pml[side])};
}

Complex pml_stretch(const YeeGrid& grid, u32 axis, size_t node, bool half, double frequency, double time_step,
                    const PmlSettings& pml) {
  const std::optional<PmlDepth> inside = pml_depth(grid.axes[axis], node, half);
  if (!inside || (inside->depth == 0 && pml.terms.empty())) return 1;
  const double courant = speed_of_light * time_step / grid.axes[axis].width(node, half);
  const Complex p = -imaginary_unit * std::tan(std::numbers::pi * frequency * time_step);
  Complex product = 1;
  for (const Stretch& term : stretches_at(pml, inside->depth, time_step, courant, pml.faces[axis][inside->side]))
    product *= term.kappa + term.x / (p + term.y);
  return product;
}

std::vector<CpmlCoefficients> make_cpml_coefficients(const YeeGrid& grid, Field field, double time_step,
                                                     const PmlSettings& pml) {
  WEFT_EXPECTS(pml.terms.size() == grid.pml_terms);
  const Packing packing = grid.packing();
  std::vector<CpmlCoefficients> table(grid.pml_order() * packing.cpml_entries());
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const bool is_cut = a == grid.last_axis();
    for (size_t node = 0; node < (is_cut ? grid.subdomain().layers() : grid.axes[a].stored_nodes()); ++node) {
      const std::array<NodeCoefficients, 2> terms =
          coefficients_at(grid.axes[a], is_cut ? grid.subdomain().global(node) : node, field == Field::magnetic,
                          time_step, pml, pml.faces[a]);
      const size_t place = a == 0 ? packing.first_lane + node : node * lanes;
      for (u32 term = 0; term < grid.pml_order(); ++term) {
        CpmlCoefficients& coefficients = table[term * packing.cpml_entries() + packing.first_cpml[a] + place / lanes];
        for (size_t lane = place % lanes; lane < (a == 0 ? place % lanes + 1 : lanes); ++lane) {
          coefficients.scale[lane] = static_cast<f32>(terms[term].scale);
          coefficients.b[lane] = static_cast<f32>(terms[term].b);
          coefficients.c[lane] = static_cast<f32>(terms[term].c);
        }
      }
    }
  }
  return table;
}

}  // namespace weft::fdtd
