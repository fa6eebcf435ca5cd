// An effect is data: when its particles are born, how they start, what acts on them, and how they look.
// Units are SI, angles are in radians, and Y is up.
#pragma once

#include <weft/effects/births.hpp>
#include <weft/effects/look.hpp>
#include <weft/effects/map.hpp>
#include <weft/effects/operators.hpp>
#include <weft/effects/updates.hpp>

namespace weft::effects {

struct PropertyDef {
  template <class T>
  PropertyDef(const Property<T>& property) : name(property.text), initial(property.initial) {}
  PropertyDef(std::string given, Value value) : name(std::move(given)), initial(std::move(value)) {}

  std::string name;
  Value initial;
};

/// In local space, particles move with their instance after they are born.
enum class Space { world, local };

struct Effect {
  std::string name;
  u32 capacity = 10'000;  ///< For all its instances together, at a step's end.
  Space space = Space::world;
  double prewarm = 0;  ///< The seconds for which a new instance has run already.
  std::vector<PropertyDef> properties{};
  std::vector<Spawner> spawn{};
  Emitter emit{};
  std::vector<Set> init{};  ///< They may read one another, in any order.
  std::vector<Update> update{};
  Look look{};
  /// They share its instances, its space and its prewarming, and may read its properties.
  std::vector<Effect> children{};
  std::string place{};      ///< Where it was written, for errors.
  std::vector<Map> maps{};  ///< Its children may sample them too.
  /// An instance pauses while no camera sees any of a sphere of this radius about it, unless it is on a body.
  f32 visible_radius = infinity;
};

}  // namespace weft::effects
