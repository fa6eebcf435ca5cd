// Adds up what a run puts on the device, in three stages, so that a scene is refused before the work that it is too
// large for. Each throws `TooLarge`.
#pragma once

#include "fdtd/model.hpp"

namespace weft::fdtd {

/// Returns the bytes of the largest buffer that a kernel can use on the device.
double largest_buffer(const DeviceInfo& device);
/// Returns the bytes of a slab's pole states or of its coupling terms, whichever are more.
double largest_table(const SlabModel& slab);

/// Adds the fields, the CPML's ψ and a code for each quad.
void budget_fields(const YeeGrid& grid, const std::vector<Subdomain>& subdomains, size_t parts, bool is_fused,
                   const DeviceInfo& device, Plan& plan);

/// Adds the signals and the monitors, and sets the model's longest batch.
void budget_monitors(Model& model, const DeviceInfo& device);

/// Adds the tables of media, poles, couplings and CPML coefficients.
void budget_media(Model& model, const DeviceInfo& device);

}  // namespace weft::fdtd
