#pragma once

#include "deformable/fluid/fluid_member.hpp"
#include "deformable/fluid/forecast.hpp"
#include "deformable/fluid/wetting.hpp"

namespace weft::deformable {

struct WetBody {
  u32 index = 0;
  Wetting wetting;
};

/// The whole state of a world's fluids, on the host. Adding or removing a fluid edits this, and snapshots store it.
struct FluidImage {
  std::vector<FluidMember> members;
  std::vector<vec4f> positions;  ///< None of these is gone.
  std::vector<vec4f> velocities;
  std::vector<ParticleState> states;
  std::vector<WetBody> wet_bodies;
  std::vector<vec4f> vertex_loads;
  FluidReport report;
  ForecastState forecast;

  /// Drops the particles for which `drops(index)` is true, and keeps the order of the rest.
  template <class Drops>
  void drop_particles(const Drops& drops) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (drops(i)) continue;
      positions[kept] = positions[i];
      velocities[kept] = velocities[i];
      states[kept++] = states[i];
    }
    positions.resize(kept);
    velocities.resize(kept);
    states.resize(kept);
  }
};

std::string encode_fluids(FluidImage image);

/// Throws an `InputError` at `place` for bytes that do not fit together or do not fit the device.
FluidImage decode_fluids(const Device& device, std::string_view bytes, const std::string& place,
                         const rigid::SnapshotPart::HandleMap& handle_of);

}  // namespace weft::deformable
