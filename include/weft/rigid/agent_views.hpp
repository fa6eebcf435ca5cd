// What only the host has of characters and vehicles. Through these views users' kernels drive them: a kernel may write
// the controls, and should only read the rest.
#pragma once

#include <weft/commands.hpp>
#include <weft/rigid/body_def.hpp>
#include <weft/rigid/character.hpp>
#include <weft/rigid/vehicle.hpp>

namespace weft::rigid {

/// Both are indexed by `CharacterId::index`.
struct CharacterViews {
  View<CharacterControl> controls;
  View<CharacterState> states;
};

/// The first two are indexed by `VehicleId::index`, and a state says where its wheels are.
struct VehicleViews {
  View<VehicleControl> controls;
  View<VehicleState> states;
  View<WheelState> wheels;
};

/// Returns the body that `World::add_character` makes in a world with this gravity. It refuses what that would.
BodyDef body_of(const CharacterDef& def, vec3f gravity);

}  // namespace weft::rigid
