#include "rigid/vehicles/vehicles.hpp"

#include "rigid/step_phases.hpp"
#include "vehicles/cast_kernels.weft.hpp"
#include "vehicles/vehicle_state_kernels.weft.hpp"
#include "vehicles/wheel_kernels.weft.hpp"

namespace weft::rigid {

Vehicles::Vehicles(const Device& device)
    : vehicles_(device, "vehicles"),
      controls_(device, "vehicles' controls"),
      states_(device, "vehicles' states"),
      wheels_(device, "wheels"),
      wheel_states_(device, "wheels' states"),
      casts_(device, 0, "wheels' casts"),
      rows_(device, 0, "wheels' rows"),
      expected_(device, 0, "vehicles' velocities"),
      wheels_on_body_(device, 0, "wheels on bodies") {}

u32 Vehicles::take_wheel_places(u32 count) {
  const auto run = free_wheels_.lower_bound({count, 0});
  if (run == free_wheels_.end()) return static_cast<u32>(wheels_.size());
  const auto [length, first] = free_wheels_.extract(run).value();
  if (length > count) free_wheels_.emplace(length - count, first + count);
  return first;
}

void Vehicles::note(u32 index, const Vehicle& vehicle, std::span<const Wheel> wheels) {
  Entry& entry = entries_[vehicle.body] = {index, vehicle.first_wheel, vehicle.gear_count};
  for (const Wheel& wheel : wheels) {
    entry.wheel_bodies.push_back(wheel.body);
    if (wheel.body != none) wheel_bodies_.insert(wheel.body);
  }
}

VehicleId Vehicles::add(const PreparedVehicle& prepared, BodyId chassis) {
  WEFT_EXPECTS(chassis && find(chassis.index) == nullptr && prepared.wheels.size() == prepared.vehicle.wheel_count);
  const u32 index = free_.empty() ? static_cast<u32>(vehicles_.size()) : free_.extract(free_.begin()).value();
  Vehicle vehicle = prepared.vehicle;
  vehicle.body = chassis.index;
  vehicle.first_wheel = take_wheel_places(vehicle.wheel_count);
  vehicles_.set(index, vehicle);
  controls_.set(index, {});
  states_.set(index, {.body = chassis, .first_wheel = vehicle.first_wheel, .wheel_count = vehicle.wheel_count});
  for (u32 k = 0; k < vehicle.wheel_count; ++k) {
    Wheel wheel = prepared.wheels[k];
    wheel.vehicle = index;
    wheels_.set(vehicle.first_wheel + k, wheel);
    wheel_states_.set(vehicle.first_wheel + k, prepared.wheel_states[k]);
  }
  note(index, vehicle, prepared.wheels);
  return {index, chassis};
}

void Vehicles::remove(u32 chassis) {
  WEFT_EXPECTS(find(chassis) != nullptr);
  const Entry entry = entries_.extract(chassis).mapped();
  vehicles_.set(entry.index, {});
  controls_.set(entry.index, {});
  states_.set(entry.index, {});
  const auto count = static_cast<u32>(entry.wheel_bodies.size());
  for (u32 k = 0; k < count; ++k) {
    wheels_.set(entry.first_wheel + k, {});
    wheel_states_.set(entry.first_wheel + k, {});
    wheel_bodies_.erase(entry.wheel_bodies[k]);
  }
  free_.insert(entry.index);
  free_wheels_.emplace(count, entry.first_wheel);
}

const Vehicles::Entry* Vehicles::find(u32 chassis) const {
  const auto found = entries_.find(chassis);
  return found == entries_.end() ? nullptr : &found->second;
}

void Vehicles::upload(size_t bodies) {
  vehicles_.upload();
  controls_.upload();
  states_.upload();
  wheels_.upload();
  wheel_states_.upload();
  if (empty()) return;
  reserve(casts_, wheels_.size());
  reserve(rows_, wheels_.size());
  reserve(expected_, vehicles_.size());
  reserve(wheels_on_body_, bodies);
}

std::vector<View<u32>> Vehicles::changing_words() const {
  if (empty()) return {};
  return {vehicles_.view().as<u32>(), controls_.view().as<u32>(), states_.view().as<u32>(), wheels_.view().as<u32>(),
          wheel_states_.view().as<u32>()};
}

VehiclesData Vehicles::save() const {
  return {vehicles_.view().read(), controls_.view().read(), states_.view().read(), wheels_.view().read(),
          wheel_states_.view().read()};
}

void Vehicles::assign(const VehiclesData& data, size_t bodies) {
  WEFT_EXPECTS(vehicles_.size() == 0);
  vehicles_.assign(data.vehicles);
  controls_.assign(data.controls);
  states_.assign(data.states);
  wheels_.assign(data.wheels);
  wheel_states_.assign(data.wheel_states);
  for (u32 i = 0; i < data.vehicles.size(); ++i) {
    const Vehicle& vehicle = data.vehicles[i];
    if (vehicle.body == none) free_.insert(i);
    if (vehicle.body != none)
      note(i, vehicle, std::span(data.wheels).subspan(vehicle.first_wheel, vehicle.wheel_count));
  }
  for (u32 first = 0, end = 0; end <= data.wheels.size(); ++end) {
    if (end < data.wheels.size() && data.wheels[end].vehicle == none) continue;
    if (end > first) free_wheels_.emplace(end - first, first);
    first = end + 1;
  }
  upload(bodies);
}

void Vehicles::record_casts(Commands& commands, const StepInputs& in) const {
  if (empty()) return;
  WEFT_EXPECTS(in.views.bodies.size() <= wheels_on_body_.size());
  zero(commands, wheels_on_body_);
  commands.dispatch_over(cast_wheels,
                         {in.params,
                          in.trees.broad_phase(in.views),
                          {in.joints.exclusions, in.joints.joints},
                          in.views.bodies,
                          in.views.colliders,
                          vehicles_.view(),
                          controls_.view(),
                          wheels_.view(),
                          {in.work.graph_nodes},
                          casts_,
                          wheels_on_body_},
                         wheels_.view());
}

void Vehicles::record_substep(Commands& commands, const StepInputs& in, u32 substep) const {
  WEFT_EXPECTS(!empty());
  const Workspace& work = in.work;
  commands.dispatch_over(solve_vehicles,
                         {in.params,
                          substep,
                          work.counts,
                          in.views.bodies,
                          {work.solver_bodies, work.poses},
                          controls_.view(),
                          casts_,
                          wheels_on_body_,
                          vehicles_.view(),
                          wheels_.view(),
                          rows_,
                          expected_,
                          work.sums},
                         vehicles_.view());
}

void Vehicles::record_end(Commands& commands, const StepInputs& in) const {
  if (empty()) return;
  const Workspace& work = in.work;
  commands.dispatch_over(store_wheel_states,
                         {work.counts,
                          in.views.bodies,
                          {work.solver_bodies, work.poses},
                          vehicles_.view(),
                          casts_,
                          wheels_.view(),
                          wheel_states_.view()},
                         wheels_.view());
  commands.dispatch_over(store_vehicle_states,
                         {work.counts, controls_.view(), wheels_.view(), wheel_states_.view(), vehicles_.view(),
                          states_.view(), in.views.bodies},
                         vehicles_.view());
}

}  // namespace weft::rigid
