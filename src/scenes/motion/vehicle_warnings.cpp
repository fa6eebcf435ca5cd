#include "scenes/motion/vehicle_warnings.hpp"

namespace weft::formats {

void warn_of_stranded_vehicles(Stage& stage, RunLog& log) {
  const MotionScene& scene = stage.file.scene;
  if (scene.vehicles.empty() || stage.steps() == 0) return;
  const vec3f down = rigid::normalize_or(scene.world.gravity, {});
  const std::vector<rigid::VehicleState> states = stage.world.vehicles().states.read();
  for (size_t i = 0; i < scene.vehicles.size(); ++i) {
    const rigid::VehicleId id = stage.handles.vehicles[i];
    const rigid::VehicleDef& def = scene.vehicles[i].vehicle;
    const rigid::Body& body = stage.bodies()[id.body.index];
    const bool is_upright = dot(body.rotation * (inverse(scene.bodies[def.body.index].rotation) * down), down) > 0.7F;
    const bool rests = length(body.velocity) < 1e-3F * body.reach && body.gravity_scale != 0;
    if (states[id.index].grounded_wheels != 0 || !is_upright || !rests) continue;
    log.warn(stage.file.vehicle_places.of(i),
             fmt::format("the vehicle {} ends at rest on its body, with no wheel on the ground. Its wheels may need "
                         "a lower position, or a greater radius or travel",
                         in_quotes(def.name)));
    return;
  }
}

}  // namespace weft::formats
