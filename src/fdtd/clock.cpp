// The time step. Yee's scheme is stable under the Courant condition (Taflove and Hagness, Computational
// Electrodynamics, 3rd edition, chapter 4):
//
//   c dt ≤ √(ε μ / Σ 1/Δ²)
//
// where the sum is over the smallest cells Δ of the axes, and ε and μ are the least relative permittivity and
// permeability in the scene. The Courant number is c dt over the smallest Δ.
#include "fdtd/clock.hpp"

#include "fdtd/shape_outline.hpp"
#include "fdtd/structure/wire_radius.hpp"

namespace weft::fdtd {
namespace {

/// Numerical dispersion is least at the limit of stability. The margin keeps rounded coefficients on its stable side.
constexpr double default_courant_fraction = 0.98;

/// A kernel counts steps in 32 bits, which bounds a run's length.
constexpr double max_steps = 2e9;
/// A run with no duration ends here even if its fields have neither decayed nor stalled.
constexpr u64 max_steps_to_decay = 10'000'000;

auto shape_lists(const Scene& scene) {
  return std::array{std::pair(&scene.shapes, "shapes"), std::pair(&scene.reference_shapes, "reference_shapes")};
}

/// Calls `visit(material, place, map)` for each use of a material; `map` may be null.
template <class Visit>
void for_materials(const Scene& scene, const Visit& visit) {
  visit(scene.background, "background", nullptr);
  for (const auto& [shapes, list] : shape_lists(scene)) {
    for (size_t i = 0; i < shapes->size(); ++i) {
      const Shape& shape = (*shapes)[i];
      for (const Material& material : materials_of(shape))
        visit(material, fmt::format("{}[{}].material", list, i), std::get_if<Map>(&shape.geometry));
    }
  }
}

/// Returns the greatest stable Courant number. A node at an interface can have the least permittivity of one material
/// and the least permeability of another, so the two minima are taken separately.
double courant_limit(const Scene& scene, const YeeGrid& grid) {
  double permittivity = infinity;
  double permeability = infinity;
  for_materials(scene, [&](const Material& material, const std::string& /*place*/, const Map* map) {
    const auto least = [&](Array<float> Map::* array, double otherwise) -> double {
      return map == nullptr || (map->*array).values.empty() ? otherwise : std::ranges::min((map->*array).values);
    };
    const bool is_background = &material == &scene.background;
    if (material.conductivity != infinity || map != nullptr || is_background)
      permittivity = std::min(permittivity, least(&Map::permittivity, material.permittivity));
    permeability = std::min(permeability, least(&Map::permeability, material.permeability));
  });
  Interval factors{1, 1};
  for (const auto& [shapes, list] : shape_lists(scene)) {
    for (size_t i = 0; i < shapes->size(); ++i) {
      const Shape& shape = (*shapes)[i];
      if (!std::holds_alternative<Wire>(shape.geometry)) continue;
      const double factor = wire_factor(grid, shape, Subject::of(list, i, "shape", shape.name));
      factors = {std::min(factors.from, factor), std::max(factors.to, factor)};
    }
  }
  permittivity *= factors.from;
  permeability /= factors.to;
  double sum = 0;
  for (u32 a = 0; a < grid.dimensions(); ++a) sum += squared(grid.smallest_cell() / grid.axes[a].smallest_width());
  return std::sqrt(permittivity * permeability / sum);
}

void check_poles(const Scene& scene, double step, double courant) {
  for_materials(scene, [&](const Material& material, const std::string& place, const Map* /*map*/) {
    for (const Pole& pole : material.poles) {
      const auto* lorentz = std::get_if<Lorentz>(&pole);
      // The trapezoid rule moves a resonance to (2 / dt) atan(ω₀ dt / 2), which is 21% too low at ω₀ dt = 2.
      if (lorentz == nullptr || two_pi * lorentz->frequency * step <= 2) continue;
      refuse_input(
          place,
          "the material '{}' has a Lorentz pole at {:g} Hz, too fast for a time step of {:g} s: ω0 dt is {:.3g}, "
          "and must be at most 2. Use a Courant number below {:.3g}, smaller cells, or add the pole's strength to "
          "the permittivity",
          material.name, lorentz->frequency, step, two_pi * lorentz->frequency * step,
          courant * 2 / (two_pi * lorentz->frequency * step));
    }
  });
}

}  // namespace

Clock make_clock(const Scene& scene, const YeeGrid& grid) {
  const double limit = courant_limit(scene, grid);
  const double courant = scene.courant.value_or(default_courant_fraction * limit);
  // The slack admits a Courant number that is the limit itself but for rounding, as gprMax's is.
  if (courant > limit * (1 + 1e-12)) {
    refuse_input("courant",
                 "the Courant number {:g} is unstable: with these cells and the fastest medium, the limit is {:.6g}",
                 courant, limit);
  }
  Clock clock{courant * grid.smallest_cell() / speed_of_light, max_steps_to_decay};
  check_poles(scene, clock.step, courant);
  if (scene.duration) {
    // The slack keeps a duration of a whole number of steps from gaining one by rounding.
    const double steps = std::max(1.0, std::ceil(*scene.duration / clock.step - 1e-6));
    if (steps > max_steps) {
      refuse_input("duration",
                   "a duration of {:g} s is {:.3g} steps of {:g} s, and the most is {:g}. A bare number is in seconds",
                   *scene.duration, steps, clock.step, max_steps);
    }
    clock.steps = static_cast<u64>(steps);
  }
  return clock;
}

double max_refractive_index(const Structure& structure) {
  double index = 0;
  for (const Material& material : structure.materials) {
    if (index == 0 || !structure.is_good_conductor(material.conductivity))
      index = std::max(index, std::sqrt(material.permittivity * material.permeability));
  }
  return index;
}

}  // namespace weft::fdtd
