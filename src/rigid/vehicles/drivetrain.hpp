// The engine and the gearbox. The engine turns with the mean of the driven wheels, through a clutch that never stalls
// it, and has no inertia of its own.
#pragma once

#include "rigid/vehicles/vehicle_data.hpp"

namespace weft::rigid {

/// Returns the engine's turns for one of the wheels. It is negative in reverse, and 0 in neutral.
inline f32 gear_ratio(const Vehicle& vehicle, i32 gear) {
  return gear > 0 ? vehicle.ratios[static_cast<u32>(gear - 1)] : static_cast<f32>(gear) * vehicle.reverse_ratio;
}

inline f32 engine_torque(const Vehicle& vehicle, f32 engine_speed) {
  const u32 last = vehicle.torque_count - 1;
  const f32 place = saturate(engine_speed / vehicle.max_engine_speed) * static_cast<f32>(last);
  const u32 below = min(static_cast<u32>(place), last);
  return mix(vehicle.torques[below], vehicle.torques[min(below + 1, last)], place - static_cast<f32>(below));
}

/// An automatic gearbox changes up at half of the greatest engine speed with no throttle, and at 95% with full
/// throttle. It changes down once the lower gear would be a quarter below that, so it does not hunt.
inline i32 choose_gear(const Vehicle& vehicle, VehicleControl control, f32 wheel_spin) {
  if (control.gear != automatic_gear) return control.gear;
  if (control.throttle < 0 || (control.throttle == 0 && vehicle.gear < 0)) return -1;
  const f32 change_speed = (0.5F + 0.45F * control.throttle) * vehicle.max_engine_speed;
  i32 gear = max(vehicle.gear, 1);
  while (gear < static_cast<i32>(vehicle.gear_count) && wheel_spin * gear_ratio(vehicle, gear) > change_speed) ++gear;
  while (gear > 1 && wheel_spin * gear_ratio(vehicle, gear - 1) < 0.75F * change_speed) --gear;
  return gear;
}

}  // namespace weft::rigid
