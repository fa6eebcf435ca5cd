// A scene's characters and vehicles: their makers, and their way into a world.
#pragma once

#include "scenes/motion/makers.hpp"

namespace weft::formats {

/// What a wheel takes with the body that shows it, on a device and in main memory. They are rounded up from the sizes
/// of the records of a body with two colliders.
inline constexpr double wheel_device_bytes = 3000;
inline constexpr double wheel_host_bytes = 1800;

size_t wheel_count(const MotionScene& scene);

/// It leaves out the keys that a character shares with a body's colliders. If the velocity is an expression, it sets
/// `velocity`.
rigid::CharacterDef make_character(const Entry& table, std::optional<effects::TimeFunction>& velocity);

/// It leaves out the body and the controls.
rigid::VehicleDef make_vehicle(const Entry& table);
void make_vehicles(const Entry& root, const BodyNames& names, MotionFile& file);

/// These add the next of a scene's bodies, as a character if it is one, or the next of its vehicles.
void add_next_body(rigid::World& world, const MotionScene& scene, SceneHandles& handles);
void add_next_vehicle(rigid::World& world, const MotionScene& scene, SceneHandles& handles);

/// Gives the characters and the vehicles their controls for the step of `seconds` that begins at `start`.
void follow_controls(rigid::World& world, const MotionScene& scene, const SceneHandles& handles, double start,
                     double seconds);

}  // namespace weft::formats
