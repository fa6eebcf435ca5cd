#include "deformable/fluid/fluid_state.hpp"

#include <weft/primitives.hpp>

namespace weft::deformable {
namespace {

std::vector<rigid::detail::Aabb> finite_drains(std::span<const FluidMember> members) {
  constexpr f32 far = rigid::detail::large_float;
  std::vector<rigid::detail::Aabb> drains;
  for (const FluidMember& fluid : members) {
    for (const Drain& drain : fluid.drains)
      drains.push_back({clamp(drain.low, -far, far), clamp(drain.high, -far, far)});
  }
  return drains;
}

std::vector<Wetting> wettings_by_body(std::span<const WetBody> bodies) {
  std::vector<Wetting> wettings;
  for (const WetBody& body : bodies) {
    wettings.resize(std::max(wettings.size(), std::size_t{body.index} + 1));
    wettings[body.index] = body.wetting;
  }
  return wettings;
}

FluidReport first_report(const FluidImage& image) {
  FluidReport report = image.report;
  report.particles = static_cast<u32>(image.positions.size());
  report.steps = 0;
  return report;
}

template <class T>
void grow_fluid_buffer(Buffer<T>& buffer, std::size_t count) {
  if (count <= buffer.size()) return;
  Buffer<T> larger(buffer.device(), count + count / 2, buffer.label());
  Commands commands(buffer.device());
  copy(commands, buffer, larger.first(buffer.size()));
  commands.submit();
  buffer = std::move(larger);
}

}  // namespace

std::vector<FluidMaterial> materials_of(std::span<const FluidMember> members) {
  std::vector<FluidMaterial> materials;
  for (u32 drains = 0; const FluidMember& fluid : members) {
    FluidMaterial& material = materials.emplace_back(fluid.material);
    material.first_drain = drains;
    material.drains = static_cast<u32>(fluid.drains.size());
    drains += material.drains;
  }
  return materials;
}

FluidState::FluidState(const Device& on, const FluidImage& image)
    : device(on),
      members(image.members),
      forecast(image.forecast),
      materials(on, materials_of(members), "fluid materials"),
      drains(on, finite_drains(members), "fluid drains"),
      report(on, std::array{first_report(image)}, "fluid report"),
      positions(on, image.positions, "fluid positions"),
      velocities(on, image.velocities, "fluid velocities"),
      states(on, image.states, "fluid states"),
      wettings(on, wettings_by_body(image.wet_bodies), "fluid loads"),
      vertex_loads(on, image.vertex_loads, "fluid loads on vertices"),
      vertex_starts(on, 0, "velocities before the fluid's step"),
      starts(on, 0, "bodies before the fluid's step") {}

FluidImage FluidState::image() {
  const FluidReport now = report.read()[0];
  FluidImage image{.members = members,
                   .positions = positions.first(now.particles).read(),
                   .velocities = velocities.first(now.particles).read(),
                   .states = states.first(now.particles).read(),
                   .vertex_loads = vertex_loads.read(),
                   .report = now,
                   .forecast = forecast.state(now)};
  image.drop_particles([&](std::size_t i) { return is_gone(image.positions[i]); });
  for (u32 index = 0; const Wetting& wetting : wettings.read()) {
    const vec4f added(wetting.added_inertia, wetting.added_mass);
    if (wetting.force != vec3f() || wetting.torque != vec3f() || added != vec4f())
      image.wet_bodies.push_back({index, wetting});
    ++index;
  }
  return image;
}

void FluidState::make_room_for_particles(u32 count) {
  grow_fluid_buffer(positions, count);
  grow_fluid_buffer(velocities, count);
  grow_fluid_buffer(states, count);
}

void FluidState::make_room_for_bodies(std::size_t count) {
  grow_fluid_buffer(wettings, count);
  grow_fluid_buffer(starts, count);
}

}  // namespace weft::deformable
