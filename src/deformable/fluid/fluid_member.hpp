#pragma once

#include <span>
#include <weft/deformable/fluid.hpp>
#include <weft/deformable/id.hpp>
#include <weft/device.hpp>

#include "deformable/fluid/fluid_data.hpp"

namespace weft::deformable {

/// What the host keeps of a fluid.
struct FluidMember {
  Id id;
  std::string name;
  FluidMaterial material;
  std::vector<Emitter> emitters;
  std::vector<Drain> drains;
  std::optional<vec3f> color;
  double added_at = 0;  ///< By the solver's own clock.
  u32 filled = 0;       ///< The particles that it began with.
};

/// Throws an `InputError` that names the fluid, if it is impossible by itself or beside the others.
void check_fluid(const FluidMember& fluid, std::span<const FluidMember> others);

/// Throws likewise for a point that is too far from the origin for the fluid's spacing.
void check_fluid_place(const FluidMember& fluid, std::string_view what, vec3f point);

/// Throws likewise if the device cannot hold so many particles of all these fluids, of which the culprit is one.
void check_particle_count(const Device& device, std::span<const FluidMember> all, const FluidMember& culprit,
                          double particles);

/// Throws likewise if a step of the fluids would take too many substeps.
void check_substeps(const FluidMember& culprit, const FluidParams& params);

/// Returns the parameters of a step from the solver's time `start`, but for its number.
FluidParams fluid_params(std::span<const FluidMember> all, vec3f gravity, double start, f32 seconds);

f32 widest_spacing(std::span<const FluidMember> all);

/// Returns the length of each particle's list.
u32 most_neighbours(std::span<const FluidMember> all);

/// Returns how many particles of these fluids the device's bindings can hold.
u32 most_particles(const Device& device, std::span<const FluidMember> all);

/// A step takes no more, however fast its fluids are.
inline constexpr f32 most_fluid_substeps = 100000;

}  // namespace weft::deformable
