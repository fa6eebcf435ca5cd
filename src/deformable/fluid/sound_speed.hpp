// The rules for the speed of sound and the substeps that the host and the device share. plan_kernels.hpp explains them.
#pragma once

#include <weft/kernel.hpp>

namespace weft::deformable {

/// Sound is this many times as fast as the bulk of a fluid, which is then compressed by 1% where it stops.
inline constexpr f32 bulk_mach_inverse = 7;
/// Spray bears no pressure, and need only stay within its lists of neighbours and walls.
inline constexpr f32 spray_mach_inverse = 3;

/// The host records a step by the report of the step that lies this far back. That one is always complete, as a world
/// queues no more. So the host never waits for it, and no result depends on the host's timing.
inline constexpr u32 report_lag = 3;
/// It records this many times the rounds that the report asks for.
inline constexpr f32 spare_rounds = 2;

/// Returns the speed at which that pressure compresses a fluid by 0.6%.
inline f32 sound_speed_for_pressure(f32 pressure, f32 density) { return sqrt(pressure / (0.006F * density)); }

}  // namespace weft::deformable
