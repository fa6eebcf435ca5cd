#include "scenes/motion/makers.hpp"

namespace weft::formats {
namespace {

effects::ForceField make_force_field(const Entry& table, const MotionFile& file) {
  if (!table.has("acceleration") && !table.has("force") && !table.has("torque"))
    table.refuse("needs 'acceleration', 'force' or 'torque'");
  effects::ForceField field{.name = fmt::format("force_field_{}", file.scene.force_fields.size()),
                            .groups = make_groups(table, file),
                            .seed = file.scene.seed,
                            .place = table.place()};
  take(table, "acceleration", field.acceleration);
  take(table, "force", field.force);
  take(table, "torque", field.torque);
  return field;
}

rigid::Buoyancy make_buoyancy(const Entry& table, const MotionFile& file) {
  rigid::Buoyancy fluid{.groups = make_groups(table, file)};
  take(table, "level", fluid.level);
  if (const Entry* normal = table.find("normal")) fluid.normal = make_direction(*normal);
  take(table, "density", fluid.density);
  take(table, "flow", fluid.flow);
  take(table, "drag", fluid.drag);
  take(table, "viscosity", fluid.viscosity);
  take(table, "wave_damping", fluid.wave_damping);
  return fluid;
}

}  // namespace

void make_force_fields(const Entry& root, MotionFile& file) {
  for (const std::string_view key : {"force_fields", "buoyancy"}) {
    if (file.scene.bodies.empty() && !root.items_at(key).empty())
      root[key].refuse("acts only on bodies, and the scene has none. An effect takes its forces from its 'update'");
  }
  for (const Entry& table : root.items_at("force_fields"))
    file.scene.force_fields.push_back(make_force_field(table, file));
  for (const Entry& table : root.items_at("buoyancy")) {
    file.buoyancy_places.mark(file.scene.buoyancy.size(), table.place());
    file.scene.buoyancy.push_back(make_buoyancy(table, file));
  }
}

}  // namespace weft::formats
