#pragma once

#include "deformable/fluid/fluid_image.hpp"

namespace weft::deformable {

/// What a world's fluids keep between steps, with the particles on the device.
struct FluidState {
  FluidState(const Device& on, const FluidImage& image);

  /// No step may be queued.
  FluidImage image();

  /// These two keep what the buffers hold. They submit their copies at once, so those follow the queued steps, and
  /// happen whether or not the step that is being recorded ever runs.
  void make_room_for_particles(u32 count);
  void make_room_for_bodies(std::size_t count);

  View<u32> particle_count() const {
    return report.as<u32>().subspan(offsetof(FluidReport, particles) / sizeof(u32), 1);
  }

  Device device;
  std::vector<FluidMember> members;
  FluidForecast forecast;
  Buffer<FluidMaterial> materials;
  Buffer<rigid::detail::Aabb> drains;
  Buffer<FluidReport> report;
  Buffer<vec4f> positions;
  Buffer<vec4f> velocities;
  Buffer<ParticleState> states;
  Buffer<Wetting> wettings;
  /// What `SolidSolver::take_loads` takes for each vertex, and then `SolidSums::braked` for each cloth and soft body.
  Buffer<vec4f> vertex_loads;
  Buffer<vec4f> vertex_starts;  ///< The vertices' velocities as the step found them.
  Buffer<rigid::Body> starts;   ///< The bodies as the step found them.
};

/// Returns the materials as kernels take them, with the places of their drains in one list.
std::vector<FluidMaterial> materials_of(std::span<const FluidMember> members);

}  // namespace weft::deformable
