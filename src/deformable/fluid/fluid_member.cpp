#include "deformable/fluid/fluid_member.hpp"

#include "base/input_checker.hpp"
#include "deformable/fluid/neighbourhoods.hpp"
#include "deformable/fluid/nozzle.hpp"
#include "deformable/fluid/sound_speed.hpp"

namespace weft::deformable {
namespace {

f32 least_spacing(std::span<const FluidMember> all) {
  f32 least = widest_spacing(all);
  for (const FluidMember& fluid : all) least = min(least, fluid.material.spacing);
  return least;
}

void check_emitter(const InputChecker& checker, const FluidMember& fluid, std::size_t index) {
  const Emitter& emitter = fluid.emitters[index];
  const auto its = [&](std::string_view what) { return fmt::format("the {} of its emitter {}", what, index); };
  check_fluid_place(fluid, its("position"), emitter.position);
  checker.direction(its("velocity"), emitter.velocity);
  checker.within(its("speed"), length(emitter.velocity), 1e-9F, 1000);
  checker.within(its("radius"), emitter.radius, 0.01F * fluid.material.spacing, 500 * fluid.material.spacing);
  checker.within(its("start"), emitter.start, 0);
  if (emitter.stop) checker.within(its("stop"), *emitter.stop, emitter.start, std::numeric_limits<f32>::infinity());
}

}  // namespace

void check_fluid(const FluidMember& fluid, std::span<const FluidMember> others) {
  // The lists of neighbours grow with the cube of the first, and the substeps with the root of the second.
  constexpr f32 most_spacing_ratio = 4;
  constexpr f32 most_density_ratio = 1000;
  const InputChecker checker("fluid", fluid.name);
  const FluidMaterial& own = fluid.material;
  checker.within("its spacing", own.spacing, 1e-5F, 1e4F);
  checker.within("its density", own.density, 1e-3F, 1e6F);
  checker.within("its viscosity", own.viscosity, 0, 1e12F);
  checker.within("its surface tension", own.surface_tension, 0, 1e9F);
  for (std::size_t axis = 0; fluid.color && axis < 3; ++axis)
    checker.within("a part of its color", (*fluid.color)[axis], 0, 1);
  for (std::size_t i = 0; i < fluid.emitters.size(); ++i) check_emitter(checker, fluid, i);
  for (std::size_t i = 0; i < fluid.drains.size(); ++i) {
    if (!all(less_or_equal(fluid.drains[i].low, fluid.drains[i].high)))
      checker.refuse("the low corner of its drain {} must be at or below the high one on each axis", i);
  }
  for (const FluidMember& other : others) {
    const auto compare = [&](std::string_view what, f32 a, f32 b, f32 most) {
      if (max(a, b) > 1.0001F * most * min(a, b))
        checker.refuse("its {} is {}, and that of {} is {}, but those of one world may differ by at most {} times",
                       what, a, InputChecker("fluid", other.name).description(), b, most);
    };
    compare("spacing", own.spacing, other.material.spacing, most_spacing_ratio);
    compare("density", own.density, other.material.density, most_density_ratio);
  }
}

void check_fluid_place(const FluidMember& fluid, std::string_view what, vec3f point) {
  // A float's steps are under 1% of a spacing up to here.
  constexpr f32 most_spacings = farthest_spacings / 4;
  const InputChecker checker("fluid", fluid.name);
  if (any(greater_than(abs(checker.finite(what, point)), vec3f(most_spacings * fluid.material.spacing))))
    checker.refuse("{} is ({}, {}, {}), and must be within {} spacings of the origin on each axis", what, point.x,
                   point.y, point.z, most_spacings);
}

void check_particle_count(const Device& device, std::span<const FluidMember> all, const FluidMember& culprit,
                          double particles) {
  const u32 most = most_particles(device, all);
  if (!(particles <= most))
    InputChecker("fluid", culprit.name)
        .refuse(
            "with it the world would have {:.0f} particles, and this device holds at most {}. Use a larger spacing{}",
            particles, most, culprit.emitters.empty() ? "" : ", a drain, or an emitter that stops");
}

void check_substeps(const FluidMember& culprit, const FluidParams& params) {
  const f32 substeps = params.seconds * params.substep_rate(params.least_sound_speed);
  if (!(spare_rounds * substeps <= most_fluid_substeps))
    InputChecker("fluid", culprit.name)
        .refuse(
            "a step of {} s would take {:.0f} substeps for its {}, and may take at most {}. Use a larger spacing or "
            "shorter steps",
            params.seconds, substeps,
            2 * params.viscous_rate * params.seconds > substeps ? "viscosity" : "weight, speed and surface tension",
            most_fluid_substeps / spare_rounds);
}

FluidParams fluid_params(std::span<const FluidMember> all, vec3f gravity, double start, f32 seconds) {
  // Sound crosses this part of a spacing in a substep, and viscosity diffuses over this part of its square. Both are
  // about two thirds of the limits of linear stability.
  constexpr f32 courant = 1.35F;
  constexpr f32 diffusion_number = 0.12F;
  // That of real water.
  constexpr f32 greatest_sound_speed = 1500;
  FluidParams params{
      .gravity = gravity, .seconds = seconds, .spacing = least_spacing(all), .density = all.empty() ? 1.0F : 0.0F};
  for (const FluidMember& fluid : all) params.density = max(params.density, fluid.material.density);
  params.acoustic_rate = 1 / (courant * params.spacing);
  // With nothing to go by, a substep takes 5 ms.
  params.least_sound_speed = 270 * params.spacing;
  for (const FluidMember& fluid : all) {
    const FluidMaterial& own = fluid.material;
    const f32 square = own.spacing * own.spacing;
    params.acoustic_rate = max(params.acoustic_rate, sqrt(params.density / own.density) / (courant * own.spacing));
    params.viscous_rate = max(params.viscous_rate, own.viscosity / (diffusion_number * own.density * square));
    const f32 pressure = 3.5F * own.spacing * own.density * length(gravity) + 4 * own.surface_tension / own.spacing;
    params.least_sound_speed = max(params.least_sound_speed, sound_speed_for_pressure(pressure, params.density));
    for (const Emitter& emitter : fluid.emitters) {
      if (is_running(emitter, start - fluid.added_at, seconds))
        params.least_sound_speed = max(params.least_sound_speed, bulk_mach_inverse * length(emitter.velocity));
    }
  }
  const f32 affordable = (most_fluid_substeps / (spare_rounds * seconds) - params.viscous_rate) / params.acoustic_rate;
  params.most_sound_speed = max(min(greatest_sound_speed, affordable), params.least_sound_speed);
  return params;
}

f32 widest_spacing(std::span<const FluidMember> all) {
  f32 widest = all.empty() ? 1 : 0;
  for (const FluidMember& fluid : all) widest = max(widest, fluid.material.spacing);
  return widest;
}

u32 most_neighbours(std::span<const FluidMember> all) {
  // A particle at rest has about 45, and the most are those of a large one among small ones.
  const f32 reach = 0.5F + 0.5F * widest_spacing(all) / least_spacing(all);
  return 4 * static_cast<u32>(20 * reach * reach * reach);
}

u32 most_particles(const Device& device, std::span<const FluidMember> all) {
  const Limits& limits = device.info().limits;
  const u64 slots = std::min({limits.binding_bytes, limits.buffer_bytes, u64{1} << 33}) / sizeof(u32);
  return (static_cast<u32>(slots / most_neighbours(all)) & ~(neighbour_stride - 1)) - neighbour_stride;
}

}  // namespace weft::deformable
