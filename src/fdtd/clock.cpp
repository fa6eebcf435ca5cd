// The time step. src/fdtd/structure/stability_limit.cpp says which steps are stable.
#include "fdtd/clock.hpp"

#include "fdtd/shape_outline.hpp"
#include "fdtd/structure/stability_limit.hpp"
#include "fdtd/structure/thin_wire.hpp"

namespace weft::fdtd {
namespace {

/// Numerical dispersion is least at the limit of stability. The margin keeps rounded coefficients on its stable side.
constexpr double default_courant_fraction = 0.98;

/// A kernel counts steps in 32 bits, which bounds a run's length.
constexpr double max_steps = 2e9;
/// A run with no duration ends here even if its fields have neither decayed nor stalled.
constexpr u64 max_steps_to_decay = 10'000'000;

/// Calls `visit(material, place)` for each use of a material.
template <class Visit>
void for_materials(const Scene& scene, const Visit& visit) {
  visit(scene.background, "background");
  for (const auto& [shapes, list] :
       {std::pair(&scene.shapes, "shapes"), {&scene.reference_shapes, "reference_shapes"}}) {
    for (size_t i = 0; i < shapes->size(); ++i) {
      for (const Material& material : materials_of((*shapes)[i]))
        visit(material, fmt::format("{}[{}].material", list, i));
    }
  }
}

/// Returns the greatest Courant number at which all the structures are stable. Where one does not conform, the
/// factors of its wires' radii count as the least permittivity and permeability.
double stable_courant(const Scene& scene, std::span<const Structure* const> structures) {
  const YeeGrid& grid = structures.front()->grid;
  double limit = infinity;
  Interval factors{1, 1};
  for (const Structure* structure : structures) {
    if (structure->step_share) limit = std::min(limit, *structure->step_share * courant_limit(scene, grid));
    for (const GeometricObject* object : structure->objects_near(everywhere)) {
      if (object->wire == nullptr || structure->step_share) continue;
      const Interval own = object->wire->radial_range();
      factors = {std::min(factors.from, own.from), std::max(factors.to, own.to)};
    }
  }
  return std::min(limit, courant_limit(scene, grid, factors));
}

void check_poles(const Scene& scene, double step, double courant) {
  for_materials(scene, [&](const Material& material, const std::string& place) {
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

double choose_time_step(const Scene& scene, std::span<const Structure* const> structures) {
  const YeeGrid& grid = structures.front()->grid;
  const double limit = stable_courant(scene, structures);
  const double courant = scene.courant.value_or(default_courant_fraction * limit);
  // The slack admits a Courant number that is the limit itself but for rounding, as gprMax's is.
  if (courant > limit * (1 + 1e-12)) {
    refuse_input("courant",
                 "the Courant number {:g} is unstable: with these cells and the fastest medium, the limit is {:.6g}",
                 courant, limit);
  }
  const double step = courant * grid.smallest_cell() / speed_of_light;
  check_poles(scene, step, courant);
  return step;
}

Clock make_clock(double time_step, std::optional<double> duration) {
  Clock clock{time_step, max_steps_to_decay};
  if (duration) {
    // The slack keeps a duration of a whole number of steps from gaining one by rounding.
    const double steps = std::max(1.0, std::ceil(*duration / clock.step - 1e-6));
    if (steps > max_steps) {
      refuse_input("duration",
                   "a duration of {:g} s is {:.3g} steps of {:g} s, and the most is {:g}. A bare number is in seconds",
                   *duration, steps, clock.step, max_steps);
    }
    clock.steps = static_cast<u64>(steps);
  }
  return clock;
}

double max_refractive_index(const Structure& structure, double frequency) {
  double index = 0;
  for (const Material& material : structure.materials) {
    if (index != 0 && structure.is_good_conductor(material.conductivity)) continue;
    double permittivity = greatest_permittivity(material);
    for (const Pole& pole : material.poles) {
      const auto* lorentz = std::get_if<Lorentz>(&pole);
      if (lorentz != nullptr && lorentz->frequency > frequency) permittivity += lorentz->strength;
    }
    index = std::max(index, std::sqrt(permittivity * material.permeability));
  }
  return index;
}

}  // namespace weft::fdtd
