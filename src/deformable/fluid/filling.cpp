#include "deformable/fluid/filling.hpp"

#include <weft/deformable/meshing.hpp>

#include "base/input_checker.hpp"
#include "deformable/fluid/fluid_state.hpp"
#include "deformable/neighbours/sorted_points.hpp"
#include "fluid/birth_kernels.weft.hpp"

namespace weft::deformable {
namespace {

/// Returns the particles of the last member's shape, in the world.
std::vector<vec4f> lattice_of_fluid(const FluidImage& image, const FluidDef& definition, const Device& device) {
  const FluidMember& fluid = image.members.back();
  const InputChecker checker("fluid", fluid.name);
  const rigid::Pose pose{checker.finite("its position", definition.position),
                         checker.rotation("its rotation", definition.rotation)};
  if (!definition.shape) return {};
  const double cube = std::pow(double{definition.spacing}, 3);
  const auto named = [&](const auto& call) {
    try {
      return call();
    } catch (const InputError& error) {
      checker.refuse("{}", error.problem());
    }
  };
  const double volume = named([&] { return definition.shape->mass_properties().mass; });
  check_particle_count(device, image.members, fluid, static_cast<double>(image.positions.size()) + volume / cube);
  std::vector<vec4f> positions;
  for (const vec3f point : named([&] { return fill_with_points(*definition.shape, definition.spacing); })) {
    check_fluid_place(fluid, "a point of its shape", pose * point);
    positions.emplace_back(pose * point, -definition.spacing);
  }
  if (positions.empty())
    checker.refuse("its shape is too small to hold a particle at its spacing of {}", definition.spacing);
  return positions;
}

/// Drops those that lie in a body, or in one of the image's particles.
std::vector<vec4f> free_fluid_points(const FluidImage& image, std::vector<vec4f> points, rigid::World& world) {
  if (points.empty()) return points;
  const Device& device = world.device();
  const Buffer<FluidMaterial> materials(device, materials_of(image.members));
  const Buffer<vec4f> positions(device, points);
  const Buffer<vec4f> velocities(
      device, std::vector(points.size(), vec4f(vec3f(), static_cast<f32>(image.members.size() - 1))));
  Commands commands(device);
  commands.dispatch_over(bury_fluid_particles, {materials, world.collision_query(commands), velocities, positions},
                         positions);
  if (!image.positions.empty()) {
    const Buffer<vec4f> others(device, image.positions);
    const f32 reach = widest_spacing(image.members);
    const SortedPoints grid = sort_points(commands, others, reach);
    commands.dispatch_over(yield_fluid_particles,
                           {image.members.back().material,
                            reach,
                            materials,
                            {grid.shape, grid.starts},
                            grid.order,
                            others,
                            Buffer<vec4f>(device, image.velocities),
                            positions},
                           positions);
  }
  commands.submit();
  points = positions.read();
  std::erase_if(points, is_gone);
  return points;
}

f32 depth_of_fluid(std::span<const vec4f> points, vec3f gravity) {
  if (points.empty()) return 0;
  const vec3f down = rigid::normalize_or(gravity, {});
  const auto [top, bottom] = std::ranges::minmax(points, {}, [&](vec4f point) { return dot(point.xyz(), down); });
  return dot(bottom.xyz() - top.xyz(), down) + abs(top.w);
}

/// After an edit, the host knows the count exactly.
void restart_forecast(FluidImage& image, f32 least_rate) {
  for (StepOutcome& outcome : image.forecast.outcomes)
    outcome = {static_cast<u32>(image.positions.size()), 0, max(outcome.rate, least_rate)};
}

}  // namespace

void add_fluid_to(FluidImage& image, Id id, const FluidDef& definition, rigid::World& world) {
  const InputChecker checker("fluid", definition.name);
  FluidMember member{
      id,
      definition.name,
      {definition.spacing, definition.density, definition.viscosity, definition.surface_tension, definition.filter},
      definition.emitters,
      definition.drains,
      definition.color,
      image.forecast.time};
  check_fluid(member, image.members);
  const f32 speed = checker.within("its speed", length(checker.finite("its velocity", definition.velocity)), 0, 1000);
  if (!definition.shape && definition.emitters.empty()) checker.refuse("it needs a shape or an emitter");
  FluidMember& fluid = image.members.emplace_back(std::move(member));
  const rigid::Settings& settings = world.settings();
  const FluidParams params = fluid_params(image.members, settings.gravity, image.forecast.time, settings.time_step);
  check_substeps(fluid, params);

  const std::vector<vec4f> points =
      free_fluid_points(image, lattice_of_fluid(image, definition, world.device()), world);
  if (points.empty() && definition.emitters.empty())
    checker.refuse(
        "its shape lies wholly inside colliders or other fluids, or under the ground, so it has no particles");
  check_particle_count(world.device(), image.members, fluid,
                       static_cast<double>(image.positions.size() + points.size()));
  for (const vec4f point : points) {
    image.positions.push_back(point);
    image.velocities.emplace_back(definition.velocity, static_cast<f32>(image.members.size() - 1));
    image.states.push_back({.number = fluid.filled++});
  }
  const f32 pressure = definition.density * length(settings.gravity) * depth_of_fluid(points, settings.gravity);
  const f32 sound_speed = max(sound_speed_for_pressure(pressure, params.density), bulk_mach_inverse * speed);
  image.report.sound_speed = max(image.report.sound_speed, min(sound_speed, params.most_sound_speed));
  image.forecast.has_new_fluid = true;
  restart_forecast(image, params.substep_rate(image.report.sound_speed));
}

void remove_fluid_from(FluidImage& image, Id id) {
  const auto found = std::ranges::find(image.members, id, &FluidMember::id);
  const auto material = static_cast<u32>(found - image.members.begin());
  image.members.erase(found);
  image.drop_particles([&](std::size_t i) { return material_of(image.velocities[i]) == material; });
  for (vec4f& velocity : image.velocities) velocity.w -= material_of(velocity) > material ? 1.0F : 0.0F;
  u32& bad = image.report.bad_material;
  if (bad != rigid::none && bad >= material) bad = bad == material ? rigid::none : bad - 1;
  if (image.members.empty()) {
    image.report = {};
    image.forecast.outcomes = {};
  }
  restart_forecast(image, 0);
}

}  // namespace weft::deformable
