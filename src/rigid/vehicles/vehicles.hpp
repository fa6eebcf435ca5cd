#pragma once

#include <set>
#include <weft/rigid/agent_views.hpp>
#include <weft/rigid/body_def.hpp>

#include "rigid/device_array.hpp"
#include "rigid/vehicles/vehicle_data.hpp"

namespace weft::rigid {

struct StepInputs;

/// A `VehicleDef` that has been checked, with its defaults filled in.
struct PreparedVehicle {
  Vehicle vehicle;
  std::vector<Wheel> wheels;
  std::vector<WheelState> wheel_states;
  std::vector<std::optional<BodyDef>> wheel_bodies;
};

/// `name` is for errors and for the wheels' bodies.
PreparedVehicle prepare_vehicle(const VehicleDef& def, const std::string& name, const Body& chassis,
                                std::span<const Collider> colliders, vec3f gravity);

/// The vehicles as a snapshot holds them. The first three lists have one element for each place, as the last two do.
struct VehiclesData {
  std::vector<Vehicle> vehicles;
  std::vector<VehicleControl> controls;
  std::vector<VehicleState> states;
  std::vector<Wheel> wheels;
  std::vector<WheelState> wheel_states;
};

/// A world's vehicles, and their parts of a step. No step may be queued while they change.
class Vehicles {
 public:
  /// What the host knows of one.
  struct Entry {
    u32 index = none;
    u32 first_wheel = 0;
    u32 gear_count = 0;
    std::vector<u32> wheel_bodies;  ///< A wheel that is not visible has `none`.
  };

  explicit Vehicles(const Device& device);

  /// The wheels and their states name their bodies already.
  VehicleId add(const PreparedVehicle& prepared, BodyId chassis);
  void remove(u32 chassis);

  /// Returns null for a body that is no chassis.
  const Entry* find(u32 chassis) const;
  bool shows_wheel(u32 body) const { return wheel_bodies_.contains(body); }
  bool empty() const { return entries_.empty(); }
  size_t wheel_places() const { return wheels_.size(); }

  bool has_changes() const { return vehicles_.has_changes(); }
  void upload(size_t bodies);

  /// These are valid after `upload`.
  VehicleViews views() const { return {controls_.view(), states_.view(), wheel_states_.view()}; }
  std::vector<View<u32>> changing_words() const;
  VehiclesData save() const;
  /// The data must be consistent with the world's bodies.
  void assign(const VehiclesData& data, size_t bodies);

  /// Records the casts of the wheels, after the islands have begun to be joined and before they are woken.
  void record_casts(Commands& commands, const StepInputs& in) const;
  /// Records the wheels' impulses, first in a substep. It leaves them in the workspace's `sums`.
  void record_substep(Commands& commands, const StepInputs& in, u32 substep) const;
  /// It comes last in the solver.
  void record_end(Commands& commands, const StepInputs& in) const;

 private:
  u32 take_wheel_places(u32 count);
  void note(u32 index, const Vehicle& vehicle, std::span<const Wheel> wheels);

  DeviceArray<Vehicle> vehicles_;
  DeviceArray<VehicleControl> controls_;
  DeviceArray<VehicleState> states_;
  DeviceArray<Wheel> wheels_;
  DeviceArray<WheelState> wheel_states_;
  std::map<u32, Entry> entries_;  ///< They are listed by their chassis.
  std::set<u32> wheel_bodies_;
  std::set<u32> free_;
  std::set<std::pair<u32, u32>> free_wheels_;  ///< Each run of free places has its length and its start here.

  Buffer<WheelCast> casts_;  ///< The buffers of this group carry nothing from one step to the next.
  Buffer<WheelRows> rows_;
  Buffer<Velocity> expected_;
  Buffer<u32> wheels_on_body_;
};

}  // namespace weft::rigid
